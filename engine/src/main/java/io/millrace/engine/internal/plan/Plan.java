package io.millrace.engine.internal.plan;

import io.millrace.engine.internal.graph.BadRowSpec;
import io.millrace.engine.internal.graph.CodeVersion;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.PipelineKey;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.ringbuffer.WaitStrategy;
import io.millrace.ringbuffer.internal.Ring;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A checked graph, split into stages.
 *
 * @param requestsKeptNs how long a request id is remembered; 0 if checks take none
 * @param nodes every node, each after those that it reads
 * @param stages a chain, whose first takes the inputs
 * @param sinkStages each runs one sink that may block
 * @param levels the index of the stage that runs a node, that merges its workers, or that feeds its own thread
 */
public record Plan(
        String name,
        JobSettings settings,
        BadRowSpec badRows,
        long requestsKeptNs,
        CodeVersion code,
        List<Node> nodes,
        List<Stage> stages,
        List<Stage> sinkStages,
        Map<Node, Integer> levels,
        List<String> warnings) {

    /**
     * Nodes that call each other directly, on one thread.
     *
     * @param workers those between the stage before and this one
     * @param thread null for the stage that an inline job's callers run
     */
    public record Stage(
            List<WorkerGroup> workers,
            List<Node> nodes,
            @Nullable ThreadSpec thread) {}

    /** A run of nodes, each the only reader of the one before, of which each of several threads has a copy. */
    public record WorkerGroup(List<OperatorNode> nodes, List<ThreadSpec> threads) {
        public OperatorNode head() {
            return nodes.get(0);
        }

        public OperatorNode tail() {
            return nodes.get(nodes.size() - 1);
        }
    }

    /** A thread, and the ring that it reads. */
    public record ThreadSpec(
            String name, OptionalInt cpu, WaitStrategy waitStrategy, int slots, int slotBytes, boolean manyProducers) {
        public Ring newRing() {
            return new Ring(slots, slotBytes, manyProducers, waitStrategy);
        }
    }

    /** The same graph on one thread. */
    public Plan inline(JobSettings newSettings) {
        return inline(name, newSettings, badRows, requestsKeptNs, code, nodes);
    }

    static Plan inline(
            String name,
            JobSettings settings,
            BadRowSpec badRows,
            long requestsKeptNs,
            CodeVersion code,
            List<Node> nodes) {
        return new Plan(
                name,
                settings,
                badRows,
                requestsKeptNs,
                code,
                nodes,
                List.of(new Stage(List.of(), nodes, null)),
                List.of(),
                nodes.stream().collect(Collectors.toMap(node -> node, node -> 0)),
                List.of());
    }

    public List<InputNode> inputs() {
        return nodes.stream()
                .filter(InputNode.class::isInstance)
                .map(InputNode.class::cast)
                .toList();
    }

    /** Every thread that reads a ring, in the order in which they take CPUs. */
    public List<ThreadSpec> threads() {
        return Stream.concat(stages.stream(), sinkStages.stream())
                .flatMap(stage -> Stream.concat(
                        stage.workers.stream().flatMap(workers -> workers.threads.stream()),
                        Stream.ofNullable(stage.thread)))
                .toList();
    }

    public Optional<WorkerGroup> workersHeadedBy(Node node) {
        return stages.stream()
                .flatMap(stage -> stage.workers.stream())
                .filter(workers -> workers.head() == node)
                .findFirst();
    }

    /** The threads whose rings rows pass just before they reach a node. None if a node of its own thread calls it. */
    public List<ThreadSpec> threadsEnteredAt(Node node) {
        Optional<WorkerGroup> own = workersHeadedBy(node);
        if (own.isPresent()) {
            return own.get().threads;
        }
        return Stream.concat(stages.stream(), sinkStages.stream())
                .filter(stage -> stage.nodes.contains(node)
                        && (node instanceof InputNode || !stage.nodes.containsAll(node.upstream())))
                .flatMap(stage -> Stream.ofNullable(stage.thread))
                .toList();
    }

    public int levelOf(Node node) {
        return Objects.requireNonNull(levels.get(node));
    }

    /** The clock is read only for an input that can go idle, or whose rows' time of arrival matters. */
    public boolean needsClock(InputNode input) {
        return input.isTimed()
                ? input.idleTimeoutNs() > 0
                : nodes.stream()
                        .anyMatch(node -> (node.has(Node.Trait.DELAYED) || node.has(Node.Trait.USES_TIME))
                                && node.roots().contains(input));
    }

    /** Whether a caller can be waiting for its row's result. */
    public boolean replies() {
        return nodes.stream().anyMatch(node -> node instanceof SinkNode end && end.sink() == null);
    }

    public List<Node> readersOf(Node node) {
        return StageAssignment.readersOf(nodes, node);
    }

    /** Whether this is a rate limit that its input's producers keep. */
    public boolean pacesAnInput(Node node) {
        return StageAssignment.pacesAnInput(nodes, node);
    }

    /** The graph's, which each input has. */
    public PipelineKey maskKey() {
        return inputs().get(0).maskKey();
    }

    /** The first masked field of an input or of a call's result, in words; empty if a job needs no key. */
    public Optional<String> maskedField() {
        return nodes.stream()
                .filter(node -> node instanceof InputNode
                        || (node instanceof OperatorNode step && step.work() instanceof StepWork.Async))
                .flatMap(node -> node.schema().fields().stream()
                        .filter(field -> field.type().isMasked())
                        .map(field -> "field '" + field.name() + "' of '" + node.name() + "'"))
                .findFirst();
    }

    /** Refuses a job that needs a mask key and has none, or whose query has another's tokens. */
    public void requireMaskKey() {
        maskedField()
                .ifPresent(field -> maskKey()
                        .checkTokens(maskKey().require(field + " is masked").checkValue()));
    }
}
