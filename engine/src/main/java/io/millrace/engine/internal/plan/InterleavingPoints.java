package io.millrace.engine.internal.plan;

import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.operators.internal.spec.AsOfJoinSpec;
import io.millrace.operators.internal.spec.FillSpec;
import io.millrace.operators.internal.spec.IntervalJoinSpec;
import io.millrace.operators.internal.spec.OperatorSpec;
import io.millrace.operators.internal.spec.PatternSpec;
import io.millrace.operators.internal.spec.ProcessSpec;
import io.millrace.operators.internal.spec.ReorderSpec;
import io.millrace.operators.internal.spec.SessionSpec;
import io.millrace.operators.internal.spec.SlidingSpec;
import io.millrace.operators.internal.spec.TriggeredSpec;
import io.millrace.operators.internal.spec.TumblingSpec;
import io.millrace.operators.internal.spec.WindowRowsSpec;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds where the results of one watermark have to be spaced out by further ones, so that a keyed function's timers fire between them.
 * It looks only at the graph, so every mode has the same places. Immutable.
 */
public final class InterleavingPoints {
    /** The nodes that can give rows when a watermark or a reply comes. */
    private final Set<Node> firing = new HashSet<>();

    /** The firing nodes whose rows then come in order of time, with no earlier one to follow. */
    private final Set<Node> ordered = new HashSet<>();

    /** The ordered nodes whose order no step before has used yet. */
    private final Set<Node> unspaced = new HashSet<>();

    private final Set<Node> beforeTimers = new HashSet<>();

    /** Each node comes after those that it reads. */
    public InterleavingPoints(List<Node> nodes) {
        nodes.forEach(this::add);
        for (int i = nodes.size() - 1; i >= 0; i--) {
            Node node = nodes.get(i);
            if (beforeTimers.contains(node)
                    || (StepWork.specOf(node) instanceof ProcessSpec process && process.text() == null)) {
                beforeTimers.add(node);
                beforeTimers.addAll(node.upstream());
            }
        }
    }

    /** A stateless reader may share a window's threads, so the place is after it. */
    public boolean spaces(Node from, Node reader) {
        return unspaced.contains(from) && !isStateless(reader) && beforeTimers.contains(reader);
    }

    private void add(Node node) {
        OperatorSpec spec = StepWork.specOf(node);
        boolean isWindow = spec instanceof FillSpec
                || spec instanceof TumblingSpec
                || spec instanceof SlidingSpec
                || spec instanceof SessionSpec;
        boolean isTimedJoin = spec instanceof AsOfJoinSpec || spec instanceof IntervalJoinSpec;
        boolean followsFirings = node.upstream().stream().anyMatch(firing::contains);
        boolean calls = node instanceof OperatorNode step && step.work() instanceof StepWork.Async;
        boolean reorders = spec instanceof ReorderSpec;
        if (isWindow
                || reorders
                || isTimedJoin
                || calls
                || followsFirings
                || spec instanceof ProcessSpec
                || spec instanceof PatternSpec) {
            firing.add(node);
        }
        if (!(node instanceof OperatorNode)) {
            return;
        }
        Node from = node.upstream().get(0);
        boolean hasOwnOrder = isWindow
                || reorders
                || (spec instanceof ProcessSpec process
                        && !process.usesClock()
                        && (!followsFirings || ordered.contains(from)));
        boolean keepsOrder = !isTimedJoin
                && !(spec instanceof ProcessSpec
                        || spec instanceof PatternSpec
                        || spec instanceof TriggeredSpec
                        || spec instanceof WindowRowsSpec
                        || calls);
        if (hasOwnOrder || (keepsOrder && ordered.contains(from))) {
            ordered.add(node);
        }
        if (hasOwnOrder || (isStateless(node) && unspaced.contains(from))) {
            unspaced.add(node);
        }
    }

    private static boolean isStateless(Node node) {
        return node instanceof OperatorNode step && step.work() instanceof StepWork.Stateless;
    }
}
