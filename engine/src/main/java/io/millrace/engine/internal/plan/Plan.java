package io.millrace.engine.internal.plan;

import io.millrace.engine.internal.graph.BadRowSpec;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.graph.Node;
import io.millrace.ringbuffer.WaitStrategy;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * A checked graph, cut into stages.
 *
 * @param nodes every node, each after those that it reads
 * @param stages the first takes the inputs; each other runs one sink that may block
 */
public record Plan(
        String name,
        Settings settings,
        BadRowSpec badRows,
        List<Node> nodes,
        List<Stage> stages,
        List<String> warnings) {
    /**
     * Nodes that call each other directly, on one thread.
     *
     * @param thread null in an inline job
     */
    public record Stage(List<Node> nodes, @Nullable ThreadSpec thread) {}

    /** A stage's thread, and the ring that it reads. */
    public record ThreadSpec(
            String name, OptionalInt cpu, WaitStrategy waitStrategy, int slots, int slotBytes, boolean manyProducers) {}

    public List<InputNode> inputs() {
        return nodes.stream()
                .filter(InputNode.class::isInstance)
                .map(InputNode.class::cast)
                .toList();
    }

    /** The clock is read only for an input that can go idle, or whose rows' time of arrival matters. */
    public boolean needsClock(InputNode input) {
        return input.isTimed()
                ? input.idleTimeoutNs() > 0
                : nodes.stream()
                        .anyMatch(node ->
                                node.has(Node.Trait.DELAYED) && node.roots().contains(input));
    }

    public List<Node> readersOf(Node node) {
        return nodes.stream().filter(reader -> reader.upstream().contains(node)).toList();
    }
}
