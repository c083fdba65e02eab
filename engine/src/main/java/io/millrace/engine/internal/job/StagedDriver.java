package io.millrace.engine.internal.job;

import io.millrace.engine.JobFailedException;
import io.millrace.engine.JobState;
import io.millrace.engine.Verdict;
import io.millrace.engine.internal.flow.EntryKind;
import io.millrace.engine.internal.flow.Input;
import io.millrace.engine.internal.flow.RowTarget;
import io.millrace.engine.internal.flow.Sequencer;
import io.millrace.engine.internal.flow.Ticker;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.operators.internal.Durations;
import io.millrace.ringbuffer.internal.Entries;
import io.millrace.ringbuffer.internal.EntryBatch;
import io.millrace.ringbuffer.internal.Offer;
import io.millrace.ringbuffer.internal.Ring;
import io.millrace.ringbuffer.internal.RingReader;
import io.millrace.ringbuffer.internal.RingWriter;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.PagePool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Runs a job on threads of its own. Producers write to the first stage's ring, and that stage writes to the ring of each sink that
 * may block. Stopping closes the first ring, and each stage closes the rings after it once it is done, so results from before a failure
 * still reach their sinks.
 */
final class StagedDriver implements Driver {
    private final String name;
    private final Lifecycle lifecycle;
    private final PagePool pool;
    private final Outlets outlets;
    private final Ring inputRing;
    private final boolean singleProducer;
    private final List<Integer> unusedCpus;
    private final Map<Node, Ring> sinkRings = new HashMap<>();
    private final Sequencer sequencer;
    private final List<StageThread> threads = new ArrayList<>();
    private final CompletableFuture<Boolean> begin = new CompletableFuture<>();
    private final AtomicInteger unfinishedStages = new AtomicInteger();
    private final AtomicReference<@Nullable Thread> soleProducer = new AtomicReference<>();
    private volatile boolean abandoned;

    StagedDriver(Plan plan, Lifecycle lifecycle, PagePool pool, JobClock clock, Outlets outlets) {
        Plan.Stage first = plan.stages().get(0);
        List<Plan.Stage> sinkStages = plan.stages().subList(1, plan.stages().size());
        this.name = plan.name();
        this.lifecycle = lifecycle;
        this.pool = pool;
        this.outlets = outlets;
        this.unusedCpus = Objects.requireNonNull(plan.settings().rings()).cpus().stream()
                .skip(plan.stages().size())
                .toList();
        this.inputRing = newRing(first);
        this.singleProducer = !Objects.requireNonNull(first.thread()).manyProducers();
        sinkStages.forEach(stage -> sinkRings.put(stage.nodes().get(0), newRing(stage)));
        this.sequencer = new Sequencer(plan, pool, clock, this::targetOf, this::refuseRows);
        addThread(first, inputRing, new SequencerWork());
        for (Plan.Stage stage : sinkStages) {
            SinkNode sink = (SinkNode) stage.nodes().get(0);
            addThread(stage, Objects.requireNonNull(sinkRings.get(sink)), new SinkWork(sink));
        }
    }

    @Override
    public Sequencer sequencer() {
        return sequencer;
    }

    @Override
    public void start() {
        try {
            unfinishedStages.set(threads.size());
            threads.forEach(Thread::start);
            threads.forEach(StageThread::awaitPlaced);
            unusedCpus.forEach(Threads::checkCpu);
            outlets.openAll();
        } catch (RuntimeException | Error e) {
            begin.complete(false);
            threads.stream()
                    .filter(thread -> thread.getState() == Thread.State.NEW)
                    .forEach(unstarted -> finishStage());
            lifecycle.awaitEnd(Long.MAX_VALUE);
            throw e;
        }
        Optional.ofNullable(sequencer.ticker()).ifPresent(Ticker::start);
        lifecycle.advanceTo(JobState.RUNNING);
        begin.complete(true);
    }

    @Override
    public Intake newIntake(Input input) {
        return new Producer(input.index());
    }

    @Override
    public boolean isInCallback() {
        return Thread.currentThread() instanceof StageThread stage && stage.serves(lifecycle);
    }

    @Override
    public void stop(Duration timeout) {
        refuseRows();
        if (lifecycle.awaitEnd(TimeUnit.NANOSECONDS.convert(timeout))) {
            return;
        }
        String left = threads.stream()
                .filter(Thread::isAlive)
                .map(thread -> thread.getName() + " is still busy, and "
                        + (thread.ring().usedSlots() == 0
                                ? "its last windows are"
                                : thread.ring().usedSlots() + " ring slots are")
                        + " not drained")
                .collect(Collectors.joining("; "));
        lifecycle.fail(new JobFailedException(
                "job '" + name + "' did not close within " + Durations.spell(timeout) + " (" + left
                        + "): unblock the sink, or raise closeTimeout",
                name,
                0,
                null));
        abandoned = true;
        outlets.abandonAll();
        sinkRings.values().forEach(Ring::close);
        threads.forEach(Thread::interrupt);
        lifecycle.end();
    }

    private void refuseRows() {
        lifecycle.advanceTo(JobState.STOPPING);
        inputRing.close();
    }

    private static Ring newRing(Plan.Stage stage) {
        Plan.ThreadSpec spec = Objects.requireNonNull(stage.thread());
        return new Ring(spec.slots(), spec.slotBytes(), spec.manyProducers(), spec.waitStrategy());
    }

    private void addThread(Plan.Stage stage, Ring ring, StageWork work) {
        threads.add(new StageThread(
                Objects.requireNonNull(stage.thread()),
                ring,
                outlets.of(stage),
                work,
                lifecycle,
                begin,
                inputRing::close));
    }

    private RowTarget targetOf(SinkNode node) {
        Ring ring = sinkRings.get(node);
        if (ring == null) {
            return outlets.direct(node);
        }
        RingWriter writer = new RingWriter(ring);
        return (row, sequence) -> {
            // A ring closes early only on a failure, at which this stage halts too. An interrupt is no reason to lose
            // the row.
            while (writer.offer(EntryKind.ROW, 0, sequence, row, RingWriter.FOREVER_NS) == Offer.INTERRUPTED) {
                Thread.interrupted();
            }
        };
    }

    private void finishStage() {
        if (unfinishedStages.decrementAndGet() == 0) {
            pool.close();
            lifecycle.end();
        }
    }

    private final class SequencerWork implements StageWork {
        private final @Nullable Ticker ticker = sequencer.ticker();

        // A tick waits until the rows that were published before it have been read.
        private long tickNs = Ticker.NOT_DUE;
        private long tickAfterSlot;

        @Override
        public void betweenEntries(RingReader reader) {
            if (ticker == null) {
                return;
            }
            if (tickNs == Ticker.NOT_DUE) {
                tickNs = ticker.begin(false);
                tickAfterSlot = inputRing.claimed();
            }
            if (tickNs != Ticker.NOT_DUE && reader.hasRead(tickAfterSlot)) {
                ticker.tick(tickNs);
                tickNs = Ticker.NOT_DUE;
            }
        }

        @Override
        public long maxParkNs() {
            return ticker == null ? RingWriter.FOREVER_NS : Ticker.MAX_PARK_NS;
        }

        @Override
        public void onEntry(UnsafeBuffer bytes, int offset) {
            sequencer.onEntry(bytes, offset);
        }

        @Override
        public long sequence() {
            return sequencer.trace().sequence();
        }

        @Override
        public boolean mustHalt() {
            return lifecycle.hasFailed();
        }

        @Override
        public void onDrained() {
            sequencer.endInputs();
        }

        @Override
        public void onSkipped(UnsafeBuffer bytes, int offset) {
            sequencer.skip(bytes, offset);
        }

        @Override
        public void release() {
            sinkRings.values().forEach(Ring::close);
            sequencer.close();
            finishStage();
        }
    }

    private final class SinkWork implements StageWork {
        private final RowTarget sink;
        private final FlatRow view;
        private long sequence;

        SinkWork(SinkNode node) {
            this.sink = outlets.direct(node);
            this.view = FlatRow.view(node.schema());
        }

        @Override
        public void onEntry(UnsafeBuffer bytes, int offset) {
            sequence = Entries.value(bytes, offset);
            sink.accept(Entries.row(bytes, offset, view), sequence);
        }

        @Override
        public long sequence() {
            return sequence;
        }

        @Override
        public boolean mustHalt() {
            return abandoned;
        }

        @Override
        public void onDrained() {}

        @Override
        public void release() {
            finishStage();
        }
    }

    private final class Producer implements Intake {
        private final RingWriter writer = new RingWriter(inputRing);
        private final int channel;

        Producer(int channel) {
            this.channel = channel;
        }

        @Override
        public boolean offer(int kind, long value, @Nullable FlatRow row, long timeoutNs) {
            checkThread();
            return taken(writer.offer(kind, channel, value, row, timeoutNs));
        }

        @Override
        public boolean offer(EntryBatch batch, long timeoutNs) {
            checkThread();
            return taken(writer.offer(batch, timeoutNs));
        }

        @Override
        public Verdict check(FlatRow row, FlatRow answer) {
            throw new IllegalStateException("job '" + name
                    + "' is staged, and a check answers on the caller's thread: start it with JobOptions.inline()");
        }

        private void checkThread() {
            if (isInCallback()) {
                throw lifecycle.fromCallback("publish to");
            }
            Thread thread = Thread.currentThread();
            if (singleProducer && soleProducer.get() != thread && !soleProducer.compareAndSet(null, thread)) {
                throw new IllegalStateException("thread '" + thread.getName() + "' is a second producer of job '" + name
                        + "': publish from one thread, or leave singleProducer() out");
            }
        }

        private boolean taken(Offer offer) {
            if (offer == Offer.CLOSED) {
                throw lifecycle.refusal();
            }
            if (offer == Offer.INTERRUPTED) {
                throw lifecycle.interrupted();
            }
            return offer == Offer.ACCEPTED;
        }
    }
}
