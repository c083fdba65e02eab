package io.millrace.engine.internal.stage;

import io.millrace.engine.internal.context.CheckpointBarrier;
import io.millrace.engine.internal.context.Downstream;
import io.millrace.engine.internal.context.EntryContext;
import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.context.KeyedPort;
import io.millrace.engine.internal.context.RowTarget;
import io.millrace.engine.internal.context.SinkDigest;
import io.millrace.engine.internal.context.StageOutputs;
import io.millrace.engine.internal.context.StageState;
import io.millrace.engine.internal.context.StepObserver;
import io.millrace.engine.internal.graph.BadRowSpec;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.NodeWatcher;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.ResultLineage;
import io.millrace.engine.internal.graph.SideNode;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.mask.TokenGuard;
import io.millrace.engine.internal.metrics.InputCounters;
import io.millrace.engine.internal.metrics.JobCounters;
import io.millrace.engine.internal.plan.InterleavingPoints;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.request.RequestMemory;
import io.millrace.engine.internal.tap.Taps;
import io.millrace.operators.RowMapper;
import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.FanOut;
import io.millrace.operators.internal.ListeningOperator;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.Projection;
import io.millrace.operators.internal.TwoInputOperator;
import io.millrace.operators.internal.factory.OperatorFactory;
import io.millrace.operators.internal.spec.RetimeSpec;
import io.millrace.operators.internal.transform.UnionOperator;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.agrona.collections.MutableLong;
import org.jspecify.annotations.Nullable;

/** Builds the operators of one stage, each holding a direct reference to the next, and frees their state at the end. */
public final class OperatorChain implements AutoCloseable {
    /** Starts the key under which a checkpoint has what a union knows of its sides. */
    public static final String UNION_KEY = "union/";

    public final JobContext jobContext;
    public final EntryContext entryContext;
    public final BadRowHandler badRows;
    public final StageState stageState;
    public final Map<Node, AsyncOperator> asyncSteps = new HashMap<>();

    /** Null unless the pipeline remembers requests. */
    public final @Nullable RequestMemory requests;

    private final Plan plan;
    private final StepObserver observer;
    private final InterleavingPoints interleaving;
    private final StageTransactions transactions;
    private final ListenerPorts listeners;
    private final Taps.Host tapHost;
    private final int level;
    private final StageOutputs outputs;
    private final @Nullable Downstream downstream;
    private final List<StateStore> stores = new ArrayList<>();
    private final Map<Node, List<Operator>> ports = new HashMap<>();
    private final Map<Node, Operator> operators = new HashMap<>();

    /** Only the last stage has no downstream. */
    public OperatorChain(
            JobContext jobContext,
            int level,
            EntryContext entryContext,
            StageState stageState,
            StageOutputs outputs,
            @Nullable Downstream downstream) {
        this.jobContext = jobContext;
        this.plan = jobContext.plan();
        this.observer = Objects.requireNonNull(jobContext.observer().get());
        this.interleaving = new InterleavingPoints(plan.nodes());
        this.transactions = new StageTransactions(jobContext, entryContext);
        this.listeners = new ListenerPorts(this, plan.nodes(), transactions);
        this.tapHost = new Taps.Host(entryContext::sequence, stageState.atCheckpoint);
        this.level = level;
        this.entryContext = entryContext;
        this.outputs = outputs;
        this.downstream = downstream;
        this.stageState = stageState;
        this.requests = plan.requestsKeptNs() == 0 ? null : newRequestMemory();
        this.badRows = badRows(plan.badRows(), null);
        entryContext.passMarksTo(downstream);
        holdCounts();
    }

    public JobContext jobContext() {
        return jobContext;
    }

    public int level() {
        return level;
    }

    public EntryContext entryContext() {
        return entryContext;
    }

    /** Takes a node's rows to all that read them. */
    public Operator readersOf(Node node) {
        List<Operator> readers = new ArrayList<>();
        for (Node reader : plan.readersOf(node)) {
            for (int index = 0; index < reader.upstream().size(); index++) {
                if (reader.upstream().get(index) == node) {
                    Operator way = interleaving.spaces(node, reader) ? spaced(reader, index) : port(reader, index);
                    readers.add(jobContext.taps().into(reader, index, tapHost, way));
                }
            }
        }
        NodeWatcher watcher = jobContext.watcherOf(node);
        Operator all = jobContext.taps().after(node, tapHost, FanOut.of(listeners.around(node, readers)));
        return watcher == null
                ? observer.after(node, all)
                : WatchOperator.of(node, watcher, row -> watcher.accept(row, entryContext.sequence()), all);
    }

    /** Takes one of the streams that a node of this stage, or of a later one, reads. */
    public Operator port(Node reader, int index) {
        if (plan.levelOf(reader) > level) {
            Operator later = Objects.requireNonNull(downstream).port(reader, index);
            // A step on workers is tapped before its rows are shared out.
            return plan.levelOf(reader) == level + 1
                            && plan.workersHeadedBy(reader).isPresent()
                    ? jobContext.taps().before(reader, index, tapHost, later)
                    : later;
        }
        if (!ports.containsKey(reader)) {
            List<Operator> own = create(reader);
            ports.put(
                    reader,
                    IntStream.range(0, own.size())
                            .mapToObj(port -> jobContext
                                    .taps()
                                    .before(
                                            reader,
                                            port,
                                            tapHost,
                                            observer.before(
                                                    reader, port, transactions.outcomeOf(reader), own.get(port))))
                            .map(jobContext::portOf)
                            .toList());
        }
        return Objects.requireNonNull(ports.get(reader)).get(index);
    }

    public KeyedPort keyed(OperatorNode node) {
        return plan.levelOf(node) > level
                ? Objects.requireNonNull(downstream).keyed(node)
                : new KeyedPort.Direct(operatorOf(node));
    }

    public RejectedRows reportsOf(OperatorNode node) {
        BadRowSpec ownPolicy = node.badRows();
        return new RejectedRows(
                node,
                jobContext.counters().step(node),
                entryContext,
                ownPolicy == null ? badRows : badRows(ownPolicy, node),
                List.of(sideOutput(SideNode.Kind.LATE, node), sideOutput(SideNode.Kind.LATE_RIGHT, node)),
                listeners.ofRejections(node),
                node.work() instanceof StepWork.Stateless work && work.spec() instanceof RetimeSpec
                        ? new ExcludedRows(plan, node)
                        : row -> false);
    }

    /** One operator for each stream that this one reads. */
    public static List<Operator> portsOf(Operator operator) {
        if (operator instanceof ListeningOperator listener) {
            return listener.ports();
        }
        return operator instanceof TwoInputOperator join ? List.of(join, join.right()) : List.of(operator);
    }

    /** Adds this stage to a checkpoint, and sends that on. */
    public void checkpoint(CheckpointBarrier barrier) {
        stageState.saveTo(barrier);
        outputs.checkpoint();
        if (downstream != null) {
            downstream.checkpoint();
        }
    }

    @Override
    public void close() {
        asyncSteps.values().forEach(AsyncOperator::close);
        stores.forEach(StateStore::close);
    }

    public StageOutputs outputs() {
        return outputs;
    }

    private Operator spaced(Node reader, int index) {
        WatermarkInterleaver interleaver = new WatermarkInterleaver(entryContext, port(reader, index));
        stageState.fields.put("spacer-" + index + "/" + reader.name(), interleaver);
        return interleaver;
    }

    private Operator operatorOf(OperatorNode node) {
        port(node, 0); // Builds it, if need be.
        return Objects.requireNonNull(operators.get(node));
    }

    private List<Operator> create(Node node) {
        if (node instanceof SinkNode sink) {
            return List.of(endOf(sink));
        }
        Edge next = outputOf(node);
        if (!(node instanceof OperatorNode step)) {
            UnionOperator union = new UnionOperator(node.upstream().size(), next);
            stageState.fields.put(
                    UNION_KEY
                            + node.name()
                            + node.upstream().stream().map(Node::name).toList(),
                    union);
            stageState.unions.put(node, union);
            return union.sides();
        }
        if (step.work() instanceof StepWork.ByOperator work) {
            NodeContext context = contextOf(step);
            Operator operator = OperatorFactory.create(observer.specOf(step, work.spec()), context, next);
            stageState.hold(step, 0, context, context.storedSchemas(), operator);
            jobContext.counters().step(step).add(operator);
            operators.put(step, operator);
            return portsOf(jobContext.taps().around(step, next, tapHost, operator)).stream()
                    .map(port -> jobContext.holds().around(step.name(), port))
                    .toList();
        }
        if (step.work() instanceof StepWork.Async) {
            AsyncOperator async = new AsyncOperator(step, jobContext, contextOf(step), stageState, next);
            asyncSteps.put(step, async);
            return List.of(async);
        }
        if (step.work() instanceof StepWork.Pace pace && !jobContext.isolated() && !plan.pacesAnInput(step)) {
            return List.of(new RateLimitOperator(
                    jobContext.newRateLimiter(pace), outputs, jobContext.lifecycle()::hasEnded, next));
        }
        return List.of(next);
    }

    private Operator endOf(SinkNode sink) {
        RowTarget target = outputs.targetOf(sink);
        Operator end = SinkOperator.of(
                sink,
                sink.sink() == null && requests != null ? requests.watching(target) : target,
                entryContext,
                digestOf(sink));
        return sink.sink() == null && sink.has(Node.Trait.TIMERS) ? new WithoutTimers(entryContext, end) : end;
    }

    /** Its bytes count as the reply's state. */
    private RequestMemory newRequestMemory() {
        Node reply = plan.nodes().stream()
                .filter(node -> node instanceof SinkNode end && end.sink() == null)
                .findFirst()
                .orElseThrow();
        StateStore store = jobContext.counters().step(reply).newStore(jobContext.pool());
        stores.add(store);
        return new RequestMemory(store, reply.schema(), plan.requestsKeptNs(), entryContext);
    }

    private Edge outputOf(Node node) {
        return jobContext.counters().step(node).counting(node, TokenGuard.of(node, readersOf(node)), stageState.counts);
    }

    private @Nullable SinkDigest digestOf(SinkNode sink) {
        if (!jobContext.keepsDigests()) {
            return null;
        }
        SinkDigest sinkDigest = new SinkDigest(sink);
        jobContext.digests().put(sink.name(), sinkDigest);
        stageState.fields.put(SinkDigest.keyOf(sink.name()), sinkDigest);
        return sinkDigest;
    }

    /** The counts that this stage raises. */
    private void holdCounts() {
        JobCounters counters = jobContext.counters();
        for (Node node : plan.nodes()) {
            if (plan.levelOf(node) == level) {
                stageState.counts.put("bad/" + node.name(), counters.step(node).bad());
                stageState.counts.put("late/" + node.name(), counters.step(node).late());
            }
        }
        if (downstream == null) {
            stageState.counts.put("bad-results", counters.badResults());
            stageState.counts.put("late-results", counters.lateResults());
            for (int index = 0; index < plan.inputs().size(); index++) {
                InputCounters input = counters.input(index);
                stageState.counts.put("bad-rows/" + input.name(), input.bad());
                stageState.counts.put("late-rows/" + input.name(), input.late());
            }
        }
    }

    private NodeContext contextOf(OperatorNode node) {
        StateStore store = jobContext.counters().step(node).newStore(jobContext.pool());
        stores.add(store);
        Runnable onEnding = () -> {
            jobContext.lifecycle().endedBy(node.name());
            entryContext.endInputs();
            outputs.onEnding();
        };
        MutableLong rowNumber = new MutableLong();
        if (node.work() instanceof StepWork.Keyed) {
            stageState.holdRowNumber(node, rowNumber);
        }
        return new NodeContext(
                store,
                node.compiler(),
                plan.settings().maxRowBytes(),
                reportsOf(node),
                entryContext,
                onEnding,
                rowNumber,
                new ArrayList<>(),
                listeners.ofChanges(node),
                () -> ResultLineage.limitsAfter(node, plan.nodes()),
                transactions.outcomeOf(node),
                transactions.guardedBy(node),
                transactions.deciderOf(node),
                jobContext.counters().rules().of(node, stageState.counts),
                transactions.timerScopeOf(node),
                transactions.answersChecks(node),
                transactions.onBadRowOf(node),
                transactions.causesOf(node),
                transactions.onLateRowOf(node),
                jobContext::checksRowsOf,
                part -> jobContext.taps().newWrites(node, part, stageState.atCheckpoint));
    }

    private BadRowHandler badRows(BadRowSpec policy, @Nullable OperatorNode operator) {
        return new BadRowHandler(
                entryContext,
                observer,
                policy.failsJob() && jobContext.purpose() != JobContext.Purpose.REPLAY,
                policy.sparesPublishers(),
                jobContext.journal().isDurable(),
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

    /** Keeps timers' results from a reply, so that its digest and a replay have only answers too. */
    private record WithoutTimers(EntryContext entryContext, Operator reply) implements Operator {
        @Override
        public void onRow(FlatRow row, long timeNs) {
            if (!entryContext.isFiring()) {
                reply.onRow(row, timeNs);
            }
        }

        @Override
        public void onWatermark(long watermarkNs, long silenceNs) {}

        @Override
        public boolean needsWatermarks() {
            return false;
        }
    }
}
