package io.millrace.engine.internal.flow;

import io.millrace.engine.internal.graph.BadRowSpec;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.SideNode;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.graph.Work;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.time.Pacer;
import io.millrace.operators.internal.FanOut;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.TwoInputOperator;
import io.millrace.operators.internal.Union;
import io.millrace.state.internal.StateStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.agrona.collections.MutableLong;
import org.jspecify.annotations.Nullable;

/** Builds the operators of one stage, each holding a direct reference to the next, and frees their state at the end. */
public final class Wiring implements AutoCloseable {
    final JobParts parts;
    final Trace trace;
    final BadRows badRows;
    final Map<Node, AsyncStep> asyncSteps = new HashMap<>();

    private final Plan plan;
    private final int level;
    private final StageHost host;
    private final @Nullable Onward onward;
    private final List<StateStore> stores = new ArrayList<>();
    private final Map<Node, List<Operator>> ports = new HashMap<>();

    /** Only the last stage has no way onward. */
    public Wiring(JobParts parts, int level, Trace trace, StageHost host, @Nullable Onward onward) {
        this.parts = parts;
        this.plan = parts.plan();
        this.level = level;
        this.trace = trace;
        this.host = host;
        this.onward = onward;
        this.badRows = badRows(plan.badRows(), null);
        trace.passMarksTo(onward);
    }

    public int level() {
        return level;
    }

    public Trace trace() {
        return trace;
    }

    /** Takes a node's rows to all that read them. */
    public Operator readersOf(Node node) {
        List<Operator> readers = new ArrayList<>();
        for (Node reader : plan.readersOf(node)) {
            for (int index = 0; index < reader.upstream().size(); index++) {
                if (reader.upstream().get(index) == node) {
                    readers.add(port(reader, index));
                }
            }
        }
        return FanOut.of(readers);
    }

    /** Takes one of the streams that a node of this stage, or of a later one, reads. */
    public Operator port(Node reader, int index) {
        if (plan.levelOf(reader) > level) {
            return Objects.requireNonNull(onward).port(reader, index);
        }
        if (!ports.containsKey(reader)) {
            ports.put(reader, create(reader));
        }
        return Objects.requireNonNull(ports.get(reader)).get(index);
    }

    public KeyedPort keyed(OperatorNode node) {
        return plan.levelOf(node) > level
                ? Objects.requireNonNull(onward).keyed(node)
                : new KeyedPort.Direct(port(node, 0));
    }

    public Reports reportsOf(OperatorNode node) {
        BadRowSpec ownPolicy = node.badRows();
        return new Reports(
                parts.counters().step(node),
                trace,
                ownPolicy == null ? badRows : badRows(ownPolicy, node),
                List.of(sideOutput(SideNode.Kind.LATE, node), sideOutput(SideNode.Kind.LATE_RIGHT, node)));
    }

    /** One operator for each stream that this one reads. */
    public static List<Operator> portsOf(Operator operator) {
        return operator instanceof TwoInputOperator join ? List.of(join, join.right()) : List.of(operator);
    }

    @Override
    public void close() {
        asyncSteps.values().forEach(AsyncStep::close);
        stores.forEach(StateStore::close);
    }

    StageHost host() {
        return host;
    }

    private List<Operator> create(Node node) {
        if (node instanceof SinkNode sink) {
            return List.of(new SinkOperator(host.targetOf(sink), trace));
        }
        Operator next = outputOf(node);
        if (!(node instanceof OperatorNode step)) {
            return Union.of(node.upstream().size(), next);
        }
        if (step.work() instanceof Work.ByOperator work) {
            return portsOf(work.factory().create(contextOf(step), next));
        }
        if (step.work() instanceof Work.Async) {
            AsyncStep async = new AsyncStep(step, parts, contextOf(step), trace, next);
            asyncSteps.put(step, async);
            return List.of(async);
        }
        if (step.work() instanceof Work.Pace pace && !parts.isolated() && !plan.pacesAnInput(step)) {
            return List.of(new PaceOperator(
                    new Pacer(pace.intervalNs(), parts.clock()), host, parts.lifecycle()::hasEnded, next));
        }
        return List.of(next);
    }

    private Operator outputOf(Node node) {
        return parts.counters().step(node).counting(readersOf(node));
    }

    private OperatorContext contextOf(OperatorNode node) {
        StateStore store = parts.counters().step(node).newStore(parts.pool());
        stores.add(store);
        Runnable onEnding = () -> {
            parts.lifecycle().endedBy(node.name());
            trace.endInputs();
            host.onEnding();
        };
        return new NodeContext(store, plan.settings().maxRowBytes(), reportsOf(node), onEnding, new MutableLong());
    }

    private BadRows badRows(BadRowSpec policy, @Nullable OperatorNode operator) {
        return new BadRows(
                trace,
                policy.failsJob(),
                policy.deadLetters() == null ? null : sideOutput(SideNode.Kind.BAD, operator));
    }

    private Operator sideOutput(SideNode.Kind kind, @Nullable OperatorNode operator) {
        return FanOut.of(plan.nodes().stream()
                .filter(node -> node instanceof SideNode side && side.carries(kind, operator))
                .map(this::outputOf)
                .toList());
    }
}
