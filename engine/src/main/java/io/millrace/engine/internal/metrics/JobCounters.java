package io.millrace.engine.internal.metrics;

import io.millrace.engine.InputMetrics;
import io.millrace.engine.JobMetrics;
import io.millrace.engine.StageMetrics;
import io.millrace.engine.StepMetrics;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.SideNode;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.plan.TimeRequirements;
import io.millrace.operators.internal.Counter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** All that one job counts. */
public final class JobCounters {
    private final List<InputNode> inputNodes;
    private final List<InputCounters> inputs;
    private final Map<Node, StepCounters> steps = new LinkedHashMap<>();
    private final Counter badResults = new Counter();
    private final Counter lateResults = new Counter();
    private final LatencyRecorder latency;
    private final RuleCounters rules;

    public JobCounters(Plan plan) {
        this(plan, new LatencyRecorder(), node -> null, node -> null);
    }

    private JobCounters(
            Plan plan,
            LatencyRecorder latency,
            Function<Node, @Nullable StepCounters> earlier,
            Function<Node, @Nullable InputCounters> earlierInput) {
        this.latency = latency;
        rules = new RuleCounters(plan.nodes());
        inputNodes = plan.inputs();
        inputs = inputNodes.stream()
                .map(node -> InputCounters.of(node, TimeRequirements.of(plan, node), earlierInput.apply(node)))
                .toList();
        plan.nodes().forEach(node -> steps.put(node, new StepCounters(node.name(), earlier.apply(node))));
    }

    /** The counters of the job's next version. {@code before} has this version's node for each input and sink that goes on. */
    public JobCounters next(Plan plan, Map<Node, Node> before) {
        return new JobCounters(
                plan,
                latency,
                node -> steps.get(before.get(node)),
                node -> before.get(node) instanceof InputNode old ? input(inputNodes.indexOf(old)) : null);
    }

    public InputCounters input(int index) {
        return inputs.get(index);
    }

    public StepCounters step(Node node) {
        return Objects.requireNonNull(steps.get(node));
    }

    public RuleCounters rules() {
        return rules;
    }

    public Counter badResults() {
        return badResults;
    }

    public Counter lateResults() {
        return lateResults;
    }

    public LatencyRecorder latency() {
        return latency;
    }

    /** The name of a sink whose server is unavailable. */
    public Optional<String> sinkInOutage() {
        return steps.keySet().stream()
                .filter(node -> node instanceof SinkNode && step(node).outage().isOn())
                .map(Node::name)
                .findFirst();
    }

    /** Frees the state of a job that never started. */
    public void closeStores() {
        steps.values().forEach(StepCounters::closeStores);
    }

    /** Any thread may call it. */
    public JobMetrics snapshot(long nowNs, long stateBytes, List<StageMetrics> stages) {
        List<InputMetrics> ofInputs = IntStream.range(0, inputs.size())
                .mapToObj(index -> input(index).snapshot(nowNs, nextResultsNs(inputNodes.get(index))))
                .toList();
        return new MetricsSnapshot(
                ofInputs,
                steps.keySet().stream()
                        .filter(node -> !(node instanceof SideNode))
                        .map(node -> snapshot(node, ofInputs, nowNs))
                        .toList(),
                rules.snapshot(node -> step(node).name()),
                stages,
                steps.keySet().stream()
                        .filter(node -> node instanceof SinkNode sink && sink.takesResults())
                        .mapToLong(this::rowsOut)
                        .sum(),
                badResults.get(),
                lateResults.get(),
                stateBytes,
                latency.snapshot());
    }

    private LongStream nextResultsNs(InputNode input) {
        return steps.keySet().stream()
                .filter(node -> input.isTimed()
                        && input.idleTimeoutNs() == 0
                        && node.roots().contains(input))
                .mapToLong(node -> step(node).nextResultNs());
    }

    private StepMetrics snapshot(Node node, List<InputMetrics> ofInputs, long nowNs) {
        StepCounters step = step(node);
        InputMetrics input = node instanceof InputNode ? ofInputs.get(inputNodes.indexOf(node)) : null;
        long rowsOut = rowsOut(node);
        return new MetricsSnapshot.Step(
                step.name(),
                input != null
                        ? input.read()
                        : node.upstream().stream().mapToLong(this::rowsOut).sum(),
                rowsOut,
                step.sink().rowsWaiting(rowsOut),
                step.late().get(),
                step.bad().get(),
                input != null ? input.shed() : step.shed().get(),
                step.stateBytes(),
                step.outage().failures(),
                step.outage().length(nowNs),
                step.outage().cause());
    }

    /** What an input gave follows from its other counts, which saves every row a store. */
    private long rowsOut(Node node) {
        if (!(node instanceof InputNode)) {
            return step(node).rowsOut();
        }
        long bad = step(node).bad().get();
        return input(inputNodes.indexOf(node)).sequenced().get() - bad;
    }
}
