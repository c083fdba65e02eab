package io.millrace.engine.internal.graph;

import io.millrace.operators.internal.spec.AnalyticSpec;
import io.millrace.operators.internal.spec.CommitSpec;
import io.millrace.operators.internal.spec.DeduplicateSpec;
import io.millrace.operators.internal.spec.FlatMapSpec;
import io.millrace.operators.internal.spec.LookBackSpec;
import io.millrace.operators.internal.spec.LookupJoinSpec;
import io.millrace.operators.internal.spec.OperatorSpec;
import io.millrace.operators.internal.spec.PatternSpec;
import io.millrace.operators.internal.spec.PeersSpec;
import io.millrace.operators.internal.spec.ProcessSpec;
import io.millrace.operators.internal.spec.ReorderSpec;
import io.millrace.operators.internal.spec.ReplacingSpec;
import io.millrace.operators.internal.spec.RulesSpec;
import io.millrace.operators.internal.spec.RunningSpec;
import io.millrace.operators.internal.spec.TakeSpec;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which steps take a row's changes back, and for which later steps. A row is one transaction within a SELECT, on its way to a reply, and
 * up to a commit step. Each step on that way answers it at once and with at most one row, so all that decides it happens within their calls.
 */
public final class Transactions {
    private final Map<OperatorNode, List<Link>> links = new LinkedHashMap<>();
    private final Set<Node> replying = new HashSet<>();

    /**
     * An earlier step whose changes a later one undoes if it fails on the row.
     *
     * @param between the steps after it, up to and including the later one
     */
    public record Link(OperatorNode step, List<Node> between) {
        /** Whether rows that tie in time are held on the way, and so are no longer the earlier step's current row. */
        public boolean passesTies() {
            return between.stream().anyMatch(node -> StepWork.specOf(node) instanceof PeersSpec);
        }
    }

    /** @param outlivesBadRows whether the job goes on after a bad row, so that its state still matters */
    public Transactions(List<Node> nodes, boolean outlivesBadRows) {
        nodes.stream()
                .filter(node -> node instanceof SinkNode end && end.sink() == null)
                .forEach(reply -> addReplying(reply.upstream().get(0)));
        for (Node node : nodes) {
            if (node instanceof OperatorNode step && step.canFail()) {
                boolean replies = replying.contains(step);
                List<Link> own = new ArrayList<>();
                if (replies || outlivesBadRows) {
                    walkBack(step, List.of(), earlier -> replies || step.sharesStatementWith(earlier), own);
                }
                links.put(step, own);
            }
        }
    }

    /** The steps that keep state, of those that a stream's rows have passed on their direct way. */
    public static List<Link> before(Node stream) {
        List<Link> found = new ArrayList<>();
        visit(stream, List.of(), node -> true, found);
        return found;
    }

    public List<Link> undoneBy(OperatorNode step) {
        return links.getOrDefault(step, List.of());
    }

    /** Whether a row that is late for this step goes unanswered. */
    public boolean isReplying(Node node) {
        return replying.contains(node);
    }

    /** The steps that have to share a thread with their neighbours in a transaction. */
    public Set<Node> members() {
        Set<Node> all = new HashSet<>();
        links.forEach((step, own) -> Stream.concat(own.stream(), step.guarded().stream())
                .forEach(link -> {
                    all.add(link.step);
                    all.addAll(link.between);
                }));
        return all;
    }

    public static boolean isCommit(Node node) {
        return StepWork.specOf(node) instanceof CommitSpec;
    }

    /** All the nodes that a node's rows can have passed. */
    public static Set<Node> upstreamOf(Node node) {
        Set<Node> found = new HashSet<>();
        for (Deque<Node> left = new ArrayDeque<>(node.upstream()); !left.isEmpty(); ) {
            Node next = left.remove();
            if (found.add(next)) {
                left.addAll(next.upstream());
            }
        }
        return found;
    }

    private void addReplying(Node node) {
        if (replying.add(node)) {
            giversOf(node).forEach(this::addReplying);
        }
    }

    private static void walkBack(Node from, List<Node> after, Predicate<Node> isInside, List<Link> found) {
        List<Node> between = Stream.concat(Stream.of(from), after.stream()).toList();
        giversOf(from).forEach(node -> visit(node, between, isInside, found));
    }

    private static void visit(Node node, List<Node> between, Predicate<Node> isInside, List<Link> found) {
        if (!isInside.test(node)) {
            return;
        }
        boolean undoes = canUndo(StepWork.specOf(node));
        if (undoes && found.stream().noneMatch(link -> link.step == node)) {
            found.add(new Link((OperatorNode) node, between));
        }
        if (undoes || passesAtOnce(node)) {
            walkBack(node, between, isInside, found);
        }
    }

    /** A lookup's table gives no rows. */
    private static List<Node> giversOf(Node node) {
        return node instanceof OperatorNode ? node.upstream().subList(0, 1) : node.upstream();
    }

    private static boolean canUndo(@Nullable OperatorSpec spec) {
        return spec instanceof RulesSpec
                || spec instanceof RunningSpec
                || spec instanceof ReplacingSpec
                || spec instanceof LookBackSpec
                || spec instanceof AnalyticSpec
                || spec instanceof DeduplicateSpec
                || spec instanceof ProcessSpec
                || (spec instanceof PatternSpec match
                        && match.pattern().obstacleToAnswering().isEmpty());
    }

    /** A union of branches of one input would be visited once for each way through it, and gives several rows for one. */
    private static boolean passesAtOnce(Node node) {
        if (!(node instanceof OperatorNode step)) {
            return node instanceof UnionNode && !node.has(Node.Trait.MULTIPLIED);
        }
        OperatorSpec spec = StepWork.specOf(step);
        return spec instanceof LookupJoinSpec
                || spec instanceof ReorderSpec
                || spec instanceof PeersSpec
                || spec instanceof TakeSpec
                || (step.work() instanceof StepWork.Stateless && !(spec instanceof FlatMapSpec))
                || step.work() instanceof StepWork.Exchange
                || step.work() instanceof StepWork.Pace;
    }
}
