package io.millrace.engine.internal.flow;

import io.millrace.engine.internal.graph.BadRowSpec;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.SideNode;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.graph.UnionNode;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.operators.internal.FanOut;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.TwoInputOperator;
import io.millrace.operators.internal.Union;
import io.millrace.state.internal.PagePool;
import io.millrace.state.internal.StateStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Builds a plan's operators, each holding a direct reference to the next. */
final class Wiring {
    final List<Input> inputs = new ArrayList<>();
    final List<StateStore> stores = new ArrayList<>();
    final Trace trace;
    final BadRows badRows;

    private final Plan plan;
    private final PagePool pool;
    private final Function<SinkNode, RowTarget> targets;
    private final Map<Node, List<Operator>> ports = new HashMap<>();

    Wiring(Plan plan, PagePool pool, JobClock clock, Function<SinkNode, RowTarget> targets, Runnable onEnding) {
        this.plan = plan;
        this.pool = pool;
        this.targets = targets;
        this.trace = new Trace(inputs, onEnding);
        this.badRows = badRows(plan.badRows(), null);
        plan.inputs()
                .forEach(node -> inputs.add(new Input(
                        inputs.size(), node, readersOf(node), trace, badRows, plan.needsClock(node) ? clock : null)));
    }

    private Operator readersOf(Node node) {
        List<Operator> readers = new ArrayList<>();
        for (Node reader : plan.readersOf(node)) {
            if (!ports.containsKey(reader)) {
                ports.put(reader, create(reader));
            }
            for (int port = 0; port < reader.upstream().size(); port++) {
                if (reader.upstream().get(port) == node) {
                    readers.add(Objects.requireNonNull(ports.get(reader)).get(port));
                }
            }
        }
        return FanOut.of(readers);
    }

    /** One operator for each node that this one reads. */
    private List<Operator> create(Node node) {
        if (node instanceof SinkNode sink) {
            return List.of(new SinkOperator(targets.apply(sink), trace));
        }
        if (node instanceof UnionNode) {
            return Union.of(node.upstream().size(), readersOf(node));
        }
        OperatorNode operator = (OperatorNode) node;
        StateStore store = new StateStore(operator.name(), pool);
        stores.add(store);
        BadRowSpec ownPolicy = operator.badRows();
        NodeContext context = new NodeContext(
                operator.name(),
                store,
                plan.settings().maxRowBytes(),
                trace,
                ownPolicy == null ? badRows : badRows(ownPolicy, operator),
                sideOutput(SideNode.Kind.LATE, operator),
                sideOutput(SideNode.Kind.LATE_RIGHT, operator));
        Operator created = operator.factory().create(context, readersOf(operator));
        return created instanceof TwoInputOperator join ? List.of(join, join.right()) : List.of(created);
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
                .map(this::readersOf)
                .toList());
    }
}
