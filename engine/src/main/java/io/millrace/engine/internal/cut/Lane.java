package io.millrace.engine.internal.cut;

import io.millrace.engine.internal.flow.Holding;
import io.millrace.engine.internal.flow.JobParts;
import io.millrace.engine.internal.flow.KeyedPort;
import io.millrace.engine.internal.flow.Reports;
import io.millrace.engine.internal.flow.StageWork;
import io.millrace.engine.internal.flow.StateQuery;
import io.millrace.engine.internal.flow.Trace;
import io.millrace.engine.internal.flow.Watched;
import io.millrace.engine.internal.flow.Wiring;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.Watcher;
import io.millrace.engine.internal.graph.Work;
import io.millrace.engine.internal.metrics.StepCounters;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.codegen.StepCompiler;
import io.millrace.operators.internal.factory.OperatorFactory;
import io.millrace.ringbuffer.internal.Entries;
import io.millrace.ringbuffer.internal.Ring;
import io.millrace.ringbuffer.internal.RingReader;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * One thread's copy of the steps that share lanes. It only reports what they give, and what they find bad or late: the stage that
 * merges the lanes acts on that, in order.
 */
public final class Lane implements StageWork {
    private final JobParts parts;
    private final Holding holding;
    private final Link in;
    private final Link out;
    private final List<StateStore> stores = new ArrayList<>();
    private final KeyedPort head;
    private final Operator[] ports;
    private final FlatRow[] views;
    private long silenceNs;
    private long rowNumber;
    private int timing;

    // Where the next results belong in a step that all lanes take.
    private boolean merged;
    private boolean orderIsNew;
    private long orderTimeNs;
    private long orderRound;
    private long orderNumber;

    /** Ends a lane whose report will fail the job. */
    private static final class Reported extends RuntimeException {
        Reported() {
            super(null, null, false, false);
        }
    }

    Lane(JobParts parts, Plan.Lanes lanes, int partition, Reports[] reports, Link in, Link out) {
        this.parts = parts;
        this.holding = parts.newHolding();
        this.in = in;
        this.out = out;
        Operator next = new Results();
        for (int place = reports.length - 1; place >= 0; place--) {
            OperatorNode node = lanes.nodes().get(place);
            Watcher watcher = parts.watcherOf(node);
            if (place < reports.length - 1 && watcher != null) {
                int channel = place;
                next = Watched.of(
                        node, watcher, row -> inOrder().addRow(Events.WATCHED, channel, FlatRow.of(row), 0), next);
            }
            StepCounters counters = parts.counters().step(node);
            StateStore store = counters.newStore(parts.pool());
            stores.add(store);
            Context context = new Context(place, store, node.compiler(), reports[place]);
            next = OperatorFactory.create(
                    ((Work.ByOperator) node.work()).spec(), context, counters.counting(node, next, holding.counts));
            holding.hold(node, partition, context, context.storedSchemas, next);
        }
        this.head = new KeyedPort.Direct(next);
        this.ports = Wiring.portsOf(next).stream().map(parts::portOf).toArray(Operator[]::new);
        this.views = viewsOf(lanes);
    }

    /** A view for each stream that the lanes read. */
    static FlatRow[] viewsOf(Plan.Lanes lanes) {
        return lanes.head().upstream().stream()
                .map(from -> FlatRow.view(from.schema()))
                .toArray(FlatRow[]::new);
    }

    /** The ring that it reads. */
    public Ring ring() {
        return in.ring();
    }

    @Override
    public void onEntry(RingReader entry) {
        int port = Entries.channel(entry.buffer(), entry.offset());
        long value = Entries.value(entry.buffer(), entry.offset());
        switch (Entries.kind(entry.buffer(), entry.offset())) {
            case Events.NUMBER -> rowNumber = value;
            case Events.TIMING -> timing = Entries.channel(entry.buffer(), entry.offset());
            case Events.CHECKPOINT -> {
                holding.saveTo(Objects.requireNonNull(parts.barrier().get()));
                endStep();
            }
            case Events.SILENCE -> silenceNs = value;
            case Events.ROW -> {
                ports[port].onRow(Entries.row(entry.buffer(), entry.offset(), views[port]), value);
                endStep();
            }
            case Events.WATERMARK -> {
                beginMerged();
                ports[port].onWatermark(value, silenceNs);
                silenceNs = 0;
                endStep();
            }
            case Events.CLOCK -> {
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
            inOrder().addWith(Events.FAILED, 0, cause);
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
        inOrder().add(Events.DONE, 0, 0);
    }

    /** The way out, once it says where the next result belongs. */
    private Link inOrder() {
        if (out.isBatchFull()) {
            out.flush();
        }
        if (orderIsNew) {
            orderIsNew = false;
            out.add(Events.ORDER, 0, orderTimeNs);
            if (orderRound != OperatorContext.FIRST_ROUND) {
                out.add(Events.ROUND, 0, orderRound);
            }
            out.add(Events.NUMBER, 0, orderNumber);
        }
        return out;
    }

    private final class Results implements Operator {
        @Override
        public void onRow(FlatRow row, long timeNs) {
            inOrder().addRow(Events.ROW, 0, row, timeNs);
        }

        /** It is the last thing that a step gives. */
        @Override
        public void onWatermark(long watermarkNs, long newSilenceNs) {
            out.addWatermark(Events.WATERMARK, 0, watermarkNs, newSilenceNs);
        }
    }

    private final class Context implements OperatorContext {
        private final int place;
        private final StateStore store;
        private final StepCompiler compiler;
        private final Reports reports;
        private final List<Schema> storedSchemas = new ArrayList<>();

        Context(int place, StateStore store, StepCompiler compiler, Reports reports) {
            this.compiler = compiler;
            this.place = place;
            this.store = store;
            this.reports = reports;
        }

        @Override
        public StateStore store() {
            return store;
        }

        @Override
        public StepCompiler compiler() {
            return compiler;
        }

        @Override
        public FlatRow newRow(Schema schema) {
            return FlatRow.allocate(schema, parts.plan().settings().maxRowBytes());
        }

        @Override
        public void reject(FlatRow row, Throwable cause) {
            inOrder().addWith(Events.REJECT, place, new Events.Rejection(row.copy(), cause));
            if (reports.isFatal(cause)) {
                throw new Reported();
            }
        }

        @Override
        public void late(FlatRow row, long timeNs) {
            inOrder().addRow(Events.LATE, 0, row, timeNs);
        }

        @Override
        public void lateOnRight(FlatRow row, long timeNs) {
            inOrder().addRow(Events.LATE, 1, row, timeNs);
        }

        @Override
        public Schema stored(Schema schema) {
            storedSchemas.add(schema);
            return schema;
        }

        @Override
        public void revision(int firings) {
            inOrder().add(Events.REVISION, 0, firings);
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
            return !merged && Events.timingOf(timing) == Trace.EARLY;
        }

        @Override
        public boolean isAwaited() {
            return !merged && Events.timingOf(timing) == Trace.AWAITED;
        }

        @Override
        public boolean mustNotBeLate() {
            return !merged && Events.mustNotBeLate(timing);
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
