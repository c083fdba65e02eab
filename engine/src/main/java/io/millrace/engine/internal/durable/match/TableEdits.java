package io.millrace.engine.internal.durable.match;

import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.ResultLineage;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.tooling.DiscardingSink;
import io.millrace.engine.tooling.PipelineDescription.Port;
import io.millrace.engine.tooling.PipelineDescription.Step;
import io.millrace.operators.internal.descriptor.ChangeFields;
import io.millrace.operators.internal.spec.ReplacingSpec;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Finds what would stop following a table's changes. A row is judged when it changes, so after an edit the state and the sinks behind it would
 * hold the other rows as the old steps made them, for good.
 */
final class TableEdits {
    private final StateMatch match;
    private final List<Node> nodes;
    private final boolean hasOtherCode;

    TableEdits(StateMatch match, List<Node> nodes) {
        this.match = match;
        this.nodes = nodes;
        this.hasOtherCode = !match.last().functions().equals(match.own().functions())
                || !match.last().label().equals(match.own().label());
    }

    /** By the new names of the steps whose state holds such rows, why it doesn't fit. */
    Map<String, String> clashes(Map<String, String> renames) {
        Map<String, String> found = new LinkedHashMap<>();
        for (Node node : nodes) {
            Step to = match.own().step(node.name()).orElse(null);
            Step from = match.steps.origins.get(to);
            if (to != null
                    && from != null
                    && StepWork.specOf(node) instanceof ReplacingSpec
                    && isEdited(node, from, to, renames)) {
                tableOf(node)
                        .ifPresent(table -> found.put(
                                node.name(),
                                "those of the table '" + table
                                        + "' were chosen and computed by steps that have changed"));
            }
        }
        return found;
    }

    /** For each sink that is new or gets other rows, what it would lack. A rebuild writes nothing, and so is no help. */
    List<String> staleSinks(Map<String, String> renames) {
        Map<String, String> newNames = match.renames();
        List<String> found = new ArrayList<>();
        for (Node node : nodes) {
            if (!(node instanceof SinkNode end) || end.sink() == null || end.sink() instanceof DiscardingSink) {
                continue;
            }
            Port to = match.own().sinks().stream()
                    .filter(sink -> sink.name().equals(node.name()))
                    .findFirst()
                    .orElse(null);
            String table = to == null || !new ResultLineage(node.upstream().get(0)).canReplace()
                    ? null
                    : tableOf(node).orElse(null);
            if (to == null || table == null) {
                continue;
            }
            Port from = match.last().sinks().stream()
                    .filter(sink ->
                            newNames.getOrDefault(sink.name(), sink.name()).equals(to.name()))
                    .findFirst()
                    .orElse(null);
            if (from == null) {
                found.add("the new sink '" + to.name() + "' would lack the rows of the table '" + table
                        + "' until they change");
            } else if (!match.steps.sameComputation(from.upstream(), to.upstream()) || mayRunOtherCode(node, renames)) {
                found.add("the steps between the table '" + table + "' and the sink '" + to.name()
                        + "' have changed, and it would keep the old results for the rows that don't change");
            }
        }
        return found;
    }

    private boolean isEdited(Node node, Step from, Step to, Map<String, String> renames) {
        return !match.steps.sameFeed(from, to) || mayRunOtherCode(node, renames);
    }

    /** Java's functions can't be compared, so any other class file counts, unless the user vouches for a step by renaming it to itself. */
    private boolean mayRunOtherCode(Node reader, Map<String, String> renames) {
        return hasOtherCode
                && !reader.name().equals(renames.get(reader.name()))
                && reader.upstream().stream()
                        .filter(node -> node.has(Node.Trait.CHANGES))
                        .anyMatch(node -> runsFunction(node) || mayRunOtherCode(node, renames));
    }

    private static boolean runsFunction(Node node) {
        return node instanceof OperatorNode step
                && step.work() instanceof StepWork.Stateless
                && node.provenance().meaning().isEmpty()
                && node.provenance().scope() == null;
    }

    /** An input of changes that reach the node, and that the last pipeline had too. */
    private Optional<String> tableOf(Node reader) {
        return reader.upstream().stream()
                .filter(node -> node.has(Node.Trait.CHANGES))
                .flatMap(node -> node.roots().stream())
                .filter(input -> ChangeFields.of(input.schema()).isPresent())
                .map(Node::name)
                .filter(name -> match.last().inputs().stream()
                        .flatMap(old -> match.inputFor(old.name()).stream())
                        .anyMatch(input -> input.name().equals(name)))
                .sorted()
                .findFirst();
    }
}
