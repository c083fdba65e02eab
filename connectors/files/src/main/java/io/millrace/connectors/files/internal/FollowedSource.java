package io.millrace.connectors.files.internal;

import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.connectors.files.internal.text.FileNames;
import io.millrace.engine.SourceOrigin;
import io.millrace.engine.internal.adapt.RotatingSource;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.diagnostic.Diagnostic;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a growing file, and of each file that takes its name. One thread reads, and any may close. A position holds the line, and above it
 * the number of files before this one.
 */
public final class FollowedSource implements RotatingSource {
    private static final int LINE_BITS = 44;
    private static final long LINE_MASK = (1L << LINE_BITS) - 1;

    /** A new file may share some of so few rows by chance, so a rotated one that has them all is the better evidence. */
    private static final int FEW_LINES = 16;

    private static final String WRAPPED =
            ": a job follows rotations only if it is given the file's own source, and not another around it";

    private final Path path;

    /** It gives every file its columns and their types. */
    private final TextSource sample;

    private final ReadSettings settings;

    /** The file at hand, and then the later ones that are known. They are open, so that a further rotation can't take them away. */
    private final Deque<Part> parts = new ConcurrentLinkedDeque<>();

    /** By their numbers, the files that were read under a rotated name. */
    private final Map<Long, Path> rotatedNames = new ConcurrentHashMap<>();

    private volatile boolean closed;

    /** Null until the file at hand has been begun. */
    private @Nullable TextSource rows;

    private long earlierFiles;
    private long lastLine;
    private long journaledLine;
    private boolean isUntouched;

    private record Part(Path path, GrowingFile bytes) {}

    /** The sample is of the present file, whose bytes these are. */
    public FollowedSource(Path path, TextSource sample, GrowingFile sampled) {
        this(path, sample, sample.settings);
        parts.add(new Part(path, sampled));
        rows = sample;
        isUntouched = true;
    }

    private FollowedSource(Path path, TextSource sample, ReadSettings settings) {
        this.path = path;
        this.sample = sample;
        this.settings = settings;
    }

    /** One that takes its columns from an earlier file, and closes that. */
    static FollowedSource after(Path path, StoredFile earlier, Consumer<Diagnostic> onWarning) throws IOException {
        earlier.close();
        return new FollowedSource(path, earlier.text(), earlier.text().settings.warningTo(onWarning));
    }

    @Override
    public Schema schema() {
        return sample.schema();
    }

    @Override
    public Optional<SourceOrigin> origin() throws IOException {
        return Optional.of(new SourceOrigin(FileNames.placeOf(path), "", true));
    }

    @Override
    public boolean isLive() {
        return true;
    }

    @Override
    public boolean next(RowWriter row) throws IOException {
        // A job that looks for the rows it has had must learn that they are gone, not wait for them.
        boolean rereading = lastLine < journaledLine;
        for (; ; moveToNextFile()) {
            TextSource text = rows != null ? rows : begin();
            parts.getFirst().bytes.waitAtEnd(!rereading);
            try {
                if (text.next(row)) {
                    return true;
                }
            } catch (IOException e) {
                if (rereading && text.input.isCaughtUp()) {
                    throw new IOException(
                            path + " ends before line " + journaledLine
                                    + ", which the journal has read, so it was truncated or rotated" + WRAPPED,
                            e);
                }
                text.reportSkipped();
                throw e;
            } finally {
                lastLine = text.position();
            }
        }
    }

    @Override
    public long position() {
        return earlierFiles << LINE_BITS | lastLine;
    }

    @Override
    public long fileOf(long position) {
        return Math.max(0, position) >>> LINE_BITS;
    }

    @Override
    public String describe(long position) {
        return settingsFor(rotatedNames.getOrDefault(fileOf(position), path)).where(position & LINE_MASK);
    }

    @Override
    public long optionsHash() {
        String options = settings.timeZone().normalized() + " " + settings.delimiter() + " " + settings.decimalMark()
                + " " + settings.dateOrder() + " " + settings.encoding();
        return 1L << Integer.SIZE | Integer.toUnsignedLong(options.hashCode());
    }

    /** Only a user's source that wraps this one calls it. The file is read again, so that the job can check what it has had. */
    @Override
    public boolean resumeAfter(long position) throws IOException {
        if (position > LINE_MASK) {
            throw new IOException(path + " was rotated while the journal read it" + WRAPPED);
        }
        journaledLine = position;
        return false;
    }

    @Override
    public Likeness resumeAfter(long position, ReadPart part, long lastReadNs) throws IOException {
        earlierFiles = fileOf(position);
        rotatedNames.clear();
        Likeness present = isUntouched ? part.compare(sample, true) : beginIn(path, part, true);
        isUntouched = false;
        if (present == Likeness.SAME) {
            return present;
        }
        RotatedFiles folder = RotatedFiles.beside(path);
        List<Path> candidates = present == Likeness.OTHER
                ? concat(folder.rotated(), folder.others())
                : (position & LINE_MASK) <= FEW_LINES ? folder.numbered() : List.of();
        for (Path earlier : candidates) {
            if (beginIn(earlier, part, false) == Likeness.SAME) {
                rotatedNames.put(earlierFiles, earlier);
                queue(folder.after(earlier), part);
                return Likeness.SAME;
            }
        }
        closeParts();
        earlierFiles++;
        queue(present == Likeness.OTHER ? folder.writtenAfter(lastReadNs) : List.of(), part);
        return present;
    }

    @Override
    public void close() throws IOException {
        closed = true;
        for (Part part : parts) {
            part.bytes.close();
        }
    }

    /** Makes a file the only one at hand, and reads it as far as the comparison does. */
    private Likeness beginIn(Path file, ReadPart part, boolean isThorough) throws IOException {
        closeParts();
        try {
            parts.add(new Part(file, new GrowingFile(path, file, false)));
            rows = rowsOf(parts.getFirst());
            return part.compare(rows, isThorough);
        } catch (IOException notOfThisKind) {
            return Likeness.OTHER;
        }
    }

    /** Adds these rotated files and the present one, but no copy of another and none that has rows which have been read. */
    private void queue(List<Path> later, ReadPart read) throws IOException {
        for (int i = 0; i < later.size(); i++) {
            Path file = later.get(i);
            if (!RotatedFiles.isCopyOfAny(file, concat(later.subList(i + 1, later.size()), List.of(path)))
                    && !repeats(file, read)) {
                add(file);
            }
        }
        if (path.toFile().length() > 0) {
            add(path);
        }
    }

    private boolean repeats(Path file, ReadPart read) {
        try (GrowingFile bytes = new GrowingFile(path, file, false)) {
            return read.compare(rowsOf(new Part(file, bytes)), false) != Likeness.OTHER;
        } catch (IOException leftToReading) {
            return false;
        }
    }

    private void add(Path file) throws IOException {
        Optional.ofNullable(parts.peekLast()).ifPresent(last -> last.bytes.markComplete());
        try {
            parts.add(new Part(file, new GrowingFile(path, file, true)));
        } catch (IOException e) {
            throw new IOException(
                    "can't read " + file + ", which follows the file read so far: " + FileMessages.reason(e), e);
        }
        if (closed) {
            close();
        }
    }

    private void moveToNextFile() throws IOException {
        Part done = parts.getFirst();
        if (done.bytes.lostItsRest()) {
            settingsFor(path)
                    .warn(
                            path
                                    + " was truncated, and no file beside it has the rows that were read, so any rows that followed those are missed");
        }
        if (parts.size() == 1) {
            RotatedFiles folder = RotatedFiles.beside(path);
            for (Path rotated : folder.rotated()) {
                if (done.bytes.isAt(rotated)) {
                    queue(folder.after(rotated), (text, isThorough) -> Likeness.OTHER);
                    break;
                }
            }
        }
        parts.removeFirst().bytes.close();
        rows = null;
        earlierFiles++;
        lastLine = 0;
        journaledLine = 0;
    }

    private TextSource begin() throws IOException {
        if (parts.isEmpty()) {
            add(path);
        }
        Part next = parts.getFirst();
        rotatedNames.compute(earlierFiles, (number, old) -> next.path.equals(path) ? null : next.path);
        settingsFor(path)
                .warn(path + " was replaced by another file, which is read from its start"
                        + (next.path.equals(path) ? "" : ". That is " + next.path + " by now"));
        TextSource text = rowsOf(next);
        rows = text;
        return text;
    }

    private TextSource rowsOf(Part part) throws IOException {
        ReadSettings live = settingsFor(part.path);
        return sample.continuedIn(new TextInput(part.bytes, live), live);
    }

    private ReadSettings settingsFor(Path file) {
        return settings.forStream(file.toString());
    }

    private void closeParts() throws IOException {
        rows = null;
        while (!parts.isEmpty()) {
            parts.removeFirst().bytes.close();
        }
    }

    private static List<Path> concat(List<Path> first, List<Path> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
