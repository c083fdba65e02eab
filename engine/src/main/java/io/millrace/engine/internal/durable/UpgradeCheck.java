package io.millrace.engine.internal.durable;

import io.millrace.engine.JournalException;
import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.context.StageOutputs;
import io.millrace.engine.internal.durable.format.Checkpoint;
import io.millrace.engine.internal.durable.format.JournalErrors;
import io.millrace.engine.internal.durable.format.PipelineDescription;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.engine.internal.durable.restore.CheckpointRestorer;
import io.millrace.engine.internal.durable.restore.Playback;
import io.millrace.engine.internal.durable.restore.StateCompatibility;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.runner.StageRunner;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.journal.internal.JournalFolder;
import io.millrace.journal.internal.LogSnapshot;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What a start of a pipeline would meet in a journal, once a job that runs there has stopped. Immutable.
 *
 * @param isSame whether it is the pipeline that ran last
 * @param unreadable why the entries can't serve it at all
 * @param misfits by the name of each step or input, why its saved state doesn't fit. A clash in the rows that a step keeps shows
 *     only once there is a checkpoint.
 * @param emptySteps those that have state, and are new
 * @param isWhole whether every entry is still there, as a rebuild needs
 * @param unrecorded the fields of its inputs, each as {@code input.field}, that some version before it lacked, and that a rebuild would read as NULL
 * @param reshapedSinks those that keep their name, and get other columns
 * @param hasTail whether entries follow the last checkpoint. Unless a job is running, and so will write another, a changed pipeline
 *     starts only by computing their outputs again.
 */
public record UpgradeCheck(
        boolean isSame,
        Optional<String> unreadable,
        Map<String, String> misfits,
        List<String> emptySteps,
        boolean isWhole,
        List<String> unrecorded,
        List<String> reshapedSinks,
        boolean hasTail) {
    private static final UpgradeCheck FRESH =
            new UpgradeCheck(false, Optional.empty(), Map.of(), List.of(), true, List.of(), List.of(), false);

    /** For a start with the default row limit. It takes no lock and writes nothing. */
    public static UpgradeCheck of(Path journal, Graph graph) {
        return of(journal, graph, Set.of());
    }

    /** For a start that lets go of these inputs and steps. */
    public static UpgradeCheck of(Path journal, Graph graph, Set<String> dropped) {
        Plan plan = Playback.planOf(graph);
        return JournalFolder.isJournal(journal)
                ? JournalErrors.wording(() -> of(JournalFolder.open(journal), plan, dropped))
                : FRESH;
    }

    /** The pipeline that ran last, if one has. */
    public static Optional<PipelineDescription> lastOf(Path journal) {
        return JournalFolder.isJournal(journal)
                ? JournalErrors.wording(() -> VersionHistory.read(JournalFolder.open(journal))
                        .lastSpan()
                        .map(span -> span.version().pipeline()))
                : Optional.empty();
    }

    private static UpgradeCheck of(JournalFolder folder, Plan plan, Set<String> dropped) throws IOException {
        LogSnapshot log = LogSnapshot.of(folder);
        VersionHistory history = VersionHistory.read(folder);
        VersionHistory.Span span = history.lastSpan().orElse(null);
        if (span == null) {
            return FRESH;
        }
        PipelineDescription last = span.version().pipeline();
        PipelineDescription own = PipelineDescription.of(plan);
        boolean isSame = last.fingerprint().equals(own.fingerprint());
        Map<String, String> misfits = new LinkedHashMap<>();
        boolean hasTail;
        try (Checkpoint checkpoint = Checkpoint.firstSound(folder, history.checkpointsOf(span), new HashSet<>())) {
            if (checkpoint != null) {
                misfits.putAll(misfitsOf(checkpoint, history, plan, own));
                misfits.keySet().removeAll(span.droppedFrom(checkpoint));
            }
            hasTail = log.end().sequence() > Checkpoint.placeOf(checkpoint).sequence();
        }
        if (hasTail) {
            // The checkpoint that a stop writes will be the last pipeline's.
            misfits.putAll(StateCompatibility.ofState(last, own));
        }
        misfits.keySet().removeAll(dropped);
        return new UpgradeCheck(
                isSame,
                unreadable(folder, last, own, dropped),
                Collections.unmodifiableMap(misfits),
                StateCompatibility.emptySteps(last, own, Set.of()),
                history.isWhole(),
                unrecorded(history, own),
                reshapedSinks(last, own),
                hasTail);
    }

    /** Only a built operator says what rows it keeps. */
    private static Map<String, String> misfitsOf(
            Checkpoint checkpoint, VersionHistory history, Plan plan, PipelineDescription own) {
        JobContext jobContext = JobContext.of(plan, JobContext.Purpose.REPLAY, JobClock.system());
        PipelineDescription writer =
                history.version(checkpoint.name().version()).pipeline();
        try (StageRunner runner = new StageRunner(jobContext, StageOutputs.DISCARD)) {
            return new CheckpointRestorer(checkpoint.state(history.folder(), writer), writer, own, runner).conflicts();
        } finally {
            jobContext.discard();
        }
    }

    private static Optional<String> unreadable(
            JournalFolder folder, PipelineDescription last, PipelineDescription own, Set<String> dropped) {
        try {
            StateCompatibility.requireReadable(folder, last, own, dropped);
            return Optional.empty();
        } catch (JournalException refusal) {
            return Optional.ofNullable(refusal.getMessage());
        }
    }

    private static List<String> unrecorded(VersionHistory history, PipelineDescription own) {
        return own.inputs().stream()
                .flatMap(input -> input.schema().fields().stream()
                        .filter(field -> history.versions().stream()
                                .anyMatch(version -> version.pipeline()
                                        .input(input.name())
                                        .flatMap(old -> old.schema().find(field.name()))
                                        .isEmpty()))
                        .map(field -> input.name() + "." + field.name()))
                .toList();
    }

    private static List<String> reshapedSinks(PipelineDescription last, PipelineDescription own) {
        return own.sinks().stream()
                .filter(sink -> last.sinks().stream()
                        .anyMatch(old ->
                                old.name().equals(sink.name()) && !old.schema().equals(sink.schema())))
                .map(PipelineDescription.Port::name)
                .toList();
    }
}
