package io.millrace.connectors.files.internal;

import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.connectors.files.internal.text.FileRemedies;
import io.millrace.row.diagnostic.DiagnosedIOException;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.Remedy;
import io.millrace.row.internal.Utf8;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.CharBuffer;
import java.nio.charset.StandardCharsets;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/**
 * An input's text, one record at a time, in bounded memory. One thread owns it; a record's chars are valid until the
 * next is asked for.
 *
 * <p>It starts out sampling: it keeps all that it reads, so that it can {@link #rewind}, and it seems to end at the
 * sample's size limit or where the input breaks. After {@link #endSample} that break is thrown when it is reached. The
 * sample of a {@link GrowingFile} also seems to end where the file does for now.
 */
public final class TextInput implements Closeable, RecordText {
    private static final int SAMPLE_CHARS = 16 << 20;
    private static final int READ_CHARS = 8192;
    private static final int USUAL_CHARS = 8 * READ_CHARS;
    public static final char BYTE_ORDER_MARK = 0xFEFF;

    private final InputStream bytes;
    private final TextDecoder reader;
    private final ReadSettings settings;
    private final int maxRowBytes;
    private char[] chars = new char[USUAL_CHARS];
    private int start;
    private int end;
    private int next;
    private int limit;
    private int firstLineLength;
    private long line;
    private long nextLine = 1;
    private long firstRowLine = 1;
    private boolean afterCr;
    private boolean inLongLine;
    private boolean readsByLine;
    private boolean sampling = true;
    private boolean sampleCut;
    private boolean caughtUp;
    private boolean ended;
    private @Nullable Diagnostic breakReason;

    /** A place in the sample. */
    public record Mark(int next, long line, boolean afterCr, boolean inLongLine) {}

    public TextInput(InputStream bytes, ReadSettings settings) throws IOException {
        this.bytes = bytes;
        this.settings = settings;
        this.maxRowBytes = settings.maxRowBytes();
        try {
            this.reader = TextDecoder.open(bytes, settings.encoding());
        } catch (IOException e) {
            throw new DiagnosedIOException(reason(e).prefixed(settings.name() + ": "), e);
        }
    }

    public Mark mark() {
        return new Mark(next, nextLine, afterCr, inLongLine);
    }

    public void rewind(Mark mark) {
        next = mark.next();
        nextLine = mark.line();
        afterCr = mark.afterCr();
        inLongLine = mark.inLongLine();
    }

    /** Goes back to the first row, for good. An input that broke before it gave a row fails here. */
    public void endSample(Mark firstRow, int rowsSampled) throws IOException {
        if (rowsSampled == 0 && sampleCut && breakReason != null) {
            throw broken(breakReason);
        }
        rewind(firstRow);
        firstRowLine = firstRow.line();
        sampling = false;
        sampleCut = false;
        caughtUp = false;
    }

    @Override
    public char[] chars() {
        return chars;
    }

    /** Where the record starts in {@link #chars}. */
    @Override
    public int start() {
        return start;
    }

    /** The record's chars, without its last line break. */
    @Override
    public int length() {
        return end - start;
    }

    /** The line that the record starts on. */
    public long line() {
        return line;
    }

    @Override
    public String text() {
        return new String(chars, start, length());
    }

    @Override
    public boolean isTooLong() {
        return length() > maxRowBytes
                || (length() > maxRowBytes / 3 && Utf8.length(CharBuffer.wrap(chars, start, length())) > maxRowBytes);
    }

    public boolean isBlank() {
        int at = start;
        while (at < end && chars[at] <= ' ') {
            at++;
        }
        return at == end;
    }

    /** Makes the next line the record. Of one that is too long it reads only enough to tell. */
    public boolean nextLine() throws IOException {
        while (inLongLine) {
            start = next;
            scanLine();
        }
        start = next;
        if (!passLineFeed()) {
            return false;
        }
        start = next;
        line = nextLine;
        boolean found = scanLine();
        // Files that were joined end to end have a mark where each began.
        if (start < end && chars[start] == BYTE_ORDER_MARK) {
            start++;
        }
        firstLineLength = length();
        return found;
    }

    /**
     * Where the next line starts in {@link #lineBytes}, if it is at hand whole, with its line break, in what should be UTF-8; else -1. A caller that
     * reads it there saves decoding it, and then calls {@link #takeLine}. Otherwise {@link #nextLine} gives the same line.
     */
    public int peekLine() {
        if (inLongLine || !(readsByLine || startReadingByLine()) || next < limit || breakReason != null) {
            return -1;
        }
        int from = reader.lineStart();
        if (afterCr && from >= 0 && reader.bytes()[from] == '\n') {
            afterCr = false;
            reader.skipTo(from + 1);
            return reader.lineStart();
        }
        return from;
    }

    /** After {@link #peekLine}'s line, the array has {@link RecordCells#PADDING_BYTES} more bytes at least. */
    public byte[] lineBytes() {
        return reader.bytes();
    }

    /** Passes the line that {@link #peekLine} gave, whose line break lies at {@code lineEnd}. The record has its number, and no chars. */
    public void takeLine(int lineEnd) {
        start = next;
        end = next;
        line = nextLine++;
        afterCr = reader.bytes()[lineEnd] == '\r';
        reader.skipTo(lineEnd + 1);
    }

    public static boolean isLineBreak(int c) {
        return c == '\n' || c == '\r';
    }

    /** Adds a line to the record, and gives that line's offset in the record; -1 if there is none. */
    public int addLine() throws IOException {
        if (!passLineFeed()) {
            return -1;
        }
        int offset = next - start;
        return scanLine() ? offset : -1;
    }

    /** Cuts the record back to its first line, so that the lines after it are read again. */
    public void keepFirstLine() {
        if (length() > firstLineLength) {
            end = start + firstLineLength;
            rewind(new Mark(end + 1, line + 1, chars[end] == '\r', false));
        }
    }

    /** Adds one char to the record and gives it; -1 at the end. */
    public int read() throws IOException {
        if (next == limit && !fill()) {
            return -1;
        }
        char c = chars[next++];
        end = next;
        if (c == '\r' || (c == '\n' && !afterCr)) {
            nextLine++;
        }
        afterCr = c == '\r';
        return c;
    }

    /** The char that {@link #read} gives next; -1 at the end. */
    public int peek() throws IOException {
        return next == limit && !fill() ? -1 : chars[next];
    }

    /**
     * Whether the input ends soon after the record, with no further cell that starts as a number does. The record stays as it is. It is
     * false for a file that may grow. A stream is waited for.
     */
    public boolean hasOnlyNotesLeft(char delimiter) {
        boolean isInWords = false;
        for (int ahead = 0; ahead < READ_CHARS && !(bytes instanceof GrowingFile); ahead++) {
            while (next + ahead == limit && !ended && breakReason == null) {
                makeRoom();
                readMore();
            }
            if (next + ahead == limit) {
                return ended;
            }
            char c = chars[next + ahead];
            if (!isInWords && Character.isDigit(c)) {
                return false;
            }
            isInWords = c != delimiter && !isLineBreak(c) && (isInWords || Character.isLetter(c));
        }
        return false;
    }

    /** Starts an empty record here. */
    public void startRecord() {
        start = next;
        end = next;
        line = nextLine;
    }

    /** How many lines stand before the first row: a header, and any title. */
    long headLines() {
        return firstRowLine - 1;
    }

    /** Whether an end that was met is only the sample's. */
    public boolean isSampling() {
        return sampling;
    }

    /** Whether it has reached the end of what a growing file holds so far, and may not wait. */
    public boolean isCaughtUp() {
        return caughtUp;
    }

    @Override
    public void close() throws IOException {
        bytes.close();
    }

    /** Hands what is left of the sample back to be bytes again. */
    private boolean startReadingByLine() {
        if (sampling || breakReason != null || !reader.charset().equals(StandardCharsets.UTF_8)) {
            return false;
        }
        reader.readByLineFrom(chars, next, limit);
        limit = next;
        ended = false;
        readsByLine = true;
        return true;
    }

    /** A line ends at its CR, so that a live stream need not show whether an LF follows. */
    private boolean passLineFeed() throws IOException {
        int c = peek();
        if (afterCr && c == '\n') {
            next++;
        }
        afterCr &= c < 0;
        return c >= 0;
    }

    private boolean scanLine() throws IOException {
        int offset = next - start;
        inLongLine = false;
        while (true) {
            next = lineEnd(chars, next, limit);
            end = next;
            if (next < limit) {
                afterCr = chars[next++] == '\r';
                nextLine++;
                return true;
            }
            if (length() > maxRowBytes + 1) {
                inLongLine = true;
                return true;
            }
            if (!fill()) {
                if (ended && length() > offset && bytes instanceof GrowingFile) {
                    return cutShort();
                }
                return !sampleCut && length() > offset;
            }
        }
    }

    /** The last line of a rotated file has no line break. A sample ends before it. */
    private boolean cutShort() {
        if (sampling) {
            return false;
        }
        throw settings.quoting()
                .badRow(
                        FileMessages.badRow(
                                settings.where(line) + ": another file took this one's place before the line "
                                        + quoted()
                                        + " had its line break, so it may be cut short: complete it in the rotated file, or remove it"),
                        text());
    }

    private static int lineEnd(char[] chars, int from, int to) {
        for (int at = from; at < to; at++) {
            if (isLineBreak(chars[at])) {
                return at;
            }
        }
        return to;
    }

    private boolean fill() throws IOException {
        int before = limit - next;
        while (!ended && limit - next == before) {

            if (sampling && (caughtUp || breakReason != null || limit > Math.max(SAMPLE_CHARS, 2 * maxRowBytes))) {
                sampleCut = true;
                return false;
            }
            if (breakReason != null) {
                throw broken(breakReason);
            }
            if (caughtUp) {
                throw new GrowingFile.CaughtUp();
            }
            makeRoom();
            readMore();
        }
        return !ended;
    }

    private void readMore() {
        try {
            int count = reader.read(chars, limit, READ_CHARS);
            ended = count < 0;
            int to = limit + Math.max(0, count);
            limit = soundEnd(chars, limit, to);
            if (limit < to) {
                breakReason = Diagnostic.of(
                        Diagnostic.Code.IO,
                        "the bytes are not " + reader.charset() + " text",
                        Remedy.of("save the file as CSV or JSON in UTF-8"),
                        FileRemedies.ENCODING.advise("name its encoding, such as", "windows-1252"));
            }
        } catch (GrowingFile.CaughtUp e) {
            caughtUp = true;
        } catch (IOException e) {
            breakReason = reason(e);
        }
    }

    private static int soundEnd(char[] chars, int from, int to) {
        for (int at = from; at < to; at++) {
            if (chars[at] == TextDecoder.UNDECODABLE && (at == 0 || !Character.isHighSurrogate(chars[at - 1]))) {
                return at;
            }
        }
        return to;
    }

    private void makeRoom() {
        if (chars.length - limit >= READ_CHARS) {
            return;
        }
        int from = sampling ? 0 : start;
        int kept = limit - from;
        int roomy = Math.max(USUAL_CHARS, kept + kept / 2 + READ_CHARS);
        char[] target = roomy > chars.length || roomy < chars.length / 4 ? new char[roomy] : chars;
        System.arraycopy(chars, from, target, 0, kept);
        chars = target;
        start -= from;
        end -= from;
        next -= from;
        limit = kept;
    }

    private IOException broken(Diagnostic reason) {
        return new DiagnosedIOException(reason.prefixed(settings.where(nextLine) + ": "), null);
    }

    private static Diagnostic reason(IOException failure) {
        if (failure instanceof DiagnosedIOException own) {
            return own.diagnostic();
        }
        if (failure instanceof EOFException) {
            return Diagnostic.of(Diagnostic.Code.IO, "the gzip data is cut short: copy or download the file again");
        }
        return Diagnostic.of(
                Diagnostic.Code.IO,
                failure instanceof ZipException
                        ? "the gzip data is damaged (" + failure.getMessage() + "): copy or download the file again"
                        : "reading failed: " + FileMessages.reason(failure));
    }

    /** The record at hand, as a message may show it. */
    public String quoted() {
        return settings.quote(text());
    }
}
