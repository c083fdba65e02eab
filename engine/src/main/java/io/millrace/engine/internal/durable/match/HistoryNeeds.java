package io.millrace.engine.internal.durable.match;

import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.descriptor.GridWindow;
import io.millrace.operators.internal.spec.AsOfJoinSpec;
import io.millrace.operators.internal.spec.IntervalJoinSpec;
import io.millrace.operators.internal.spec.LookBackSpec;
import io.millrace.operators.internal.spec.OperatorSpec;
import io.millrace.operators.internal.spec.ReorderSpec;
import io.millrace.operators.internal.spec.SessionSpec;
import io.millrace.operators.internal.spec.SlidingSpec;
import io.millrace.operators.internal.spec.StatefulSpec;
import io.millrace.operators.internal.spec.TimeShiftSpec;
import io.millrace.operators.internal.spec.TumblingSpec;
import io.millrace.operators.internal.spec.WindowRowsSpec;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** How far back in time the rows can lie that each step's state depends on, when a rebuild starts from an earlier checkpoint. */
final class HistoryNeeds {
    /** For state that can depend on any row that there ever was. */
    static final long ALL_NS = Long.MAX_VALUE;

    private final Map<Node, Long> needsNs = new HashMap<>();

    /**
     * @param wanted the steps that are to be computed again
     * @param isLoaded whether a step gets its state from that checkpoint
     * @param heldNs how far each step's time is held back
     */
    HistoryNeeds(List<Node> nodes, Set<String> wanted, Predicate<String> isLoaded, Map<String, Long> heldNs) {
        Map<Node, Long> passedOnNs = new HashMap<>();
        for (Node node : nodes) {
            OperatorSpec spec = StepWork.specOf(node);
            long beforeNs =
                    node.upstream().stream().mapToLong(passedOnNs::get).max().orElse(0);
            long ownNs = Durations.plus(reachNs(spec), heldNs.getOrDefault(node.name(), 0L));
            needsNs.put(node, Durations.plus(beforeNs, ownNs));
            boolean isRightAtOnce = isLoaded.test(node.name()) && (ownNs == ALL_NS || !wanted.contains(node.name()));
            passedOnNs.put(node, Durations.plus(beforeNs, isRightAtOnce ? delayNs(spec) : ownNs));
        }
    }

    long ofStepNs(Node step) {
        return Objects.requireNonNull(needsNs.get(step));
    }

    /** How long before its watermark a row can lie, and still have a part in a step's state. */
    static long reachNs(@Nullable OperatorSpec spec) {
        if (spec instanceof TumblingSpec tumbling) {
            return Durations.plus(lengthNs(tumbling.window()), tumbling.latenessNs());
        }
        if (spec instanceof SlidingSpec sliding) {
            return Durations.plus(lengthNs(sliding.window()), sliding.latenessNs());
        }
        if (spec instanceof LookBackSpec lookBack && lookBack.byLength(false).isEmpty()) {
            return Durations.plus(Collections.max(lookBack.byLength(true).keySet()), lookBack.latenessNs());
        }
        return spec instanceof StatefulSpec && !(spec instanceof IntervalJoinSpec || spec instanceof ReorderSpec)
                ? ALL_NS
                : delayNs(spec);
    }

    /** How far a step's results can lag behind its rows. */
    private static long delayNs(@Nullable OperatorSpec spec) {
        if (spec instanceof IntervalJoinSpec join) {
            return Durations.plus(Math.abs(join.fromNs()) + Math.abs(join.toNs()), join.latenessNs());
        }
        if (spec instanceof WindowRowsSpec rows) {
            return lengthNs(rows.window());
        }
        if (spec instanceof SessionSpec session) {
            return session.gapNs() + session.latenessNs();
        }
        return spec instanceof TimeShiftSpec shift
                ? Math.abs(shift.byNs())
                : spec instanceof AsOfJoinSpec join
                        ? Durations.plus(Math.max(join.reachNs(), 0), join.latenessNs())
                        : 0;
    }

    /** A zone's day can be an hour longer. */
    private static long lengthNs(GridWindow window) {
        return window.size()
                .plusHours(window.zone().getRules().isFixedOffset() ? 0 : 1)
                .toNanos();
    }
}
