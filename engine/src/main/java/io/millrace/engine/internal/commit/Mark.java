package io.millrace.engine.internal.commit;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How far a sink's rows reach. Its text is stored in servers, and its bytes in checkpoints.
 *
 * @param id the last row's
 * @param sequence the highest of any row so far
 */
record Mark(long id, long sequence) {
    static final Mark START = new Mark(0, 0);

    /** A file's position starts with 1. */
    private static final int FORMAT = 2;

    private static final int BYTES = Integer.BYTES + 2 * Long.BYTES;
    private static final Pattern TEXT = Pattern.compile("v1 row (\\d{1,18}) sequence (\\d{1,18})");

    static Mark parse(String text) throws IOException {
        Matcher parts = TEXT.matcher(text);
        if (!parts.matches()) {
            throw new IOException("the stored position '" + text
                    + "' is none that this release writes: put it back as it was, or use the release that wrote it");
        }
        return new Mark(Long.parseLong(parts.group(1)), Long.parseLong(parts.group(2)));
    }

    /** {@link #START} for anything else, such as the position of the file that the sink used to be. */
    static Mark of(byte @Nullable [] position) {
        ByteBuffer bytes = ByteBuffer.wrap(position == null ? new byte[0] : position);
        return bytes.remaining() == BYTES && bytes.getInt() == FORMAT
                ? new Mark(bytes.getLong(), bytes.getLong())
                : START;
    }

    /** Changed code may give a journal's tail fewer rows than before. The sequence keeps the new rows that reuse those ids from being taken for old. */
    boolean covers(long rowId, long rowSequence) {
        return rowId <= id && rowSequence <= sequence;
    }

    byte[] bytes() {
        return ByteBuffer.allocate(BYTES)
                .putInt(FORMAT)
                .putLong(id)
                .putLong(sequence)
                .array();
    }

    String text() {
        return "v1 row " + id + " sequence " + sequence;
    }
}
