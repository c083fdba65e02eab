package io.millrace.engine.internal.job;

import io.millrace.engine.JobFailedException;
import io.millrace.engine.JobState;
import io.millrace.engine.Verdict;
import io.millrace.engine.internal.flow.Input;
import io.millrace.engine.internal.flow.Outlet;
import io.millrace.engine.internal.flow.Reply;
import io.millrace.engine.internal.flow.RowTarget;
import io.millrace.engine.internal.flow.Sequencer;
import io.millrace.engine.internal.flow.Ticker;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.Specializer;
import io.millrace.ringbuffer.internal.Entries;
import io.millrace.ringbuffer.internal.EntryBatch;
import io.millrace.ringbuffer.internal.RingWriter;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.PagePool;
import java.lang.invoke.MethodHandles;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.agrona.concurrent.BackoffIdleStrategy;
import org.agrona.concurrent.IdleStrategy;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Runs a job on its callers' threads, one {@link Turn} at a time. */
final class InlineDriver implements Driver {

    private final String name;
    private final Lifecycle lifecycle;
    private final PagePool pool;
    private final Outlets outlets;
    private final Outlet[] sinks;
    private final Sequencer sequencer;
    private final AtomicBoolean stopping = new AtomicBoolean();
    private final Turn turn;
    private final @Nullable Ticker ticker;
    private final Calls[] calls;

    /** Whether a call has more to do than its row: results to flush, inputs to end, or a clock to read. */
    private boolean unfinished;

    /** The compiled path of one input. */
    interface Calls {
        RowIntake forNewCaller();
    }

    InlineDriver(Plan plan, Lifecycle lifecycle, PagePool pool, JobClock clock, Outlets outlets) {
        this.name = plan.name();
        this.lifecycle = lifecycle;
        this.pool = pool;
        this.outlets = outlets;
        this.sinks = outlets.of(plan.stages().get(0));
        this.sequencer = new Sequencer(plan, pool, clock, this::targetOf, () -> unfinished = true);
        this.ticker = sequencer.ticker();
        this.turn = new Turn(lifecycle);
        this.calls = sequencer.inputs().stream()
                .map(input -> Specializer.copyOf(
                        MethodHandles.lookup(),
                        InlineCallTemplate.class,
                        Calls.class,
                        new InlineCallTemplate.Constants(this, turn, input.path())))
                .toArray(Calls[]::new);
    }

    private RowTarget targetOf(SinkNode node) {
        RowTarget target = outlets.direct(node);
        return (row, sequence) -> {
            unfinished = true;
            target.accept(row, sequence);
        };
    }

    @Override
    public Sequencer sequencer() {
        return sequencer;
    }

    @Override
    public void start() {
        try {
            outlets.openAll();
        } catch (JobFailedException e) {
            throw fail(e);
        }
        if (ticker != null) {
            ticker.start();
            unfinished = true;
        }
        lifecycle.advanceTo(JobState.RUNNING);
    }

    @Override
    public void poll() {
        if (ticker == null || !turn.tryTake()) {
            return;
        }
        try {
            tick(ticker, true);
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
            if (!lifecycle.hasFailed()) {
                sequencer.endInputs();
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

    private static void tick(Ticker ticker, boolean eager) {
        long nowNs = ticker.begin(eager);
        if (nowNs != Ticker.NOT_DUE) {
            ticker.tick(nowNs);
        }
    }

    private void finishSlowly() {
        if (ticker != null) {
            tick(ticker, false);
        }
        unfinished = ticker != null;
        if (sequencer.trace().isEnding()) {
            lifecycle.advanceTo(JobState.STOPPING);
            sequencer.endInputs();
            release();
            return;
        }
        for (Outlet sink : sinks) {
            sink.flush();
        }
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
        try (pool;
                sequencer) {
            Outlets.close(sinks, lifecycle);
        } finally {
            lifecycle.end();
        }
    }

    private final class Caller implements Intake {
        private final IdleStrategy backOff = new BackoffIdleStrategy();
        private final Input input;
        private final boolean replies;

        Caller(Input input) {
            this.input = input;
            this.replies = outlets.repliesTo(input.node());
        }

        @Override
        public boolean offer(int kind, long value, @Nullable FlatRow row, long timeoutNs) {
            if (!turn.take(backOff, timeoutNs)) {
                return false;
            }
            try {
                sequencer.onEntry(kind, input, value, row);
                finishCall();
                return true;
            } catch (Throwable cause) {
                throw fail(cause);
            } finally {
                turn.release();
            }
        }

        @Override
        public RowIntake rows() {
            return calls[input.index()].forNewCaller();
        }

        @Override
        public boolean offer(EntryBatch batch, long timeoutNs) {
            if (!turn.take(backOff, timeoutNs)) {
                return false;
            }
            try {
                UnsafeBuffer bytes = batch.buffer();
                for (int at = 0; at < batch.lengthBytes(); at += Entries.sizeBytes(Entries.rowLength(bytes, at))) {
                    sequencer.onEntry(bytes, at);
                }
                finishCall();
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
            turn.take(backOff, RingWriter.FOREVER_NS);
            try {
                answer.reset();
                reply.expect(answer);
                input.path().onRow(row);
                Verdict verdict =
                        reply.finish() ? Verdict.ANSWERED : sequencer.trace().verdict();
                finishCall();
                return verdict;
            } catch (Throwable cause) {
                throw fail(cause);
            } finally {
                turn.release();
            }
        }

        private Reply replyFor(FlatRow answer) {
            Reply reply = outlets.reply();
            if (reply == null || !replies) {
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
