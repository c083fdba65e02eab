package io.millrace.connectors.files.internal.csv;

import io.millrace.connectors.files.internal.ReadSettings;
import io.millrace.connectors.files.internal.TextInput;
import io.millrace.connectors.files.internal.cell.CellParsers;
import io.millrace.connectors.files.internal.cell.RecordCells;
import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.connectors.files.internal.text.FileRemedies;
import io.millrace.row.Field;
import io.millrace.row.Schema;
import io.millrace.row.diagnostic.DiagnosedIOException;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.Remedy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A table's column names, each its own.
 *
 * @param text the header's line; empty if the table has none
 * @param namedWidth the columns up to the last that the file names
 * @param titleLines the records above it
 * @param unprovedNames what the first row would give as a header, if only its look made it a row
 */
record CsvHeader(List<String> names, String text, int namedWidth, int titleLines, List<String> unprovedNames) {
    private static final int ROWS_BELOW = 100;
    private static final Pattern JSON_START = Pattern.compile("\\[? *\\{ *\"[^\"]*\" *:");
    private static final Pattern FIX_MESSAGE = Pattern.compile("8=FIXT?\\.\\d\\.\\d");
    private static final Pattern SPACES = Pattern.compile("[\\u00A0\\u202F\\uFEFF]|\\r\\n|[\\r\\n]");
    private static final Remedy AS_HEADER = FileRemedies.HEADER.advise("read it as the header with", "yes");
    private static final Remedy AS_ROW = FileRemedies.HEADER.advise("read it as a row with", "no");
    private static final Remedy BY_LINES = FileRemedies.FORMAT.advise("read a log's lines with", "lines");

    /** Reads the header, if there is one, and leaves the input at the first row. An empty input gives no names. */
    static CsvHeader read(TextInput input, CsvLayout layout, ReadSettings settings, CellParsers parsers)
            throws IOException {
        CsvRecords records = new CsvRecords(input, layout.delimiter(), settings.maxRowBytes());
        if (!records.next()) {
            return new CsvHeader(List.of(), "", 0, 0, List.of());
        }
        String where = settings.where(input.line());
        check(input, records, where, settings);
        String text = input.text();
        List<String> written = written(records.cells());
        List<String> names = distinct(written, settings.withoutWarnings(), where);
        int namedWidth = Math.max(1, records.usedWidth());
        while (namedWidth > 1 && written.get(namedWidth - 1).isEmpty()) {
            namedWidth--;
        }
        TextInput.Mark below = input.mark();
        HeaderEvidence evidence = new HeaderEvidence(records.cells(), written, names, settings, parsers);
        RowWidths widths = new RowWidths(text, names.size(), layout.delimiter());

        lookBelow(input, records, settings, new CsvHeader(names, text, namedWidth, 0, List.of()), evidence, widths);
        input.rewind(below);

        int declared = settings.declared().size();
        // Each line may end in a delimiter.
        boolean isWholeSchema = declared == names.size()
                || (declared == names.size() - 1
                        && declared >= Math.max(namedWidth, widths.mostUsed())
                        && settings.declaredAmong(numbered(names.size())).isEmpty());
        Boolean stated = settings.placement().hasHeader();
        HeaderEvidence.Verdict verdict = stated == null
                ? evidence.verdict(isWholeSchema)
                : stated ? HeaderEvidence.Verdict.HEADER : HeaderEvidence.Verdict.ROW;
        if (verdict == HeaderEvidence.Verdict.ROW) {
            input.rewind(layout.withoutHeader().start(settings));
            return absent(names, isWholeSchema, settings, where);
        }
        if (verdict == HeaderEvidence.Verdict.UNKNOWN) {
            throw new DiagnosedIOException(
                    where + ", " + settings.quote(text)
                            + ", may be a header or a row, and nothing in the file or the query shows which",
                    AS_HEADER,
                    AS_ROW,
                    BY_LINES);
        }
        layout.warnOfTitles(settings);
        List<String> all = widened(distinct(written, settings, where), widths, settings, where);
        return new CsvHeader(all, text, namedWidth, layout.top(), List.of());
    }

    /** Of a stream it reads one row, and a second only where that leaves a doubt. What else has arrived doesn't count, so that timing changes nothing. */
    private static void lookBelow(
            TextInput input,
            CsvRecords records,
            ReadSettings settings,
            CsvHeader first,
            HeaderEvidence evidence,
            RowWidths widths)
            throws IOException {
        Boolean stated = settings.placement().hasHeader();
        int width = first.names.size();
        int declared = settings.declared().size();
        records.readBelow(first);
        int rows = 0;
        for (int seen = 0; seen < ReadSettings.FILE_SAMPLE_ROWS; seen++) {
            boolean isInDoubt = rows == 1
                    && ((widths.mostUsed() > width && declared <= width)
                            || (stated == null
                                    && evidence.verdict(declared == width) == HeaderEvidence.Verdict.UNKNOWN));
            boolean wantsMore = (rows < ROWS_BELOW || (declared > width && widths.mostUsed() <= width));
            boolean found = wantsMore && (!settings.live() || rows == 0 || isInDoubt) && records.next();
            if (!found) {
                return;
            }
            if (records.problem() == null && !first.isRepeatedBy(input)) {
                rows++;
                widths.observe(records, input);
                if (rows <= ROWS_BELOW && records.cells().count() >= first.namedWidth) {
                    evidence.observe(records.cells());
                }
            }
        }
    }

    /** Refuses a header of two rows, such as names of groups above names of columns. It leaves the input where it is. */
    void refuseSecond(TextInput input, char delimiter, ReadSettings settings, CellParsers parsers) throws IOException {
        // Declared names, such as a journal's, have settled which line is the header.
        if (text.isEmpty()
                || settings.placement().hasHeader() != null
                || settings.declaredAmong(names).size() == names.size()) {
            return;
        }
        TextInput.Mark start = input.mark();
        CsvRecords records = new CsvRecords(input, delimiter, settings.maxRowBytes());
        records.readBelow(this);
        if (records.next() && records.problem() == null && !isRepeatedBy(input)) {
            String line = settings.where(input.line()) + ", " + settings.quote(input.text());
            List<String> written = written(records.cells());
            HeaderEvidence second = new HeaderEvidence(records.cells(), written, written, settings, parsers);
            boolean fillsGap = IntStream.range(1, Math.min(written.size(), names.size()))
                    .anyMatch(i -> !written.get(i).isEmpty() && names.get(i).equals("column" + (i + 1)));
            // A stream of text is not kept waiting for its second row.
            int rows = !second.hasOnlyWords()
                    ? 0
                    : !settings.live() ? ROWS_BELOW : fillsGap || second.readsAsNames() ? 1 : 0;
            for (; rows > 0 && records.next(); rows--) {
                if (records.problem() == null) {
                    second.observe(records.cells());
                }
            }
            if (second.isSecondHeader(fillsGap)) {
                throw new DiagnosedIOException(
                        line + ", looks like a second row of the header, and a header can have only one",
                        Remedy.of("remove one of the two lines"),
                        FileRemedies.HEADER.advise(
                                "if the second is a row, say that the first is the header with", "yes"));
            }
        }
        input.rewind(start);
    }

    /** With the columns that the rows have past the header's end, which a whole schema may name. */
    private static List<String> widened(List<String> names, RowWidths widths, ReadSettings settings, String where) {
        List<String> declared = settings.declared().stream().map(Field::name).toList();
        List<String> all = new ArrayList<>(names);
        if (declared.size() > names.size()
                && (widths.mostUsed() > names.size()
                        || Objects.equals(settings.placement().hasHeader(), true))
                && IntStream.range(0, names.size())
                        .allMatch(i -> declared.get(i).equalsIgnoreCase(names.get(i)))) {
            all.addAll(declared.subList(names.size(), declared.size()));
        }
        int named = all.size();
        if (widths.width() <= named) {
            return all;
        }
        all.addAll(Collections.nCopies(widths.width() - named, ""));
        List<String> numbered = distinct(all, settings, where);
        settings.warn(
                where + " names " + FileMessages.count(names.size(), "column") + ", and the rows have " + all.size()
                        + ", so their last " + (all.size() == named + 1 ? "is " : "are ")
                        + String.join(", ", numbered.subList(named, all.size())),
                FileRemedies.SCHEMA.advise("to name them, declare all with"));
        return numbered;
    }

    /** Whether the input's record is this header again, as where files were joined. */
    boolean isRepeatedBy(TextInput input) {
        return input.length() == text.length()
                && input.chars()[input.start()] == text.charAt(0)
                && text.equals(input.text());
    }

    /** Whether these cells give the same names, however they are quoted. */
    boolean isSpeltBy(RecordCells cells, ReadSettings settings) {
        return cells.count() >= namedWidth
                && cells.count() <= names.size()
                && names.subList(0, cells.count()).equals(distinct(written(cells), settings.withoutWarnings(), ""));
    }

    /** Passes the header of a later file, which has to be this one. */
    void readAgain(TextInput input, CsvLayout layout, ReadSettings settings) throws IOException {
        CsvRecords records = new CsvRecords(input, layout.delimiter(), settings.maxRowBytes());
        if (!records.next()) {
            return;
        }
        check(input, records, settings.where(input.line()), settings);
        if (!isSpeltBy(records.cells(), settings)) {
            throw new IOException(settings.name() + ": the new file has the columns "
                    + settings.quote(String.join(", ", written(records.cells()))) + ", where the old one had "
                    + settings.quote(String.join(", ", names)) + ": start again to read it");
        }
        layout.warnOfTitles(settings);
    }

    private static List<String> written(RecordCells cells) {
        return IntStream.range(0, cells.count())
                .mapToObj(
                        cell -> SPACES.matcher(cells.text(cell)).replaceAll(" ").strip())
                .toList();
    }

    private static void check(TextInput input, CsvRecords records, String where, ReadSettings settings)
            throws IOException {
        if (input.text().contains("\0")) {
            throw new DiagnosedIOException(
                    where + ": the header holds NUL bytes, so it is not text in this encoding",
                    Remedy.of("save the file as CSV in UTF-8"),
                    FileRemedies.ENCODING.advise("name its encoding, such as", "UTF-16LE"));
        }
        if (JSON_START.matcher(input.text()).lookingAt()) {
            throw new DiagnosedIOException(
                    where + ": this looks like JSON, not like a CSV header",
                    FileRemedies.FORMAT.advise("read it with", "jsonl"));
        }
        if (settings.delimiter() == null
                && settings.placement().hasHeader() == null
                && FIX_MESSAGE.matcher(input.text()).find()) {
            throw new DiagnosedIOException(where + ": this looks like a FIX message, not like CSV", BY_LINES);
        }
        Diagnostic problem = records.problem();
        if (problem != null) {
            throw new DiagnosedIOException(problem.prefixed(where + ", the header: "), null);
        }
        if (records.cells().count() > Schema.MAX_FIELDS) {
            throw new IOException(where + ": the header has " + records.cells().count() + " columns, past the limit of "
                    + Schema.MAX_FIELDS + ": remove some");
        }
    }

    private static CsvHeader absent(List<String> asHeader, boolean isWholeSchema, ReadSettings settings, String where) {
        int width = asHeader.size();
        if (isWholeSchema) {
            List<String> declared =
                    settings.declared().stream().map(Field::name).toList();
            return new CsvHeader(declared, "", declared.size(), 0, List.of());
        }
        if (settings.placement().hasHeader() != null) {
            return new CsvHeader(numbered(width), "", width, 0, List.of());
        }
        settings.warn(
                where + " looks like a row, not a header, so "
                        + (width == 1
                                ? "its column is named column1"
                                : "the columns are named column1 to column" + width),
                FileRemedies.SCHEMA.advise("name the columns with a whole"),
                AS_HEADER,
                BY_LINES);
        return new CsvHeader(numbered(width), "", width, 0, asHeader);
    }

    private static List<String> distinct(List<String> written, ReadSettings settings, String where) {
        Set<String> taken = new HashSet<>(written);
        Map<String, Integer> uses = new HashMap<>();
        List<String> names = new ArrayList<>();
        for (String name : written) {
            int use = uses.merge(name, 1, Integer::sum);
            if (use == 1 && !name.isEmpty()) {
                names.add(name);
                continue;
            }
            String own = name.isEmpty() ? "column" + (names.size() + 1) : name + "_" + use;
            while (!taken.add(own)) {
                own += "_";
            }
            names.add(own);
            if (use == 2 && !name.isEmpty()) {
                settings.warn(where + ": column " + names.size() + " repeats the name " + settings.quote(name)
                        + ", and is read as " + settings.quote(own));
            }
        }
        return names;
    }

    private static List<String> numbered(int width) {
        return IntStream.rangeClosed(1, width)
                .mapToObj(number -> "column" + number)
                .toList();
    }
}
