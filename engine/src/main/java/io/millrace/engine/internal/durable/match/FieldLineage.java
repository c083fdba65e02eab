package io.millrace.engine.internal.durable.match;

import io.millrace.engine.internal.durable.format.PipelineCodec;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.Provenance;
import io.millrace.engine.internal.graph.UnionNode;
import io.millrace.operators.internal.aggregate.AggregateSpec;
import io.millrace.operators.internal.aggregate.UserComputations;
import io.millrace.operators.internal.spec.GroupingSpec;
import io.millrace.operators.internal.spec.KeyedSpec;
import io.millrace.operators.internal.spec.LagSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Traces a field back through SQL's projections, so that state is not kept for a name that now stands for something else. */
final class FieldLineage {
    /** For a field that the branches of a union compute in different ways. It agrees with any other. */
    static final String MIXED = "";

    private final Map<Node, Map<String, String>> known = new HashMap<>();

    /** By name, a hash of what computes each field that a step keys by, aggregates or remembers. */
    static Map<String, String> readBy(Node step) {
        if (!(StepIdentities.specOf(step) instanceof KeyedSpec spec)) {
            return Map.of();
        }
        List<String> names = new ArrayList<>(spec.keyings().get(0).keys());
        if (spec instanceof GroupingSpec own) {
            own.grouping().aggregates().stream()
                    .map(AggregateSpec::computation)
                    .filter(computation -> !UserComputations.isOne(computation))
                    .forEach(computation ->
                            names.addAll(computation.fields(own.grouping().input())));
        } else if (spec instanceof LagSpec lag) {
            lag.fields().forEach(field -> names.add(field.value().name()));
        }
        FieldLineage lineage = new FieldLineage();
        Node rows = step.upstream().get(0);
        return names.stream()
                .distinct()
                .filter(name -> rows.schema().find(name).isPresent())
                .collect(Collectors.toMap(name -> name, name -> lineage.of(rows, name)));
    }

    private String of(Node node, String field) {
        Map<String, String> own = known.computeIfAbsent(node, unused -> new HashMap<>());
        String hash = own.get(field);
        if (hash == null) {
            hash = trace(node, field);
            own.put(field, hash);
        }
        return hash;
    }

    /** A field that a user's function or a step with state makes goes by its name. */
    private String trace(Node node, String field) {
        Provenance.Formula formula = node.provenance().formulas().get(field);
        if (formula != null) {
            List<String> read = formula.reads().stream()
                    .map(name -> of(node.upstream().get(0), name))
                    .toList();
            return formula.text().isEmpty() ? read.get(0) : PipelineCodec.hash(formula.text() + read);
        }
        if (node instanceof UnionNode) {
            Set<String> sides =
                    node.upstream().stream().map(side -> of(side, field)).collect(Collectors.toSet());
            return sides.size() == 1 ? sides.iterator().next() : MIXED;
        }
        boolean passesOn = !node.upstream().isEmpty()
                && node.upstream().get(0).schema().find(field).isPresent();
        return passesOn ? of(node.upstream().get(0), field) : PipelineCodec.hash(field);
    }
}
