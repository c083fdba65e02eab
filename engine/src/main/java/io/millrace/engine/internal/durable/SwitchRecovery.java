package io.millrace.engine.internal.durable;

import io.millrace.engine.internal.context.CheckpointBarrier;
import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.context.JournalAccess;
import io.millrace.engine.internal.context.SinkWriter;
import io.millrace.engine.internal.context.UnforcedRows;
import io.millrace.engine.internal.driver.SinkWriters;
import io.millrace.engine.internal.durable.format.Checkpoint;
import io.millrace.engine.internal.durable.format.CheckpointManifest;
import io.millrace.engine.internal.durable.format.CheckpointStore;
import io.millrace.engine.internal.durable.format.JournalErrors;
import io.millrace.engine.internal.durable.format.PipelineCodec;
import io.millrace.engine.internal.durable.format.PipelineVersion;
import io.millrace.engine.internal.durable.format.SilentVerdicts;
import io.millrace.engine.internal.durable.format.SwitchEntry;
import io.millrace.engine.internal.durable.format.SwitchPoint;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.engine.internal.durable.match.StateMatch;
import io.millrace.engine.internal.durable.restore.Playback;
import io.millrace.engine.internal.durable.restore.RecordedDecisions;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.plan.JournalSettings;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.journal.PrivateFiles;
import io.millrace.journal.internal.DamageException;
import io.millrace.journal.internal.JournalFolder;
import io.millrace.journal.internal.LogSnapshot;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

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
            SwitchPoint.withdraw(folder);
            SilentVerdicts.discard(folder);
            return;
        }
        SwitchPoint change = SwitchPoint.find(history, last.number(), last.firstSequence() - 1)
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
            SwitchPoint.withdraw(folder);
        }
    }

    /** The history by which a version plays the entries between the checkpoint that it was built from and its first own. */
    static VersionHistory catchingUp(VersionHistory before, PipelineVersion version, long firstSequence) {
        JournalFolder.CheckpointName base = version.base();
        return before.with(
                version.placed(version.number(), firstSequence, base == null ? 1 : base.sequence() + 1, base));
    }

    private static void computeBase(VersionHistory history, PipelineVersion version, SwitchPoint change, Plan plan)
            throws IOException {
        JournalFolder folder = history.folder();
        VersionHistory before = new VersionHistory(folder, history.versions().subList(0, version.number() - 1));
        JournalFolder.CheckpointName base = version.base();
        VersionHistory silent = catchingUp(before, version, version.firstSequence());
        Plan inline = plan.inline(plan.settings());
        JournalSettings.Fixes rebuild = change.handedOver().rebuild();
        try (Checkpoint from = base == null ? null : Checkpoint.open(folder, base);
                Playback playback = rebuild.rebuilds()
                        ? new Playback(
                                inline,
                                silent,
                                Checkpoint.placeOf(from),
                                from == null ? null : from.state(folder, version.pipeline()),
                                new StateMatch(before, plan, rebuild).holds())
                        : new Playback(
                                inline,
                                silent,
                                new Playback.Start(from, version.dropped(), false),
                                change.handedOver().verdicts().load(folder))) {
            playback.obey(version, RecordedDecisions.Use.STATE);
            playback.advanceTo(change.place().sequence(), (sequence, timeNs) -> {});
            if (!playback.jobContext.taps().hasAllVerdicts()) {
                throw JournalErrors.refusal(
                        "the steps before a filter give other rows than they did in the update at sequence "
                                + change.place().sequence() + ": start the very pipeline that the job was updated to");
            }
            if (rebuild.rebuilds()) {
                playback.runner.noteHeldWindows();
            }
            try (CheckpointBarrier state = playback.runner.snapshot()) {
                change.record(
                        folder, version, state, change.positionsWith(finishSinks(history, change.handedOver(), plan)));
            }
        }
    }

    /** Opens the sinks that may lack rows of the old version's, gives them those, and closes them again. */
    private static List<CheckpointBarrier.Position> finishSinks(
            VersionHistory history, SwitchEntry handedOver, Plan plan) throws IOException {
        Map<String, byte[]> owed = new HashMap<>(handedOver.unforcedRows());
        owed.values().removeIf(rows -> rows.length == 0);
        long lastSequence = LogSnapshot.of(history.folder()).end().sequence();
        JobContext jobContext = JobContext.of(
                plan, JobContext.Purpose.LIVE, JobClock.system(), new ForcedJournal(history, lastSequence));
        SinkWriters sinks = new SinkWriters(
                jobContext, SinkNode::sink, node -> !owed.containsKey(node.name()), jobContext.lifecycle()::fail);
        CheckpointManifest saved = new CheckpointManifest(handedOver.fields(), Map.of(), Map.of(), Map.of());
        List<CheckpointBarrier.Position> reached = new ArrayList<>();
        for (Map.Entry<SinkNode, SinkWriter> each : sinks.byNode().entrySet()) {
            SinkWriter sink = each.getValue();
            byte[] rows = owed.get(sink.name());
            if (rows != null) {
                sink.resume(
                        saved.rowsOf(sink.name()) - UnforcedRows.count(rows),
                        handedOver.positions().get(sink.name()),
                        lastSequence);
                try (Closeable closing = () -> sink.close(null)) {
                    sink.open();
                    UnforcedRows.give(rows, each.getKey().schema(), sink);
                    sink.flush();
                    CheckpointBarrier.Position position = sink.reached();
                    if (position != null) {
                        CheckpointStore.force(position);
                        reached.add(position);
                    }
                }
            }
        }
        return reached;
    }

    /** The journal as those sinks see it. All that their rows come of is on disk. */
    private record ForcedJournal(VersionHistory history, long acceptedSequence) implements JournalAccess {
        @Override
        public boolean isDurable() {
            return true;
        }

        @Override
        public long checkpoint() {
            throw new IllegalStateException("no job runs yet");
        }

        @Override
        public Optional<String> nameFor(String step) {
            return Optional.of(VersionHistory.nameOnServers(history.folder(), history.lastingNameOf(step)));
        }
    }
}
