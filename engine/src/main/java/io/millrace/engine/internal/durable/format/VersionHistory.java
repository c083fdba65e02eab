package io.millrace.engine.internal.durable.format;

import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.journal.internal.DamageException;
import io.millrace.journal.internal.JournalFolder;
import io.millrace.journal.internal.LogPosition;
import io.millrace.journal.internal.LogSnapshot;
import io.millrace.row.Schema;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The versions of a journal's pipeline, and which entries and checkpoints belong to each. Immutable. */
public record VersionHistory(JournalFolder folder, List<PipelineVersion> versions) {
    /**
     * The entries whose outputs are one pipeline's.
     *
     * @param nextNumber that of the version that takes over after it
     */
    public record Span(PipelineVersion version, long from, long to, int nextNumber) {
        /** The steps whose state in an earlier version's checkpoint this pipeline let go. */
        public Set<String> droppedFrom(@Nullable Checkpoint checkpoint) {
            return checkpoint != null
                            && checkpoint.name().equals(version.base())
                            && checkpoint.name().version() != version.number()
                    ? version.dropped()
                    : Set.of();
        }
    }

    public static VersionHistory read(JournalFolder folder) throws IOException {
        PipelineVersion announced = SwitchPoint.announced(folder);
        List<PipelineVersion> versions = new ArrayList<>();
        int last = folder.versions().stream().reduce(0, Math::max);
        for (int number = 1;
                number
                        <= Math.max(
                                last,
                                folder.checkpoints().isEmpty()
                                                && folder.segments().size() < 2
                                        ? 0
                                        : 1);
                number++) {
            versions.add(PipelineVersion.read(folder, number));
        }
        return SwitchPoint.resolve(new VersionHistory(folder, List.copyOf(versions)), announced);
    }

    public VersionHistory with(PipelineVersion next) {
        return new VersionHistory(
                folder, Stream.concat(versions.stream(), Stream.of(next)).toList());
    }

    public PipelineVersion version(int number) {
        return versions.get(number - 1);
    }

    /** The version that journaled an entry, and so gives its channel and its row a meaning. */
    public PipelineVersion writerOf(long sequence) throws DamageException {
        for (int i = versions.size() - 1; i >= 0; i--) {
            if (versions.get(i).firstSequence() <= sequence) {
                return versions.get(i);
            }
        }
        throw new DamageException(folder.versionFile(1)
                + " is missing, and the entries can't be read without it: restore it from a copy");
    }

    /** The spans in order. Only the last can be empty, and it has no end. */
    public List<Span> spans() {
        List<Span> spans = new ArrayList<>();
        long end = Long.MAX_VALUE;
        int nextNumber = Integer.MAX_VALUE;
        for (int i = versions.size() - 1; i >= 0; i--) {
            PipelineVersion version = versions.get(i);
            if (version.takesOverAt() > 0) {
                if (version.takesOverAt() <= end) {
                    spans.add(0, new Span(version, version.takesOverAt(), end, nextNumber));
                    end = version.takesOverAt() - 1;
                }
                nextNumber = version.number();
            }
        }
        return spans;
    }

    /** The last span, and those of which the log still has an entry. */
    public List<Span> keptSpans() throws IOException {
        long gone = isWhole()
                ? 0
                : LogSnapshot.startOf(folder, folder.segments().get(0))
                        .map(LogPosition::sequence)
                        .orElse(0L);
        return spans().stream().filter(span -> span.to > gone).toList();
    }

    /** The span of the pipeline that ran last. */
    public Optional<Span> lastSpan() {
        return spans().stream().reduce((earlier, later) -> later);
    }

    public Optional<PipelineDescription> lastPipeline() {
        return lastSpan().map(span -> span.version().pipeline());
    }

    /** Opens the newest sound checkpoint that the last pipeline can go on from, or returns null. It adds the newer ones to {@code damaged}. */
    public @Nullable Checkpoint lastCheckpoint(Set<JournalFolder.CheckpointName> damaged) throws IOException {
        Optional<Span> span = lastSpan();
        return span.isEmpty() ? null : Checkpoint.firstSound(folder, checkpointsOf(span.get()), damaged);
    }

    /** The pipeline whose state a checkpoint holds. */
    public PipelineDescription pipelineOf(Checkpoint checkpoint) {
        return version(checkpoint.name().version()).pipeline();
    }

    /** Whether this release has yet to record that it takes over. */
    public boolean endsInEarlierRelease() {
        return !versions.isEmpty() && version(versions.size()).isOfEarlierRelease();
    }

    /** Whether an earlier release journaled this entry. */
    public boolean isOfEarlierRelease(long sequence) {
        return sequence < firstOfThisRelease();
    }

    /** The first sequence that this release journaled; {@link Long#MAX_VALUE} if there is none yet. */
    public long firstOfThisRelease() {
        return versions.stream()
                .filter(version -> !version.isOfEarlierRelease())
                .mapToLong(PipelineVersion::firstSequence)
                .min()
                .orElse(Long.MAX_VALUE);
    }

    /** Whether the log still has its first entry. */
    public boolean isWhole() throws IOException {
        List<Long> segments = folder.segments();
        return segments.isEmpty() || segments.get(0) <= 1;
    }

    /** In ascending order. */
    public long[] skips() {
        return versions.stream()
                .flatMap(version -> version.skips().stream())
                .mapToLong(Long::longValue)
                .sorted()
                .toArray();
    }

    /** The first sequence for which what a version recorded of its outputs and its state no longer holds. */
    public long voidFrom(int number) {
        return versions.stream()
                .skip(number)
                .mapToLong(PipelineVersion::voidsFrom)
                .min()
                .orElse(Long.MAX_VALUE);
    }

    /** Whether an entry was journaled after a point from which a later start changed the outputs. */
    public boolean isOverruled(long sequence) {
        return versions.stream()
                .anyMatch(version -> version.voidsFrom() <= sequence && sequence < version.firstSequence());
    }

    /** Whether a rebuild after this span has skipped one of the rows up to its end, so that a replay no longer gives what its sinks got. */
    public boolean isCorrected(Span span) {
        return versions.stream().anyMatch(version -> version.takesOverAt() > span.to && version.voidsFrom() <= span.to);
    }

    /** Whether a row from before a span has been skipped since, so that the state which it took over no longer holds. */
    public boolean hasVoidBase(Span span) {
        JournalFolder.CheckpointName base = span.version.base();
        return base != null && isVoid(base);
    }

    /** Where the sinks stand at a checkpoint, or with none at the journal's start, by their latest names. */
    public Map<String, byte[]> positionsAt(@Nullable Checkpoint checkpoint) {
        Map<String, byte[]> positions = new HashMap<>();
        BiConsumer<Map<String, byte[]>, Integer> add = (more, number) -> more.forEach((sink, position) ->
                nameIn(sink, number, versions.size()).ifPresent(name -> positions.put(name, position)));
        if (checkpoint != null) {
            add.accept(checkpoint.manifest().positions(), checkpoint.name().version());
        }
        versions.stream()
                .filter(version -> version.openings().sequence()
                        == Checkpoint.placeOf(checkpoint).sequence())
                .forEach(version -> add.accept(version.openings().positions(), version.number()));
        return positions;
    }

    /** What one version calls another's input, sink or calling step; empty if that name is something else's there. */
    public Optional<String> nameIn(String name, int fromNumber, int toNumber) {
        Optional<String> found = Optional.of(name);
        for (int number = fromNumber + 1; number <= toNumber; number++) {
            found = found.flatMap(version(number).lineage()::after);
        }
        for (int number = fromNumber; number > toNumber; number--) {
            found = found.flatMap(version(number).lineage()::before);
        }
        return found;
    }

    /** A name for the last version's input or sink that renames don't change, and that nothing else has had. Servers know it by this. */
    public String lastingNameOf(String name) {
        return lastingNameOf(name, versions.size());
    }

    /** What servers know a step of one version by. */
    public String nameOnServers(String step, int version) {
        return nameOnServers(folder(), lastingNameOf(step, version));
    }

    public static String nameOnServers(JournalFolder folder, String lastingName) {
        return "millrace-" + URLEncoder.encode(lastingName, StandardCharsets.UTF_8) + "-"
                + HexFormat.of().toHexDigits(folder.id());
    }

    private String lastingNameOf(String name, int version) {
        String found = name;
        for (int number = version; number > 0; number--) {
            Optional<String> before = version(number).lineage().before(found);
            if (before.isEmpty()) {
                return found + "@" + number;
            }
            found = before.get();
        }
        return found;
    }

    /** The schemas that the last version's input has had, oldest first; empty for a version that lacked it. */
    public List<Optional<Schema>> schemasOf(String input) {
        return versions.stream()
                .map(version -> nameIn(input, versions.size(), version.number())
                        .flatMap(version.pipeline()::input)
                        .map(PipelineDescription.Input::schema))
                .toList();
    }

    /** The version whose names a pipeline uses: its own or, if it has never run, the last of those that have most of its inputs. */
    public int namesakeOf(PipelineDescription pipeline) {
        String fingerprint = pipeline.fingerprint();
        return versions.stream()
                .max(Comparator.<PipelineVersion, Boolean>comparing(
                                version -> version.pipeline().fingerprint().equals(fingerprint))
                        .thenComparingLong(version -> pipeline.inputs().stream()
                                .filter(input ->
                                        version.pipeline().input(input.name()).isPresent())
                                .count())
                        .thenComparingInt(PipelineVersion::number))
                .map(PipelineVersion::number)
                .orElse(0);
    }

    /** Whether a later start has invalidated a checkpoint, or a rebuild wrote it and never started. */
    public boolean isVoid(JournalFolder.CheckpointName name) {
        return name.version() > versions.size() || name.sequence() >= voidFrom(name.version());
    }

    /** The checkpoints that a span can be played from, newest first. Its base is the last, even if that is gone, unless it is void. */
    public List<JournalFolder.CheckpointName> checkpointsOf(Span span) throws IOException {
        List<JournalFolder.CheckpointName> names = new ArrayList<>();
        JournalFolder.CheckpointName base = span.version.base();
        if (base != null && !isVoid(base)) {
            names.add(base);
        }
        for (JournalFolder.CheckpointName name : folder.checkpoints()) {
            if (name.version() >= span.version.number()
                    && name.version() < span.nextNumber
                    && name.sequence() >= span.from - 1
                    && !isVoid(name)
                    && !name.equals(base)) {
                names.add(0, name);
            }
        }
        return names;
    }

    /** The check value of the one key that its versions have masked fields with. */
    public Optional<String> maskKeyCheck() {
        return versions().stream()
                .map(version -> version.lineage().maskKeyCheck())
                .filter(check -> !check.isEmpty())
                .findFirst();
    }
}
