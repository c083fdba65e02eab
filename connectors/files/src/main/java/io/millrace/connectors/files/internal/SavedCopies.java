package io.millrace.connectors.files.internal;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;

/** Tells a copy of a followed file from a new file that has taken its name. */
final class SavedCopies {
    private static final int BLOCK_BYTES = 1 << 16;

    /** Fewer lines than this could be in both by chance. */
    private static final int FEWEST_LINES = 3;

    private SavedCopies() {}

    /** Whether a file starts with so many of an open one's bytes. */
    static boolean startsWith(Path file, FileChannel old, long lengthBytes) throws IOException {
        ByteBuffer block = ByteBuffer.allocate(BLOCK_BYTES);
        try (InputStream copy = Files.newInputStream(file)) {
            for (long at = 0; at < lengthBytes; at += block.limit()) {
                block.clear().limit((int) Math.min(BLOCK_BYTES, lengthBytes - at));
                if (old.read(block, at) <= 0 || !block.flip().equals(ByteBuffer.wrap(copy.readNBytes(block.limit())))) {
                    return false;
                }
            }
            return true;
        }
    }

    /** Whether most of the lines in the old file's last bytes are in a file, no further in than an edit would move them. */
    static boolean hasMostLines(Path file, byte[] lastBytes, long oldLengthBytes) throws IOException {
        // The first line is a header, or is cut. One character for each byte compares any encoding.
        Set<String> missing = new String(lastBytes, StandardCharsets.ISO_8859_1)
                .lines()
                .skip(1)
                .filter(line -> !line.isBlank())
                .collect(Collectors.toCollection(HashSet::new));
        int count = missing.size();
        try (BufferedReader lines = Files.newBufferedReader(file, StandardCharsets.ISO_8859_1)) {
            long leftBytes = 2 * oldLengthBytes + BLOCK_BYTES;
            for (String line = lines.readLine(); line != null && leftBytes > 0; line = lines.readLine()) {
                missing.remove(line);
                leftBytes -= line.length() + 1;
            }
        }
        return count >= FEWEST_LINES && 2 * missing.size() < count;
    }
}
