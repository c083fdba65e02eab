package io.millrace.engine.internal.driver;

import io.millrace.engine.JobFailedException;
import io.millrace.engine.JobState;
import io.millrace.engine.StageMetrics;
import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.input.JobInput;
import io.millrace.engine.internal.lifecycle.JobLifecycle;
import io.millrace.engine.internal.lifecycle.JobThreads;
import io.millrace.engine.internal.metrics.MetricsSnapshot;
import io.millrace.engine.internal.publish.InliningBarrier;
import io.millrace.engine.internal.publish.InputChannel;
import io.millrace.engine.internal.publish.RowChannel;
import io.millrace.engine.internal.runner.StageRunner;
import io.millrace.engine.internal.sequence.ClockTicker;
import io.millrace.engine.internal.sequence.Sequencer;
import io.millrace.operators.internal.Durations;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** Runs a job on its callers' threads, one at a time, under a {@link CallerLock}. If it replies, each sink that may block has a thread of its own. */
public final class InlineDriver implements JobDriver {
    private final String name;
    private final JobLifecycle lifecycle;
    private final AtomicBoolean stopping = new AtomicBoolean();
    private final CallerLock callerLock;
    private final CallerErrands errands = new CallerErrands();
    private final Runnable stopSoon;
    private final boolean isDirect;

    private final RowChannel[] sharedCalls;
    private final RowChannel[] specializedCalls;
    private volatile InlineVersion version;

    /** Whether a call has more to do than its row: results to flush, inputs to end, a clock to read, or replies to look for. */
    private boolean unfinished;

    private boolean released;

    /** {@code stopSoon} stops the job after a failure on a sink's thread, and doesn't wait for that. */
    public InlineDriver(JobContext jobContext, SinkWriters sinkWriters, Runnable stopSoon) {
        this.stopSoon = stopSoon;
        this.name = jobContext.plan().name();
        this.lifecycle = jobContext.lifecycle();
        this.version = new InlineVersion(this, jobContext, sinkWriters, Sequencer::new);
        StageRunner runner = version.runner();
        // The quick way in would notice neither a sink's thread that has failed, nor one that publishes.
        this.isDirect = version.sequencer.isDirect() && version.sinkThreads.isEmpty();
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
    public InlineVersion version() {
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

    JobLifecycle lifecycle() {
        return lifecycle;
    }

    /** The failure of a version that an update is still building is not the job's. */
    void onSinkThreadFailed() {
        if (lifecycle.hasFailed()) {
            stopSoon.run();
        }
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
        StageMetrics callers = new MetricsSnapshot.Stage(
                "inline", 0, 0, Duration.ofNanos(callerLock.blockedNs().sum()));
        return Stream.concat(Stream.of(callers), version.sinkThreads.metrics()).toList();
    }

    @Override
    public void start() {
        try {
            version.sinkThreads.start();
            version.sinkWriters().openAll();
            version.sinkThreads.begin();
            version.sequencer.begin();
            version.flush();
            unfinished = true;
            lifecycle.advanceTo(JobState.RUNNING);
            if (runner().entryContext().isEnding()) {
                finishSlowly();
            }
        } catch (Throwable cause) {
            RuntimeException failure = fail(cause);
            // The next start needs the journal, which the last of the sinks' threads lets go.
            lifecycle.awaitEnd(TimeUnit.NANOSECONDS.convert(
                    version.jobContext().plan().settings().closeTimeout()));
            throw failure;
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
        return new InlineCaller(this, callerLock, input, port);
    }

    /** The quickest way in for an input's rows, or else the known one. */
    RowChannel rowsOf(JobInput input, RowChannel known) {
        return isDirect ? (input.isSpecialized() ? specializedCalls : sharedCalls)[input.index()] : known;
    }

    @Override
    public boolean isInCallback() {
        return callerLock.isMine() || StageThread.isCurrentOf(lifecycle);
    }

    @Override
    public void stop(Duration timeout) {
        long timeoutNs = TimeUnit.NANOSECONDS.convert(timeout);
        callerLock.beginStop();
        lifecycle.advanceTo(JobState.STOPPING);
        if (!stopping.getAndSet(true)) {
            if (!version.sinkThreads.isEmpty()) {
                // The last results may meet a full ring, where no timeout holds.
                finishApart();
            } else if (!finishWithin(timeoutNs)) {
                timeOut(timeout);
                // The state can be freed only once the stuck caller has left it.
                finishApart();
            }
        }
        if (!lifecycle.awaitEnd(timeoutNs)) {
            timeOut(timeout);
        }
    }

    private void finishApart() {
        JobThreads.helper("millrace-" + name + "-closer", () -> finishWithin(Long.MAX_VALUE))
                .start();
    }

    private void timeOut(Duration timeout) {
        version.sinkWriters().abandonAll();
        lifecycle.fail(new JobFailedException(
                "job '" + name + "' did not close within " + Durations.spell(timeout)
                        + (version.sinkThreads.isEmpty()
                                ? ", because a caller is still inside a callback; its open windows are not drained"
                                : ", because a sink or a caller is still busy; "
                                        + version.sinkThreads
                                                .metrics()
                                                .mapToLong(StageMetrics::ringDepth)
                                                .sum() + " ring slots are not drained")
                        + ": unblock the sink, or raise closeTimeout",
                name,
                0,
                null));
        version.sinkThreads.abandon();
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
            if (version.sinkThreads.isEmpty()) {
                version.jobContext().release();
            } else {
                // No caller waits for the sinks to drain.
                JobThreads.helper("millrace-" + name + "-closer", () -> {
                            version.sinkThreads.finished.join();
                            version.jobContext().release();
                        })
                        .start();
            }
        }
    }
}
