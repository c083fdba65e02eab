package io.millrace.engine.internal.durable.format;

import io.millrace.engine.internal.context.CheckpointBarrier;
import io.millrace.journal.internal.JournalFolder;
import io.millrace.journal.internal.LogPosition;
import io.millrace.journal.internal.LogWriter;
import io.millrace.journal.internal.Retention;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Puts a job's checkpoints on disk, and removes what they make needless. The checkpoints' thread owns it. */
public final class CheckpointStore {
    private final VersionHistory history;
    private final Retention retention;
    private final Set<JournalFolder.CheckpointName> damaged;

    /** A sink that this start lacks keeps its position, or a later start would empty its file. */
    private final Map<String, byte[]> positions;

    private boolean sinkFailed;

    public CheckpointStore(
            VersionHistory history,
            Retention retention,
            Set<JournalFolder.CheckpointName> damaged,
            Map<String, byte[]> positions) {
        this.history = history;
        this.retention = retention;
        this.damaged = damaged;
        this.positions = new HashMap<>(positions);
    }

    /** Neither a sink nor the checkpoint gets to disk ahead of the log. */
    public void add(LogWriter log, LogPosition place, CheckpointBarrier barrier, long nowNs) throws IOException {
        log.force();
        forceAll(barrier.positions());
        for (CheckpointBarrier.Position position : barrier.positions()) {

            if (position.bytes().length > 0) {
                positions.put(position.name(), position.bytes());
            }
        }
        int version = history.versions().size();
        CheckpointManifest.write(history.folder(), version, place, barrier, positions);
        damaged.remove(new JournalFolder.CheckpointName(place.sequence(), version));
        Set<JournalFolder.CheckpointName> bases = history.spans().stream()
                .flatMap(span -> Stream.ofNullable(span.version().base()))
                .collect(Collectors.toSet());
        retention.apply(log, nowNs, bases, name -> damaged.contains(name) || history.isVoid(name));
    }

    public void forceAll(Collection<CheckpointBarrier.Position> reached) throws IOException {
        // After one failure the system may have dropped the bytes, so a later success would prove nothing.
        if (sinkFailed) {
            throw new IOException(
                    "a sink could not be forced to disk earlier: start the job again, to write its rows anew");
        }
        for (CheckpointBarrier.Position position : reached) {
            try {
                force(position);
            } catch (IOException e) {
                sinkFailed = true;
                throw e;
            }
        }
    }

    /** The store of the version that an update has switched to. */
    public CheckpointStore next(VersionHistory newHistory, Map<String, byte[]> newPositions) {
        return new CheckpointStore(newHistory, retention, damaged, newPositions);
    }

    public static void force(CheckpointBarrier.Position position) throws IOException {
        try {
            position.sink().force();
        } catch (Exception e) {
            throw new IOException("can't force '" + position.name() + "' to disk: " + e, e);
        }
    }
}
