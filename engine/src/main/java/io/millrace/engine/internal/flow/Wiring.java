package io.millrace.engine.internal.flow;

import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.SideNode;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.operators.internal.FanOut;
import io.millrace.operators.internal.Operator;
import io.millrace.state.internal.PagePool;
import io.millrace.state.internal.StateStore;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Builds a plan's operators, each holding a direct reference to the next. */
final class Wiring {
    final List<Input> inputs = new ArrayList<>();
    final List<StateStore> stores = new ArrayList<>();
    final Trace trace = new Trace(inputs);
    final BadRows badRows;

    private final Plan plan;
    private final PagePool pool;
    private final Function<SinkNode, RowTarget> targets;

    Wiring(Plan plan, PagePool pool, Function<SinkNode, RowTarget> targets) {
        this.plan = plan;
        this.pool = pool;
        this.targets = targets;
        this.badRows = new BadRows(
                trace, plan.badRows().failsJob(), plan.badRows().deadLetters() == null ? null : sideOutput(null));
        plan.inputs().forEach(node -> inputs.add(new Input(inputs.size(), node, readersOf(node), trace, badRows)));
    }

    private Operator readersOf(Node node) {
        return FanOut.of(plan.readersOf(node).stream().map(this::create).toList());
    }

    private Operator create(Node node) {
        if (node instanceof SinkNode sink) {
            return new SinkOperator(targets.apply(sink), trace);
        }
        OperatorNode operator = (OperatorNode) node;
        StateStore store = new StateStore(operator.name(), pool);
        stores.add(store);
        NodeContext context = new NodeContext(
                operator.name(), store, plan.settings().maxRowBytes(), trace, badRows, sideOutput(operator));
        return operator.factory().create(context, readersOf(operator));
    }

    private Operator sideOutput(@Nullable OperatorNode lateOf) {
        return FanOut.of(plan.nodes().stream()
                .filter(node -> node instanceof SideNode side && side.lateOf() == lateOf)
                .map(this::readersOf)
                .toList());
    }
}
