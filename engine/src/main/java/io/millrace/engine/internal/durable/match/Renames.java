package io.millrace.engine.internal.durable.match;

import io.millrace.engine.PartitionedSource;
import io.millrace.engine.internal.adapt.RotatingSource;
import io.millrace.engine.internal.adapt.StoredSource;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.plan.JournalSettings;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.tooling.PipelineDescription.Input;
import io.millrace.engine.tooling.PipelineDescription.Port;
import io.millrace.operators.internal.RowWidener;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/** Finds the inputs and sinks that have new names. A name that both pipelines have is the same thing, unless the user renames it. */
public final class Renames {
    private Renames() {}

    /** The new names, by the old ones. */
    public static Map<String, String> of(
            DescribedPipeline old, DescribedPipeline now, Plan plan, JournalSettings.Fixes fixes) {
        Map<String, String> names = new HashMap<>();
        Set<String> newInputs = plan.inputs().stream().map(Node::name).collect(Collectors.toSet());
        Set<String> newSinks = plan.nodes().stream()
                .filter(SinkNode.class::isInstance)
                .map(Node::name)
                .collect(Collectors.toSet());
        fixes.renames().forEach((from, to) -> {
            boolean isInput = old.description().input(from).isPresent();

            if (!from.equals(to) && (isInput ? newInputs.contains(to) : hasSink(old, from) && hasSink(now, to))) {
                names.put(from, to);
            }
        });
        List<Input> lostInputs = old.description().inputs().stream()
                .filter(input -> !newInputs.contains(input.name())
                        && !names.containsKey(input.name())
                        && !fixes.droppable().contains(input.name()))
                .toList();
        List<InputNode> addedInputs = plan.inputs().stream()
                .filter(input -> old.description().input(input.name()).isEmpty() && !names.containsValue(input.name()))
                .toList();
        if (lostInputs.size() == 1 && addedInputs.size() == 1 && canGoOn(lostInputs.get(0), addedInputs.get(0))) {
            names.put(lostInputs.get(0).name(), addedInputs.get(0).name());
        }
        List<Port> lostSinks = new ArrayList<>(old.description().sinks());
        lostSinks.removeIf(sink -> newSinks.contains(sink.name()) || names.containsKey(sink.name()));
        List<Port> addedSinks = new ArrayList<>(now.description().sinks());
        addedSinks.removeIf(sink -> hasSink(old, sink.name()) || names.containsValue(sink.name()));
        boolean withMeanings = old.knowsMeanings();
        Map<String, String> before = old.computations(names, withMeanings);
        Map<String, String> after = now.computations(Map.of(), withMeanings);
        BiConsumer<Port, Port> rename = (from, to) -> names.put(from.name(), to.name());
        Pairing.ofSole(
                lostSinks,
                addedSinks,
                (from, to) -> Objects.equals(before.get(from.upstream()), after.get(to.upstream())),
                rename);
        Pairing.ofSole(lostSinks, addedSinks, (from, to) -> from.schema().equals(to.schema()), rename);
        return names;
    }

    /** A file or a topic is checked against the journal as it resumes. Of publishers and other sources, only the user can tell. */
    private static boolean canGoOn(Input old, InputNode input) {
        return (input.source() instanceof StoredSource
                        || input.source() instanceof RotatingSource
                        || input.source() instanceof PartitionedSource)
                && old.wasLoaded() == input.loadsFirst()
                && RowWidener.clash(old.schema(), input.schema(), false).isEmpty();
    }

    private static boolean hasSink(DescribedPipeline pipeline, String name) {
        return pipeline.description().sinks().stream()
                .anyMatch(sink -> sink.name().equals(name));
    }
}
