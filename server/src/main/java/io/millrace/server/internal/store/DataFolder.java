package io.millrace.server.internal.store;

import io.millrace.journal.PrivateFiles;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.server.internal.api.StoredConnections;
import io.millrace.server.internal.api.StoredPipeline;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** The folder in which a server keeps its pipelines, connections and token, all for the owner alone. It holds the folder's lock. */
public final class DataFolder implements Closeable {
    private static final String LOCK = "millrace-server";
    private static final String RECORD = "pipeline";
    private static final int TOKEN_BYTES = 24;

    /** Closing any channel of a file drops the process's lock on it, so a second server in this JVM must not open one. */
    private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

    private final Path path;
    private final FileChannel lock;

    private DataFolder(Path path, FileChannel lock) {
        this.path = path;
        this.lock = lock;
    }

    public static DataFolder open(Path given) throws IOException {
        if (Files.exists(given)
                && !Files.exists(given.resolve(LOCK))
                && (!Files.isDirectory(given)
                        || PrivateFiles.list(given).stream().anyMatch(entry -> !entry.endsWith("lost+found")))) {
            throw new UsageException(given + " is no server's folder, and is not empty: give --data a new folder");
        }
        PrivateFiles.createFolder(given);
        Path path = given.toRealPath();
        if (HELD.add(path)) {
            FileChannel lock = PrivateFiles.open(path.resolve(LOCK));
            if (lock.tryLock() != null) {
                PrivateFiles.createFolder(path.resolve("pipelines"));
                return new DataFolder(path, lock);
            }
            lock.close();
            HELD.remove(path);
        }
        throw new IOException("another server is running on " + given + ": stop it, or give --data another folder");
    }

    public Path path() {
        return path;
    }

    /** It is made at the first call. */
    public String token() throws IOException {
        Path file = path.resolve("token");
        if (!Files.exists(file)) {
            byte[] secret = new byte[TOKEN_BYTES];
            new SecureRandom().nextBytes(secret);
            RecordFile.replace(file, HexFormat.of().formatHex(secret) + "\n");
        }
        return Files.readString(file).strip();
    }

    /** It removes what a crash has left of a pipeline that was being made or deleted. */
    public List<String> pipelineNames() throws IOException {
        List<String> names = new ArrayList<>();
        for (Path folder : PrivateFiles.list(path.resolve("pipelines"))) {
            if (Files.exists(folder.resolve(RECORD))) {
                names.add(folder.getFileName().toString());
            } else if (folder.getFileName().toString().startsWith(".")
                    || PrivateFiles.list(folder).stream().noneMatch(Files::isDirectory)) {
                PrivateFiles.deleteFolder(folder);
            } else {
                throw new IOException(folder + " has a journal, but no file '" + RECORD
                        + "': restore that from a copy, or move the folder away");
            }
        }
        return names;
    }

    public StoredPipeline read(String name) throws IOException {
        return RecordFile.read(folderOf(name).resolve(RECORD), StoredPipeline.newBuilder())
                .build();
    }

    public void write(String name, StoredPipeline pipeline) throws IOException {
        PrivateFiles.createFolder(folderOf(name));
        RecordFile.write(folderOf(name).resolve(RECORD), pipeline);
    }

    public Path journalOf(String name, int number) {
        return folderOf(name).resolve("journal-" + number);
    }

    /** The folder for the copies of its tables' files. */
    public Path tablesOf(String name, StoredPipeline pipeline) {
        return folderOf(name).resolve("tables-" + pipeline.getJournal() + "-" + pipeline.getLoad());
    }

    /** Removes the journals and the copies of every other version. */
    public void keepOnly(String name, StoredPipeline pipeline) throws IOException {
        for (Path entry : PrivateFiles.list(folderOf(name))) {
            if (entry.getFileName().toString().matches("(journal|tables)-.*")
                    && !entry.equals(journalOf(name, pipeline.getJournal()))
                    && !entry.equals(tablesOf(name, pipeline))) {
                PrivateFiles.deleteFolder(entry);
            }
        }
    }

    /** The rename is what deletes it, so that a crash leaves all of it or none. No pipeline's name starts with a dot. */
    public void delete(String name) throws IOException {
        Path gone = Files.move(folderOf(name), folderOf("." + UUID.randomUUID()));
        PrivateFiles.force(path.resolve("pipelines"));
        PrivateFiles.deleteFolder(gone);
    }

    public StoredConnections connections() throws IOException {
        Path file = path.resolve("connections");
        return Files.exists(file)
                ? RecordFile.read(file, StoredConnections.newBuilder()).build()
                : StoredConnections.getDefaultInstance();
    }

    public void write(StoredConnections connections) throws IOException {
        RecordFile.write(path.resolve("connections"), connections);
    }

    @Override
    public void close() throws IOException {
        if (lock.isOpen()) {
            lock.close();
            HELD.remove(path);
        }
    }

    private Path folderOf(String name) {
        return path.resolve("pipelines").resolve(name);
    }
}
