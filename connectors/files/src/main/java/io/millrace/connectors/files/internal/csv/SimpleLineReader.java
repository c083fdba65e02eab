package io.millrace.connectors.files.internal.csv;

import io.millrace.connectors.files.internal.TextInput;
import io.millrace.connectors.files.internal.cell.CellKeywords;
import io.millrace.connectors.files.internal.cell.FieldReader;
import io.millrace.connectors.files.internal.cell.RecordCells;
import io.millrace.row.RowWriter;

/**
 * The short way from a line to a row: each value is set as it is found, and a plain number is read where it stands. It gives
 * up on any line that there is something to say or count about, which is then read the long way.
 */
final class SimpleLineReader {
    private static final String[] TOTALS = {"total", "totals", "total:", "grand total", "sum"};

    private final TextInput input;
    private final CsvRecords records;
    private final FieldReader[] readers;
    private final char delimiter;
    private final boolean delimiterEndsNumbers;

    SimpleLineReader(TextInput input, CsvRecords records, FieldReader[] readers, char delimiter) {
        this.input = input;
        this.records = records;
        this.readers = readers;
        this.delimiter = delimiter;
        this.delimiterEndsNumbers = "-.0123456789".indexOf(delimiter) < 0;
    }

    static boolean startsWithTotals(RecordCells cells) {
        return cells.byteAt(0, 0) > '9' && CellKeywords.isAny(cells, 0, TOTALS);
    }

    /** Fills the row from the input's line, or leaves it all NULL and gives false. */
    boolean read(RowWriter row) {
        if (delimiterEndsNumbers && !input.isTooLong() && !input.isBlank() && fill(row)) {
            return true;
        }
        row.clear();
        return false;
    }

    private boolean fill(RowWriter row) {
        records.startRecord();
        RecordCells cells = records.cells();
        char[] chars = input.chars();
        int from = input.start();
        int to = from + input.length();
        for (int i = 0; i < readers.length; i++) {
            if (from > to) {
                return false;
            }
            int end = readers[i].readPlain(chars, from, to, delimiter, row);
            if (end < 0) {
                end = records.addCell(chars, from, to);
                if (end < 0
                        || readers[i].read(cells, cells.count() - 1, row) != null
                        || (i == 0 && startsWithTotals(cells))) {
                    return false;
                }
            }
            from = end + 1;
        }
        return from > to && (cells.count() < readers.length || records.usedWidth() > 0);
    }
}
