package io.millrace.testservers;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;

/** Searches files for numbers that should be nowhere in them: as UTF-8, as UTF-16 and as a long. */
public final class ClearValues {
    private static final int CHUNK_BYTES = 1 << 20;
    private static final int OVERLAP_BYTES = 64;
    private static final byte[] ZEROES = new byte[CHUNK_BYTES];

    private ClearValues() {}

    /** The files in and below a folder that hold one of the numbers. */
    public static List<Path> filesWith(List<String> numbers, Path folder) throws IOException {
        List<String> forms = numbers.stream()
                .flatMap(number -> Stream.of(
                        number.getBytes(StandardCharsets.UTF_8),
                        number.getBytes(StandardCharsets.UTF_16LE),
                        ByteBuffer.allocate(Long.BYTES)
                                .order(ByteOrder.LITTLE_ENDIAN)
                                .putLong(Long.parseLong(number))
                                .array()))
                .map(bytes -> new String(bytes, StandardCharsets.ISO_8859_1))
                .toList();
        List<Path> found = new ArrayList<>();
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
                if (holds(file, forms)) {
                    found.add(file);
                }
            }
        }
        return found;
    }

    private static boolean holds(Path file, List<String> forms) throws IOException {
        try (InputStream stored = Files.newInputStream(file);
                InputStream bytes = file.toString().endsWith(".gz") ? new GZIPInputStream(stored) : stored) {
            byte[] chunk = new byte[CHUNK_BYTES];
            String tail = "";
            for (int length = bytes.readNBytes(chunk, 0, CHUNK_BYTES);
                    length > 0;
                    length = bytes.readNBytes(chunk, 0, CHUNK_BYTES)) {
                // Most of a journal's segment is unused.
                int used = Arrays.equals(chunk, ZEROES) ? Math.min(length, OVERLAP_BYTES) : length;
                String text = tail + new String(chunk, 0, used, StandardCharsets.ISO_8859_1);
                if (forms.stream().anyMatch(text::contains)) {
                    return true;
                }
                tail = text.substring(Math.max(0, text.length() - OVERLAP_BYTES));
            }
            return false;
        }
    }
}
