package io.millrace.engine.internal.trace;

import io.millrace.engine.internal.context.StepObserver;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.SideNode;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.runner.StageRunner;
import io.millrace.engine.internal.stage.AsyncOperator;
import io.millrace.operators.RowCombiner;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.descriptor.JoinDescriptor;
import io.millrace.operators.internal.logical.Stateful;
import io.millrace.operators.internal.spec.AsOfJoinSpec;
import io.millrace.operators.internal.spec.OperatorSpec;
import io.millrace.operators.internal.spec.PatternSpec;
import io.millrace.operators.internal.transaction.Outcome;
import io.millrace.row.internal.FlatRow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.ObjLongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Tells a listener of each row's way through the steps. A step calls the next, so a result comes of the row that its step has in hand. Those that
 * hold rows back have {@link WaitingPassages}, and any other result is an {@link Origin} itself. It can follow one runner after another, as versions take
 * over. The replay's thread owns it.
 */
public final class Tracer implements StepObserver {
    private final Listener listener;
    private final Map<Node, Traced> steps = new HashMap<>();
    private final Map<String, Traced> byName = new HashMap<>();
    private final Map<Node, Outcome> outcomes = new HashMap<>();
    private final Map<Node, Stateful> states = new HashMap<>();
    private final List<MatchTrace.Listener> matchListeners = new ArrayList<>();
    private List<WaitingPassages> earlier = List.of();
    private @Nullable StageRunner runner;
    private int version;
    private Origin origin = Origin.UNKNOWN;
    private @Nullable Passage previous;

    /** Hears of rows. What it is given is valid during the call, but for passages and their kept origins. */
    public interface Listener {
        /** A new row has entered: at an input, or as a step's result. */
        default void onOrigin(Origin origin) {}

        /** Before the step has seen the row. */
        default void onTaken(Passage passage) {}

        /** Before any reader has seen the result. The passage is null where the row is an origin, unless it is a pattern's. */
        default void onGiven(Node step, Origin origin, @Nullable Passage passage, FlatRow row) {}

        /** The passage is null for an input's row that has no time. */
        default void onBad(@Nullable Passage passage, long rowSequence, Throwable cause) {}

        default void onLate(Passage passage) {}

        /** After the step's call has returned. */
        default void onSettled(Passage passage) {}
    }

    public Tracer(Listener listener) {
        this.listener = listener;
    }

    /** Before a runner is built. */
    public void beginVersion(int number) {
        version = number;
        earlier = steps.values().stream()
                .map(step -> step.waiting)
                .filter(Objects::nonNull)
                .toList();
        steps.clear();
        byName.clear();
        outcomes.clear();
        states.clear();
    }

    /** Once that runner is restored. */
    public void follow(StageRunner restored) {
        runner = restored;
        restored.jobContext().stageStates().get(0).steps.forEach(step -> states.put(step.node(), step.operator()));
        for (Node node : restored.jobContext().plan().nodes()) {
            WaitingPassages waiting = steps.containsKey(node) ? traced(node).waiting : null;
            AsyncOperator caller = restored.chain().asyncSteps.get(node);
            if (waiting != null && caller != null) {
                waiting.restoreCalls(caller.waitingRows(), earlier);
            } else if (waiting != null && states.containsKey(node)) {
                waiting.restore(stateOf(node), earlier);
            }
        }
        earlier = List.of();
    }

    /** The number of the version that is played. */
    public int version() {
        return version;
    }

    public StageRunner runner() {
        return Objects.requireNonNull(runner);
    }

    /** What the row at hand comes of. */
    public Origin origin() {
        return origin;
    }

    public long sequence() {
        return runner().entryContext().sequence();
    }

    /** It may be read between entries, and as the step is about to take a row. */
    public Stateful stateOf(Node step) {
        return Objects.requireNonNull(states.get(step));
    }

    /** For a pattern's step. */
    public MatchTrace matchesOf(Node step) {
        return Objects.requireNonNull(traced(step).matches);
    }

    /** The steps of the version that is played. */
    public Set<Node> steps() {
        return steps.keySet();
    }

    public void addMatchListener(MatchTrace.Listener added) {
        matchListeners.add(added);
    }

    public Outcome outcomeOf(Node guarded) {
        return Objects.requireNonNull(outcomes.get(guarded));
    }

    /** Between entries: whether a row still waits in its step. */
    public boolean isWaiting(Passage passage) {
        Traced step = steps.get(passage.step);
        if (step == null || step.waiting == null) {
            return false;
        }
        step.forgetUnanswered(0);
        // The join's watermark is the slower stream's, and it may have answered rows ahead of that.
        if (StepWork.specOf(step.node) instanceof AsOfJoinSpec join && !join.looksForward()) {
            step.waiting.dropBefore(stateOf(step.node).stepValues().number("answered"));
        }
        return step.waiting.holds(passage);
    }

    @Override
    public Operator before(Node step, int port, @Nullable Outcome outcome, Operator operator) {
        if (step instanceof SinkNode sink && !sink.takesResults()) {
            return operator;
        }
        if (outcome != null) {
            outcomes.put(step, outcome);
        }
        Traced traced = traced(step);
        return new Around(operator, (row, timeNs) -> traced.take(port, row, timeNs, operator), null);
    }

    @Override
    public Operator after(Node step, Operator readers) {
        if (step instanceof SideNode) {
            return readers;
        }
        Traced traced = traced(step);
        return new Around(
                readers,
                (row, timeNs) -> traced.give(row, timeNs, readers),
                StepWork.specOf(step) instanceof AsOfJoinSpec ? traced.waiting : null);
    }

    /** Only an as-of join's combiner sees which of its left rows is answered, and only a pattern's watcher which rows match. */
    @Override
    public OperatorSpec specOf(Node step, OperatorSpec own) {
        if (own instanceof PatternSpec pattern) {
            return pattern.watchedBy(matchesOf(step));
        }
        if (!(own instanceof AsOfJoinSpec join)) {
            return own;
        }
        JoinDescriptor pairing = join.pairing();
        Supplier<RowCombiner> watched = () -> {
            RowCombiner combiner = pairing.combiners().get();
            Traced traced = traced(step);
            return (left, right, out) -> {
                traced.left = FlatRow.of(left);
                combiner.combine(left, right, out);
            };
        };
        return new AsOfJoinSpec(
                new JoinDescriptor(
                        pairing.left(),
                        pairing.right(),
                        pairing.keepsUnmatched(),
                        pairing.output(),
                        watched,
                        pairing.kept()),
                join.ttlNs(),
                join.latenessNs(),
                join.horizonNs());
    }

    @Override
    public void onBad(String step, FlatRow row, Throwable cause) {
        Traced traced = byName.get(step);
        Passage passage = traced == null ? null : traced.rejected(row, null);
        if (passage != null || (traced != null && traced.node instanceof InputNode)) {
            listener.onBad(passage, runner().entryContext().rowSequence(), cause);
        }
    }

    @Override
    public void onLate(String step, FlatRow row, long timeNs) {
        Traced traced = byName.get(step);
        Passage passage = traced == null ? null : traced.rejected(row, timeNs);
        if (passage != null) {
            listener.onLate(passage);
        }
    }

    private Traced traced(Node node) {
        Traced traced = steps.computeIfAbsent(node, Traced::new);
        byName.put(node.name(), traced);
        return traced;
    }

    /** @param emptied those that a watermark here says to have left their step */
    private record Around(
            Operator inner,
            ObjLongConsumer<FlatRow> rows,
            @Nullable WaitingPassages emptied) implements Operator {
        @Override
        public void onRow(FlatRow row, long timeNs) {
            rows.accept(row, timeNs);
        }

        @Override
        public void onWatermark(long watermarkNs, long silenceNs) {
            if (emptied != null) {
                emptied.dropBefore(watermarkNs);
            }
            inner.onWatermark(watermarkNs, silenceNs);
        }

        @Override
        public boolean needsWatermarks() {
            return emptied != null || inner.needsWatermarks();
        }
    }

    private final class Traced {
        final Node node;
        final @Nullable WaitingPassages waiting;
        final @Nullable MatchTrace matches;

        /** The last row that an as-of join has combined. */
        @Nullable
        FlatRow left;

        private @Nullable Passage inHand;
        private @Nullable Passage last;
        private long countedSequence;
        private long taken;
        private long results;

        Traced(Node node) {
            this.node = node;
            this.waiting = WaitingPassages.of(node);
            this.matches = StepWork.specOf(node) instanceof PatternSpec
                    ? new MatchTrace(node, matchListeners, this::moment)
                    : null;
        }

        void take(int port, FlatRow row, long timeNs, Operator operator) {
            count();
            Passage passage = new Passage(
                    origin,
                    previous,
                    node,
                    port,
                    row,
                    timeNs,
                    new Passage.Moment(sequence(), taken++),
                    runner().entryContext().timing());
            if (port >= node.upstream().size()) {
                // An aggregate over running results answers a row when it hears that the row is over.
                inHand = last != null && last.origin.equals(origin) ? last : passage;
                operator.onRow(row, timeNs);
                inHand = null;
                return;
            }
            if (waiting != null && port == 0) {
                origin.kept();
                passage.row = row.copy();
                waiting.add(passage);
            }
            if (matches != null) {
                matches.beginRow();
            }
            last = passage;
            listener.onTaken(passage);
            inHand = passage;
            operator.onRow(row, timeNs);
            inHand = null;
            Outcome outcome = outcomes.get(node);
            passage.isUndone = port == 0 && passage.hasResult && outcome != null && !outcome.isKept();
            listener.onSettled(passage);
        }

        void give(FlatRow row, long timeNs, Operator readers) {
            forgetUnanswered(1);
            Passage passage = waiting == null ? rowInHand() : waiting.take(left == null ? row : left, timeNs, inHand);
            Origin originBefore = origin;
            Passage previousBefore = previous;
            previous = passage;
            if (passage != null) {
                passage.hasResult = true;
                origin = passage.origin;
            } else if (waiting != null) {
                origin = Origin.UNKNOWN;
            } else {
                count();
                origin = new Origin(
                        node instanceof InputNode
                                ? Origin.Id.ofRow(runner().entryContext().rowSequence())
                                : new Origin.Id(sequence(), node.name(), results++),
                        node,
                        row);
                listener.onOrigin(origin);
                if (matches != null) {
                    // Such a result's way starts in its step, which can list the match.
                    passage = new Passage(
                            origin,
                            null,
                            node,
                            0,
                            row,
                            timeNs,
                            moment(),
                            runner().entryContext().timing());
                    listener.onTaken(passage);
                }
            }
            listener.onGiven(node, origin, passage, row);
            readers.onRow(row, timeNs);
            origin = originBefore;
            previous = previousBefore;
        }

        @Nullable
        Passage rejected(FlatRow row, @Nullable Long timeNs) {
            forgetUnanswered(1);
            boolean isOfRight = inHand != null && inHand.port > 0 && !row.equals(left);
            Passage passage = waiting == null || isOfRight ? rowInHand() : waiting.take(row, timeNs, inHand);
            if (passage != null) {
                passage.isRejected = true;
            }
            return passage;
        }

        /** A call that drops its row is not heard of. So many rows have left the step's queue, and are about to be taken here. */
        void forgetUnanswered(int inHandRows) {
            AsyncOperator caller =
                    waiting == null ? null : runner().chain().asyncSteps.get(node);
            if (waiting != null && caller != null) {
                waiting.keepLast(caller.waitingRows() + inHandRows);
            }
        }

        private @Nullable Passage rowInHand() {
            return matches != null && matches.isAboutEarlierRow() ? null : inHand;
        }

        private Passage.Moment moment() {
            count();
            return new Passage.Moment(sequence(), taken);
        }

        private void count() {
            if (countedSequence != sequence()) {
                countedSequence = sequence();
                taken = 0;
                results = 0;
            }
        }
    }
}
