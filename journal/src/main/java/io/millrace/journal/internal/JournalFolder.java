package io.millrace.journal.internal;

import io.millrace.journal.PrivateFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A journal's folder, and where its files lie. Any thread may use it.
 *
 * @param id in the header of each of its files
 */
public record JournalFolder(Path path, long id) {
    /** Chronicle Queue names a segment's file after its one cycle. */
    static final String CYCLE_FILE = "19700101F.cq4";

    static final String METADATA_FILE = "metadata.cq4t";

    private static final int SEGMENT_DIGITS = 10;
    private static final String IDENTITY = "millrace-journal";
    private static final String LOG = "log";
    private static final String VERSIONS = "versions";
    private static final String CHECKPOINTS = "checkpoints";
    private static final Pattern CHECKPOINT_NAME = Pattern.compile("(\\d{18})-(\\d{6,9})\\.checkpoint");

    /** A checkpoint, by its name. {@code version} is the number of the pipeline version that made it. */
    public record CheckpointName(long sequence, int version) {}

    public static boolean isJournal(Path path) {
        return Files.exists(path.resolve(IDENTITY));
    }

    /** Opens a journal, and changes nothing. */
    public static JournalFolder open(Path path) throws IOException {
        if (!isJournal(path)) {
            throw new IOException(
                    !Files.isDirectory(path)
                            ? "there is no journal folder " + path
                                    + ": name the folder that the job's journal was given"
                            : !Files.isExecutable(path)
                                    ? "can't read the journal " + path + ": it is for its owner alone"
                                    : path + " is no journal, since it has no file '" + IDENTITY
                                            + "': name the folder that the job's journal was given");
        }
        Path file = path.resolve(IDENTITY);
        try (InputStream in = Files.newInputStream(file)) {
            return new JournalFolder(
                    path,
                    FileHeader.parse(in.readNBytes(FileHeader.BYTES), FileHeader.Kind.IDENTITY, file)
                            .journalId());
        }
    }

    /** Opens a journal for the holder of its lock, and makes one if there is none. */
    static JournalFolder openOrCreate(Path path) throws IOException {
        if (!isJournal(path)) {
            for (String part : List.of(LOG, VERSIONS, CHECKPOINTS)) {
                if (!PrivateFiles.list(path.resolve(part)).isEmpty()) {
                    throw new IOException(path + " has files in '" + part + "' but no file '" + IDENTITY
                            + "': restore that, or give the journal an empty folder");
                }
            }
            try (SealedWriter identity = new SealedWriter(
                    path.resolve(IDENTITY),
                    new FileHeader(FileHeader.Kind.IDENTITY, new SecureRandom().nextLong(), LogPosition.START))) {
                identity.seal();
            }
        }
        for (String part : List.of(LOG, VERSIONS, CHECKPOINTS)) {
            PrivateFiles.createFolder(path.resolve(part));
        }
        return open(path);
    }

    /** The numbers of the log's segments, rising. */
    public List<Long> segments() throws IOException {
        // Retention lists them at each checkpoint, and this makes a tenth of a directory stream's garbage.
        String[] names = path.resolve(LOG).toFile().list();
        return (names == null ? names(LOG) : Arrays.stream(names))
                .filter(JournalFolder::isSegment)
                .map(Long::parseLong)
                .sorted()
                .toList();
    }

    public Path segmentFile(long number) {
        return segmentFolder(number).resolve(CYCLE_FILE);
    }

    /** The numbers of the pipeline's versions, rising. */
    public List<Integer> versions() throws IOException {
        return names(VERSIONS)
                .filter(name -> name.matches("\\d{6,9}\\.version"))
                .map(name -> Integer.parseInt(name.substring(0, name.indexOf('.'))))
                .sorted()
                .toList();
    }

    public Path versionFile(int number) {
        return path.resolve(VERSIONS).resolve(String.format(Locale.ROOT, "%06d.version", number));
    }

    /** What an update keeps of the old version's filters, until the new one has its first checkpoint. */
    public Path verdictsFile() {
        return path.resolve(VERSIONS).resolve("000000.verdicts");
    }

    public SealedWriter writeVerdicts(LogPosition from) throws IOException {
        return new SealedWriter(verdictsFile(), new FileHeader(FileHeader.Kind.VERSION, id, from));
    }

    public SealedReader readVerdicts() throws IOException {
        return SealedReader.open(verdictsFile(), FileHeader.Kind.VERSION, id);
    }

    public SealedWriter writeVersion(int number, LogPosition end) throws IOException {
        return new SealedWriter(versionFile(number), new FileHeader(FileHeader.Kind.VERSION, id, end));
    }

    public SealedReader readVersion(int number) throws IOException {
        return SealedReader.open(versionFile(number), FileHeader.Kind.VERSION, id);
    }

    /** Oldest first. */
    public List<CheckpointName> checkpoints() throws IOException {
        return names(CHECKPOINTS)
                .map(CHECKPOINT_NAME::matcher)
                .filter(Matcher::matches)
                .map(name -> new CheckpointName(Long.parseLong(name.group(1)), Integer.parseInt(name.group(2))))
                .toList();
    }

    public Path checkpointFile(CheckpointName name) {
        return path.resolve(CHECKPOINTS)
                .resolve(String.format(Locale.ROOT, "%018d-%06d.checkpoint", name.sequence, name.version));
    }

    public SealedWriter writeCheckpoint(int version, LogPosition place) throws IOException {
        return new SealedWriter(
                checkpointFile(new CheckpointName(place.sequence(), version)),
                new FileHeader(FileHeader.Kind.CHECKPOINT, id, place));
    }

    /** Reads the whole file once, to check it. */
    public SealedReader readCheckpoint(CheckpointName name) throws IOException {
        return SealedReader.open(checkpointFile(name), FileHeader.Kind.CHECKPOINT, id);
    }

    /** Removes what a writer that died was in the middle of, and checkpoints of versions that were never recorded. */
    public void removeUnfinished(int lastVersion) throws IOException {
        for (String part : List.of(VERSIONS, CHECKPOINTS)) {
            for (Path file : PrivateFiles.list(path.resolve(part))) {
                if (file.toString().endsWith(PrivateFiles.UNFINISHED)) {
                    Files.delete(file);
                }
            }
        }
        for (CheckpointName name : checkpoints()) {
            if (name.version > lastVersion) {
                Files.delete(checkpointFile(name));
            }
        }
    }

    Path segmentFolder(long number) {
        String digits = Long.toString(number);
        return path.resolve(LOG)
                .resolve("0".repeat(SEGMENT_DIGITS - digits.length()).concat(digits));
    }

    /** It names the files, since walking the folder makes far more garbage. */
    void deleteSegment(long number) throws IOException {
        Path folder = segmentFolder(number);
        Files.deleteIfExists(folder.resolve(METADATA_FILE));
        Files.deleteIfExists(folder.resolve(CYCLE_FILE));
        try {
            Files.delete(folder);
        } catch (DirectoryNotEmptyException hasOthers) {
            PrivateFiles.deleteFolder(folder);
        }
    }

    Path forcedFile() {
        return path.resolve("forced");
    }

    private Stream<String> names(String part) throws IOException {
        return PrivateFiles.list(path.resolve(part)).stream().map(file -> String.valueOf(file.getFileName()));
    }

    private static boolean isSegment(String name) {
        for (int i = 0; i < name.length(); i++) {
            if (name.charAt(i) < '0' || name.charAt(i) > '9') {
                return false;
            }
        }
        return name.length() == SEGMENT_DIGITS;
    }
}
