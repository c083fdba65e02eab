package io.millrace.connectors.files.internal.csv;

import io.millrace.connectors.files.internal.ReadSettings;
import io.millrace.connectors.files.internal.TextInput;
import io.millrace.connectors.files.internal.cell.CellParsers;
import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.connectors.files.internal.text.FileRemedies;
import io.millrace.row.diagnostic.DiagnosedIOException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where the table stands in a file, and what separates its cells.
 *
 * @param shapes the file's first records
 * @param top which of them is the table's first
 */
record CsvLayout(char delimiter, List<RecordShape> shapes, int top) {
    static final String DELIMITERS = ",;\t|";

    private static final String PADDINGS = " " + PaddedCells.WIDE_GAP;
    private static final double PADDED_FIT = 0.75;
    private static final int FILE_RECORDS = 100;
    private static final int MAX_TITLE_RECORDS = 50;
    private static final Pattern SEP_LINE = Pattern.compile("\"?sep=([^\"])\"?[,;\t| ]*", Pattern.CASE_INSENSITIVE);

    /** Tries each delimiter on the first records, and leaves the input at the table's first. */
    static CsvLayout find(TextInput input, ReadSettings settings, CellParsers parsers) throws IOException {
        String candidates = candidates(input, settings);
        TextInput.Mark start = input.mark();
        CsvLayout layout = find(input, settings, parsers, candidates.equals(" ") ? PADDINGS : candidates, FILE_RECORDS);
        if (candidates.length() > 1
                && 2 * layout.fit() <= 1
                && layout.shapes.stream().anyMatch(shape -> shape.start().contains(" "))) {
            TextInput.Mark top = input.mark();
            input.rewind(start);
            CsvLayout padded = find(input, settings, parsers, PADDINGS, layout.shapes.size());
            if (padded.fit() > layout.fit() && padded.provesPadding(layout)) {
                return padded;
            }
            input.rewind(top);
        }
        return layout;
    }

    /** The same for a file that follows one with this header; null if it starts with a row. It waits for no line below a header or a full row.
     *
     * @param isText whether all columns are text, so that a row needs no number or time
     */
    static @Nullable CsvLayout findAgain(
            TextInput input,
            ReadSettings settings,
            CellParsers parsers,
            char delimiter,
            CsvHeader known,
            boolean isText)
            throws IOException {
        candidates(input, settings);
        if (Objects.equals(settings.placement().hasHeader(), false)) {
            return null;
        }
        TextInput.Mark start = input.mark();
        CsvRecords records = new CsvRecords(input, delimiter, settings.maxRowBytes());
        records.limitOpenRecords(0);
        boolean yearsAreNames = known.names().stream().anyMatch(RecordShape::isYear);
        List<RecordShape> shapes = new ArrayList<>();
        for (TextInput.Mark before = start;
                shapes.size() <= MAX_TITLE_RECORDS && records.next();
                before = input.mark()) {
            RecordShape shape = RecordShape.of(before, input, records, parsers, yearsAreNames);
            shapes.add(shape);
            if (!shape.isBroken() && known.isSpeltBy(records.cells(), settings)) {
                input.rewind(before);
                return new CsvLayout(delimiter, shapes, shapes.size() - 1);
            }
            // A spreadsheet pads a title, such as a date, to the table's width.
            if ((!shape.isComment() && shape.filled() >= known.namedWidth())
                    || (isRow(shape, known) && shapes.size() > known.titleLines())) {
                break;
            }
        }
        input.rewind(start);
        return shapes.isEmpty()
                        || isRow(shapes.get(0), known)
                        || (known.text().isEmpty()
                                && !shapes.get(0).hasValues()
                                && shapes.get(0).width() == known.names().size()
                                && isText)
                ? null
                : find(input, settings, parsers, String.valueOf(delimiter), FILE_RECORDS);
    }

    private static boolean isRow(RecordShape shape, CsvHeader header) {
        return shape.hasValues() && shape.width() == header.names().size() && !shape.isComment();
    }

    private static CsvLayout find(
            TextInput input, ReadSettings settings, CellParsers parsers, String candidates, int mostRecords)
            throws IOException {
        TextInput.Mark start = input.mark();
        // A live stream is read no further than the row below its header.
        int wanted = settings.live() ? 2 : FILE_RECORDS;
        while (true) {
            List<CsvLayout> layouts = new ArrayList<>();
            for (int i = 0; i < candidates.length(); i++) {
                char delimiter = candidates.charAt(i);
                input.rewind(start);
                List<RecordShape> shapes = shapes(input, settings, parsers, delimiter, wanted);
                CsvLayout layout = new CsvLayout(
                        delimiter,
                        shapes,
                        Objects.equals(settings.placement().hasHeader(), false) ? 0 : top(shapes, settings.live()));
                layouts.add(layout.top == 0 ? layout.withoutHeader() : layout);
            }
            CsvLayout best = best(layouts, settings);
            if (best.isSettled() || best.shapes.size() < wanted || wanted >= mostRecords) {
                input.rewind(best.shapes.isEmpty() ? start : best.first().before());
                return best;
            }
            wanted++;
        }
    }

    /** The same, where the table starts at its first record that is no comment. */
    CsvLayout withoutHeader() {
        RecordShape row =
                shapes.stream().filter(shape -> !shape.isComment()).findFirst().orElse(null);
        int comments = 0;
        while (row != null
                && shapes.get(comments).isComment()
                && !shapes.get(comments).linesUpWith(row)) {
            comments++;
        }
        return new CsvLayout(delimiter, shapes, comments);
    }

    /** Where the table starts, which has no header. It warns of the lines above. */
    TextInput.Mark start(ReadSettings settings) {
        warnOfSkipped(settings, "the first row");
        return first().before();
    }

    void warnOfTitles(ReadSettings settings) {
        warnOfSkipped(settings, "the header");
    }

    static String describe(char delimiter) {
        return PaddedCells.isPadding(delimiter) ? "spaces" : FileMessages.quote(String.valueOf(delimiter));
    }

    private void warnOfSkipped(ReadSettings settings, String role) {
        if (top > 0) {
            settings.warn(settings.where(first().line()) + " is taken as " + role + ": skipped "
                    + FileMessages.count(top, "line") + " above it, starting with "
                    + settings.quote(shapes.get(0).start()));
        }
    }

    /** Words with spaces between may be one column. Several are shown by padding, or by numbers that the lines are not as a whole. */
    private boolean provesPadding(CsvLayout unsplit) {
        List<RecordShape> table = shapes.subList(top, shapes.size());
        List<RecordShape> rows = table.subList(1, table.size());
        long padded = table.stream()
                .filter(shape -> shape.start().strip().contains("  "))
                .count();
        int values = rows.stream().mapToInt(RecordShape::values).sum();
        boolean namesNumbers = width() > 2 && values >= rows.size() && !first().hasValues() && fit() == 1;
        boolean isNumeric = namesNumbers || 2 * values > rows.size() * width();
        // Where every line is padded, blank cells may keep rows from lining up.
        return fit() >= (padded == table.size() ? PADDED_FIT / 2 : PADDED_FIT)
                && !rows.isEmpty()
                && unsplit.shapes.stream()
                        .noneMatch(shape -> shape.width() == 1 && shape.hasValues() && shape.line() > first().line())
                && (2 * padded >= table.size() || isNumeric);
    }

    /** Takes Excel's {@code sep=;} line, if the input starts with one. */
    private static String candidates(TextInput input, ReadSettings settings) throws IOException {
        TextInput.Mark start = input.mark();
        Matcher sepLine = SEP_LINE.matcher(input.nextLine() ? input.text() : "");
        boolean stated = sepLine.matches();
        if (!stated) {
            input.rewind(start);
        }
        if (settings.delimiter() != null) {
            return settings.delimiter().toString();
        }
        if (stated) {
            return sepLine.group(1);
        }
        if (settings.tabsLikely()) {
            return "\t,;|";
        }
        return Objects.equals(settings.decimalMark(), ',') ? ";,\t|" : DELIMITERS;
    }

    private static List<RecordShape> shapes(
            TextInput input, ReadSettings settings, CellParsers parsers, char delimiter, int wanted)
            throws IOException {
        CsvRecords records = new CsvRecords(input, delimiter, settings.maxRowBytes());
        if (settings.live()) {
            // Under the wrong delimiter a quote may seem open, and the stream would be kept waiting.
            records.limitOpenRecords(0);
        }
        List<RecordShape> shapes = new ArrayList<>();
        TextInput.Mark before = input.mark();
        while (shapes.size() < wanted && records.next()) {
            shapes.add(RecordShape.of(before, input, records, parsers, true));
            before = input.mark();
        }
        return shapes;
    }

    /** The last record that can head the rows below it, and that has only title lines above it. */
    private static int top(List<RecordShape> shapes, boolean live) {
        for (int top = Math.min(MAX_TITLE_RECORDS, shapes.size() - 1); top > 0; top--) {
            RecordShape header = shapes.get(top);
            List<RecordShape> below = shapes.subList(top + 1, shapes.size());
            // A stream's row with a quoted line break seems broken here, and shows nothing.
            boolean unseenRow = live && below.size() == 1 && below.get(0).isBroken();
            boolean heads = (below.isEmpty() || unseenRow)
                    ? live || top == 1 || shapes.get(top - 1).isComment()
                    : 2 * below.stream().filter(header::linesUpWith).count() > below.size();
            boolean valuesBelow = !below.isEmpty() && below.get(0).hasValues();
            if (heads
                    && !header.isBroken()
                    && !header.hasValues()
                    && shapes.subList(0, top).stream().allMatch(above -> isTitle(above, header, valuesBelow))) {
                return top;
            }
        }
        return 0;
    }

    private static boolean isTitle(RecordShape above, RecordShape header, boolean valuesBelow) {
        if (above.isComment() && header.isComment() && above.linesUpWith(header) && header.hasUnits()) {
            return false;
        }
        if (above.isComment() && (valuesBelow || !above.linesUpWith(header))) {
            return true;
        }
        // Such a line is the header itself, as when an index column has no name.
        boolean lacksFewNames =
                above.width() == header.width() && !above.hasValues() && 2 * above.filled() > header.filled();
        return valuesBelow
                ? !above.isBroken() && above.filled() < header.filled() && !lacksFewNames
                : above.startsFilled() && 2 * above.filled() <= header.filled();
    }

    private static CsvLayout best(List<CsvLayout> layouts, ReadSettings settings) throws IOException {
        CsvLayout best = layouts.get(0);
        for (CsvLayout other : layouts.subList(1, layouts.size())) {
            if (other.fit() > best.fit() || (other.fit() > 0 && other.fit() == best.fit() && other.top < best.top)) {
                best = other;
            }
        }
        boolean named = (settings.tabsLikely() && best.delimiter == '\t') || PaddedCells.isPadding(best.delimiter);
        for (CsvLayout other : layouts) {
            if (!named
                    && other.delimiter != best.delimiter
                    && other.top == best.top
                    && other.fit() == 1
                    && other.shapes.size() > other.top + 1) {
                throw new DiagnosedIOException(
                        settings.where(best.first().line()) + ": both " + describe(best.delimiter)
                                + " and " + describe(other.delimiter)
                                + " split every row evenly",
                        FileRemedies.DELIMITER.advise("name the right one with"));
            }
        }
        return best;
    }

    /** Whether a row stands below the table's first record, so that this is not a title with the header yet to come. */
    private boolean isSettled() {
        if (top + 2 > shapes.size() || (width() == 1 && first().isComment())) {
            return false;
        }
        RecordShape last = shapes.get(shapes.size() - 1);
        return last.hasValues() || last.filled() <= width();
    }

    /** The share of the table's records that line up with its first; 0 if that is not split. */
    private double fit() {
        List<RecordShape> table = shapes.subList(top, shapes.size());
        return width() < 2 ? 0 : table.stream().filter(first()::linesUpWith).count() / (double) table.size();
    }

    private int width() {
        return shapes.isEmpty() ? 0 : first().width();
    }

    private RecordShape first() {
        return shapes.get(top);
    }
}
