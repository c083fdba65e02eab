package io.millrace.engine.internal.update;

import io.millrace.engine.RestartRequiredException;
import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.sequence.Handover;
import io.millrace.engine.internal.tap.StreamDigest;
import io.millrace.engine.internal.tap.Taps;
import io.millrace.engine.internal.tap.WriteDigest;
import io.millrace.operators.internal.Counter;
import io.millrace.operators.internal.spec.AsOfJoinSpec;
import io.millrace.operators.internal.spec.IntervalJoinSpec;
import io.millrace.operators.internal.spec.OperatorSpec;
import io.millrace.operators.internal.spec.ReorderSpec;
import io.millrace.operators.internal.spec.SessionSpec;
import io.millrace.operators.internal.spec.TriggeredSpec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks the entries that the running version answered, and the next one then played in silence. A step that keeps its state must have taken the same
 * rows in both, and a user's code must have stored the same. Otherwise that state would contradict what has been reported, a result could come from both versions or from neither, and only a restart is safe.
 */
final class SilentStretch {
    private final List<Check> checks = new ArrayList<>();

    /** @param before the sum at the checkpoint */
    private record Tally(List<Counter> counters, long before) {

        long since() {
            long sum = -before;
            for (Counter counter : counters) {
                sum += counter.get();
            }
            return sum;
        }
    }

    private record Check(BooleanSupplier holds, String obstacle) {}

    /** The next version has its state, and has played nothing. A rebuild has no such stretch of its own: all its state is computed in silence, as at a start. */
    SilentStretch(JobContext running, JobContext next, Handover handover, EndpointMatch match, boolean isRebuilt) {
        Map<String, String> origins = handover.origins();
        for (Node node : isRebuilt ? List.<Node>of() : next.plan().nodes()) {
            OperatorSpec spec = StepWork.specOf(node);
            String origin = origins.get(node.name());
            if (origin != null) {
                compare(running, running.node(origin), next, node, handover.savedCounts());
            } else if ((holdsRows(spec) || spec instanceof ReorderSpec)
                    && !next.taps().shut().contains(node.name())
                    && reachesEarlierSink(next.plan(), node, match)) {
                Tally taken = tally(next, rowsOut(next, node.upstream()), null);
                checks.add(new Check(
                        () -> taken.since() == 0,
                        "the new step '" + node.name()
                                + "' holds rows back while they flow, and could repeat some that have been written"));
            }
        }
    }

    /** Both versions are at rest, after the same entry. */
    void requireAgreement() {
        for (Check check : checks) {
            if (!check.holds.getAsBoolean()) {
                throw new RestartRequiredException(List.of(check.obstacle));
            }
        }
    }

    private void compare(JobContext running, Node was, JobContext next, Node step, Map<String, Long> saved) {
        String obstacle = "'" + step.name()
                + "' takes or gives other rows than before while they flow, so its state would contradict its results";
        Map<Integer, StreamDigest> earlier = running.taps().digestsOf(was);
        next.taps().digestsOf(step).forEach((port, digest) -> {
            if (earlier.containsKey(port)) {
                checks.add(new Check(digest.agreementWith(Objects.requireNonNull(earlier.get(port))), obstacle));
            }
        });
        compareWrites(running.taps().writesOf(was), next.taps().writesOf(step), step);
        // A row that only one version rejects, as for an added aggregate, is missing from all of that one's state.
        requireEqual(
                tally(running, List.of(running.counters().step(was).bad()), saved),
                tally(next, List.of(next.counters().step(step).bad()), null),
                obstacle);
        OperatorSpec spec = StepWork.specOf(step);
        if (holdsRows(spec) || Taps.runsUsersCode(spec)) {
            requireEqual(
                    tally(running, rowsOut(running, List.of(was)), saved),
                    tally(next, rowsOut(next, List.of(step)), null),
                    obstacle);
        }
    }

    /** A part that only one version has is added or removed, unless each has some: those may have been renamed. */
    private void compareWrites(Map<String, List<WriteDigest>> old, Map<String, List<WriteDigest>> own, Node step) {
        String obstacle = "'" + step.name()
                + "' stores other values than before while rows flow, so its state would not be the old version's";
        own.values().forEach(digests -> digests.forEach(WriteDigest::clear));
        own.forEach((part, digests) -> {
            if (old.containsKey(part)) {
                requireSameSum(Objects.requireNonNull(old.get(part)), digests, obstacle);
            }
        });
        List<WriteDigest> gone = partsOnlyIn(old, own);
        List<WriteDigest> added = partsOnlyIn(own, old);
        if (!gone.isEmpty() && !added.isEmpty()) {
            requireSameSum(gone, added, obstacle);
        }
    }

    private void requireSameSum(List<WriteDigest> running, List<WriteDigest> next, String obstacle) {
        checks.add(new Check(() -> sumOf(running) == sumOf(next), obstacle));
    }

    private static List<WriteDigest> partsOnlyIn(
            Map<String, List<WriteDigest>> one, Map<String, List<WriteDigest>> other) {
        return one.entrySet().stream()
                .filter(part -> !other.containsKey(part.getKey()))
                .flatMap(part -> part.getValue().stream())
                .toList();
    }

    private static long sumOf(List<WriteDigest> digests) {
        long sum = 0;
        for (WriteDigest digest : digests) {
            sum += digest.sum();
        }
        return sum;
    }

    private void requireEqual(Tally running, Tally next, String obstacle) {
        checks.add(new Check(() -> running.since() == next.since(), obstacle));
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

    private static List<Counter> rowsOut(JobContext job, List<Node> nodes) {
        return nodes.stream()
                .flatMap(node -> node instanceof InputNode input
                        ? Stream.of(job.counters()
                                .input(job.plan().inputs().indexOf(input))
                                .sequenced())
                        : job.counters().step(node).outs().stream())
                .distinct()
                .toList();
    }

    /** From the saved counts on or, with none, from now on. */
    private static Tally tally(JobContext job, List<Counter> counters, @Nullable Map<String, Long> saved) {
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
