package io.millrace.connectors.files.internal.text;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;

/** What a file's name says about its content. */
public final class FileNames {
    private static final String GZIP = ".gz";

    private FileNames() {}

    /** The extension before any .gz, in lower case; empty if there is none. */
    public static String extension(Path path) {
        String name = lowerCase(path);
        String bare = isGzip(path) ? name.substring(0, name.length() - GZIP.length()) : name;
        return bare.contains(".") ? bare.substring(bare.lastIndexOf('.') + 1) : "";
    }

    public static boolean isGzip(Path path) {
        return lowerCase(path).endsWith(GZIP);
    }

    public static boolean isTsv(Path path) {
        return extension(path).equals("tsv");
    }

    private static String lowerCase(Path path) {
        return Objects.toString(path.getFileName(), "").toLowerCase(Locale.ROOT);
    }

    /**
     * The file's name in its real folder and, for a link, the file that it leads to. Both count, since a link may be turned to another file. The
     * file itself may be missing, as between two rotations.
     */
    public static List<String> placesOf(Path file) throws IOException {
        Path whole = file.toAbsolutePath();
        Path named = Objects.requireNonNull(whole.getParent())
                .toRealPath()
                .resolve(Objects.requireNonNull(whole.getFileName()));
        try {
            return Stream.of(named, named.toRealPath())
                    .map(Path::toString)
                    .distinct()
                    .toList();
        } catch (NoSuchFileException missing) {
            return List.of(named.toString());
        }
    }
}
