package io.millrace.engine.internal.durable.match;

import io.millrace.engine.internal.durable.format.PipelineCodec;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.Provenance;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.graph.UnionNode;
import io.millrace.operators.internal.aggregate.AggregateSpec;
import io.millrace.operators.internal.aggregate.UserComputations;
import io.millrace.operators.internal.spec.GroupingSpec;
import io.millrace.operators.internal.spec.JoinSpec;
import io.millrace.operators.internal.spec.KeyedSpec;
import io.millrace.operators.internal.spec.LookupJoinSpec;
import io.millrace.operators.internal.spec.OperatorSpec;
import io.millrace.operators.internal.spec.PatternSpec;
import io.millrace.operators.internal.spec.ProcessSpec;
import io.millrace.operators.internal.spec.ReorderSpec;
import io.millrace.row.Field;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Traces fields back through SQL's steps, so that state is not kept for a name that now stands for something else. One thread owns it. */
final class FieldLineage {
    /** Past this many branches of unions, a field has one hash for all of them. */
    private static final int MAX_BRANCHES = 256;

    private final Map<NodeField, Trace> known = new HashMap<>();

    private record NodeField(Node node, String name) {}

    /**
     * @param hashes of what computes a field, one for each branch of the unions that it has come through
     * @param paths for each of those, the {@link UnionBranches#tagOf tags} of the sides that it took, the innermost first
     * @param sources the fields that it is made of, which an input or a user's function gives
     */
    private record Trace(List<String> hashes, List<List<String>> paths, Set<String> sources) {
        Trace(String hash, Set<String> sources) {
            this(List.of(hash), List.of(List.of()), sources);
        }
    }

    /** By name, what computes each field that a step keys by, aggregates or remembers, for {@link UnionBranches} to compare. */
    Map<String, String> readBy(Node step) {
        if (!(StepWork.specOf(step) instanceof KeyedSpec spec)) {
            return Map.of();
        }
        List<String> names = new ArrayList<>(step.provenance().reads());
        if (spec instanceof GroupingSpec own) {
            own.grouping().aggregates().stream()
                    .map(AggregateSpec::computation)
                    .filter(computation -> !UserComputations.isOne(computation))
                    .forEach(computation ->
                            names.addAll(computation.fields(own.grouping().input())));
        }
        Map<String, NodeField> fields = heldBy(step);
        if (spec instanceof JoinSpec) {
            // Under names of their own, since a join's rows need not hold the keys that they are found by.
            for (int port = 0; port < spec.keyings().size(); port++) {
                for (String key : spec.keyings().get(port).keys()) {
                    fields.put(
                            key + (port == 0 ? " (key)" : " (right side's key)"),
                            new NodeField(step.upstream().get(port), key));
                }
            }
        } else {
            names.addAll(spec.keyings().get(0).keys());
            step.provenance().formulas().values().forEach(formula -> names.addAll(formula.reads()));
        }
        Node rows = step.upstream().get(0);
        names.stream()
                .filter(name -> rows.schema().find(name).isPresent())
                .forEach(name -> fields.put(name, new NodeField(rows, name)));
        Map<String, String> hashes = new HashMap<>();
        fields.forEach((name, field) -> {
            Trace trace = of(field);
            // A stream that is no union yet may become a branch of one.
            hashes.put(
                    name,
                    UnionBranches.spell(
                            trace.hashes,
                            trace.hashes.size() == 1 ? List.of(List.of(tagOf(field.node))) : trace.paths));
        });
        return hashes;
    }

    /** Those fields of the rows that a step holds which the earlier rows have a value for, given the fields that the inputs had. */
    Set<String> heldWithPast(Node step, Set<String> oldInputFields) {
        Map<String, NodeField> fields = heldBy(step);
        fields.values()
                .removeIf(field ->
                        !of(field).sources.isEmpty() && Collections.disjoint(of(field).sources, oldInputFields));
        return fields.keySet();
    }

    /** The inputs' fields that one of a step's results is made of. */
    Set<String> sourcesOf(Node step, String result) {
        return of(new NodeField(step, result)).sources;
    }

    /** The fields of the rows that a SQL step holds, to give them out later. */
    private static Map<String, NodeField> heldBy(Node step) {
        OperatorSpec spec = step.provenance().scope() == null ? null : StepWork.specOf(step);
        Map<String, NodeField> fields = new HashMap<>();
        BiConsumer<Integer, List<String>> add = (port, names) -> names.forEach(name -> fields.put(
                port == 0 ? name : name + " (right side)",
                new NodeField(step.upstream().get(port), name)));
        if (spec instanceof ReorderSpec) {
            add.accept(
                    0,
                    step.upstream().get(0).schema().fields().stream()
                            .map(Field::name)
                            .toList());
        }
        if (spec instanceof ProcessSpec || spec instanceof PatternSpec) {
            add.accept(0, step.provenance().reads());
        }
        if (spec instanceof JoinSpec join) {
            add.accept(
                    0,
                    spec instanceof LookupJoinSpec
                            ? List.of()
                            : join.pairing().kept().left());
            add.accept(1, join.pairing().kept().right());
        }
        return fields;
    }

    private Trace of(NodeField field) {
        Trace trace = known.get(field);
        if (trace == null) {
            trace = trace(field.node, field.name);
            known.put(field, trace);
        }
        return trace;
    }

    /** A field that a user's function makes goes by its name. */
    private Trace trace(Node node, String field) {
        Provenance.Formula formula = node.provenance().formulas().get(field);
        if (formula != null) {
            List<Trace> read = formula.reads().stream()
                    .map(name -> of(new NodeField(node.upstream().get(formula.port()), name)))
                    .toList();
            // What a table holds may change under any state, so past its join a column goes by its name.
            if (formula.port() == 1 && StepIdentities.isOfTable(node.upstream().get(1))) {
                return new Trace(PipelineCodec.hash("table " + formula.reads()), sourcesOf(read));
            }
            return formula.text().isEmpty() && formula.port() == 0 ? read.get(0) : computed(formula.text(), read);
        }
        if (node instanceof UnionNode) {
            return united(node, field);
        }
        boolean passesOn = !node.upstream().isEmpty()
                && node.upstream().get(0).schema().find(field).isPresent();
        return passesOn
                ? of(new NodeField(node.upstream().get(0), field))
                : new Trace(PipelineCodec.hash(field), Set.of(field));
    }

    private Trace united(Node union, String field) {
        List<Trace> sides = new ArrayList<>();
        List<List<String>> paths = new ArrayList<>();
        for (Node side : union.upstream()) {
            Trace trace = of(new NodeField(side, field));
            String tag = tagOf(side);
            sides.add(trace);
            trace.paths.forEach(path ->
                    paths.add(Stream.concat(path.stream(), Stream.of(tag)).toList()));
        }
        Trace all =
                new Trace(sides.stream().flatMap(side -> side.hashes.stream()).toList(), paths, sourcesOf(sides));
        return paths.size() > MAX_BRANCHES ? new Trace(wholeOf(all), all.sources) : all;
    }

    /** Branch by branch. A field with other branches, as from a join's other side, counts whole in each. */
    private static Trace computed(String text, List<Trace> read) {
        List<List<String>> paths = read.stream()
                .map(Trace::paths)
                .max(Comparator.comparingInt(List::size))
                .orElse(List.of(List.of()));
        List<String> hashes = IntStream.range(0, paths.size())
                .mapToObj(branch -> PipelineCodec.hash(text
                        + read.stream()
                                .map(each -> each.paths.equals(paths) ? each.hashes.get(branch) : wholeOf(each))
                                .toList()))
                .toList();
        return new Trace(hashes, paths, sourcesOf(read));
    }

    /** In the branches' order, since nothing else is left to tell which has which formula. */
    private static String wholeOf(Trace trace) {
        return trace.hashes.size() == 1 ? trace.hashes.get(0) : PipelineCodec.hash(trace.hashes.toString());
    }

    private static String tagOf(Node side) {
        return UnionBranches.tagOf(PipelineCodec.nameOf(side));
    }

    private static Set<String> sourcesOf(List<Trace> traces) {
        return traces.stream().flatMap(trace -> trace.sources.stream()).collect(Collectors.toSet());
    }
}
