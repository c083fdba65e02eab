package io.millrace.engine.internal.durable;

import io.millrace.engine.internal.context.CheckpointBarrier;
import io.millrace.engine.internal.durable.format.Checkpoint;
import io.millrace.engine.internal.durable.format.PipelineCodec;
import io.millrace.engine.internal.durable.format.PipelineVersion;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.engine.internal.durable.format.VersionSwitch;
import io.millrace.engine.internal.durable.restore.Playback;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.journal.PrivateFiles;
import io.millrace.journal.internal.DamageException;
import io.millrace.journal.internal.JournalFolder;
import io.millrace.journal.internal.LogSnapshot;
import java.io.IOException;

/** Finishes, at a start, the files of an update that a crash has cut short. */
final class SwitchRecovery {
    private SwitchRecovery() {}

    /** Only the version that was switched to can compute its base. Another meets the entries since the last checkpoint as a tail that is not its own. */
    static void finish(JournalFolder folder, Plan plan) throws IOException {
        VersionHistory history = VersionHistory.read(folder);
        PipelineVersion last = history.versions().isEmpty()
                ? null
                : history.version(history.versions().size());
        if (last == null || !last.lacksOwnBase()) {
            VersionSwitch.withdraw(folder);
            return;
        }
        VersionSwitch change = VersionSwitch.find(history, last.number(), last.firstSequence() - 1)
                .orElseThrow(() -> new DamageException("the log in " + folder.path() + " lacks sequence "
                        + (last.firstSequence() - 1) + ", at which the job was updated: restore it from a copy"));
        for (long segment : folder.segments()) {
            if (segment <= change.place().segment()) {
                PrivateFiles.force(folder.segmentFile(segment));
            }
        }
        if (last.pipeline().fingerprint().equals(PipelineCodec.describe(plan).fingerprint())) {
            computeBase(history, last, change, plan);
        } else {
            last.write(folder);
            VersionSwitch.withdraw(folder);
        }
    }

    /** The history by which a version plays the entries between the checkpoint that it was built from and its first own. */
    static VersionHistory catchingUp(VersionHistory before, PipelineVersion version, long firstSequence) {
        JournalFolder.CheckpointName base = version.base();
        return before.with(
                version.placed(version.number(), firstSequence, base == null ? 1 : base.sequence() + 1, base));
    }

    private static void computeBase(VersionHistory history, PipelineVersion version, VersionSwitch change, Plan plan)
            throws IOException {
        JournalFolder folder = history.folder();
        VersionHistory before = new VersionHistory(folder, history.versions().subList(0, version.number() - 1));
        JournalFolder.CheckpointName base = version.base();
        try (Checkpoint from = base == null ? null : Checkpoint.open(folder, base);
                Playback playback = new Playback(
                        plan.inline(plan.settings()),
                        catchingUp(before, version, version.firstSequence()),
                        LogSnapshot.of(folder),
                        new Playback.Start(from, version.dropped(), false),
                        (sink, row, delivery) -> {})) {
            playback.advanceTo(change.place().sequence(), (sequence, timeNs) -> {});
            try (CheckpointBarrier state = playback.runner.snapshot()) {
                change.record(folder, version, state);
            }
        }
    }
}
