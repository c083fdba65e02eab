package io.millrace.engine.internal.flow;

import io.millrace.engine.internal.graph.BadRowSpec;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.SideNode;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.graph.Watcher;
import io.millrace.engine.internal.graph.Work;
import io.millrace.engine.internal.metrics.InputCounters;
import io.millrace.engine.internal.metrics.JobCounters;
import io.millrace.engine.internal.plan.Firings;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.operators.RowMapper;
import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.FanOut;
import io.millrace.operators.internal.ListeningOperator;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.Projection;
import io.millrace.operators.internal.TwoInputOperator;
import io.millrace.operators.internal.Union;
import io.millrace.operators.internal.factory.OperatorFactory;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.agrona.collections.MutableLong;
import org.jspecify.annotations.Nullable;

/** Builds the operators of one stage, each holding a direct reference to the next, and frees their state at the end. */
public final class Wiring implements AutoCloseable {
    final JobParts parts;
    final Trace trace;
    final BadRows badRows;
    final Holding holding;
    final Map<Node, AsyncStep> asyncSteps = new HashMap<>();

    private final Plan plan;
    private final Firings firings;
    private final Listeners listeners;
    private final int level;
    private final StageHost host;
    private final @Nullable Onward onward;
    private final List<StateStore> stores = new ArrayList<>();
    private final Map<Node, List<Operator>> ports = new HashMap<>();
    private final Map<Node, Operator> operators = new HashMap<>();

    /** Only the last stage has no way onward. */
    public Wiring(JobParts parts, int level, Trace trace, Holding holding, StageHost host, @Nullable Onward onward) {
        this.parts = parts;
        this.plan = parts.plan();
        this.firings = new Firings(plan.nodes());
        this.listeners = new Listeners(this, plan.nodes());
        this.level = level;
        this.trace = trace;
        this.host = host;
        this.onward = onward;
        this.holding = holding;
        this.badRows = badRows(plan.badRows(), null);
        trace.passMarksTo(onward);
        holdCounts();
    }

    public JobParts parts() {
        return parts;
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
                    readers.add(firings.spaces(node, reader) ? spaced(reader, index) : port(reader, index));
                }
            }
        }
        Watcher watcher = parts.watcherOf(node);
        Operator all = FanOut.of(listeners.around(node, readers));
        return watcher == null ? all : Watched.of(node, watcher, watcher, all);
    }

    /** Takes one of the streams that a node of this stage, or of a later one, reads. */
    public Operator port(Node reader, int index) {
        if (plan.levelOf(reader) > level) {
            return Objects.requireNonNull(onward).port(reader, index);
        }
        if (!ports.containsKey(reader)) {
            ports.put(reader, create(reader).stream().map(parts::portOf).toList());
        }
        return Objects.requireNonNull(ports.get(reader)).get(index);
    }

    public KeyedPort keyed(OperatorNode node) {
        return plan.levelOf(node) > level
                ? Objects.requireNonNull(onward).keyed(node)
                : new KeyedPort.Direct(operatorOf(node));
    }

    public Reports reportsOf(OperatorNode node) {
        BadRowSpec ownPolicy = node.badRows();
        return new Reports(
                parts.counters().step(node),
                trace,
                ownPolicy == null ? badRows : badRows(ownPolicy, node),
                List.of(sideOutput(SideNode.Kind.LATE, node), sideOutput(SideNode.Kind.LATE_RIGHT, node)),
                listeners.ofRejections(node));
    }

    /** One operator for each stream that this one reads. */
    public static List<Operator> portsOf(Operator operator) {
        if (operator instanceof ListeningOperator listener) {
            return listener.ports();
        }
        return operator instanceof TwoInputOperator join ? List.of(join, join.right()) : List.of(operator);
    }

    /** Adds this stage to a checkpoint, and sends that on. */
    public void checkpoint(Barrier barrier) {
        holding.saveTo(barrier);
        host.checkpoint();
        if (onward != null) {
            onward.checkpoint();
        }
    }

    @Override
    public void close() {
        asyncSteps.values().forEach(AsyncStep::close);
        stores.forEach(StateStore::close);
    }

    StageHost host() {
        return host;
    }

    private Operator spaced(Node reader, int index) {
        Spacer spacer = new Spacer(trace, port(reader, index));
        holding.fields.put("spacer-" + index + "/" + reader.name(), spacer);
        return spacer;
    }

    private Operator operatorOf(OperatorNode node) {
        port(node, 0); // Builds it, if need be.
        return Objects.requireNonNull(operators.get(node));
    }

    private List<Operator> create(Node node) {
        if (node instanceof SinkNode sink) {
            return List.of(SinkOperator.of(sink, host.targetOf(sink), trace, tallyOf(sink)));
        }
        Edge next = outputOf(node);
        if (!(node instanceof OperatorNode step)) {
            Union union = new Union(node.upstream().size(), next);
            holding.fields.put(
                    "union/" + node.name()
                            + node.upstream().stream().map(Node::name).toList(),
                    union);
            return union.sides();
        }
        if (step.work() instanceof Work.ByOperator work) {
            NodeContext context = contextOf(step);
            Operator operator = OperatorFactory.create(work.spec(), context, next);
            holding.hold(step, 0, context, context.storedSchemas(), operator);
            operators.put(step, operator);
            return portsOf(operator);
        }
        if (step.work() instanceof Work.Async) {
            AsyncStep async = new AsyncStep(step, parts, contextOf(step), holding, next);
            asyncSteps.put(step, async);
            return List.of(async);
        }
        if (step.work() instanceof Work.Pace pace && !parts.isolated() && !plan.pacesAnInput(step)) {
            return List.of(new PaceOperator(parts.newPacer(pace), host, parts.lifecycle()::hasEnded, next));
        }
        return List.of(next);
    }

    private Edge outputOf(Node node) {
        return parts.counters().step(node).counting(node, readersOf(node), holding.counts);
    }

    private @Nullable Tally tallyOf(SinkNode sink) {
        if (parts.journaling() == null && parts.purpose() != JobParts.Purpose.REPLAY) {
            return null;
        }
        Tally tally = new Tally(sink);
        parts.tallies().put(sink.name(), tally);
        holding.fields.put(Tally.keyOf(sink.name()), tally);
        return tally;
    }

    /** The counts that this stage raises. */
    private void holdCounts() {
        JobCounters counters = parts.counters();
        for (Node node : plan.nodes()) {
            if (plan.levelOf(node) == level) {
                holding.counts.put("bad/" + node.name(), counters.step(node).bad());
                holding.counts.put("late/" + node.name(), counters.step(node).late());
            }
        }
        if (onward == null) {
            holding.counts.put("bad-results", counters.badResults());
            holding.counts.put("late-results", counters.lateResults());
            for (int index = 0; index < plan.inputs().size(); index++) {
                InputCounters input = counters.input(index);
                holding.counts.put("bad-rows/" + input.name(), input.bad());
                holding.counts.put("late-rows/" + input.name(), input.late());
            }
        }
    }

    private NodeContext contextOf(OperatorNode node) {
        StateStore store = parts.counters().step(node).newStore(parts.pool());
        stores.add(store);
        Runnable onEnding = () -> {
            parts.lifecycle().endedBy(node.name());
            trace.endInputs();
            host.onEnding();
        };
        MutableLong rowNumber = new MutableLong();
        if (node.work() instanceof Work.Keyed) {
            holding.holdRowNumber(node, rowNumber);
        }
        return new NodeContext(
                store,
                node.compiler(),
                plan.settings().maxRowBytes(),
                reportsOf(node),
                trace,
                onEnding,
                rowNumber,
                new ArrayList<>(),
                listeners.ofChanges(node));
    }

    private BadRows badRows(BadRowSpec policy, @Nullable OperatorNode operator) {
        return new BadRows(
                trace,
                policy.failsJob() && parts.purpose() != JobParts.Purpose.REPLAY,
                policy.sparesPublishers(),
                parts.journaling() != null,
                policy.deadLetters() == null ? null : sideOutput(SideNode.Kind.BAD, operator));
    }

    private Operator sideOutput(SideNode.Kind kind, @Nullable OperatorNode operator) {
        List<Operator> outputs = new ArrayList<>();
        for (Node node : plan.nodes()) {
            for (SideNode.Tap tap : node instanceof SideNode side ? side.taps() : List.<SideNode.Tap>of()) {
                if (tap.kind() == kind && tap.operator() == operator) {
                    Supplier<RowMapper> converter = tap.converter();
                    outputs.add(
                            converter == null
                                    ? outputOf(node)
                                    : new Converting(
                                            new Projection(
                                                    FlatRow.allocate(node.schema(), FlatRow.MAX_BYTES),
                                                    converter.get()),
                                            outputOf(node)));
                }
            }
        }
        return FanOut.of(outputs);
    }

    /** Gives rows that left the main flow the schema of a side that several steps share. */
    private record Converting(Projection projection, Operator next) implements Operator {
        @Override
        public void onRow(FlatRow row, long timeNs) {
            next.onRow(Objects.requireNonNull(projection.apply(row)), timeNs);
        }

        @Override
        public void onWatermark(long watermarkNs, long silenceNs) {
            next.onWatermark(watermarkNs, silenceNs);
        }
    }
}
