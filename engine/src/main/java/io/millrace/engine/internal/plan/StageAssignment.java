package io.millrace.engine.internal.plan;

import io.millrace.engine.Sink;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.SideNode;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.graph.Subscription;
import io.millrace.engine.internal.graph.Transactions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Puts each node into one of a chain of stages. A stage passes on whatever later ones need in the order in which one thread would
 * have handled it, so an exchange may lie anywhere, even on one branch between a fork and its rejoin.
 */
final class StageAssignment {
    final Map<Node, Integer> byNode = new HashMap<>();

    /** The runs of nodes that share workers. */
    final List<List<OperatorNode>> runs = new ArrayList<>();

    final List<String> warnings = new ArrayList<>();

    private final List<Node> nodes;
    private final Set<Node> inTransactions;

    /** The nodes that have to stay in the first stage, each with the step that keeps it there. */
    private final Map<Node, Node> anchors = new HashMap<>();

    StageAssignment(List<Node> nodes, Set<Node> inTransactions) {
        this.nodes = nodes;
        this.inTransactions = inTransactions;
        for (Node node : nodes) {
            if (node instanceof OperatorNode step
                    && (step.work() instanceof StepWork.Ending || step.work() instanceof StepWork.Async)) {
                anchor(node, node);
            } else if (Transactions.isCommit(node)) {
                // The journal's writer takes its decisions. Late and bad rows can come from any step.
                boolean readsSide = Transactions.upstreamOf(node).stream().anyMatch(SideNode.class::isInstance);
                (readsSide ? nodes : List.of(node)).forEach(each -> anchor(each, node));
            }
        }
        nodes.forEach(node -> byNode.put(node, place(node)));
        joinSharedSinks();
    }

    static List<Node> readersOf(List<Node> nodes, Node node) {
        return nodes.stream().filter(reader -> reader.upstream().contains(node)).toList();
    }

    static boolean pacesAnInput(List<Node> nodes, Node node) {
        return node instanceof OperatorNode step
                && step.work() instanceof StepWork.Pace
                && step.upstream().get(0) instanceof InputNode input
                && readersOf(nodes, input).size() == 1;
    }

    int of(Node node) {
        return Objects.requireNonNull(byNode.get(node));
    }

    int last() {
        return Collections.max(byNode.values());
    }

    private void anchor(Node node, Node reason) {
        if (anchors.putIfAbsent(node, reason) == null) {
            node.upstream().forEach(earlier -> anchor(earlier, reason));
        }
    }

    private int place(Node node) {
        if (node instanceof SideNode side) {
            // The pipeline's own dead letters can come from any stage, and are the last nodes of all.
            return side.taps().stream()
                    .map(SideNode.Tap::operator)
                    .mapToInt(operator -> operator == null ? last() : of(operator))
                    .max()
                    .orElseThrow();
        }
        int level = node.upstream().stream().mapToInt(this::of).max().orElse(0);
        if (!(node instanceof OperatorNode step) || !wantsExchange(step)) {
            return level;
        }
        if (inTransactions.contains(node)) {
            warnings.add(
                    "'" + node.name()
                            + "' gets no thread of its own, since a row's changes are kept or taken back together with those of the steps beside it");
            return level;
        }
        Node anchor = anchors.get(node);
        if (anchor != null) {
            warnings.add("'" + node.name() + "' gets no thread of its own, since '" + anchor.name()
                    + "' and all before it have to run in the first stage: move it after '" + anchor.name() + "'");
            return level;
        }
        return step.workers() > 1 && joinsRun(step) ? level : level + 1;
    }

    private boolean wantsExchange(OperatorNode step) {
        return step.workers() > 1
                || step.work() instanceof StepWork.Exchange
                || (step.work() instanceof StepWork.Pace && !pacesAnInput(nodes, step));
    }

    /** Adds the step to the workers of the one before it and returns true, or starts workers for it. */
    private boolean joinsRun(OperatorNode step) {
        for (List<OperatorNode> run : runs) {
            OperatorNode tail = run.get(run.size() - 1);
            if (step.work() instanceof StepWork.Stateless
                    && tail.workers() == step.workers()
                    && readersOf(nodes, tail).equals(List.of(step))
                    && !isHeard(tail)) {
                run.add(step);
                return true;
            }
        }
        runs.add(new ArrayList<>(List.of(step)));
        return false;
    }

    /** Whether a step listens for its rows, which it can only where they leave the workers. */
    private boolean isHeard(Node node) {
        return nodes.stream()
                .flatMap(each -> each instanceof OperatorNode step ? step.subscriptions().stream() : Stream.empty())
                .anyMatch(heard -> heard.from() == node && heard.kind() != Subscription.Kind.REJECTION);
    }

    /** A sink is called from one thread at a time, even where several streams end in it. */
    private void joinSharedSinks() {
        IdentityHashMap<Sink, List<Node>> ends = new IdentityHashMap<>();
        for (Node node : nodes) {
            if (node instanceof SinkNode end) {
                ends.computeIfAbsent(end.sink(), unused -> new ArrayList<>()).add(end);
            }
        }
        for (List<Node> sharing : ends.values()) {
            int level = sharing.stream().mapToInt(this::of).max().orElseThrow();
            sharing.forEach(end -> byNode.put(end, level));
        }
    }
}
