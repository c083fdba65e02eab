package io.millrace.server.internal.store;

import io.millrace.engine.tooling.DiscardedJournals;
import io.millrace.journal.PrivateFiles;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.row.diagnostic.DiagnosedIOException;
import io.millrace.row.diagnostic.Remedy;
import io.millrace.server.internal.advice.ServerRemedies;
import io.millrace.server.internal.api.StoredConnections;
import io.millrace.server.internal.api.StoredPipeline;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** The folder in which a server keeps its pipelines, connections and token, all for the owner alone. It holds the folder's lock. */
public final class DataFolder implements Closeable {
    private static final String LOCK = "millrace-server";
    private static final String RECORD = "pipeline";
    private static final String DISCARDED = "discarded";
    private static final int TOKEN_BYTES = 24;
    private static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmssX", Locale.ROOT).withZone(ZoneOffset.UTC);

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
            throw new UsageException(
                    given + " is no server's folder, and is not empty",
                    ServerRemedies.DATA.advise("name a new one with"));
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
        throw new DiagnosedIOException(
                "another server is running on " + given,
                Remedy.of("stop it"),
                ServerRemedies.DATA.advise("name another folder with"));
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

    /** It removes what a crash has left of a pipeline that was being made or erased. One that has lost its record is among the names. */
    public List<String> pipelineNames() throws IOException {
        List<String> names = new ArrayList<>();
        for (Path folder : PrivateFiles.list(path.resolve("pipelines"))) {
            if (!Files.isDirectory(folder)) {
                continue;
            }
            if (folder.getFileName().toString().startsWith(".")
                    || PrivateFiles.list(folder).stream()
                            .noneMatch(entry -> entry.endsWith(RECORD) || Files.isDirectory(entry))) {
                PrivateFiles.deleteFolder(folder);
            } else {
                names.add(folder.getFileName().toString());
            }
        }
        return names;
    }

    public StoredPipeline read(String name) throws IOException {
        Path file = folderOf(name).resolve(RECORD);
        if (!Files.exists(file)) {
            throw new IOException(
                    folderOf(name) + " has a journal, but no file '" + RECORD + "': restore that from a copy");
        }
        return RecordFile.read(file, StoredPipeline.newBuilder()).build();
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
        return folderOf(name)
                .resolve("tables-" + pipeline.getJournal() + "-" + pipeline.getLoad()
                        + (pipeline.getEdits() == 0 ? "" : "-" + pipeline.getEdits()));
    }

    /** Moves the journals of every other version aside, and removes their copies of tables, whose rows the journals have. */
    public void keepOnly(String name, StoredPipeline pipeline) throws IOException {
        for (Path entry : PrivateFiles.list(folderOf(name))) {
            String file = entry.getFileName().toString();
            if (file.matches("journal-\\d+") && !entry.equals(journalOf(name, pipeline.getJournal()))) {
                DiscardedJournals.moveAside(entry);
            } else if (file.startsWith("tables-") && !entry.equals(tablesOf(name, pipeline))) {
                PrivateFiles.deleteFolder(entry);
            }
        }
    }

    /** Moves all that it has of a pipeline to a folder that it never empties, and says which. */
    public Path moveAside(String name) throws IOException {
        Path discarded = path.resolve(DISCARDED);
        PrivateFiles.createFolder(discarded);
        String stamped = name + "-" + STAMP.format(Instant.now());
        Path aside = discarded.resolve(stamped);
        for (int number = 2; Files.exists(aside); number++) {
            aside = discarded.resolve(stamped + "-" + number);
        }
        Files.move(folderOf(name), aside);
        PrivateFiles.force(discarded);
        PrivateFiles.force(path.resolve("pipelines"));
        return aside;
    }

    /** The records of the pipelines that have been moved aside. One that can't be read is left out, since it must not stop every apply. */
    public List<StoredPipeline> deleted() throws IOException {
        Path discarded = path.resolve(DISCARDED);
        List<StoredPipeline> records = new ArrayList<>();
        for (Path folder : Files.isDirectory(discarded) ? PrivateFiles.list(discarded) : List.<Path>of()) {
            try {
                records.add(RecordFile.read(folder.resolve(RECORD), StoredPipeline.newBuilder())
                        .build());
            } catch (IOException damage) {
                System.getLogger("io.millrace.server")
                        .log(System.Logger.Level.DEBUG, "a deleted pipeline has no sound record", damage);
            }
        }
        return records;
    }

    /** For a pipeline that never started. The rename is what erases it, so that a crash leaves all of it or none. No pipeline's name starts with a dot. */
    public void erase(String name) throws IOException {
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
