package io.millrace.engine.internal.job;

import io.millrace.engine.JobFailedException;
import io.millrace.engine.JobState;
import io.millrace.engine.StageMetrics;
import io.millrace.engine.Verdict;
import io.millrace.engine.internal.flow.EntryKind;
import io.millrace.engine.internal.flow.Holding;
import io.millrace.engine.internal.flow.Input;
import io.millrace.engine.internal.flow.JobParts;
import io.millrace.engine.internal.flow.Journaling;
import io.millrace.engine.internal.flow.Lifecycle;
import io.millrace.engine.internal.flow.Outlet;
import io.millrace.engine.internal.flow.Replies;
import io.millrace.engine.internal.flow.Reply;
import io.millrace.engine.internal.flow.RowTarget;
import io.millrace.engine.internal.flow.Sequencer;
import io.millrace.engine.internal.flow.StageHost;
import io.millrace.engine.internal.flow.Threads;
import io.millrace.engine.internal.flow.Ticker;
import io.millrace.engine.internal.flow.Trace;
import io.millrace.engine.internal.flow.Wiring;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.metrics.Latency;
import io.millrace.engine.internal.metrics.Metrics;
import io.millrace.operators.internal.Durations;
import io.millrace.ringbuffer.internal.Entries;
import io.millrace.ringbuffer.internal.EntryBatch;
import io.millrace.ringbuffer.internal.RingWriter;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.PagePool;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.agrona.concurrent.BackoffIdleStrategy;
import org.agrona.concurrent.IdleStrategy;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Runs a job on its callers' threads, one {@link Turn} at a time. */
final class InlineDriver implements Driver, StageHost {

    private final String name;
    private final Lifecycle lifecycle;
    private final PagePool pool;
    private final Outlets outlets;
    private final Outlet[] sinks;
    private final Sequencer sequencer;
    private final AtomicBoolean stopping = new AtomicBoolean();
    private final Turn turn;
    private final @Nullable Journaling journaling;
    private final @Nullable Ticker ticker;
    private final @Nullable Replies replies;
    private final RowIntake[] sharedCalls;
    private final RowIntake[] specializedCalls;

    /** Whether a call has more to do than its row: results to flush, inputs to end, a clock to read, or replies to look for. */
    private boolean unfinished;

    private boolean released;
    private volatile boolean endsInputs;

    InlineDriver(JobParts parts, Outlets outlets) {
        this.name = parts.plan().name();
        this.lifecycle = parts.lifecycle();
        this.pool = parts.pool();
        this.outlets = outlets;
        this.sinks = outlets.of(parts.plan().stages().get(0));
        this.journaling = parts.journaling();
        Holding holding = parts.newHolding();
        holding.outlets.addAll(List.of(sinks));
        this.sequencer = new Sequencer(new Wiring(parts, 0, new Trace(parts), holding, this, null));
        this.ticker = sequencer.ticker();
        this.replies = sequencer.replies();
        this.turn = new Turn(lifecycle, parts.plan().settings().singleThreaded());
        this.sharedCalls = new RowIntake[sequencer.inputs().size()];
        this.specializedCalls = new RowIntake[sharedCalls.length];
        for (Input input : sequencer.inputs()) {
            RowIntake call = InlineCall.of(this, turn, input);
            sharedCalls[input.index()] = parts.isWarm() ? WarmCall.of(input, call) : call;
            specializedCalls[input.index()] = journaling == null && parts.specializes()
                    ? parts.specialized(call, RowIntake.class)
                    : sharedCalls[input.index()];
        }
    }

    @Override
    public RowTarget targetOf(SinkNode node) {
        RowTarget target = outlets.direct(node);
        if (!node.flushes()) {
            return target;
        }
        return (row, sequence, revision, stampNs) -> {
            unfinished = true;
            target.accept(row, sequence, revision, stampNs);
        };
    }

    @Override
    public void flush() {
        for (Outlet sink : sinks) {
            sink.flush();
        }
    }

    @Override
    public void onEnding() {
        unfinished = true;
    }

    @Override
    public void endInputsAtStop() {
        endsInputs = true;
    }

    @Override
    public void ask(Consumer<Sequencer> request) {
        if (!turn.takeUnlessStopped()) {
            return;
        }
        try {
            request.accept(sequencer);
        } catch (Throwable cause) {
            throw fail(cause);
        } finally {
            turn.release();
        }
    }

    @Override
    public List<StageMetrics> stages() {
        return List.of(new Metrics.Stage(
                "inline", 0, 0, Duration.ofNanos(turn.blockedNs().sum())));
    }

    @Override
    public Sequencer sequencer() {
        return sequencer;
    }

    @Override
    public void start() {
        try {
            outlets.openAll();
            sequencer.begin();
            flush();
            unfinished = true;
            lifecycle.advanceTo(JobState.RUNNING);
            if (sequencer.trace().isEnding()) {
                finishSlowly();
            }
        } catch (Throwable cause) {
            throw fail(cause);
        }
    }

    @Override
    public void poll() {
        if ((ticker == null && replies == null) || !turn.tryTake()) {
            return;
        }
        try {
            tick(true);
            finishCall();
        } catch (Throwable cause) {
            throw fail(cause);
        } finally {
            turn.release();
        }
    }

    @Override
    public Intake newIntake(Input input) {
        return new Caller(input);
    }

    @Override
    public boolean isInCallback() {
        return turn.isMine();
    }

    @Override
    public void stop(Duration timeout) {
        long timeoutNs = TimeUnit.NANOSECONDS.convert(timeout);
        turn.beginStop();
        lifecycle.advanceTo(JobState.STOPPING);
        if (stopping.getAndSet(true)) {
            if (!lifecycle.awaitEnd(timeoutNs)) {
                timeOut(timeout);
            }
        } else if (!finishWithin(timeoutNs)) {
            timeOut(timeout);
            // The state can be freed only once the stuck caller has left it.
            Threads.helper("millrace-" + name + "-closer", () -> finishWithin(Long.MAX_VALUE))
                    .start();
        }
    }

    private void timeOut(Duration timeout) {
        outlets.abandonAll();
        lifecycle.fail(new JobFailedException(
                "job '" + name + "' did not close within " + Durations.spell(timeout)
                        + ", because a caller is still inside a callback; its open windows are not drained: unblock the sink, or raise closeTimeout",
                name,
                0,
                null));
        lifecycle.end();
    }

    private boolean finishWithin(long timeoutNs) {
        if (!turn.takeWithin(timeoutNs)) {
            return false;
        }
        // A pending interrupt would fail the sinks that take the last windows. It is kept for the caller.
        boolean interrupted = Thread.interrupted();
        try {
            if (!lifecycle.hasFailed() && !released) {
                sequencer.stop(endsInputs);
            }
        } catch (Throwable cause) {
            lifecycle.fail(name, sequencer.trace().sequence(), cause);
        } finally {
            release();
            turn.release();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
        return true;
    }

    /** What ends every caller's turn. Time moves after the row, so that a feed that was held up doesn't find itself idle. */
    void finishCall() {
        if (unfinished) {
            finishSlowly();
        }
    }

    private void tick(boolean eager) {
        long nowNs = ticker == null ? Ticker.NOT_DUE : ticker.begin(eager);
        if (ticker != null && nowNs != Ticker.NOT_DUE) {
            ticker.tick(nowNs);
        }
    }

    private void finishSlowly() {
        tick(false);
        if (replies != null) {
            replies.catchUp();
        }
        unfinished = ticker != null || replies != null;
        if (sequencer.trace().isEnding()) {
            lifecycle.advanceTo(JobState.STOPPING);
            sequencer.stop(true);
            release();
            return;
        }
        flush();
    }

    RuntimeException fail(Throwable cause) {
        lifecycle.fail(name, sequencer.trace().sequence(), cause);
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
        turn.beginStop();
        try (pool;
                sequencer) {
            Outlets.close(sinks, lifecycle);
        } finally {
            if (journaling != null) {
                journaling.close();
            }
            lifecycle.end();
        }
    }

    private final class Caller implements Intake {
        private final IdleStrategy backOff = new BackoffIdleStrategy();
        private final Input input;
        private final boolean answers;
        private long stampNs;

        Caller(Input input) {
            this.input = input;
            this.answers = outlets.repliesTo(input.node());
        }

        @Override
        public boolean offer(int kind, long value, @Nullable FlatRow row, long timeoutNs) {
            if (!begin(timeoutNs)) {
                return false;
            }
            try {
                sequencer.offer(kind, input.index(), value, row);
                finish();
                return true;
            } catch (Throwable cause) {
                throw fail(cause);
            } finally {
                turn.release();
            }
        }

        @Override
        public RowIntake rows() {
            return rows(Intake.super.rows());
        }

        @Override
        public RowIntake rows(RowIntake known) {
            return journaling != null ? known : (input.isSpecialized() ? specializedCalls : sharedCalls)[input.index()];
        }

        @Override
        public boolean offer(EntryBatch batch, long timeoutNs) {
            if (!begin(timeoutNs)) {
                return false;
            }
            try {
                UnsafeBuffer bytes = batch.buffer();
                for (int at = 0; at < batch.lengthBytes(); at += Entries.sizeBytes(Entries.rowLength(bytes, at))) {
                    sequencer.offer(bytes, at);
                }
                finish();
                return true;
            } catch (Throwable cause) {
                throw fail(cause);
            } finally {
                turn.release();
            }
        }

        @Override
        public Verdict check(FlatRow row, FlatRow answer) {
            Reply reply = replyFor(answer);
            begin(RingWriter.FOREVER_NS);
            try {
                answer.reset();
                reply.expect(answer, sequencer.trace());
                sequencer.offer(EntryKind.ROW, input.index(), EntryKind.NO_POSITION, row);
                sequencer.commit();
                Verdict verdict =
                        reply.finish() ? Verdict.ANSWERED : sequencer.trace().verdict();
                finish();
                return verdict;
            } catch (Throwable cause) {
                throw fail(cause);
            } finally {
                turn.release();
            }
        }

        @Override
        public void stamp(long newStampNs) {
            stampNs = newStampNs;
        }

        private boolean begin(long timeoutNs) {
            long ownStampNs = stampNs;
            stampNs = Latency.NO_STAMP;
            boolean taken = turn.take(backOff, timeoutNs);
            if (taken) {
                sequencer.stamp(ownStampNs);
            }
            return taken;
        }

        private void finish() {
            sequencer.commit();
            sequencer.stamp(Latency.NO_STAMP);
            finishCall();
        }

        private Reply replyFor(FlatRow answer) {
            Reply reply = outlets.reply();
            if (reply == null || !answers) {
                throw new IllegalStateException(
                        "no row of '" + input.name() + "' can reach an answer: end one of its streams with reply()");
            }
            if (!reply.schema().equals(answer.schema())) {
                throw new IllegalArgumentException("the answer row has (" + answer.schema() + ") but the reply has ("
                        + reply.schema() + "): make it with the replying stream's schema().newRow()");
            }
            return reply;
        }
    }
}
