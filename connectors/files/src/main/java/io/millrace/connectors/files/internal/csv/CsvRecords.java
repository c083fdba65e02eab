package io.millrace.connectors.files.internal.csv;

import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import io.millrace.connectors.files.internal.TextInput;
import io.millrace.connectors.files.internal.cell.RecordCells;
import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.connectors.files.internal.text.FileRemedies;
import io.millrace.row.Schema;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.Remedy;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.CharBuffer;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * Splits an input into records and cells. A line whose only quotes enclose whole cells is split in place. Any other goes to
 * the parser, which is fed one line at a time, so that it never waits for more than a record, and so that a broken record
 * costs only its first line.
 */
final class CsvRecords {
    /** What stands for NULL where an empty cell can't, as in the dumps of PostgreSQL and MySQL. */
    static final String NULL_MARK = "\\N";

    static final char NO_BREAK_SPACE = 0xA0;

    private final TextInput input;
    private final char delimiter;
    private final int maxRowBytes;
    private final RecordCells cells = new RecordCells();
    private final LineFeed feed = new LineFeed();
    private final PaddedCells padded;
    private final PaddedCells.Taker taker = this::add;
    private Iterator<RecordCells> parser;
    private int maxOpenCells = Schema.MAX_FIELDS;
    private boolean emptyQuotesAreNull;
    private boolean unfinished;
    private int usedWidth;
    private int restoredTo;
    private long blankLines;
    private long separatorRows;
    private @Nullable Diagnostic problem;

    CsvRecords(TextInput input, char delimiter, int maxRowBytes) {
        this.input = input;
        this.delimiter = delimiter;
        this.maxRowBytes = maxRowBytes;
        this.padded = new PaddedCells(delimiter);
        this.parser = newParser();
    }

    /** For the rows below a header. */
    void readBelow(CsvHeader header) {
        limitOpenRecords(header.names().size());
        if (PaddedCells.isPadding(delimiter)) {
            padded.alignTo(header.text());
        }
    }

    /** A record with this many cells goes on to no further line; 0 keeps every record to one line. */
    void limitOpenRecords(int cellCount) {
        maxOpenCells = cellCount;
    }

    /** For a file that quotes every cell, and so has no other way to write NULL. */
    void takeEmptyQuotesForNull() {
        emptyQuotesAreNull = true;
    }

    /** Moves to the next record that holds anything, sound or not. */
    boolean next() throws IOException {
        while (input.nextLine()) {
            if (take()) {
                return !unfinished;
            }
        }
        return false;
    }

    /** Makes a record of the input's line, or counts the line as empty and gives false. */
    boolean take() throws IOException {
        problem = null;
        if (input.isTooLong()) {
            problem = FileMessages.tooLong(maxRowBytes);
            return true;
        }
        if (input.isBlank()) {
            blankLines++;
            return false;
        }
        if (!split()) {
            parse();
        }
        if (problem != null || usedWidth > 0) {
            return true;
        }
        separatorRows++;
        return false;
    }

    /** Whether the record ends in a quoted value that a growing file has yet to close. */
    boolean isUnfinished() {
        return unfinished;
    }

    RecordCells cells() {
        return cells;
    }

    /** The cells up to the last that holds anything. */
    int usedWidth() {
        return usedWidth;
    }

    /** Why the record has no cells, with the fix; null if it is sound. */
    @Nullable
    Diagnostic problem() {
        return problem;
    }

    long blankLines() {
        return blankLines;
    }

    long separatorRows() {
        return separatorRows;
    }

    private void startRecord() {
        cells.clear();
        usedWidth = 0;
        restoredTo = 0;
        feed.startRecord();
    }

    /** Gives the cells that {@link #parse} would, or false if the line's quotes need that. */
    boolean split() {
        startRecord();
        if (PaddedCells.isPadding(delimiter) && !padded.isUnpadded(input, maxOpenCells)) {
            return padded.split(input, taker);
        }
        char[] chars = input.chars();
        int to = input.start() + input.length();
        for (int from = input.start(); from <= to; ) {
            int end = addCell(chars, from, to);
            if (end < 0) {
                return false;
            }
            from = end + 1;
        }
        return true;
    }

    /** Adds the cell that starts here and gives its end; -1 if it has a quote other than as its first and last char. */
    private int addCell(char[] chars, int from, int to) {
        boolean quoted =
                from + 1 < to && chars[from] == '"' && chars[from + 1] != '"' && chars[from + 1] != FormulaGuard.GUARD;
        int end = quoted
                ? cells.addPlain(RecordCells.Kind.QUOTED, chars, from + 1, to, '"')
                : cells.addPlain(RecordCells.Kind.BARE, chars, from, to, delimiter);
        if (end < 0) {
            return addOtherCell(chars, from, to);
        }
        if (end > from) {
            usedWidth = cells.count();
        }
        return !quoted ? end : endsCell(chars, end + 1, to) ? end + 1 : -1;
    }

    private int addOtherCell(char[] chars, int from, int to) {
        boolean quoted = chars[from] == '"';
        char last = quoted ? '"' : delimiter;
        int at = quoted ? from + 1 : from;
        while (at < to && chars[at] != last && chars[at] != '"') {
            at++;
        }
        int end = quoted ? at + 1 : at;
        if (!endsCell(chars, end, to)) {
            return -1;
        }
        int first = quoted ? from + 1 : from;
        add(chars, first, at - first, quoted);
        return end;
    }

    private boolean endsCell(char[] chars, int at, int to) {
        return at == to || (at < to && chars[at] == delimiter);
    }

    void parse() throws IOException {
        startRecord();
        try {
            parser.next();
            if (feed.addedLines && input.isTooLong()) {
                problem = FileMessages.tooLong(maxRowBytes);
            }
        } catch (UncheckedIOException e) {
            throw e.getCause();
        } catch (CsvParseException e) {
            // The lines of a value that is still being written are not rows.
            unfinished = feed.outOfLines && input.isCaughtUp();
            Diagnostic unclosed = quoteProblem();
            input.keepFirstLine();
            problem = unclosed.prefixed("in the line " + input.quoted() + ", ");
            parser = newParser();
        }
    }

    private Diagnostic quoteProblem() {
        String quote = "the quote that opens column " + (cells.count() + 1);
        if (input.length() > maxRowBytes) {
            return FileMessages.badRow(
                    quote + " is not closed within the limit of " + maxRowBytes + " bytes",
                    Remedy.of("close it"),
                    FileRemedies.MAX_ROW_SIZE.advise("raise"));
        }
        return FileMessages.badRow(
                feed.addedLines || feed.ranOut
                        ? quote + " is not closed: close it, and double any quote inside the value"
                        : quote + " closes before the value ends: double any quote inside the value");
    }

    private Iterator<RecordCells> newParser() {
        return CsvReader.builder()
                .fieldSeparator(PaddedCells.isPadding(delimiter) ? ' ' : delimiter)
                .trimWhitespacesAroundQuotes(true)
                .allowUnclosedQuote(false)
                .skipEmptyLines(false)
                .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
                .maxBufferSize(Integer.MAX_VALUE)
                .build(new CellHandler(), feed)
                .iterator();
    }

    private void add(char[] chars, int offset, int length, boolean quoted) {
        if (quoted && (length > 0 || !emptyQuotesAreNull)) {
            addQuoted(chars, offset, length);
        } else {
            addBare(chars, offset, length);
        }
    }

    private void addBare(char[] chars, int offset, int length) {
        int from = offset;
        int to = offset + length;
        while (from < to && isSpace(chars[from])) {
            from++;
        }
        while (to > from && isSpace(chars[to - 1])) {
            to--;
        }
        boolean isNull = from == to || (to - from == 2 && chars[from] == '\\' && chars[from + 1] == 'N');
        cells.add(isNull ? RecordCells.Kind.NULL : RecordCells.Kind.BARE, chars, from, isNull ? 0 : to - from);
        if (from < to) {
            usedWidth = cells.count();
        }
    }

    private void addQuoted(char[] chars, int offset, int length) {
        int guard = length > 1
                        && chars[offset] == FormulaGuard.GUARD
                        && FormulaGuard.startsOne(CharBuffer.wrap(chars, offset, length))
                ? 1
                : 0;
        if (feed.addedLines) {
            cells.add(RecordCells.Kind.QUOTED, withOwnLineBreaks(chars, offset + guard, offset + length));
        } else {
            cells.add(RecordCells.Kind.QUOTED, chars, offset + guard, length - guard);
        }
        usedWidth = cells.count();
    }

    /** The parser saw an LF for each line break; the record's text has the real ones, in the same order. */
    private CharSequence withOwnLineBreaks(char[] chars, int from, int to) {
        StringBuilder value = new StringBuilder();
        CharBuffer record = CharBuffer.wrap(input.chars(), input.start(), input.length());
        for (int at = from; at < to; at++) {
            if (chars[at] != '\n') {
                value.append(chars[at]);
                continue;
            }
            while (record.charAt(restoredTo) != '\n' && record.charAt(restoredTo) != '\r') {
                restoredTo++;
            }
            int breakChars = record.charAt(restoredTo) == '\r' && record.charAt(restoredTo + 1) == '\n' ? 2 : 1;
            value.append(record, restoredTo, restoredTo + breakChars);
            restoredTo += breakChars;
        }
        return value;
    }

    static boolean isSpace(char c) {
        return c == ' ' || c == '\t' || c == 0 || c == NO_BREAK_SPACE;
    }

    private final class CellHandler extends AbstractBaseCsvCallbackHandler<RecordCells> {
        @Override
        protected void handleField(int index, char[] chars, int offset, int length, boolean quoted) {
            add(chars, offset, length, quoted);
        }

        @Override
        protected RecordCells buildRecord() {
            return cells;
        }
    }

    /** Gives the record's line and an LF, and a further line only when the parser, inside a quote, asks for it. */
    private final class LineFeed extends Reader {
        private int offset;
        private boolean addedLines;
        private boolean ranOut;
        private boolean outOfLines;

        void startRecord() {
            offset = 0;
            addedLines = false;
            ranOut = false;
            outOfLines = false;
        }

        @Override
        public int read(char[] target, int targetOffset, int room) throws IOException {
            if (ranOut) {
                return -1;
            }
            if (offset > input.length()) {
                boolean mayGoOn = cells.count() < maxOpenCells;
                offset = mayGoOn ? input.addLine() : -1;
                outOfLines = mayGoOn && offset < 0;
                ranOut = offset < 0 || input.length() > maxRowBytes;
                if (ranOut) {
                    return -1;
                }
                addedLines = true;
            }
            int count = Math.min(room, input.length() - offset);
            System.arraycopy(input.chars(), input.start() + offset, target, targetOffset, count);
            if (count < room) {
                target[targetOffset + count++] = '\n';
            }
            offset += count;
            return count;
        }

        @Override
        public void close() {
            // The source closes the input.
        }
    }
}
