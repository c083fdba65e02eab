package io.millrace.engine.internal.durable.replay;

import io.millrace.engine.KeyState;
import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.context.StateQuery;
import io.millrace.engine.internal.durable.format.Checkpoint;
import io.millrace.engine.internal.durable.format.JournalErrors;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.engine.internal.durable.restore.MaskedJournal;
import io.millrace.engine.internal.durable.restore.Playback;
import io.millrace.engine.internal.durable.restore.RecordedDecisions;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.journal.internal.FailureMark;
import io.millrace.journal.internal.JournalFolder;
import io.millrace.journal.internal.LogSnapshot;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.function.Function;

/**
 * Reads the state of a job that is not running, as of its journal's end or of the entry before the one that failed it. It writes
 * nothing. The last checkpoint's pages are loaded off the heap for the call: after a clean stop, those of the one step alone.
 */
final class SavedStateReader {
    private SavedStateReader() {}

    static List<KeyState> read(Path journal, Graph recorded, String step, Function<JobContext, StateQuery> asking) {
        return JournalErrors.wording(() -> readOrThrow(journal, recorded, step, asking));
    }

    private static List<KeyState> readOrThrow(
            Path journal, Graph recorded, String step, Function<JobContext, StateQuery> asking) throws IOException {
        JournalFolder folder = JournalFolder.open(journal);
        LogSnapshot log = LogSnapshot.of(folder);
        VersionHistory history = VersionHistory.read(folder);
        VersionHistory.Span span = history.lastSpan()
                .orElseThrow(() ->
                        JournalErrors.refusal("no job has run on " + journal + " yet, so it has no state: start one"));
        Plan plan = RecordedReplay.planOf(span, log, List.of(Playback.planOf(recorded)), true, false);
        try (Checkpoint from = history.lastCheckpoint(new HashSet<>())) {
            if (from == null && (span.version().base() != null || !history.isWhole())) {
                throw JournalErrors.refusal(
                        "no checkpoint in " + journal
                                + " is sound, and the first entries are gone or another pipeline's: restore a checkpoint from a copy");
            }
            long saved = Checkpoint.placeOf(from).sequence();
            long last = lastSound(history, log, saved);
            Playback.Start start =
                    new Playback.Start(from, span.droppedFrom(from), false, name -> last > saved || name.equals(step));
            try (Playback playback = new Playback(plan, history, log, start, (sink, row, delivery) -> {})) {
                StateQuery query = asking.apply(playback.jobContext);
                MaskedJournal.requireKeyFits(history, plan);
                MaskedJournal.requireOwnTokens(history, query.keyRow());
                if (last > saved) {
                    playback.obey(span.version(), RecordedDecisions.Use.OUTPUTS);
                    playback.runner.entryContext().repeatRecordedRun();
                    playback.advanceTo(last, (sequence, timeNs) -> {});
                }
                return playback.read(query);
            }
        }
    }

    /** In an earlier release's journal, the mark of a failure stayed when a later start got past it. */
    private static long lastSound(VersionHistory history, LogSnapshot log, long saved) throws IOException {
        long failedAt = FailureMark.read(history.folder()).sequence();
        boolean stands = failedAt > saved && Arrays.binarySearch(history.skips(), failedAt) < 0;
        return stands ? failedAt - 1 : log.end().sequence();
    }
}
