package io.millrace.connectors.files.internal.csv;

import io.millrace.connectors.files.internal.TextInput;
import io.millrace.connectors.files.internal.cell.FieldReader;
import io.millrace.connectors.files.internal.cell.RecordCells;
import io.millrace.row.BadRowException;
import io.millrace.row.RowWriter;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.LongWords;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * The short way from a line to a row: one pass over its undecoded bytes, which sets each value as it is found and ends at the line break. It gives
 * up on any line that there is something to say or count about, or that has an unusual cell. Such a line is then read the long way.
 */
final class SimpleLineReader {
    private static final int GIVEN_UP = -1;

    private final TextInput input;
    private final FieldReader[] readers;
    private final Column[] columns;
    private final TotalsRows totals;
    private final CellScanner cell;
    private final RecordCells cells = new RecordCells();
    private final byte[] header;
    private final char delimiter;
    private final boolean emptyQuotesAreNull;
    private final int maxRowBytes;
    private final boolean applies;

    SimpleLineReader(
            TextInput input,
            CsvHeader header,
            CsvInference.Columns inferred,
            TotalsRows totals,
            char delimiter,
            int maxRowBytes) {
        this.input = input;
        this.totals = totals;
        this.readers = inferred.readers().toArray(new FieldReader[0]);
        this.columns = Column.allOf(inferred.schema());
        this.cell = new CellScanner(delimiter);
        this.header = header.text().getBytes(StandardCharsets.UTF_8);
        this.delimiter = delimiter;
        this.emptyQuotesAreNull = inferred.quotesAll();
        this.maxRowBytes = maxRowBytes;
        this.applies = readers.length > 0 && delimiter < 0x80 && " -.0123456789".indexOf(delimiter) < 0;
    }

    /** Fills the row from the input's next line and takes that line, or leaves the row all NULL and the line where it is, and gives false. */
    boolean read(RowWriter writer) {
        int start = applies ? input.peekLine() : GIVEN_UP;
        if (start < 0) {
            return false;
        }
        // The setter checks that the row has the fields' schema.
        FlatRow row = FlatRow.of(writer.setNull(readers[0].field()));
        byte[] line = input.lineBytes();
        int end;
        try {
            end = fill(line, start, row);
        } catch (BadRowException rowIsFull) {
            end = GIVEN_UP;
        }
        if (end < 0
                || end - start > maxRowBytes
                || (end - start == header.length && isHeader(line, start))
                || !totals.takes(row)) {
            row.clear();
            return false;
        }
        input.takeLine(end);
        return true;
    }

    private boolean isHeader(byte[] line, int start) {
        return line[start] == header[0] && Arrays.equals(line, start, start + header.length, header, 0, header.length);
    }

    /** Gives the line's end. */
    private int fill(byte[] line, int start, FlatRow row) {
        boolean hasValue = false;
        int from = start;
        for (int i = 0; ; i++) {
            FieldReader reader = readers[i];
            int end = reader.isNumber() ? reader.readPlain(line, from, row) : GIVEN_UP;
            if (end >= 0 && cell.endsAt(line, end)) {
                hasValue = true;
            } else {
                end = cell.scan(line, from);
                if (end < 0
                        || TotalsLabel.of(line, cell.start(), cell.length()) != TotalsLabel.NONE
                        || !set(i, line, row)) {
                    return GIVEN_UP;
                }
                hasValue |= cell.length() > 0;
            }
            boolean isLast = i == readers.length - 1;
            if (isLast || line[end] != delimiter) {
                return isLast && line[end] != delimiter && hasValue ? end : GIVEN_UP;
            }
            from = end + 1;
        }
    }

    /** Sets a field from the cell that was scanned last, and says whether that went well. */
    private boolean set(int index, byte[] line, FlatRow row) {
        FieldReader reader = readers[index];
        int start = cell.start();
        int length = cell.length();
        if (reader.isVerbatimText() && length > 0 && length <= FlatRow.SHORT_BYTES) {
            row.putShort(columns[index], length, LongWords.get(line, start), LongWords.get(line, start + Long.BYTES));
            return true;
        }
        if (length == 0 && (!cell.isQuoted() || emptyQuotesAreNull)) {
            return true;
        }
        cells.clear();
        cells.addUtf8(cell.isQuoted() ? RecordCells.Kind.QUOTED : RecordCells.Kind.BARE, line, start, length);
        // A plain number at the cell's start may have been set already.
        return reader.read(cells, 0, row.setNull(reader.field())) == null;
    }
}
