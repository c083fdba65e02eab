package io.millrace.connectors.files.internal.csv;

import io.millrace.connectors.files.internal.ReadSettings;
import io.millrace.connectors.files.internal.TextInput;
import io.millrace.connectors.files.internal.cell.CellKeywords;
import io.millrace.connectors.files.internal.cell.CellParsers;
import io.millrace.connectors.files.internal.cell.RecordCells;
import io.millrace.connectors.files.internal.cell.Units;
import io.millrace.connectors.files.internal.text.FileRemedies;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import io.millrace.row.diagnostic.DiagnosedIOException;
import io.millrace.row.diagnostic.Remedy;
import io.millrace.row.internal.Column;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The line below a header that gives the columns' units, or underlines their names. It is no row. */
final class UnitsRow {
    private static final int FILE_ROWS_BELOW = 20;
    private static final Pattern DASHES = Pattern.compile("[-=\u2013\u2014]+");
    private static final Pattern LABEL = Pattern.compile("units?:?", Pattern.CASE_INSENSITIVE);

    private final ReadSettings settings;
    private final CellParsers parsers;
    private final TextInput input;
    private final CsvRecords records;
    private final TextInput.Mark start;
    private final List<Content> contents = new ArrayList<>();
    private String quoted = "";

    private enum Content {
        NOTHING,
        DASHES,
        UNIT,
        WORD,
        VALUE
    }

    private UnitsRow(TextInput input, ReadSettings settings, CellParsers parsers, char delimiter, int width)
            throws IOException {
        this.input = input;
        this.settings = settings;
        this.parsers = parsers;
        this.start = input.mark();
        this.records = new CsvRecords(input, delimiter, settings.maxRowBytes());
        records.limitOpenRecords(0);
        if (records.next() && records.problem() == null && records.usedWidth() <= width) {
            IntStream.range(0, records.usedWidth()).mapToObj(this::contentOf).forEach(contents::add);
            contents.addAll(Collections.nCopies(width - contents.size(), Content.NOTHING));
            // Hyphens alone stand for no units. Beside anything else, or in a table of one column, they are NULLs.
            if (width > 1
                    && IntStream.range(0, records.usedWidth())
                            .mapToObj(records.cells()::text)
                            .allMatch(text -> text.isEmpty() || text.equals("-"))) {
                IntStream.range(0, records.usedWidth())
                        .filter(cell -> records.cells().length(cell) > 0)
                        .forEach(cell -> contents.set(cell, Content.DASHES));
            }
            quoted = settings.where(input.line()) + ", " + settings.quote(input.text()) + ",";
        }
    }

    /** Passes the input's next line if it is one, going by the rows below. It throws for a line that may be one, in words that it doesn't know. */
    static void skip(TextInput input, ReadSettings settings, CellParsers parsers, char delimiter, CsvHeader header)
            throws IOException {
        if (!header.text().isEmpty()) {
            UnitsRow row = new UnitsRow(
                    input, settings, parsers, delimiter, header.names().size());
            if (header.text().startsWith("#") && row.isComment()) {
                row.warn();
            } else {
                row.skipAbove(header.names());
            }
        }
    }

    /** The same for a later file, whose types are known. */
    static void skipAgain(TextInput input, ReadSettings settings, CellParsers parsers, char delimiter, Schema schema)
            throws IOException {
        UnitsRow row = new UnitsRow(
                input, settings, parsers, delimiter, schema.fields().size());
        if (row.isComment()
                || (row.standsAbove(column ->
                                !Column.of(schema.fields().get(column)).isVariable())
                        && row.isSure())) {
            row.warn();
        } else {
            input.rewind(row.start);
        }
    }

    private void skipAbove(List<String> names) throws IOException {
        TextInput.Mark below = input.mark();
        input.rewind(start);
        // A stream of text is not kept waiting for its second row.
        boolean isLikely = isSure() && (contents.contains(Content.NOTHING) || !contents.contains(Content.WORD));
        boolean isLoneWord = contents.size() == 1 && (settings.live() || !isSure());
        if (contents.isEmpty() || contents.contains(Content.VALUE) || isLoneWord || (settings.live() && !isLikely)) {
            return;
        }
        input.rewind(below);
        int[] lead = leadOfValuesBelow();
        Map<String, Field> declared = settings.declaredAmong(names);
        IntPredicate isTyped = column -> Optional.ofNullable(declared.get(names.get(column)))
                .map(field -> !Column.of(field).isVariable())
                .orElse(lead[column] > 0);
        input.rewind(start);
        if (!standsAbove(isTyped)) {
            return;
        }
        if (isSure()) {
            input.rewind(below);
            warn();
            return;
        }
        for (int column = 0; column < contents.size(); column++) {
            if (contents.get(column) == Content.WORD && !declared.containsKey(names.get(column))) {
                throw new DiagnosedIOException(
                        quoted + " has words where the rows below have numbers or times, as a row of units does",
                        Remedy.of("remove it"),
                        FileRemedies.declaring("if it is a row, read it with", names.get(column), FieldType.STRING));
            }
        }
    }

    /** Whether it says something of the columns of numbers or times, and has no value for any other. */
    private boolean standsAbove(IntPredicate isTyped) {
        return !contents.contains(Content.VALUE)
                && IntStream.range(0, contents.size())
                        .anyMatch(column -> isTyped.test(column) && contents.get(column) != Content.NOTHING)
                && IntStream.range(0, contents.size())
                        .allMatch(column -> isTyped.test(column)
                                || contents.get(column) == Content.NOTHING
                                || contents.get(column) == Content.DASHES);
    }

    /** Below a header that is a comment, the units are one too. */
    private boolean isComment() {
        return contents.contains(Content.UNIT)
                && !contents.contains(Content.VALUE)
                && input.text().startsWith("#");
    }

    private boolean isSure() {
        return contents.contains(Content.UNIT)
                || (contents.contains(Content.DASHES) && !contents.contains(Content.WORD));
    }

    /** For each column, how many more of the next rows have a number or a time than have text. */
    private int[] leadOfValuesBelow() throws IOException {
        int[] lead = new int[contents.size()];
        for (int rows = settings.live() ? 1 : FILE_ROWS_BELOW; rows > 0 && records.next(); rows--) {
            for (int i = 0; records.problem() == null && i < Math.min(lead.length, records.usedWidth()); i++) {
                lead[i] += switch (contentOf(i)) {
                    case VALUE -> 1;
                    case WORD, UNIT -> -1;
                    case NOTHING, DASHES -> 0;
                };
            }
        }
        return lead;
    }

    private Content contentOf(int cell) {
        RecordCells cells = records.cells();
        if (RecordShape.isValue(cells, cell, parsers) || CellKeywords.nonFinite(cells, cell) != 0) {
            return Content.VALUE;
        }
        String text = cells.text(cell);
        if (CellKeywords.isNull(cells, cell)
                || (cell == 0 && LABEL.matcher(text).matches())) {
            return Content.NOTHING;
        }
        if (DASHES.matcher(text).matches()) {
            return Content.DASHES;
        }
        return Units.isUnit(text) ? Content.UNIT : Content.WORD;
    }

    private void warn() {
        settings.warn(quoted + " is taken for a row of units, and skipped");
    }
}
