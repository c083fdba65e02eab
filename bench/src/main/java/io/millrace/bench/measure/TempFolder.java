package io.millrace.bench.measure;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.agrona.IoUtil;

/** A temporary folder, for a journal. */
record TempFolder(Path folder) implements AutoCloseable {
    static TempFolder create() throws IOException {
        return new TempFolder(Files.createTempDirectory("millrace-bench"));
    }

    @Override
    public void close() {
        IoUtil.delete(folder.toFile(), true);
    }
}
