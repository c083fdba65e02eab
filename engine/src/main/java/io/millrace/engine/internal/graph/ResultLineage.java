package io.millrace.engine.internal.graph;

import io.millrace.operators.internal.OperatorContext.ChangeLimits;
import io.millrace.operators.internal.descriptor.ResultOrigin;
import io.millrace.operators.internal.spec.DeduplicateSpec;
import io.millrace.operators.internal.spec.GroupingSpec;
import io.millrace.operators.internal.spec.IntervalJoinSpec;
import io.millrace.operators.internal.spec.KeyedSpec;
import io.millrace.operators.internal.spec.LookupJoinSpec;
import io.millrace.operators.internal.spec.MapSpec;
import io.millrace.operators.internal.spec.PatternSpec;
import io.millrace.operators.internal.spec.ProcessSpec;
import io.millrace.operators.internal.spec.ReplacingSpec;
import io.millrace.operators.internal.spec.RulesSpec;
import io.millrace.operators.internal.spec.SessionSpec;
import io.millrace.operators.internal.spec.SlidingSpec;
import io.millrace.operators.internal.spec.TriggeredSpec;
import io.millrace.operators.internal.spec.TumblingSpec;
import io.millrace.operators.internal.spec.WindowRowsSpec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The running results that a stream's rows come of, and the steps between. */
public final class ResultLineage {
    private final Map<Node, Boolean> updating = new HashMap<>();
    private final Map<Node, ResultOrigin> origins = new LinkedHashMap<>();
    private final Set<Node> between = new LinkedHashSet<>();
    private final boolean hasResults;
    private @Nullable Node obstacle;

    public ResultLineage(Node stream) {
        hasResults = updates(stream);
        if (hasResults) {
            follow(stream);
            addSharedInputs();
        }
    }

    /** Returns the step, unless it would take each update of a running top-N for a row of its own. */
    static OperatorNode.Step requireFit(List<Node> upstream, OperatorNode.Step step) {
        if (step.work() instanceof StepWork.Keyed keyed
                && !(keyed.spec() instanceof ReplacingSpec
                        || keyed.spec() instanceof LookupJoinSpec
                        || keyed.spec() instanceof ProcessSpec)
                && upstream.stream().anyMatch(node -> node.has(Node.Trait.DISPLACED))) {
            throw new IllegalArgumentException(
                    "its rows come from row_number with no window, so a later row can take one's rank, and a window, OVER or a join of streams"
                            + " can't take a row back: add a window's bounds to that PARTITION BY, or read its rows only with GROUP BY and no window, or in a LOOKUP JOIN");
        }
        return step;
    }

    public boolean hasResults() {
        return hasResults;
    }

    /** Whether there are running results, and each can take the place of its key's last. */
    public boolean canReplace() {
        return hasResults && obstacle == null;
    }

    /** Whether the rows are all of an aggregate's results, so that one with a count of 0 shows each group that empties. */
    public boolean showsEmptyGroups() {
        return origins.keySet().stream()
                        .allMatch(node -> specOf(node) instanceof GroupingSpec spec
                                && !spec.grouping().aggregates().isEmpty())
                && between.stream()
                        .allMatch(node -> node instanceof OperatorNode step
                                && (step.work() instanceof StepWork.Exchange
                                        || (step.work() instanceof StepWork.Stateless work
                                                && (work.spec() instanceof MapSpec
                                                        || work.spec() instanceof RulesSpec))));
    }

    /** The steps after a table of changes that would count a row and its update, or keep a deleted row. */
    public static ChangeLimits limitsAfter(Node table, List<Node> nodes) {
        Set<Node> reached = new HashSet<>(table.has(Node.Trait.CHANGES) ? Set.of(table) : Set.of());
        String againstUpdates = null;
        String againstDeletes = null;
        for (Node node : nodes) {
            KeyedSpec spec = specOf(node);
            boolean looksUp = spec instanceof LookupJoinSpec
                    && !reached.contains(node.upstream().get(0));
            if (Collections.disjoint(reached, node.upstream()) || spec instanceof ReplacingSpec || looksUp) {
                continue;
            }
            reached.add(node);
            boolean counts = spec instanceof GroupingSpec
                    || spec instanceof IntervalJoinSpec
                    || spec instanceof PatternSpec
                    || assignsWindows(node);
            if (counts && againstUpdates == null) {
                againstUpdates = "'" + node.name() + "'";
            }
            if ((counts || !passesResults(node)) && againstDeletes == null) {
                againstDeletes = "'" + node.name() + "'";
            }
        }
        return new ChangeLimits(againstUpdates, againstDeletes);
    }

    public void requireNoObstacle() {
        if (obstacle != null) {
            throw new IllegalArgumentException("its rows are running results that have passed '" + obstacle.name()
                    + "' (" + obstacle.detail() + "), after which one can't replace its key's earlier one:"
                    + " aggregate them before that step or, to count every update, use a window, OVER or a look-back");
        }
    }

    public List<ResultOrigin> origins() {
        return List.copyOf(origins.values());
    }

    public List<Subscription> subscriptions() {
        List<Subscription> all = new ArrayList<>();
        between.forEach(
                step -> all.add(Subscription.signal(step, Subscription.Kind.REJECTION, ReplacingSpec.REJECTIONS_PORT)));
        int index = 0;
        for (Map.Entry<Node, ResultOrigin> origin : origins.entrySet()) {
            Node node = origin.getKey();
            int after = ReplacingSpec.portAfter(index);
            all.add(Subscription.signal(node, Subscription.Kind.BEFORE_ROW, ReplacingSpec.portBefore(index++)));
            if (origin.getValue() instanceof ResultOrigin.Replacing lower) {
                all.add(new Subscription(node, Subscription.Kind.CHANGE, after, lower.changes()));
            } else if (origin.getValue() instanceof ResultOrigin.Running
                    || origin.getValue() instanceof ResultOrigin.Ranked) {
                all.add(new Subscription(node, Subscription.Kind.ROW, after, node.schema()));
            } else {
                all.add(Subscription.signal(node, Subscription.Kind.AFTER_ROW, after));
            }
        }
        return all;
    }

    private void follow(Node node) {
        ResultOrigin origin = updates(node) ? originOf(node) : new ResultOrigin.Plain();
        if (origin != null) {
            origins.put(node, origin);
            if (origin instanceof ResultOrigin.Ranked) {
                // All the ranks that one row moves are one change.
                origins.putIfAbsent(node.upstream().get(0), new ResultOrigin.Plain());
            }
        } else if (!passesResults(node)) {
            obstacle = obstacle == null ? node : obstacle;
        } else if (between.add(node)) {
            sourcesOf(node).forEach(this::follow);
        }
    }

    /** A row that reaches several origins is one change, with no result for the state halfway through it. */
    private void addSharedInputs() {
        Set<Node> seen = new HashSet<>();
        for (Node origin : List.copyOf(origins.keySet())) {
            for (Node root : origin.roots()) {
                if (!seen.add(root)) {
                    origins.putIfAbsent(root, new ResultOrigin.Plain());
                }
            }
        }
    }

    private boolean updates(Node node) {
        Boolean known = updating.get(node);
        if (known == null) {
            known = originOf(node) != null
                    || (!givesNewRows(node) && sourcesOf(node).stream().anyMatch(this::updates));
            updating.put(node, known);
        }
        return known;
    }

    private static @Nullable ResultOrigin originOf(Node node) {
        return node instanceof OperatorNode step ? step.origin() : null;
    }

    /** The right stream of a lookup or an as-of join is only looked into. */
    private static List<Node> sourcesOf(Node node) {
        KeyedSpec spec = specOf(node);
        return spec == null || spec instanceof IntervalJoinSpec
                ? node.upstream()
                : node.upstream().subList(0, 1);
    }

    /** Whether it takes each update as an event, and what it gives are events too. */
    private static boolean givesNewRows(Node node) {
        KeyedSpec spec = specOf(node);
        return spec instanceof TumblingSpec
                || spec instanceof SlidingSpec
                || spec instanceof SessionSpec
                || spec instanceof TriggeredSpec
                || assignsWindows(node)
                || spec instanceof DeduplicateSpec
                || spec instanceof PatternSpec
                || (spec instanceof ProcessSpec process && process.text() == null);
    }

    /** Whether it answers each row at once, whatever that key's earlier results were. */
    private static boolean passesResults(Node node) {
        if (!(node instanceof OperatorNode step)) {
            return true;
        }
        return step.work() instanceof StepWork.Keyed keyed
                ? keyed.spec() instanceof LookupJoinSpec || step.passesResults()
                : !(step.work() instanceof StepWork.Async);
    }

    private static @Nullable KeyedSpec specOf(Node node) {
        return node instanceof OperatorNode step && step.work() instanceof StepWork.Keyed keyed ? keyed.spec() : null;
    }

    private static boolean assignsWindows(Node node) {
        return node instanceof OperatorNode step
                && step.work() instanceof StepWork.Serial serial
                && serial.spec() instanceof WindowRowsSpec;
    }
}
