package io.millrace.journal.internal;

import io.millrace.journal.PrivateFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The right to write to a journal. The operating system takes it back from a process that dies, whatever its id. */
public final class FolderLock implements Closeable {
    /** Closing any channel of a file drops all the process's locks on it, so a second writer in this JVM must not even open it. */
    private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

    private final Path realPath;
    private final FileChannel file;
    private final JournalFolder folder;

    private interface Opener {
        JournalFolder open(Path path) throws IOException;
    }

    private FolderLock(Path realPath, FileChannel file, JournalFolder folder) {
        this.realPath = realPath;
        this.file = file;
        this.folder = folder;
    }

    /** Makes the journal if there is none. It never waits. */
    public static FolderLock take(Path path) throws IOException {
        ChronicleSetup.prepare();
        if (Files.exists(path) && !Files.isDirectory(path)) {
            throw new IOException("the journal " + path + " is a file: name a folder");
        }
        PrivateFiles.createFolder(path);
        return lock(path, JournalFolder::openOrCreate);
    }

    /** Locks a folder that is there, whatever is damaged in it, and renames it. It never waits. */
    public static void move(Path path, Path target) throws IOException {
        try (FolderLock held = lock(path, same -> new JournalFolder(same, 0))) {
            Files.move(held.folder().path(), target);
            PrivateFiles.force(Objects.requireNonNull(target.toAbsolutePath().getParent()));
        }
    }

    private static FolderLock lock(Path path, Opener opener) throws IOException {
        Path realPath = path.toRealPath();
        if (!HELD.add(realPath)) {
            throw inUse(path);
        }
        FileChannel file = null;
        try {
            file = PrivateFiles.open(path.resolve("lock"));
            if (file.tryLock() == null) {
                throw inUse(path);
            }
            return new FolderLock(realPath, file, opener.open(path));
        } catch (IOException | RuntimeException e) {
            try (FileChannel closing = file) {
                throw e;
            } finally {
                HELD.remove(realPath);
            }
        }
    }

    public JournalFolder folder() {
        return folder;
    }

    @Override
    public void close() throws IOException {
        if (file.isOpen()) {
            try {
                file.close();
            } finally {
                HELD.remove(realPath);
            }
        }
    }

    private static IOException inUse(Path path) {
        return new IOException("the journal " + path
                + " is in use by a running job: stop that job, or give this one a folder of its own");
    }
}
