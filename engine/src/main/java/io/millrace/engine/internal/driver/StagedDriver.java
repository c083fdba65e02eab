package io.millrace.engine.internal.driver;

import io.millrace.engine.JobFailedException;
import io.millrace.engine.JobState;
import io.millrace.engine.StageMetrics;
import io.millrace.engine.Verdict;
import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.input.JobInput;
import io.millrace.engine.internal.lifecycle.JobLifecycle;
import io.millrace.engine.internal.lifecycle.JobThreads;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.publish.CheckReceipt;
import io.millrace.engine.internal.publish.InputChannel;
import io.millrace.engine.internal.runner.StageRunner;
import io.millrace.engine.internal.sequence.AsyncReplies;
import io.millrace.engine.internal.sequence.Sequencer;
import io.millrace.operators.internal.Durations;
import io.millrace.ringbuffer.internal.EntryBatch;
import io.millrace.ringbuffer.internal.OfferResult;
import io.millrace.ringbuffer.internal.Ring;
import io.millrace.ringbuffer.internal.RingWriter;
import io.millrace.row.internal.FlatRow;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a job on threads of its own. Producers write to the first stage's ring. Stopping closes that ring, and each thread closes the
 * rings after it once it is done, so results from before a failure still reach their sinks.
 */
public final class StagedDriver implements JobDriver {
    private final String name;
    private final JobLifecycle lifecycle;
    private final Ring inputRing;
    private final boolean singleProducer;
    private final List<Integer> unusedCpus;
    private final SequencerAgent agent;
    private final StageThread first;
    private final AtomicReference<@Nullable Thread> soleProducer = new AtomicReference<>();
    private volatile StagedVersion version;

    public StagedDriver(JobContext jobContext, SinkWriters sinkWriters) {
        Plan plan = jobContext.plan();
        Plan.ThreadSpec spec = plan.threads().get(0);
        this.name = plan.name();
        this.lifecycle = jobContext.lifecycle();
        this.unusedCpus = Objects.requireNonNull(plan.settings().rings()).cpus().stream()
                .skip(plan.threads().size())
                .toList();
        this.inputRing = spec.newRing();
        this.singleProducer = !spec.manyProducers();
        this.version = new StagedVersion(this, jobContext, sinkWriters, Sequencer::new);
        this.agent = new SequencerAgent(version, inputRing, lifecycle);
        this.first = new StageThread(spec, inputRing, agent, crew(version.begin, () -> version.finishStage()));
    }

    @Override
    public RunningVersion version() {
        return version;
    }

    @Override
    public RunningVersion build(
            JobContext next, SinkWriters sinkWriters, Function<StageRunner, Sequencer> sequencerOf) {
        return new StagedVersion(this, next, sinkWriters, sequencerOf);
    }

    @Override
    public void switchTo(RunningVersion next) {
        version = (StagedVersion) next;
        agent.switchTo(version);
        wakeOnReplies();
        for (StageThread thread : version.laterThreads) {
            thread.pinSoon();
        }
    }

    @Override
    public void start() {
        try {
            threads().forEach(Thread::start);
            threads().forEach(StageThread::awaitPlaced);
            unusedCpus.forEach(JobThreads::checkCpu);
            version.sinkWriters().openAll();
        } catch (RuntimeException | Error e) {
            closeAllRings();
            version.begin.complete(false);
            if (first.getState() == Thread.State.NEW) {
                version.finishStage();
            }
            version.finishUnstarted();
            lifecycle.awaitEnd(Long.MAX_VALUE);
            throw e;
        }
        wakeOnReplies();
        version.begin.complete(true);
        agent.begun.join();
        lifecycle.advanceTo(JobState.RUNNING);
    }

    @Override
    public void ask(Consumer<Sequencer> request) {
        if (!lifecycle.hasEnded()) {
            agent.ask(request);
            wake();
        }
    }

    @Override
    public void wake() {
        LockSupport.unpark(first);
    }

    @Override
    public List<StageMetrics> stages() {
        return threads().stream().map(StageThread::metrics).toList();
    }

    @Override
    public InputChannel newChannel(JobInput input, int port) {
        return new Producer(port);
    }

    @Override
    public boolean isInCallback() {
        return StageThread.isCurrentOf(lifecycle);
    }

    @Override
    public void stop(Duration timeout) {
        refuseRows();
        if (lifecycle.awaitEnd(TimeUnit.NANOSECONDS.convert(timeout))) {
            return;
        }
        JobContext jobContext = version.jobContext();
        String left = threads().stream()
                .filter(Thread::isAlive)
                .map(thread -> thread.getName() + " is still busy, and "
                        + (thread.ring().usedSlots() == 0
                                ? "its last windows are"
                                : thread.ring().usedSlots() + " ring slots are")
                        + " not drained")
                .collect(Collectors.joining("; "));
        lifecycle.fail(new JobFailedException(
                "job '" + name + "' did not close within " + Durations.spell(timeout)
                        + jobContext
                                .counters()
                                .sinkInOutage()
                                .map(sink -> ", since the server of '" + sink + "' is unavailable: "
                                        + (!jobContext.journal().isDurable()
                                                ? "the rows that waited for it are lost"
                                                : "the next start writes the rows that waited for it"))
                                .orElse(" (" + left + "): unblock the sink, or raise closeTimeout"),
                name,
                0,
                null));

        version.sinkWriters().abandonAll();
        closeAllRings();
        threads().forEach(Thread::interrupt);
        lifecycle.end();
    }

    StageThread.Crew crew(CompletableFuture<Boolean> begin, Runnable onExit) {
        return new StageThread.Crew(lifecycle, begin, this::onThreadFailed, onExit);
    }

    void refuseRows() {
        lifecycle.advanceTo(JobState.STOPPING);
        inputRing.close();
    }

    /** A worker leaves its failure to the stage that merges it, which may have earlier rows to finish. */
    private void onThreadFailed() {
        if (lifecycle.hasFailed()) {
            inputRing.close();
        }
    }

    private List<StageThread> threads() {
        return Stream.concat(Stream.of(first), version.laterThreads.stream()).toList();
    }

    private void closeAllRings() {
        inputRing.close();
        version.closeAllRings();
    }

    private void wakeOnReplies() {
        AsyncReplies replies = sequencer().replies();
        if (replies != null) {
            replies.alwaysWake(first);
        }
    }

    private final class Producer implements InputChannel {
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
        public Verdict check(FlatRow row, @Nullable CharSequence requestId, FlatRow answer, CheckReceipt receipt) {
            throw new IllegalStateException("job '" + name
                    + "' is staged, and a check answers on the caller's thread: start it with JobOptions.inline()");
        }

        @Override
        public void stamp(long stampNs) {
            writer.stamp(stampNs);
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

        private boolean taken(OfferResult offer) {
            if (offer == OfferResult.CLOSED) {
                throw lifecycle.refusal();
            }
            if (offer == OfferResult.INTERRUPTED) {
                throw lifecycle.interrupted();
            }
            return offer == OfferResult.ACCEPTED;
        }
    }
}
