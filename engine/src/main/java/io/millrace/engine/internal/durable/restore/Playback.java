package io.millrace.engine.internal.durable.restore;

import io.millrace.engine.Delivery;
import io.millrace.engine.InputMetrics;
import io.millrace.engine.JobMetrics;
import io.millrace.engine.KeyState;
import io.millrace.engine.Replay;
import io.millrace.engine.Sink;
import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.context.RowTarget;
import io.millrace.engine.internal.context.StageOutputs;
import io.millrace.engine.internal.context.StageState;
import io.millrace.engine.internal.context.StateQuery;
import io.millrace.engine.internal.context.StepObserver;
import io.millrace.engine.internal.durable.format.Checkpoint;
import io.millrace.engine.internal.durable.format.EntryCursor;
import io.millrace.engine.internal.durable.format.JournalErrors;
import io.millrace.engine.internal.durable.format.PipelineCodec;
import io.millrace.engine.internal.durable.format.PipelineVersion;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.input.InputPartitions;
import io.millrace.engine.internal.input.JobInput;
import io.millrace.engine.internal.lifecycle.JobFailures;
import io.millrace.engine.internal.plan.JobPlanner;
import io.millrace.engine.internal.plan.JobSettings;
import io.millrace.engine.internal.plan.PlacedRule;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.runner.ReplaceableOutputs;
import io.millrace.engine.internal.runner.SavedState;
import io.millrace.engine.internal.runner.StageRunner;
import io.millrace.engine.internal.tap.EarlierFilters;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.journal.internal.LogPosition;
import io.millrace.journal.internal.LogSnapshot;
import io.millrace.operators.internal.Operator;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.SavedFields;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Runs a pipeline over a journal's entries on the caller's thread. It reads no source, makes no call and touches no sink. */
public final class Playback implements Closeable {
    public final JobContext jobContext;
    public final StageRunner runner;

    private final VersionHistory history;
    private final PipelineDescription own;
    private final Replay.Listener listener;
    private final ReplaceableOutputs outputs = new ReplaceableOutputs();
    private final EntryPlayer player;
    private final EntryCursor cursor;
    private final LogPosition from;
    private @Nullable RecordedDecisions decisions;
    private Map<String, Table> unloaded = Map.of();
    private long firstShown;
    private boolean isShown;

    /**
     * How to play.
     *
     * @param from the checkpoint to start from; null for the start of what is kept
     * @param anyName whether a lone input may have another name than the recorded one
     * @param loads the steps whose state is needed
     */
    public record Start(@Nullable Checkpoint from, Set<String> droppable, boolean anyName, Predicate<String> loads) {
        public Start(@Nullable Checkpoint from, Set<String> droppable, boolean anyName) {
            this(from, droppable, anyName, step -> true);
        }
    }

    /** Gives an input all its rows, in the place of those that were recorded. */
    @FunctionalInterface
    public interface Table {
        void load(InputNode input, JobSettings settings, Sink rows);
    }

    /** Hears of a rule's hit, with the row that its step gave and the sequence at which it did. */
    @FunctionalInterface
    public interface HitListener {
        void onHit(PlacedRule rule, FlatRow row, long timeNs, long sequence);
    }

    /** Hears of each entry before it is played. */
    @FunctionalInterface
    public interface Watcher {
        void before(long sequence, long timeNs);
    }

    public Playback(Plan plan, VersionHistory history, LogSnapshot log, Start start, Replay.Listener listener)
            throws IOException {
        this(plan, history, log, start, StepObserver.NONE, listener);
    }

    public Playback(
            Plan plan,
            VersionHistory history,
            LogSnapshot log,
            Start start,
            StepObserver observer,
            Replay.Listener listener)
            throws IOException {
        this(
                plan,
                history,
                log,
                Checkpoint.placeOf(start.from),
                start.anyName,
                jobContext -> jobContext.observer().set(observer),
                listener,
                playback -> playback.load(start, log));
    }

    /** For the entries that an update played in silence. */
    public Playback(Plan plan, VersionHistory history, Start start, EarlierFilters earlier) throws IOException {
        this(
                plan,
                history,
                LogSnapshot.of(history.folder()),
                Checkpoint.placeOf(start.from),
                start.anyName,
                jobContext -> {
                    jobContext.taps().enable(plan.nodes());
                    jobContext.taps().follow(earlier);
                },
                (sink, row, delivery) -> {},
                playback -> playback.load(start, LogSnapshot.of(history.folder())));
    }

    /** For a changed pipeline, whose outputs are thrown away. The state is in its own names, and null at the journal's start. */
    public Playback(
            Plan plan,
            VersionHistory history,
            LogPosition from,
            @Nullable SavedState state,
            Map<String, LongUnaryOperator> holds)
            throws IOException {
        this(
                plan,
                history,
                LogSnapshot.of(history.folder()),
                from,
                false,
                jobContext -> jobContext.holds().hold(holds),
                (sink, row, delivery) -> {},
                playback -> {
                    if (state != null) {
                        playback.runner.restore(state, true);
                    }
                });
    }

    private interface Loader {
        void load(Playback playback) throws IOException;
    }

    private Playback(
            Plan plan,
            VersionHistory history,
            LogSnapshot log,
            LogPosition from,
            boolean anyName,
            Consumer<JobContext> preparation,
            Replay.Listener listener,
            Loader loader)
            throws IOException {
        this.jobContext = JobContext.of(plan, JobContext.Purpose.REPLAY, new JobClock(() -> Long.MIN_VALUE));
        this.history = history;
        this.from = from;
        this.own = PipelineCodec.describe(plan);
        this.listener = listener;
        try {
            preparation.accept(jobContext);
            this.runner = new StageRunner(jobContext, outputs);
            this.player = new EntryPlayer(runner, own, history, anyName);
            loader.load(this);
            this.cursor = new EntryCursor(history, log.reader(from), log.end().sequence());
        } catch (IOException | RuntimeException e) {
            jobContext.discard();
            throw e;
        }
    }

    private void load(Start start, LogSnapshot log) throws IOException {
        if (start.from != null) {
            PipelineDescription writer = history.pipelineOf(start.from);
            SavedState state = start.from.state(history.folder(), writer).onlyPagesOf(start.loads);
            new CheckpointRestorer(state, writer, own, runner).restore(history.folder(), start.droppable);
        } else if (log.firstSequence() > 1) {
            learnPartitions(start.anyName);
        }
    }

    /** A plan as a replay runs it: on one thread, under the recorded row limit, and with no limit on its state. */
    public static Plan planOf(Plan plan, int maxRowBytes) {
        return plan.inline(
                JobSettings.defaults(false).withStateLimitBytes(Long.MAX_VALUE).withMaxRowBytes(maxRowBytes));
    }

    /** Under the default row limit. */
    public static Plan planOf(Graph graph) {
        return JobPlanner.plan(graph, JobSettings.defaults(false));
    }

    /** The entries that named them are gone, and without them the fastest partition would make the others late. */
    private void learnPartitions(boolean anyName) throws IOException {
        try (Checkpoint oldest =
                Checkpoint.firstSound(history.folder(), history.folder().checkpoints(), new HashSet<>())) {
            Checkpoint.manifestOf(oldest).fields().forEach((key, values) -> {
                for (JobInput input : runner.inputs()) {
                    if (anyName
                            ? key.startsWith(InputPartitions.keyOf(""))
                            : key.equals(InputPartitions.keyOf(input.name()))) {
                        SavedFields.load(input.partitions()::persistOffsets, values);
                    }
                }
            });
        }
    }

    /** Before the first entry: has the commit steps obey the journal. Without this their conditions decide anew, as in a back-test. */
    public RecordedDecisions obey(PipelineVersion version, RecordedDecisions.Use use) {
        RecordedDecisions recorded = new RecordedDecisions(history, version, from, use, jobContext.decisions());
        decisions = recorded;
        return recorded;
    }

    /** Before the first entry: has these inputs, by their names, read whole before it. */
    public void replace(Map<String, Table> tables) {
        unloaded = tables;
        player.leaveOut(tables.keySet());
    }

    /** Tells of the rules' hits in the entries that are shown. */
    public void onHits(HitListener hits) {
        jobContext.counters().rules().listen((rule, row, timeNs) -> {
            if (isShown) {
                hits.onHit(rule, row, timeNs, runner.entryContext().rowSequence());
            }
        });
    }

    /** Keeps the outputs of earlier entries from the listener. */
    public void showFrom(long sequence) {
        firstShown = sequence;
    }

    /** Throws unless every version up to a sequence has journaled the replies of this pipeline's calls. */
    public void requireReplies(long lastSequence) {
        missingReplies(history, own, lastSequence).ifPresent(problem -> {
            throw JournalErrors.refusal(problem);
        });
    }

    /** Says which of a pipeline's calls have no replies in the entries up to a sequence. */
    public static Optional<String> missingReplies(
            VersionHistory history, PipelineDescription pipeline, long lastSequence) {
        int namesake = history.namesakeOf(pipeline);
        for (PipelineVersion version : history.versions()) {
            for (PipelineDescription.Port caller : pipeline.callers()) {
                Optional<String> name = history.nameIn(caller.name(), namesake, version.number());
                if (version.firstSequence() <= lastSequence
                        && version.pipeline().callers().stream()
                                .noneMatch(other -> name.equals(Optional.of(other.name())))) {
                    return Optional.of(
                            "'" + caller.name() + "' calls out, and the journal has no replies for it from sequence "
                                    + version.firstSequence()
                                    + " on: leave the step out, since playing a journal makes no calls");
                }
            }
        }
        return Optional.empty();
    }

    /** Plays up to a sequence, or to the log's end. */
    public void advanceTo(long lastSequence, Watcher watcher) throws IOException {
        while (cursor.sequence() < lastSequence && cursor.next()) {
            watcher.before(cursor.sequence(), cursor.timeNs());
            if (!unloaded.isEmpty()) {
                loadTables();
            }
            if (isShown != (cursor.sequence() >= firstShown)) {
                isShown = !isShown;
                outputs.replaceWith(isShown ? this::shownTargetOf : StageOutputs.DISCARD);
            }
            player.play(cursor);
        }
    }

    public long badRows() {
        return metrics().inputs().stream().mapToLong(InputMetrics::bad).sum()
                + jobContext.counters().badResults().get();
    }

    StageState.StepState stateOf(String step) {
        return jobContext.stageStates().get(0).steps.stream()
                .filter(each -> each.node().name().equals(step))
                .findFirst()
                .orElseThrow();
    }

    public long lateRows() {
        return metrics().inputs().stream().mapToLong(InputMetrics::late).sum();
    }

    public List<KeyState> read(StateQuery query) {
        runner.inspect(query);
        return query.answer().join();
    }

    @Override
    public void close() throws IOException {
        try (cursor;
                runner;
                RecordedDecisions unused = decisions) {
            jobContext.pool().close();
        }
    }

    /** Their rows count as having come with the first entry, and take no sequence of their own. */
    private void loadTables() {
        jobContext.clock().enterFrame(cursor.timeNs());
        for (JobInput input : runner.inputs()) {
            Table table = unloaded.get(input.name());
            if (table != null) {
                table.load(
                        input.node(),
                        jobContext.plan().settings(),
                        row -> runner.accept(EntryKind.ROW, input.index(), EntryKind.NO_POSITION, FlatRow.of(row)));
                runner.accept(EntryKind.WATERMARK, input.index(), Operator.END_OF_TIME, null);
            }
        }
        runner.entryContext().resume(cursor.sequence() - 1, 0, false);
        unloaded = Map.of();
    }

    private RowTarget shownTargetOf(SinkNode sink) {
        return sink.takesResults() ? new Shown(sink.name(), sink.isTimed()) : StageOutputs.DISCARD.targetOf(sink);
    }

    private JobMetrics metrics() {
        return jobContext.counters().snapshot(0, 0, List.of());
    }

    private final class Shown implements RowTarget, Delivery {
        private final String sink;
        private final boolean isTimed;
        private long sequence;
        private long eventTimeNs;
        private int revision;

        Shown(String sink, boolean isTimed) {
            this.sink = sink;
            this.isTimed = isTimed;
        }

        @Override
        public void accept(FlatRow row, long timeNs, long rowSequence, int rowRevision, long stampNs) {
            eventTimeNs = isTimed ? timeNs : NO_TIME;
            sequence = rowSequence;
            revision = rowRevision;
            try {
                listener.accept(sink, row, this);
            } catch (Exception cause) {
                throw JobFailures.of(sink, sequence, null, cause);
            }
        }

        @Override
        public long id() {
            return Objects.requireNonNull(jobContext.digests().get(sink)).count();
        }

        @Override
        public long sequence() {
            return sequence;
        }

        @Override
        public long eventTimeNs() {
            return eventTimeNs;
        }

        @Override
        public int revision() {
            return revision;
        }

        @Override
        public boolean mayBeRepeat() {
            return true;
        }
    }
}
