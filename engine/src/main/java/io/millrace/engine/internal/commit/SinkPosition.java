package io.millrace.engine.internal.commit;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How far a sink's rows reach. Its text is stored in servers, and its bytes in checkpoints. Unlike a row's id, it doesn't shift for later
 * entries where a skip or changed code gives an earlier one more rows or fewer.
 *
 * @param sequence the highest of any row so far; the replies of calls can give lower ones later
 * @param rows how many have come since that was reached
 */
record SinkPosition(long sequence, long rows) {
    static final SinkPosition START = new SinkPosition(0, 0);

    /** A file's position starts with 1. */
    private static final int FORMAT = 2;

    private static final int BYTES = Integer.BYTES + 2 * Long.BYTES;
    private static final Pattern TEXT = Pattern.compile("v1 sequence (\\d{1,18}) row (\\d{1,18})");

    static SinkPosition parse(String text) throws IOException {
        Matcher parts = TEXT.matcher(text);
        if (!parts.matches()) {
            throw new IOException("the stored position '" + text
                    + "' is none that this release writes: put it back as it was, or use the release that wrote it");
        }
        return new SinkPosition(Long.parseLong(parts.group(1)), Long.parseLong(parts.group(2)));
    }

    /** {@link #START} for anything else, such as the position of the file that the sink used to be. */
    static SinkPosition of(byte @Nullable [] position) {
        ByteBuffer bytes = ByteBuffer.wrap(position == null ? new byte[0] : position);
        return bytes.remaining() == BYTES && bytes.getInt() == FORMAT
                ? new SinkPosition(bytes.getLong(), bytes.getLong())
                : START;
    }

    boolean covers(long otherSequence, long otherRows) {
        return otherSequence < sequence || (otherSequence == sequence && otherRows <= rows);
    }

    byte[] bytes() {
        return ByteBuffer.allocate(BYTES)
                .putInt(FORMAT)
                .putLong(sequence)
                .putLong(rows)
                .array();
    }

    String text() {
        return "v1 sequence " + sequence + " row " + rows;
    }
}
