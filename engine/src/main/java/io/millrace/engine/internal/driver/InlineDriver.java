package io.millrace.engine.internal.driver;

import io.millrace.engine.JobFailedException;
import io.millrace.engine.JobState;
import io.millrace.engine.RequestConflictException;
import io.millrace.engine.StageMetrics;
import io.millrace.engine.Verdict;
import io.millrace.engine.internal.context.EntryContext;
import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.engine.internal.input.JobInput;
import io.millrace.engine.internal.lifecycle.JobLifecycle;
import io.millrace.engine.internal.lifecycle.JobThreads;
import io.millrace.engine.internal.metrics.LatencyRecorder;
import io.millrace.engine.internal.metrics.MetricsSnapshot;
import io.millrace.engine.internal.publish.CheckReceipt;
import io.millrace.engine.internal.publish.InliningBarrier;
import io.millrace.engine.internal.publish.InputChannel;
import io.millrace.engine.internal.publish.RowChannel;
import io.millrace.engine.internal.request.RequestDraft;
import io.millrace.engine.internal.request.RequestMemory;
import io.millrace.engine.internal.runner.StageRunner;
import io.millrace.engine.internal.sequence.ClockTicker;
import io.millrace.engine.internal.sequence.Sequencer;
import io.millrace.engine.internal.stage.ReplyTarget;
import io.millrace.operators.internal.Durations;
import io.millrace.ringbuffer.internal.EntryBatch;
import io.millrace.ringbuffer.internal.RingEntries;
import io.millrace.ringbuffer.internal.RingWriter;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateStore;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import org.agrona.concurrent.BackoffIdleStrategy;
import org.agrona.concurrent.IdleStrategy;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Runs a job on its callers' threads, one at a time, under a {@link CallerLock}. */
public final class InlineDriver implements JobDriver {
    private final String name;
    private final JobLifecycle lifecycle;
    private final AtomicBoolean stopping = new AtomicBoolean();
    private final CallerLock callerLock;
    private final CallerErrands errands = new CallerErrands();
    private final boolean isDirect;

    private final RowChannel[] sharedCalls;
    private final RowChannel[] specializedCalls;
    private volatile InlineVersion version;

    /** Whether a call has more to do than its row: results to flush, inputs to end, a clock to read, or replies to look for. */
    private boolean unfinished;

    private boolean released;

    public InlineDriver(JobContext jobContext, SinkWriters sinkWriters) {
        this.name = jobContext.plan().name();
        this.lifecycle = jobContext.lifecycle();
        this.version = new InlineVersion(this, jobContext, sinkWriters, Sequencer::new);
        StageRunner runner = version.runner();
        this.isDirect = version.sequencer.isDirect();
        this.callerLock = new CallerLock(lifecycle, jobContext.plan().settings().singleThreaded());
        this.sharedCalls = new RowChannel[runner.inputs().size()];
        this.specializedCalls = new RowChannel[sharedCalls.length];
        for (JobInput input : runner.inputs()) {
            RowChannel call = InlineCall.of(this, callerLock, input);
            sharedCalls[input.index()] = jobContext.isWarm() ? InliningBarrier.of(input, call) : call;
            specializedCalls[input.index()] = isDirect && jobContext.specializes()
                    ? jobContext.specialized(call, RowChannel.class)
                    : sharedCalls[input.index()];
        }
    }

    @Override
    public RunningVersion version() {
        return version;
    }

    @Override
    public RunningVersion build(
            JobContext next, SinkWriters sinkWriters, Function<StageRunner, Sequencer> sequencerOf) {
        return new InlineVersion(this, next, sinkWriters, sequencerOf);
    }

    @Override
    public void switchTo(RunningVersion next) {
        version = (InlineVersion) next;
        unfinished = true;
    }

    /** Makes the call at hand end the slow way. A version that is catching up calls it too, from its own thread, which does no harm. */
    void leaveUnfinished() {
        unfinished = true;
    }

    @Override
    public void ask(Consumer<Sequencer> request) {
        if (!callerLock.takeUnlessStopped()) {
            return;
        }
        try {
            request.accept(version.sequencer);
        } catch (Throwable cause) {
            throw fail(cause);
        } finally {
            callerLock.release();
        }
    }

    /** A caller is never made to wait for the replies of calls, which it may be the one to give. */
    @Override
    public void askBetweenCalls(Consumer<Sequencer> request) {
        if (version.replies != null || !errands.offer(request, this::leaveUnfinished)) {
            ask(request);
        }
    }

    @Override
    public List<StageMetrics> stages() {
        return List.of(new MetricsSnapshot.Stage(
                "inline", 0, 0, Duration.ofNanos(callerLock.blockedNs().sum())));
    }

    @Override
    public void start() {
        try {
            version.sinkWriters().openAll();
            version.sequencer.begin();
            version.flush();
            unfinished = true;
            lifecycle.advanceTo(JobState.RUNNING);
            if (runner().entryContext().isEnding()) {
                finishSlowly();
            }
        } catch (Throwable cause) {
            throw fail(cause);
        }
    }

    @Override
    public void poll() {
        if ((version.ticker == null && version.replies == null) || !callerLock.tryTake()) {
            return;
        }
        try {
            tick(true);
            finishCall();
        } catch (Throwable cause) {
            throw fail(cause);
        } finally {
            callerLock.release();
        }
    }

    @Override
    public InputChannel newChannel(JobInput input, int port) {
        return new Caller(input, port);
    }

    @Override
    public boolean isInCallback() {
        return callerLock.isMine();
    }

    @Override
    public void stop(Duration timeout) {
        long timeoutNs = TimeUnit.NANOSECONDS.convert(timeout);
        callerLock.beginStop();
        lifecycle.advanceTo(JobState.STOPPING);
        if (stopping.getAndSet(true)) {
            if (!lifecycle.awaitEnd(timeoutNs)) {
                timeOut(timeout);
            }
        } else if (!finishWithin(timeoutNs)) {
            timeOut(timeout);
            // The state can be freed only once the stuck caller has left it.
            JobThreads.helper("millrace-" + name + "-closer", () -> finishWithin(Long.MAX_VALUE))
                    .start();
        }
    }

    private void timeOut(Duration timeout) {
        version.sinkWriters().abandonAll();
        lifecycle.fail(new JobFailedException(
                "job '" + name + "' did not close within " + Durations.spell(timeout)
                        + ", because a caller is still inside a callback; its open windows are not drained: unblock the sink, or raise closeTimeout",
                name,
                0,
                null));
        lifecycle.end();
    }

    private boolean finishWithin(long timeoutNs) {
        if (!callerLock.takeWithin(timeoutNs)) {
            return false;
        }
        // A pending interrupt would fail the sinks that take the last windows. It is kept for the caller.
        boolean interrupted = Thread.interrupted();
        try {
            if (!lifecycle.hasFailed() && !released) {
                version.sequencer.stop();
            }
        } catch (Throwable cause) {
            lifecycle.fail(name, runner().entryContext().sequence(), cause);
        } finally {
            release();
            callerLock.release();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
        return true;
    }

    /** What ends every call. Time moves after the row, so that a feed that was held up doesn't find itself idle. */
    void finishCall() {
        if (unfinished) {
            finishSlowly();
        }
    }

    private void tick(boolean eager) {
        ClockTicker ticker = version.ticker;
        long nowNs = ticker == null ? ClockTicker.NOT_DUE : ticker.begin(eager);
        if (ticker != null && nowNs != ClockTicker.NOT_DUE) {
            ticker.tick(nowNs);
        }
    }

    private void finishSlowly() {
        InlineVersion own = version;
        tick(false);
        if (own.replies != null) {
            own.replies.catchUp();
        }
        unfinished = own.ticker != null || own.replies != null;
        if (own.runner().entryContext().isEnding()) {
            lifecycle.advanceTo(JobState.STOPPING);
            own.sequencer.endInputsAtStop();
            own.sequencer.stop();
            release();
            return;
        }
        own.flush();
        errands.serve(own.sequencer);
    }

    RuntimeException fail(Throwable cause) {
        lifecycle.fail(name, runner().entryContext().sequence(), cause);
        release();
        if (cause.getCause() instanceof InterruptedException) {
            Thread.currentThread().interrupt();
        }
        return lifecycle.refusal();
    }

    private void release() {
        if (released) {
            return;
        }
        released = true;
        callerLock.beginStop();
        try {
            version.close();
        } finally {
            version.jobContext().release();
        }
    }

    private final class Caller implements InputChannel {
        private final IdleStrategy backOff = new BackoffIdleStrategy();
        private final JobInput input;
        private final int port;

        /** Once it is true it stays so, since an update keeps every reply. */
        private boolean answers;

        private @Nullable RequestDraft draft;

        private long stampNs;

        Caller(JobInput input, int port) {
            this.input = input;
            this.port = port;
        }

        @Override
        public boolean offer(int kind, long value, @Nullable FlatRow row, long timeoutNs) {
            if (!begin(timeoutNs)) {
                return false;
            }
            try {
                Sequencer sequencer = version.sequencer;
                sequencer.processFrom(kind, port, value, row);
                finish(sequencer);
                return true;
            } catch (Throwable cause) {
                throw fail(cause);
            } finally {
                callerLock.release();
            }
        }

        @Override
        public RowChannel rows() {
            return rows(InputChannel.super.rows());
        }

        @Override
        public RowChannel rows(RowChannel known) {
            return isDirect ? (input.isSpecialized() ? specializedCalls : sharedCalls)[input.index()] : known;
        }

        @Override
        public boolean offer(EntryBatch batch, long timeoutNs) {
            if (!begin(timeoutNs)) {
                return false;
            }
            try {
                Sequencer sequencer = version.sequencer;
                UnsafeBuffer bytes = batch.buffer();
                for (int at = 0;
                        at < batch.lengthBytes();
                        at += RingEntries.sizeBytes(RingEntries.rowLength(bytes, at))) {
                    sequencer.offer(bytes, at);
                }
                sequencer.commit();
                finish(sequencer);
                return true;
            } catch (Throwable cause) {
                throw fail(cause);
            } finally {
                callerLock.release();
            }
        }

        @Override
        public Verdict check(FlatRow row, @Nullable CharSequence requestId, FlatRow answer, CheckReceipt receipt) {
            requireReply(answer);
            FlatRow request = requestId == null ? null : draft().of(requestId, row);
            begin(RingWriter.FOREVER_NS);
            try {
                InlineVersion own = version;
                Sequencer sequencer = own.sequencer;
                EntryContext entryContext = sequencer.runner().entryContext();
                ReplyTarget reply = Objects.requireNonNull(own.sinkWriters().reply());
                answer.reset();
                if (request != null) {
                    RequestMemory requests =
                            Objects.requireNonNull(sequencer.runner().requests());
                    long nowNs = own.jobContext().clock().readNs();
                    long first = requests.find(request, nowNs);
                    if (first != StateStore.NONE) {
                        sequencer.stamp(LatencyRecorder.NO_STAMP);
                        Verdict recalled = requests.recall(first, request, answer);
                        input.counters().repeats().increment();
                        receipt.fill(requests.sequenceOf(first), true);
                        return recalled;
                    }
                    sequencer.offerFrom(EntryKind.REQUEST, port, nowNs, request);
                }
                reply.expect(answer, entryContext);
                sequencer.processFrom(EntryKind.ROW, port, EntryKind.NO_POSITION, row);
                Verdict verdict = reply.finish() ? Verdict.ANSWERED : entryContext.verdict();
                long sequence = entryContext.sequence();
                finish(sequencer);
                receipt.fill(sequence, false);
                return verdict;
            } catch (RequestConflictException refused) {
                throw refused;
            } catch (Throwable cause) {
                throw fail(cause);
            } finally {
                callerLock.release();
            }
        }

        @Override
        public void stamp(long newStampNs) {
            stampNs = newStampNs;
        }

        private boolean begin(long timeoutNs) {
            long ownStampNs = stampNs;
            stampNs = LatencyRecorder.NO_STAMP;
            boolean taken = callerLock.take(backOff, timeoutNs);
            if (taken) {
                version.sequencer.stamp(ownStampNs);
            }
            return taken;
        }

        private void finish(Sequencer sequencer) {
            sequencer.stamp(LatencyRecorder.NO_STAMP);
            finishCall();
        }

        /** Made once, since an update can't stop a job from remembering requests. */
        private RequestDraft draft() {
            if (draft == null) {
                JobContext jobContext = version.jobContext();
                if (jobContext.plan().requestsKeptNs() == 0) {
                    throw new IllegalStateException(
                            "job '" + name
                                    + "' remembers no request ids: say for how long it should, with pipeline.rememberRequests(duration)");
                }
                draft = new RequestDraft(
                        input.latest().lastingName(), input.node().schema());
            }
            return draft;
        }

        private void requireReply(FlatRow answer) {
            SinkWriters sinkWriters = version.sinkWriters();
            ReplyTarget reply = sinkWriters.reply();
            answers = answers || sinkWriters.repliesTo(input.latest().node());
            if (reply == null || !answers) {
                throw new IllegalStateException(
                        "no row of '" + input.name() + "' can reach an answer: end one of its streams with reply()");
            }
            if (!reply.schema().equals(answer.schema())) {
                throw new IllegalArgumentException("the answer row has (" + answer.schema() + ") but the reply has ("
                        + reply.schema() + "): make it with the replying stream's schema().newRow()");
            }
        }
    }
}
