package io.millrace.connectors.files.internal.csv;

import io.millrace.connectors.files.internal.ReadSettings;
import io.millrace.connectors.files.internal.TextInput;
import io.millrace.connectors.files.internal.TextSource;
import io.millrace.connectors.files.internal.TimeColumns;
import io.millrace.connectors.files.internal.cell.CellParsers;
import io.millrace.connectors.files.internal.cell.FieldReader;
import io.millrace.connectors.files.internal.cell.RecordCells;
import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.connectors.files.internal.text.FileRemedies;
import io.millrace.row.RowWriter;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.Remedy;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import java.io.IOException;
import java.util.List;

/** The rows of a CSV input. */
public final class CsvSource extends TextSource {
    private final CsvHeader header;
    private final char delimiter;
    private final CsvInference inference;
    private final CsvInference.Columns columns;
    private final CsvRecords records;
    private final FieldReader[] readers;
    private final SimpleLineReader cleanLines;
    private final TotalsRows totals;
    private final boolean allText;
    private long repeatedHeaders;

    private boolean ended;

    private CsvSource(
            TextInput input,
            ReadSettings settings,
            CsvHeader header,
            char delimiter,
            CsvInference inference,
            CsvInference.Columns columns) {
        super(input, settings, columns.schema());
        this.header = header;
        this.delimiter = delimiter;
        this.inference = inference;
        this.columns = columns;
        this.readers = columns.readers().toArray(FieldReader[]::new);
        this.allText = columns.schema().fields().stream()
                .allMatch(field -> Column.of(field).isVariable());
        this.records = new CsvRecords(input, delimiter, settings.maxRowBytes());
        this.totals = new TotalsRows(settings, input, delimiter, readers);
        this.cleanLines = new SimpleLineReader(input, header, columns, totals, delimiter, settings.maxRowBytes());
        records.readBelow(header);
        if (columns.quotesAll()) {
            records.takeEmptyQuotesForNull();
        }
    }

    public static TextSource open(TextInput input, ReadSettings settings) throws IOException {
        CellParsers parsers = new CellParsers(settings.timeZone(), settings.dateOrder());
        CsvLayout layout = CsvLayout.find(input, settings, parsers);
        CsvHeader header = CsvHeader.read(input, layout, settings, parsers);
        UnitsRow.skip(input, settings, parsers, layout.delimiter(), header);
        header.refuseSecond(input, layout.delimiter(), settings, parsers);
        CsvInference inference = new CsvInference(settings, header, layout.delimiter(), parsers);
        inference.sample(input);
        return new CsvSource(input, settings, header, layout.delimiter(), inference, inference.columns());
    }

    /** The next file has the same header, or none. */
    @Override
    protected TextSource continuedIn(TextInput next, ReadSettings live) throws IOException {
        CellParsers parsers = new CellParsers(live.timeZone(), live.dateOrder());
        CsvLayout layout = CsvLayout.findAgain(next, live, parsers, delimiter, header, allText);
        if (layout != null) {
            header.readAgain(next, layout, live);
            UnitsRow.skipAgain(next, live, parsers, delimiter, columns.schema());
        }
        next.endSample(next.mark(), 0);
        return new CsvSource(next, live, header, delimiter, inference, columns);
    }

    @Override
    protected List<String> unprovedNames() {
        return header.unprovedNames();
    }

    @Override
    protected TimeColumns timeColumns() {
        return inference.timeColumns;
    }

    @Override
    public boolean next(RowWriter row) throws IOException {
        return (!inference.isReviewing() && !totals.wantsCells() && cleanLines.read(row)) || nextTheLongWay(row);
    }

    private boolean nextTheLongWay(RowWriter row) throws IOException {
        while (input.nextLine()) {
            if (!records.take()) {
                continue;
            }
            if (records.isUnfinished()) {
                break;
            }
            // Where every column is text, a row may well hold the header's words.
            if (!allText && header.isRepeatedBy(input)) {
                repeatedHeaders++;
            } else if (fillUnlessTotal(row)) {
                return true;
            }
        }
        reportSkipped();
        totals.checkEnd();
        return false;
    }

    private boolean fillUnlessTotal(RowWriter row) {
        if (records.problem() != null || !totals.wants(records.cells())) {
            fill(row);
            if (totals.takes(FlatRow.of(row))) {
                return true;
            }
        }
        if (totals.skips(records.cells(), FlatRow.of(row))) {
            return false;
        }
        fill(row);
        return true;
    }

    private void fill(RowWriter row) {
        Diagnostic broken = records.problem();
        if (broken != null) {
            throw badRow(broken);
        }
        RecordCells cells = records.cells();
        if (cells.count() != readers.length) {
            checkWidth(cells);
        }
        inference.review(cells, position());
        int count = Math.min(cells.count(), readers.length);
        for (int i = 0; i < count; i++) {
            Diagnostic problem = readers[i].read(cells, i, row);
            if (problem != null) {
                throw badValue(readers[i].field(), problem);
            }
        }
    }

    private void checkWidth(RecordCells cells) {
        if (cells.count() < header.namedWidth()) {
            Diagnostic fence = FileMessages.codeFence(input.text(), settings.quoting());
            if (fence != null) {
                throw badRow(fence);
            }
            throw badValue(
                    readers[cells.count()].field(),
                    FileMessages.badRow("the row " + settings.quote(input.text()) + " ends after " + cells.count()
                            + " of its " + readers.length + " values: complete it, or remove it"));
        }
        for (int i = readers.length; i < cells.count(); i++) {
            if (cells.length(i) > 0) {
                throw badRow(FileMessages.badRow(
                        "the row has " + settings.quote(cells.text(i)) + " in column " + (i + 1)
                                + (header.text().isEmpty() ? ", but the first row has " : ", but the header names ")
                                + FileMessages.count(readers.length, "column"),
                        Remedy.of("put quotes around any value that holds " + CsvLayout.describe(delimiter)),
                        FileRemedies.DELIMITER.advise("name another delimiter with"),
                        header.text().isEmpty()
                                ? FileRemedies.FORMAT.advise("read a log's lines with", "lines")
                                : FileRemedies.SCHEMA.advise(
                                        "declare the header's columns and then the further ones with")));
            }
        }
    }

    @Override
    protected void reportSkipped() {
        if (ended) {
            return;
        }
        ended = true;
        // In a table of one column, a blank line may have meant NULL.
        long emptyRows = records.separatorRows() + (readers.length == 1 ? records.blankLines() : 0);
        if (emptyRows > 0) {
            settings.warn(settings.name() + ": skipped " + FileMessages.count(emptyRows, "empty row"));
        }
        if (repeatedHeaders > 0) {
            settings.warn(
                    settings.name() + ": skipped " + FileMessages.count(repeatedHeaders, "repeat") + " of the header");
        }
        totals.report();
    }
}
