package io.millrace.connectors.files.internal.output;

import java.nio.ByteBuffer;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How far an output file has been written.
 *
 * <pre>
 * | format: 4 | file's length: 8 | its CRC32C: 4 | the layout's CRC32C: 4 | the path's: 4 | text in no gzip member yet |
 * </pre>
 */
public record FilePosition(long length, int crc, int layoutCrc, int pathCrc, ByteBuffer text) {
    private static final int FORMAT = 1;
    private static final int FIXED_BYTES = 24;

    /** Empty for none, and for that of another kind of sink. */
    static Optional<FilePosition> parse(byte @Nullable [] bytes) {
        if (bytes == null || bytes.length < FIXED_BYTES) {
            return Optional.empty();
        }
        ByteBuffer in = ByteBuffer.wrap(bytes);
        return in.getInt() != FORMAT
                ? Optional.empty()
                : Optional.of(new FilePosition(in.getLong(), in.getInt(), in.getInt(), in.getInt(), in.slice()));
    }

    byte[] textBytes() {
        byte[] bytes = new byte[text.remaining()];
        text.get(0, bytes);
        return bytes;
    }

    byte[] toBytes() {
        return ByteBuffer.allocate(FIXED_BYTES + text.remaining())
                .putInt(FORMAT)
                .putLong(length)
                .putInt(crc)
                .putInt(layoutCrc)
                .putInt(pathCrc)
                .put(textBytes())
                .array();
    }
}
