package io.millrace.engine.internal.durable;

import io.millrace.engine.JournalException;
import io.millrace.engine.internal.flow.JobParts;
import io.millrace.engine.internal.flow.RowTarget;
import io.millrace.engine.internal.flow.Sequencer;
import io.millrace.engine.internal.flow.StageHost;
import io.millrace.engine.internal.flow.Trace;
import io.millrace.engine.internal.flow.Wiring;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.journal.internal.Folder;
import io.millrace.journal.internal.Log;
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
public record Fit(
        boolean isSame,
        Optional<String> unreadable,
        Map<String, String> misfits,
        List<String> emptySteps,
        boolean isWhole,
        List<String> unrecorded,
        List<String> reshapedSinks,
        boolean hasTail) {
    private static final Fit FRESH =
            new Fit(false, Optional.empty(), Map.of(), List.of(), true, List.of(), List.of(), false);

    /** For a start with the default row limit. It takes no lock and writes nothing. */
    public static Fit of(Path journal, Graph graph) {
        return of(journal, graph, Set.of());
    }

    /** For a start that lets go of these inputs and steps. */
    public static Fit of(Path journal, Graph graph, Set<String> dropped) {
        Plan plan = Playback.planOf(graph);
        return Folder.isJournal(journal) ? Problems.wording(() -> of(Folder.open(journal), plan, dropped)) : FRESH;
    }

    /** The pipeline that ran last, if one has. */
    public static Optional<Description> lastOf(Path journal) {
        return Folder.isJournal(journal)
                ? Problems.wording(() -> History.read(Folder.open(journal))
                        .lastSpan()
                        .map(span -> span.version().pipeline()))
                : Optional.empty();
    }

    private static Fit of(Folder folder, Plan plan, Set<String> dropped) throws IOException {
        Log log = Log.of(folder);
        History history = History.read(folder);
        History.Span span = history.lastSpan().orElse(null);
        if (span == null) {
            return FRESH;
        }
        Description last = span.version().pipeline();
        Description own = Description.of(plan);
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
            misfits.putAll(Differences.ofState(last, own));
        }
        misfits.keySet().removeAll(dropped);
        return new Fit(
                isSame,
                unreadable(folder, last, own, dropped),
                Collections.unmodifiableMap(misfits),
                Differences.emptySteps(last, own, Set.of()),
                history.isWhole(),
                unrecorded(history, own),
                reshapedSinks(last, own),
                hasTail);
    }

    /** Only a built operator says what rows it keeps. */
    private static Map<String, String> misfitsOf(Checkpoint checkpoint, History history, Plan plan, Description own) {
        JobParts parts = JobParts.of(plan, JobParts.Purpose.REPLAY, JobClock.system(), null);
        try (Sequencer unused =
                new Sequencer(new Wiring(parts, 0, new Trace(parts), parts.newHolding(), new NoHost(), null))) {
            return new Restorer(history.folder(), checkpoint, parts, step -> true)
                    .misfits(history.version(checkpoint.name().version()).pipeline(), own);
        } finally {
            parts.discard();
        }
    }

    private static Optional<String> unreadable(Folder folder, Description last, Description own, Set<String> dropped) {
        try {
            Differences.requireReadable(folder, last, own, dropped);
            return Optional.empty();
        } catch (JournalException refusal) {
            return Optional.ofNullable(refusal.getMessage());
        }
    }

    private static List<String> unrecorded(History history, Description own) {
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

    private static List<String> reshapedSinks(Description last, Description own) {
        return own.sinks().stream()
                .filter(sink -> last.sinks().stream()
                        .anyMatch(old ->
                                old.name().equals(sink.name()) && !old.schema().equals(sink.schema())))
                .map(Description.Port::name)
                .toList();
    }

    /** For operators that are built and get no row. */
    private static final class NoHost implements StageHost {
        @Override
        public RowTarget targetOf(SinkNode sink) {
            return (row, sequence, revision, stampNs) -> {};
        }

        @Override
        public void flush() {}

        @Override
        public void onEnding() {}
    }
}
