package io.millrace.engine.internal.exchange;

import io.millrace.engine.internal.context.EntryContext;
import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.context.KeyedPort;
import io.millrace.engine.internal.context.StageState;
import io.millrace.engine.internal.context.StateQuery;
import io.millrace.engine.internal.graph.NodeWatcher;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.metrics.StepCounters;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.stage.OperatorChain;
import io.millrace.engine.internal.stage.RejectedRows;
import io.millrace.engine.internal.stage.WatchOperator;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.StateWrites;
import io.millrace.operators.internal.codegen.StepCompiler;
import io.millrace.operators.internal.factory.OperatorFactory;
import io.millrace.ringbuffer.internal.Ring;
import io.millrace.ringbuffer.internal.RingEntries;
import io.millrace.ringbuffer.internal.RingReader;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One thread's copy of the steps that share workers. It only reports what they give, and what they find bad or late: the stage that
 * merges the workers acts on that, in order.
 */
public final class ParallelWorker implements StageAgent {
    private final JobContext jobContext;
    private final StageState stageState;
    private final ExchangeChannel in;
    private final ExchangeChannel out;
    private final List<StateStore> stores = new ArrayList<>();
    private final KeyedPort head;
    private final Operator[] ports;
    private final FlatRow[] views;
    private long silenceNs;
    private long rowNumber;
    private int timing;

    // Where the next results belong in a step that all workers take.
    private boolean merged;
    private boolean orderIsNew;
    private long orderTimeNs;
    private long orderRound;
    private long orderNumber;

    /** Ends a worker whose report will fail the job. */
    private static final class Reported extends RuntimeException {
        Reported() {
            super(null, null, false, false);
        }
    }

    ParallelWorker(
            JobContext jobContext,
            Plan.WorkerGroup workers,
            int partition,
            RejectedRows[] reports,
            ExchangeChannel in,
            ExchangeChannel out) {
        this.jobContext = jobContext;
        this.stageState = jobContext.newStageState();
        this.in = in;
        this.out = out;
        Operator next = new Results();
        for (int place = reports.length - 1; place >= 0; place--) {
            OperatorNode node = workers.nodes().get(place);
            NodeWatcher watcher = jobContext.watcherOf(node);
            if (place < reports.length - 1 && watcher != null) {
                int channel = place;
                next = WatchOperator.of(
                        node,
                        watcher,
                        row -> inOrder().addRow(ExchangeEvents.WATCHED, channel, FlatRow.of(row), 0),
                        next);
            }
            StepCounters counters = jobContext.counters().step(node);
            StateStore store = counters.newStore(jobContext.pool());
            stores.add(store);
            Context context = new Context(place, store, node, reports[place]);
            next = OperatorFactory.create(
                    ((StepWork.ByOperator) node.work()).spec(),
                    context,
                    counters.counting(node, next, stageState.counts));
            stageState.hold(node, partition, context, context.storedSchemas, next);
            jobContext.counters().step(node).add(next);
        }
        this.head = new KeyedPort.Direct(next);
        this.ports = OperatorChain.portsOf(
                        jobContext.holds().around(workers.head().name(), next))
                .stream()
                .map(jobContext::portOf)
                .toArray(Operator[]::new);
        this.views = viewsOf(workers);
    }

    /** A view for each stream that the workers read. */
    static FlatRow[] viewsOf(Plan.WorkerGroup workers) {
        return workers.head().upstream().stream()
                .map(from -> FlatRow.view(from.schema()))
                .toArray(FlatRow[]::new);
    }

    /** The ring that it reads. */
    public Ring ring() {
        return in.ring();
    }

    @Override
    public void onEntry(RingReader entry) {
        int port = RingEntries.channel(entry.buffer(), entry.offset());
        long value = RingEntries.value(entry.buffer(), entry.offset());
        switch (RingEntries.kind(entry.buffer(), entry.offset())) {
            case ExchangeEvents.NUMBER -> rowNumber = value;
            case ExchangeEvents.TIMING -> timing = RingEntries.channel(entry.buffer(), entry.offset());
            case ExchangeEvents.CHECKPOINT -> {
                stageState.saveTo(Objects.requireNonNull(jobContext.barrier().get()));
                endStep();
            }
            case ExchangeEvents.SILENCE -> silenceNs = value;
            case ExchangeEvents.ROW -> {
                ports[port].onRow(RingEntries.row(entry.buffer(), entry.offset(), views[port]), value);
                endStep();
            }
            case ExchangeEvents.WATERMARK -> {
                beginMerged();
                ports[port].onWatermark(value, silenceNs);
                silenceNs = 0;
                endStep();
            }
            case ExchangeEvents.CLEAR_TABLE -> {
                head.clearTable();
                endStep();
            }
            case ExchangeEvents.CLOCK -> {
                beginMerged();
                head.onClock(value);
                endStep();
            }
            default -> head.inspect(in.takeAttachment(StateQuery.class));
        }
    }

    @Override
    public void betweenEntries(RingReader reader) {
        out.flush();
    }

    @Override
    public boolean mustHalt() {
        return out.ring().isClosed();
    }

    @Override
    public void onFailure(String threadName, Throwable cause) {
        if (!(cause instanceof Reported)) {
            inOrder().addWith(ExchangeEvents.FAILED, 0, cause);
        }
    }

    @Override
    public void release() {
        out.close();
        stores.forEach(StateStore::close);
    }

    private void beginMerged() {
        merged = true;
        order(Long.MIN_VALUE, OperatorContext.FIRST_ROUND, Long.MIN_VALUE);
    }

    private void order(long timeNs, long round, long number) {
        orderRound = round;
        orderIsNew = merged;
        orderTimeNs = timeNs;
        orderNumber = number;
    }

    private void endStep() {
        merged = false;
        orderIsNew = false;
        inOrder().add(ExchangeEvents.DONE, 0, 0);
    }

    /** Writes the merge position of the next result if that is needed, and returns the output channel. */
    private ExchangeChannel inOrder() {
        if (out.isBatchFull()) {
            out.flush();
        }
        if (orderIsNew) {
            orderIsNew = false;
            out.add(ExchangeEvents.ORDER, 0, orderTimeNs);
            if (orderRound != OperatorContext.FIRST_ROUND) {
                out.add(ExchangeEvents.ROUND, 0, orderRound);
            }
            out.add(ExchangeEvents.NUMBER, 0, orderNumber);
        }
        return out;
    }

    private final class Results implements Operator {
        @Override
        public void onRow(FlatRow row, long timeNs) {
            inOrder().addRow(ExchangeEvents.ROW, 0, row, timeNs);
        }

        /** A watermark is the last thing that a step gives. */
        @Override
        public void onWatermark(long watermarkNs, long newSilenceNs) {
            out.addWatermark(ExchangeEvents.WATERMARK, 0, watermarkNs, newSilenceNs);
        }
    }

    private final class Context implements OperatorContext {
        private final int place;
        private final StateStore store;
        private final OperatorNode node;
        private final RejectedRows rejectedRows;
        private final List<Schema> storedSchemas = new ArrayList<>();

        Context(int place, StateStore store, OperatorNode node, RejectedRows rejectedRows) {
            this.node = node;
            this.place = place;
            this.store = store;
            this.rejectedRows = rejectedRows;
        }

        @Override
        public StateStore store() {
            return store;
        }

        @Override
        public StepCompiler compiler() {
            return node.compiler();
        }

        @Override
        public @Nullable StateWrites writesOf(String part) {
            return jobContext.taps().newWrites(node, part, stageState.atCheckpoint);
        }

        @Override
        public FlatRow newRow(Schema schema) {
            return FlatRow.allocate(schema, jobContext.plan().settings().maxRowBytes());
        }

        @Override
        public void reject(FlatRow row, Throwable cause) {
            inOrder().addWith(ExchangeEvents.REJECT, place, new ExchangeEvents.Rejection(row.copy(), cause));
            if (rejectedRows.isFatal(cause)) {
                throw new Reported();
            }
        }

        @Override
        public void late(FlatRow row, long timeNs) {
            inOrder().addRow(ExchangeEvents.LATE, 0, row, timeNs);
        }

        @Override
        public void lateOnRight(FlatRow row, long timeNs) {
            inOrder().addRow(ExchangeEvents.LATE, 1, row, timeNs);
        }

        @Override
        public Schema stored(Schema schema) {
            storedSchemas.add(schema);
            return schema;
        }

        @Override
        public void revision(int firings) {
            inOrder().add(ExchangeEvents.REVISION, 0, firings);
        }

        @Override
        public void endInputs() {
            throw new IllegalStateException("only the first stage can end the inputs");
        }

        @Override
        public long rowNumber() {
            return rowNumber;
        }

        @Override
        public boolean isEarly() {
            return !merged && ExchangeEvents.timingOf(timing) == EntryContext.EARLY;
        }

        @Override
        public boolean isAwaited() {
            return !merged && ExchangeEvents.timingOf(timing) == EntryContext.AWAITED;
        }

        @Override
        public boolean mustNotBeLate() {
            return !merged && ExchangeEvents.mustNotBeLate(timing);
        }

        @Override
        public boolean isPartition() {
            return true;
        }

        @Override
        public void firing(long timeNs, long round, long number) {
            order(timeNs, round, number);
        }
    }
}
