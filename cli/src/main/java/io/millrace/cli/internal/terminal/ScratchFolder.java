package io.millrace.cli.internal.terminal;

import io.millrace.journal.PrivateFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A new folder that goes, with all in it, when it is closed or the process is told to end. */
public final class ScratchFolder implements AutoCloseable {
    private final Path path;
    private volatile Runnable stopWriter = () -> {};

    public ScratchFolder(Path parent, String prefix) throws IOException {
        this.path = Files.createTempDirectory(parent, prefix);
        Runtime.getRuntime().addShutdownHook(new Thread(this::close, "millrace-scratch"));
    }

    public Path path() {
        return path;
    }

    /** Says how to stop what writes here, which would else make new files. */
    public void beforeRemoval(Runnable stop) {
        stopWriter = stop;
    }

    @Override
    public synchronized void close() {
        if (Files.notExists(path)) {
            return;
        }
        stopWriter.run();
        try {
            PrivateFiles.deleteFolder(path);
        } catch (IOException e) {
            throw new UncheckedIOException("can't remove the temporary folder " + path, e);
        }
    }
}
