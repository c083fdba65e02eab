package io.millrace.engine.internal.durable.format;

import io.millrace.engine.internal.context.CheckpointBarrier;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.journal.PrivateFiles;
import io.millrace.journal.internal.JournalFolder;
import io.millrace.journal.internal.LogPosition;
import io.millrace.journal.internal.LogReader;
import io.millrace.journal.internal.LogSnapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An update on disk. Its version is first announced under the number 0, with the checkpoint that its state was built from. One entry in the log then
 * makes it the journal's. Its own file and its base, the checkpoint at that entry, follow while it runs.
 *
 * @param place just after that entry
 */
public record SwitchPoint(LogPosition place, SwitchEntry handedOver) {
    private static final int ANNOUNCED = 0;

    /** {@code version} is what a start at its base would record. */
    public static void announce(JournalFolder folder, PipelineVersion version) throws IOException {
        version.placed(ANNOUNCED, version.firstSequence(), version.takesOverAt(), version.base())
                .write(folder);
    }

    public static void withdraw(JournalFolder folder) throws IOException {
        if (Files.deleteIfExists(folder.versionFile(ANNOUNCED))) {
            PrivateFiles.force(Objects.requireNonNull(
                    folder.versionFile(ANNOUNCED).toAbsolutePath().getParent()));
        }
    }

    /** Null if there is none. Read it before the other versions, since a running job withdraws it once its own file is there. */
    static @Nullable PipelineVersion announced(JournalFolder folder) throws IOException {
        try {
            return Files.exists(folder.versionFile(ANNOUNCED)) ? PipelineVersion.read(folder, ANNOUNCED) : null;
        } catch (IOException e) {
            if (Files.exists(folder.versionFile(ANNOUNCED))) {
                throw e;
            }
            return null;
        }
    }

    /** Adds an announced version to the recorded ones, if the log has its switch. */
    static VersionHistory resolve(VersionHistory recorded, @Nullable PipelineVersion announced) throws IOException {
        int number = recorded.versions().size() + 1;
        if (announced == null) {
            return recorded;
        }
        return find(recorded, number, announced.firstSequence())
                .map(found -> found.place.sequence() + 1)
                .map(first -> recorded.with(announced.placed(number, first, first, announced.base())))
                .orElse(recorded);
    }

    /** Looks for the switch to a version, from a sequence on. */
    public static Optional<SwitchPoint> find(VersionHistory history, int number, long from) throws IOException {
        LogReader reader = LogSnapshot.of(history.folder()).readerNear(start -> start.sequence() < from);
        try (EntryCursor entry = new EntryCursor(history, reader, Long.MAX_VALUE)) {
            while (entry.next()) {
                if (entry.kind() == EntryKind.SWITCH && entry.value() == number) {
                    return Optional.of(new SwitchPoint(reader.place(), SwitchEntry.read(entry)));
                }
            }
        }
        return Optional.empty();
    }

    /** The sinks' positions at the switch, given those of the sinks that have had their unforced rows. */
    public Map<String, byte[]> positionsWith(Collection<CheckpointBarrier.Position> reached) {
        Map<String, byte[]> positions = new HashMap<>(handedOver.positions());
        reached.stream()
                .filter(position -> position.bytes().length > 0)
                .forEach(position -> positions.put(position.name(), position.bytes()));
        return positions;
    }

    /** Writes a version's base from its state at the switch, and then its own file. The log is on disk up to there, and the sinks up to their positions. */
    public PipelineVersion record(
            JournalFolder folder, PipelineVersion version, CheckpointBarrier state, Map<String, byte[]> positions)
            throws IOException {
        handedOver.fields().forEach(state::put);
        handedOver.counts().forEach(state::setCount);
        CheckpointManifest.write(folder, version.number(), place, state, positions);
        long first = place.sequence() + 1;
        PipelineVersion recorded = version.placed(
                version.number(), first, first, new JournalFolder.CheckpointName(place.sequence(), version.number()));
        recorded.write(folder);
        withdraw(folder);
        SilentVerdicts.discard(folder);
        JournalFolder.CheckpointName builtFrom = version.base();
        if (builtFrom != null && builtFrom.version() == version.number()) {
            Files.deleteIfExists(folder.checkpointFile(builtFrom));
        }
        return recorded;
    }
}
