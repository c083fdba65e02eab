package io.millrace.engine.internal.plan;

import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.ringbuffer.WaitStrategy;
import io.millrace.ringbuffer.internal.Ring;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;

/** Checks a graph as a whole and cuts it into stages. A ring hop costs more than most operators, so it cuts only before a sink that may block. */
public final class Planner {
    /** A guess, to size slots by. A longer value only takes more slots. */
    private static final int USUAL_VARIABLE_BYTES = 16;

    private final String name;
    private final RingSettings rings;
    private final List<Plan.Stage> stages = new ArrayList<>();

    private Planner(String name, RingSettings rings) {
        this.name = name;
        this.rings = rings;
    }

    public static Plan plan(Graph graph, Settings settings) {
        return plan(graph, settings, Runtime.getRuntime().availableProcessors());
    }

    static Plan plan(Graph graph, Settings settings, int cores) {
        List<Node> nodes = graph.nodes();
        GraphChecks.check(graph.name(), nodes, settings);
        RingSettings rings = settings.rings();
        if (rings == null) {
            return new Plan(
                    graph.name(), settings, graph.badRows(), nodes, List.of(new Plan.Stage(nodes, null)), List.of());
        }
        Planner planner = new Planner(graph.name(), rings);
        planner.cut(nodes);
        return new Plan(
                graph.name(), settings, graph.badRows(), nodes, List.copyOf(planner.stages), planner.warnings(cores));
    }

    private void cut(List<Node> nodes) {
        List<Node> blocking = nodes.stream()
                .filter(node -> node instanceof SinkNode sink && sink.mayBlock())
                .toList();
        List<Node> inputs = nodes.stream().filter(InputNode.class::isInstance).toList();
        boolean hasPublishers = inputs.stream().anyMatch(input -> ((InputNode) input).source() == null);
        addStage(
                nodes.stream().filter(node -> !blocking.contains(node)).toList(),
                inputs,
                rings.waitStrategy(),
                hasPublishers && !rings.singleProducer());
        for (Node sink : blocking) {
            addStage(List.of(sink), List.of(sink), sinkWaitStrategy(), false);
        }
    }

    /** An unpinned sink never spins. Behind a stage that makes no system calls it naps, since waking it would be one. */
    private WaitStrategy sinkWaitStrategy() {
        boolean pinned = stages.size() < rings.cpus().size();
        return pinned || rings.waitStrategy() == WaitStrategy.BLOCKING ? rings.waitStrategy() : WaitStrategy.SLEEPING;
    }

    private void addStage(List<Node> nodes, List<Node> carried, WaitStrategy waitStrategy, boolean manyProducers) {
        int index = stages.size();
        OptionalInt cpu =
                index < rings.cpus().size() ? OptionalInt.of(rings.cpus().get(index)) : OptionalInt.empty();
        int slotBytes = Ring.slotBytesFor(carried.stream()
                .mapToInt(node -> usualRowBytes(node.schema()))
                .max()
                .orElseThrow());
        stages.add(new Plan.Stage(
                nodes,
                new Plan.ThreadSpec(
                        "millrace-" + name + "-" + (index + 1),
                        cpu,
                        waitStrategy,
                        rings.slots(),
                        slotBytes,
                        manyProducers)));
    }

    private List<String> warnings(int cores) {
        List<String> warnings = new ArrayList<>();
        List<Plan.ThreadSpec> spinners = stages.stream()
                .map(stage -> Objects.requireNonNull(stage.thread()))
                .filter(thread -> thread.waitStrategy() == WaitStrategy.SPINNING
                        || thread.waitStrategy() == WaitStrategy.YIELDING)
                .toList();
        if (spinners.size() >= cores) {
            warnings.add(spinners.size() + " spinning stage threads and a producer outnumber the " + cores
                    + " cores, which costs milliseconds of latency: use the BLOCKING or SLEEPING wait strategy");
        }
        Set<Integer> spunOn = new HashSet<>();
        spinners.forEach(thread -> thread.cpu().ifPresent(cpu -> {
            if (!spunOn.add(cpu)) {
                warnings.add("two spinning stage threads share CPU " + cpu
                        + ", which costs milliseconds of latency: give each its own");
            }
        }));
        if (rings.cpus().size() > stages.size()) {
            warnings.add("CPUs "
                    + rings.cpus().subList(stages.size(), rings.cpus().size()) + " go unused, since the plan has "
                    + stages.size() + " stages: name one CPU for each stage");
        }
        return warnings;
    }

    private static int usualRowBytes(Schema schema) {
        return Column.fixedBytes(schema)
                + USUAL_VARIABLE_BYTES
                        * (int) Arrays.stream(Column.allOf(schema))
                                .filter(Column::isVariable)
                                .count();
    }
}
