package io.millrace.connectors.files.internal;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/** Turns an input's bytes into text, so that all text before a break is delivered and no read waits for more than it needs. */
final class TextDecoder {
    /** Stands for bytes that can't be decoded. Sound text never has this half of a surrogate pair by itself. */
    static final char UNDECODABLE = (char) 0xDC00;

    static final int GZIP_FIRST_BYTE = 0x1F;

    private static final int GZIP_BUFFER_BYTES = 1 << 16;

    private TextDecoder() {}

    static InputStreamReader open(InputStream bytes, Charset encoding) throws IOException {
        BOMInputStream marked = BOMInputStream.builder()
                .setInputStream(unzipped(bytes))
                .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get();
        Charset charset = marked.hasBOM() ? Charset.forName(marked.getBOMCharsetName()) : encoding;
        // A reader drops the text in hand when its decoder reports an error, or when it reads on and the stream fails.
        return new InputStreamReader(
                claimingAvailable(marked, 0),
                charset.newDecoder()
                        .onMalformedInput(CodingErrorAction.REPLACE)
                        .onUnmappableCharacter(CodingErrorAction.REPLACE)
                        .replaceWith(String.valueOf(UNDECODABLE)));
    }

    static InputStream unzipped(InputStream bytes) throws IOException {
        PushbackInputStream peeked = new PushbackInputStream(bytes);
        int first = peeked.read();
        if (first >= 0) {
            peeked.unread(first);
        }
        // GZIPInputStream looks for a further member only if bytes are available, which a slow pipe would deny.
        return first == GZIP_FIRST_BYTE ? new GZIPInputStream(claimingAvailable(peeked, 1), GZIP_BUFFER_BYTES) : peeked;
    }

    private static InputStream claimingAvailable(InputStream bytes, int available) {
        return new FilterInputStream(bytes) {
            @Override
            public int available() {
                return available;
            }
        };
    }
}
