package io.millrace.connectors.files.internal;

import io.millrace.connectors.files.internal.cell.RecordCells;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/**
 * Turns an input's bytes into text, so that all text before a break is delivered and no read waits for more than it needs. Whole lines of UTF-8
 * can also be taken as they lie, with no decoding. One thread owns it.
 */
final class TextDecoder extends Reader {
    /** Stands for bytes that can't be decoded. Sound text never has this half of a surrogate pair by itself. */
    static final char UNDECODABLE = (char) 0xDC00;

    static final int GZIP_FIRST_BYTE = 0x1F;

    private static final int GZIP_BUFFER_BYTES = 1 << 16;

    /** A read has a fixed cost in the kernel and in the JDK, and a large file should need few. */
    private static final int READ_BYTES = 1 << 16;

    private final InputStream input;
    private final CharsetDecoder decoder;

    /** It has {@link RecordCells#PADDING_BYTES} more than it ever holds. */
    private byte[] bytes = new byte[READ_BYTES + RecordCells.PADDING_BYTES];

    /** What of {@link #bytes} has been read and not yet given out. */
    private ByteBuffer pending = ByteBuffer.wrap(bytes).limit(0);

    /** Just past the last line break in {@link #pending}. */
    private int wholeLinesEnd;

    private boolean readsByLine;
    private boolean ended;

    private TextDecoder(InputStream input, Charset charset) {
        this.input = input;

        this.decoder = charset.newDecoder()
                .onMalformedInput(CodingErrorAction.REPLACE)
                .onUnmappableCharacter(CodingErrorAction.REPLACE)
                .replaceWith(String.valueOf(UNDECODABLE));
    }

    static TextDecoder open(InputStream bytes, Charset encoding) throws IOException {
        BOMInputStream marked = BOMInputStream.builder()
                .setInputStream(unzipped(bytes))
                .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get();
        return new TextDecoder(marked, marked.hasBOM() ? Charset.forName(marked.getBOMCharsetName()) : encoding);
    }

    static InputStream unzipped(InputStream bytes) throws IOException {
        PushbackInputStream peeked = new PushbackInputStream(bytes);
        int first = peeked.read();
        if (first >= 0) {
            peeked.unread(first);
        }
        // GZIPInputStream looks for a further member only if bytes are available, which a slow pipe would deny.
        return first == GZIP_FIRST_BYTE ? new GZIPInputStream(neverEmpty(peeked), GZIP_BUFFER_BYTES) : peeked;
    }

    Charset charset() {
        return decoder.charset();
    }

    /** There must be room for a surrogate pair, so a caller that reads char by char needs a buffer. */
    @Override
    public int read(char[] target, int offset, int room) throws IOException {
        Objects.checkIndex(1, room);
        CharBuffer text = CharBuffer.wrap(target, offset, room);
        while (true) {
            int limit = pending.limit();
            if (readsByLine) {
                pending.limit(nextLineEnd(room));
            }
            decoder.decode(pending, text, ended);
            pending.limit(limit);
            if (text.position() > offset) {
                return text.position() - offset;
            }
            if (ended) {
                return -1;
            }
            readMore();
        }
    }

    @Override
    public void close() throws IOException {
        input.close();
    }

    /** Takes back the last text that it gave, which was UTF-8. From now on, no read goes past a line break. */
    void readByLineFrom(char[] chars, int from, int to) {
        byte[] text = new String(chars, from, to - from).getBytes(StandardCharsets.UTF_8);
        pending = replaceBytes(Math.max(READ_BYTES, text.length + pending.remaining()))
                .put(text)
                .put(pending)
                .flip();
        findWholeLines();
        readsByLine = true;
    }

    /** The array that {@link #lineStart} points into. */
    byte[] bytes() {
        return bytes;
    }

    /** Where the next line starts, if it is there whole with its line break; else -1. */
    int lineStart() {
        return pending.position() < wholeLinesEnd ? pending.position() : -1;
    }

    void skipTo(int offset) {
        pending.position(offset);
    }

    /** Past the first line break, if that comes within so many bytes. */
    private int nextLineEnd(int mostBytes) {

        int to = Math.min(pending.limit(), pending.position() + mostBytes);
        for (int at = pending.position(); at < to; at++) {
            if (TextInput.isLineBreak(bytes[at])) {
                return at + 1;
            }
        }
        return pending.limit();
    }

    /** At most a part of one character is pending. */
    private void readMore() throws IOException {
        pending = (pending.capacity() > READ_BYTES + RecordCells.PADDING_BYTES
                        ? replaceBytes(READ_BYTES).put(pending)
                        : pending.compact())
                .flip();
        wholeLinesEnd = 0;
        int count = input.read(bytes, pending.limit(), READ_BYTES - pending.limit());
        ended = count < 0;
        pending.limit(pending.limit() + Math.max(0, count));
        if (readsByLine) {
            findWholeLines();
        }
    }

    private void findWholeLines() {
        wholeLinesEnd = pending.limit();
        while (wholeLinesEnd > 0 && !TextInput.isLineBreak(bytes[wholeLinesEnd - 1])) {
            wholeLinesEnd--;
        }
    }

    private ByteBuffer replaceBytes(int mostBytes) {
        bytes = new byte[mostBytes + RecordCells.PADDING_BYTES];
        return ByteBuffer.wrap(bytes);
    }

    private static InputStream neverEmpty(InputStream bytes) {
        return new FilterInputStream(bytes) {
            @Override
            public int available() {
                return 1;
            }
        };
    }
}
