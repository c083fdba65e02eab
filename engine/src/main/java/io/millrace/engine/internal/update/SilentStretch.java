package io.millrace.engine.internal.update;

import io.millrace.engine.RestartRequiredException;
import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.sequence.Handover;
import io.millrace.operators.internal.Counter;
import io.millrace.operators.internal.spec.AsOfJoinSpec;
import io.millrace.operators.internal.spec.DeduplicateSpec;
import io.millrace.operators.internal.spec.IntervalJoinSpec;
import io.millrace.operators.internal.spec.OperatorSpec;
import io.millrace.operators.internal.spec.ReorderSpec;
import io.millrace.operators.internal.spec.SessionSpec;
import io.millrace.operators.internal.spec.TakeSpec;
import io.millrace.operators.internal.spec.TriggeredSpec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks the entries that the running version answered, and the next one then played in silence. Some steps give a result when their rows say so, and not
 * the watermark. If such a step has had other rows in the two, a result could come from both versions or from neither, and only a restart is safe.
 */
final class SilentStretch {
    private final List<Pair> pairs = new ArrayList<>();

    /** @param before the sum at the checkpoint */
    private record Tally(List<Counter> counters, long before) {
        static final Tally NONE = new Tally(List.of(), 0);

        long since() {
            long sum = -before;
            for (Counter counter : counters) {
                sum += counter.get();
            }
            return sum;
        }
    }

    private record Pair(Tally running, Tally next, String obstacle) {}

    /** The next version has its state, and has played nothing. A rebuild has no such stretch of its own: all its state is computed in silence, as at a start. */
    SilentStretch(JobContext running, JobContext next, Handover handover, EndpointMatch match, boolean isRebuilt) {
        Map<String, String> origins = handover.origins();
        for (Node node : isRebuilt ? List.<Node>of() : next.plan().nodes()) {
            OperatorSpec spec = node instanceof OperatorNode step && step.work() instanceof StepWork.ByOperator work
                    ? work.spec()
                    : null;
            String origin = origins.get(node.name());
            if (origin != null && (holdsRows(spec) || spec instanceof DeduplicateSpec || spec instanceof TakeSpec)) {
                Node was = running.node(origin);
                String obstacle = "'" + node.name()
                        + "' gets other rows than before while they flow, and could miss or repeat a result";
                pairs.add(new Pair(
                        tally(running, was.upstream(), handover.savedCounts()),
                        tally(next, node.upstream(), null),
                        obstacle));
                pairs.add(new Pair(
                        tally(running, List.of(was), handover.savedCounts()),
                        tally(next, List.of(node), null),
                        obstacle));
            } else if (origin == null
                    && (holdsRows(spec) || spec instanceof ReorderSpec)
                    && reachesEarlierSink(next.plan(), node, match)) {
                pairs.add(new Pair(
                        Tally.NONE,
                        tally(next, node.upstream(), null),
                        "the new step '" + node.name()
                                + "' holds rows back while they flow, and could repeat some that have been written"));
            }
        }
    }

    /** Both versions are at rest, after the same entry. */
    void requireAgreement() {
        for (Pair pair : pairs) {
            if (pair.running.since() != pair.next.since()) {
                throw new RestartRequiredException(List.of(pair.obstacle));
            }
        }
    }

    private static boolean holdsRows(@Nullable OperatorSpec spec) {
        return spec instanceof SessionSpec
                || spec instanceof TriggeredSpec
                || spec instanceof IntervalJoinSpec
                || spec instanceof AsOfJoinSpec;
    }

    private static boolean reachesEarlierSink(Plan plan, Node from, EndpointMatch match) {
        Set<Node> reached = new HashSet<>(Set.of(from));
        for (Node node : plan.nodes()) {
            if (!Collections.disjoint(node.upstream(), reached)) {
                reached.add(node);
            }
        }
        // A check is answered at once or never, so a reply can't come twice.
        return reached.stream()
                .anyMatch(node -> node instanceof SinkNode end && end.sink() != null && match.before.containsKey(end));
    }

    /** The rows that some nodes give, from the saved counts on or, with none, from now on. */
    private static Tally tally(JobContext job, List<Node> nodes, @Nullable Map<String, Long> saved) {
        List<Counter> counters = nodes.stream()
                .flatMap(node -> node instanceof InputNode input
                        ? Stream.of(job.counters()
                                .input(job.plan().inputs().indexOf(input))
                                .sequenced())
                        : job.counters().step(node).outs().stream())
                .distinct()
                .toList();
        return new Tally(
                counters,
                saved == null
                        ? counters.stream().mapToLong(Counter::get).sum()
                        : job.stageStates().stream()
                                .flatMap(stage -> stage.counts.entrySet().stream())
                                .filter(count -> counters.contains(count.getValue()))
                                .map(Map.Entry::getKey)
                                .distinct()
                                .mapToLong(key -> saved.getOrDefault(key, 0L))
                                .sum());
    }
}
