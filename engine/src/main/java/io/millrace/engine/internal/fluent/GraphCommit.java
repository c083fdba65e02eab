package io.millrace.engine.internal.fluent;

import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.graph.Transactions;
import io.millrace.operators.RowPredicate;
import io.millrace.operators.internal.aggregate.AggregateSpec;
import io.millrace.operators.internal.spec.CommitSpec;
import io.millrace.operators.internal.spec.GroupingSpec;
import io.millrace.operators.internal.spec.KeyedSpec;
import io.millrace.operators.internal.spec.LookupJoinSpec;
import io.millrace.operators.internal.spec.OperatorSpec;
import io.millrace.operators.internal.spec.PeersSpec;
import io.millrace.operators.internal.spec.ReorderSpec;
import io.millrace.operators.internal.spec.ReplacingSpec;
import io.millrace.operators.internal.spec.RulesSpec;
import io.millrace.row.internal.Suggestions;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Adds a step that decides whether earlier ones keep a row. */
public final class GraphCommit {
    private GraphCommit() {}

    /** Guards the steps that have these names, or give only aggregates of these names. With no name it guards all on the stream's direct way. */
    static GraphStream ofNames(GraphStream stream, RowPredicate condition, List<String> names) {
        stream.graph().note(condition, "condition");
        List<Node> steps = Transactions.before(stream.node()).stream()
                .<Node>map(Transactions.Link::step)
                // A refused row's hits count.
                .filter(step -> !(StepWork.specOf(step) instanceof RulesSpec))
                .toList();
        List<Node> named = Graph.checked(
                "commit",
                () -> names.stream()
                        .map(name -> stepOf(name, names, steps))
                        .distinct()
                        .toList());
        return add(
                stream,
                "commit" + (names.isEmpty() ? "" : " " + String.join(", ", names)),
                () -> condition,
                names.isEmpty() ? steps : named);
    }

    /** Plans and journals know the step as {@code detail}. */
    public static GraphStream add(
            GraphStream stream, String detail, Supplier<RowPredicate> conditions, Collection<Node> steps) {
        List<Transactions.Link> before = Transactions.before(stream.node()).stream()
                .filter(link -> steps.contains(link.step()))
                .toList();
        GraphStream decided = stream.then("commit", () -> {
            check(before, steps);
            return new OperatorNode.Step(
                    stream.schema(), detail, new StepWork.Stateless(new CommitSpec(detail, conditions)));
        });
        OperatorNode commit = (OperatorNode) decided.node();
        commit.guard(before.stream()
                .map(link -> new Transactions.Link(
                        link.step(),
                        Stream.concat(link.between().stream(), Stream.of(commit))
                                .toList()))
                .toList());
        return decided;
    }

    private static void check(List<Transactions.Link> guarded, Collection<Node> wanted) {
        if (wanted.isEmpty()) {
            throw new IllegalArgumentException(
                    "no step before it keeps what a row changes: put it after a running aggregate, a look-back, an analytic function or a keyed process, with no window between");
        }
        for (Node step : wanted) {
            Transactions.Link link = guarded.stream()
                    .filter(each -> each.step() == step)
                    .findFirst()
                    .orElseThrow(
                            () -> new IllegalArgumentException(
                                    "a row of '" + step.name()
                                            + "' can give several here, and can't be kept for some of them: decide before unnest or flatMap"));
            if (StepWork.specOf(step) instanceof ReplacingSpec && step.has(Node.Trait.CHANGES)) {
                throw new IllegalArgumentException(
                        "'" + step.name()
                                + "' follows a table, whose changes have happened and can't be declined: read them as events, with changes=log in the address (Changes.logOf)");
            }
            for (Node node : link.between()) {
                OperatorSpec spec = StepWork.specOf(node);
                if (spec instanceof ReorderSpec || spec instanceof PeersSpec) {
                    throw new IllegalArgumentException("rows can wait in '" + node.name() + "', after '" + step.name()
                            + "' has answered them: give all the functions that it guards the same ORDER BY, or none");
                }
                if (spec instanceof ReplacingSpec && !wanted.contains(node)) {
                    throw new IllegalArgumentException("'" + node.name() + "' adds up the results of '" + step.name()
                            + "', and would keep those that are not committed: name it too");
                }
            }
        }
        requireOnePartition(guarded);
    }

    private static void requireOnePartition(List<Transactions.Link> guarded) {
        for (Transactions.Link link : guarded) {
            for (Node node : link.between()) {
                if (node instanceof OperatorNode later
                        && StepWork.specOf(later) instanceof KeyedSpec spec
                        && !(spec instanceof LookupJoinSpec)
                        && Math.max(link.step().workers(), later.workers()) > 1
                        && !keysOf(later).equals(keysOf(link.step()))) {
                    throw new IllegalArgumentException("the transaction would cross partitions, since '"
                            + link.step().name() + "' is keyed by " + keysOf(link.step()) + " and '" + later.name()
                            + "' by " + keysOf(later) + ": run it with one partition");
                }
            }
        }
    }

    private static Set<String> keysOf(OperatorNode step) {
        return new TreeSet<>(
                ((StepWork.Keyed) step.work()).spec().keyings().get(0).keys());
    }

    private static Node stepOf(String name, List<String> names, List<Node> steps) {
        Node step = steps.stream()
                .filter(each -> each.name().equals(name) || aggregatesOf(each).contains(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("no step before it is named '" + name
                        + "', or has such an aggregate. "
                        + Suggestions.hint(
                                name,
                                steps.stream()
                                        .flatMap(each ->
                                                Stream.concat(aggregatesOf(each).stream(), Stream.of(each.name())))
                                        .toList(),
                                "names")));
        if (!names.contains(step.name()) && !names.containsAll(aggregatesOf(step))) {
            throw new IllegalArgumentException("'" + step.name() + "' keeps " + aggregatesOf(step)
                    + " together, and not all are named: compute '" + name + "' in a step of its own");
        }
        return step;
    }

    private static List<String> aggregatesOf(Node step) {
        return StepWork.specOf(step) instanceof GroupingSpec spec
                ? spec.grouping().aggregates().stream().map(AggregateSpec::name).toList()
                : List.of();
    }
}
