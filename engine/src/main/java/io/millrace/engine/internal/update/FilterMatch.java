package io.millrace.engine.internal.update;

import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.SideNode;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.graph.Subscription;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.sequence.Handover;
import io.millrace.engine.internal.tap.EarlierFilters;
import io.millrace.engine.internal.tap.VerdictLog;
import io.millrace.operators.internal.spec.FilterSpec;
import io.millrace.operators.internal.spec.OperatorSpec;
import io.millrace.operators.internal.spec.StatefulSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds the places before kept state at which the two versions' filters may differ. It follows each stream back from a step and from its origin, and
 * pairs the runs of filters between the other steps. What it can't pair is left to {@link SilentStretch}, which also checks all that it does.
 */
final class FilterMatch {
    private final JobContext running;
    private final Plan plan;
    private final Map<String, String> origins;
    private final Map<Node, Node> endpoints;

    /** The nodes that feed state which is computed from the journal, and so has to get the new filters' rows throughout. */
    private final Set<Node> beforeNewState = new HashSet<>();

    private final Map<List<Node>, Boolean> likeness = new HashMap<>();
    private final Set<Node> visited = new HashSet<>();
    private final Set<String> bypassed = new HashSet<>();
    private final Map<String, List<VerdictLog>> gates = new HashMap<>();

    /** Some filters in a row, in the order in which rows meet them, and the node that the first reads. */
    private record Run(Node source, List<Node> filters) {
        static Run endingAt(Node last) {
            List<Node> filters = new ArrayList<>();
            Node node = last;
            for (;
                    StepWork.specOf(node) instanceof FilterSpec;
                    node = node.upstream().get(0)) {
                filters.add(0, node);
            }
            return new Run(node, filters);
        }
    }

    private FilterMatch(JobContext running, Plan plan, Handover handover, EndpointMatch match) {
        this.running = running;
        this.plan = plan;
        this.origins = handover.origins();
        this.endpoints = match.before;
        Set<String> gaining = handover.gainingSteps();
        Set<String> empty = handover.emptySteps();
        for (int i = plan.nodes().size() - 1; i >= 0; i--) {
            Node node = plan.nodes().get(i);
            if (beforeNewState.contains(node)
                    || (hasState(node)
                            && !empty.contains(node.name())
                            && (!origins.containsKey(node.name()) || gaining.contains(node.name())))) {
                beforeNewState.add(node);
                beforeNewState.addAll(node.upstream());
            }
        }
    }

    static EarlierFilters of(JobContext running, Plan plan, Handover handover, EndpointMatch match) {
        FilterMatch found = new FilterMatch(running, plan, handover, match);
        for (Node node : plan.nodes()) {
            String origin = found.origins.get(node.name());
            if (origin != null && hasState(node)) {
                found.pair(node, running.node(origin));
            }
        }
        return new EarlierFilters(
                found.bypassed,
                found.gates,
                handover.emptySteps(),
                running.taps().restTest());
    }

    private void pair(Node reader, Node was) {
        if (beforeNewState.contains(reader)
                || reader.upstream().size() != was.upstream().size()
                || !visited.add(reader)) {
            return;
        }
        for (int port = 0; port < reader.upstream().size(); port++) {
            Run own = Run.endingAt(reader.upstream().get(port));
            Run old = Run.endingAt(was.upstream().get(port));
            if (areAlike(own.source, old.source)) {
                if (mayDiffer(own, old) && canGate(reader, own, old)) {
                    own.filters.forEach(filter -> bypassed.add(filter.name()));
                    gates.put(
                            EarlierFilters.keyOf(reader, port),
                            old.filters.stream()
                                    .map(filter -> running.taps().verdictsOf(filter))
                                    .toList());
                }
                if (!hasState(own.source)) {
                    pair(own.source, old.source);
                }
            }
        }
    }

    /** Whether the two can be expected to give a row for a row, once the filters before them agree. */
    @SuppressWarnings("ReferenceEquality") // Nodes have no other equality.
    private boolean areAlike(Node node, Node was) {
        if (node instanceof InputNode) {
            return endpoints.get(node) == was;
        }
        if (hasState(node)) {
            String origin = origins.get(node.name());
            return origin != null && running.node(origin) == was;
        }
        Boolean known = likeness.get(List.of(node, was));
        if (known == null) {
            known = !(node instanceof SideNode)
                    && kindOf(node) == kindOf(was)
                    && node.upstream().size() == was.upstream().size()
                    && IntStream.range(0, node.upstream().size())
                            .allMatch(port -> areAlike(
                                    Run.endingAt(node.upstream().get(port)).source,
                                    Run.endingAt(was.upstream().get(port)).source));
            likeness.put(List.of(node, was), known);
        }
        return known;
    }

    /** Only a front end can tell that a filter is unchanged. */
    private static boolean mayDiffer(Run own, Run old) {
        return meaningsOf(own).contains("") || !meaningsOf(own).equals(meaningsOf(old));
    }

    /** Workers have no taps, and a step that listens to a filter would hear every row. */
    private boolean canGate(Node reader, Run own, Run old) {
        return (hasState(reader) || !isParallel(reader))
                && Stream.concat(own.filters.stream(), old.filters.stream()).noneMatch(FilterMatch::isParallel)
                && plan.nodes().stream()
                        .flatMap(node ->
                                node instanceof OperatorNode step ? step.subscriptions().stream() : Stream.empty())
                        .noneMatch(heard ->
                                heard.kind() != Subscription.Kind.REJECTION && own.filters.contains(heard.from()));
    }

    private static List<String> meaningsOf(Run run) {
        return run.filters.stream().map(filter -> filter.provenance().meaning()).toList();
    }

    private static boolean isParallel(Node node) {
        return node instanceof OperatorNode step && step.workers() > 1;
    }

    private static boolean hasState(Node node) {
        return StepWork.specOf(node) instanceof StatefulSpec;
    }

    private static Class<?> kindOf(Node node) {
        OperatorSpec spec = StepWork.specOf(node);
        return spec != null
                ? spec.getClass()
                : node instanceof OperatorNode step ? step.work().getClass() : node.getClass();
    }
}
