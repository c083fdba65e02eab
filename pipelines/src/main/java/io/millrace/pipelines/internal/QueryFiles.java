package io.millrace.pipelines.internal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Reads the files that hold SQL, pipes or a pipeline. */
public final class QueryFiles {
    private static final long MAX_BYTES = 16 << 20;

    private QueryFiles() {}

    public static String read(Path file) {
        try {
            if (Files.size(file) > MAX_BYTES) {
                throw new UsageException(
                        "the query file " + file + " is over " + MAX_BYTES + " bytes: is it the input?");
            }
            return Files.readString(file).replaceFirst("^\uFEFF", "");
        } catch (IOException e) {
            throw new UsageException("can't read the query file " + file
                    + (e instanceof NoSuchFileException ? ": there is no such file" : " as UTF-8 text (" + e + ")"));
        }
    }
}
