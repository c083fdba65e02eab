package io.millrace.engine.internal.durable;

import io.millrace.engine.Sink;
import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.context.SinkWriter;
import io.millrace.engine.internal.context.StageOutputs;
import io.millrace.engine.internal.durable.format.EntryCursor;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.engine.internal.durable.restore.EntryPlayer;
import io.millrace.engine.internal.durable.restore.Playback;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.runner.StageRunner;
import io.millrace.engine.internal.stage.ReplyTarget;
import io.millrace.engine.internal.tap.EarlierFilters;
import io.millrace.engine.internal.tap.VerdictLog;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.journal.internal.LogSnapshot;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Gets a version's code through the JIT before an update switches to it. Stand-ins with state of their own play the journal's latest entries, on the
 * caller's thread. They make no call, and their results go nowhere.
 */
final class JournalWarmUp {
    private static final long SAMPLE_ENTRIES = 25_000;

    /** So many of each round take the way of the entries that are played in silence. */
    private static final long TAPPED_ENTRIES = 100;

    /** Each has a new stand-in, so that the paths of a first row are compiled too. Together they pass the optimising compiler's threshold. */
    private static final int ROUNDS = 8;

    /** Of three classes, since a call that has met so many is compiled to take any other, such as the real sink's. */
    private static final List<Sink> IDLE_SINKS = List.of(row -> {}, row -> {}, row -> {});

    private JournalWarmUp() {}

    /** It does nothing, and says so, for code that has been warmed up or a journal with no entry. */
    static boolean run(
            Plan plan,
            PipelineDescription own,
            VersionHistory history,
            long lastSequence,
            EarlierFilters earlier,
            Runnable check)
            throws IOException {
        if (lastSequence == 0 || plan.nodes().get(0).compiler().isWarm()) {
            return false;
        }
        plan.nodes().forEach(node -> node.compiler().noteWarmUp());
        LogSnapshot log = LogSnapshot.of(history.folder());
        Plan standIn = Playback.planOf(plan, plan.settings().maxRowBytes());
        // Its gates stand where the real ones will, and have no verdicts, so they pass no row while they are on.
        Map<String, List<VerdictLog>> gates = new HashMap<>();
        earlier.gates().keySet().forEach(gate -> gates.put(gate, List.of(new VerdictLog())));
        for (int round = 0; round < ROUNDS; round++) {
            JobContext jobContext =
                    JobContext.of(standIn, JobContext.Purpose.REPLAY, new JobClock(() -> Long.MIN_VALUE));
            // The code that runs after the switch must have met its taps, both off and on.
            jobContext.taps().enable(standIn.nodes());
            jobContext.taps().follow(new EarlierFilters(earlier.bypassed(), gates, earlier.shut(), () -> true));
            Sink idle = IDLE_SINKS.get(round % IDLE_SINKS.size());
            StageOutputs outputs = node -> node.sink() == null
                    ? new ReplyTarget(node, jobContext.counters())
                    : SinkWriter.of(node, idle, jobContext.counters());
            try (StageRunner runner = new StageRunner(jobContext, outputs);
                    EntryCursor entry = new EntryCursor(
                            history,
                            log.readerNear(start -> start.sequence() <= lastSequence - SAMPLE_ENTRIES),
                            lastSequence)) {
                EntryPlayer player = new EntryPlayer(runner, own, history, false);
                for (long played = 0; played < SAMPLE_ENTRIES && entry.next(); played++) {
                    check.run();
                    if (played == Math.min(TAPPED_ENTRIES, lastSequence / 2)) {
                        jobContext.taps().turnOff();
                    }
                    if (!EntryKind.isReply(entry.kind())) {
                        player.play(entry);
                    }
                }
            } finally {
                jobContext.discard();
            }
        }
        return true;
    }
}
