package io.millrace.engine.internal.job;

import io.millrace.engine.JobFailedException;
import io.millrace.engine.JobState;
import io.millrace.engine.Verdict;
import io.millrace.engine.internal.flow.Input;
import io.millrace.engine.internal.flow.Outlet;
import io.millrace.engine.internal.flow.Reply;
import io.millrace.engine.internal.flow.Sequencer;
import io.millrace.engine.internal.flow.Trace;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.operators.internal.Durations;
import io.millrace.ringbuffer.internal.Entries;
import io.millrace.ringbuffer.internal.EntryBatch;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.PagePool;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.agrona.concurrent.BackoffIdleStrategy;
import org.agrona.concurrent.IdleStrategy;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Runs a job on its callers' threads. They take turns through one atomic word, which holds the id of the thread inside; a caller that
 * finds it taken backs off, and notices a close or a failure while it waits.
 */
final class InlineDriver implements Driver {
    private static final long NOBODY = 0;

    private final String name;
    private final Lifecycle lifecycle;
    private final PagePool pool;
    private final Outlets outlets;
    private final Outlet[] sinks;
    private final Sequencer sequencer;
    private final AtomicBoolean stopping = new AtomicBoolean();
    private final AtomicLong turn = new AtomicLong(NOBODY);

    InlineDriver(Plan plan, Lifecycle lifecycle, PagePool pool, Outlets outlets) {
        this.name = plan.name();
        this.lifecycle = lifecycle;
        this.pool = pool;
        this.outlets = outlets;
        this.sinks = outlets.of(plan.stages().get(0));
        this.sequencer = new Sequencer(plan, pool, outlets::direct);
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
        lifecycle.advanceTo(JobState.RUNNING);
    }

    @Override
    public Intake newIntake() {
        return new Caller();
    }

    @Override
    public boolean isInCallback() {
        return turn.get() == threadId();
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
        lifecycle.fail(new JobFailedException(
                "job '" + name + "' did not close within " + Durations.spell(timeout)
                        + ", because a caller is still inside a callback; its open windows are not drained: unblock the sink, or raise closeTimeout",
                name,
                0,
                null));
        lifecycle.end();
    }

    private boolean finishWithin(long timeoutNs) {
        long startNs = System.nanoTime();
        IdleStrategy backOff = new BackoffIdleStrategy();
        while (!turn.compareAndSet(NOBODY, threadId())) {
            if (System.nanoTime() - startNs > timeoutNs) {
                return false;
            }
            backOff.idle();
        }
        try {
            if (!lifecycle.hasFailed()) {
                sequencer.endInputs();
            }
        } catch (Throwable cause) {
            lifecycle.fail(name, sequencer.trace().sequence(), cause);
        } finally {
            release();
            turn.set(NOBODY);
        }
        return true;
    }

    private RuntimeException fail(Throwable cause) {
        lifecycle.fail(name, sequencer.trace().sequence(), cause);
        release();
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

    @SuppressWarnings("deprecation") // Its successor needs Java 19.
    private static long threadId() {
        return Thread.currentThread().getId();
    }

    private final class Caller implements Intake {
        private final IdleStrategy backOff = new BackoffIdleStrategy();

        @Override
        public boolean offer(int kind, Input input, long value, @Nullable FlatRow row, long timeoutNs) {
            takeTurn();
            try {
                sequencer.onEntry(kind, input, value, row);
                flush();
                return true;
            } catch (Throwable cause) {
                throw fail(cause);
            } finally {
                turn.setRelease(NOBODY);
            }
        }

        @Override
        public boolean offer(EntryBatch batch, long timeoutNs) {
            takeTurn();
            try {
                UnsafeBuffer bytes = batch.buffer();
                for (int at = 0; at < batch.lengthBytes(); at += Entries.sizeBytes(Entries.rowLength(bytes, at))) {
                    sequencer.onEntry(bytes, at);
                }
                flush();
                return true;
            } catch (Throwable cause) {
                throw fail(cause);
            } finally {
                turn.setRelease(NOBODY);
            }
        }

        @Override
        public Verdict check(Input input, FlatRow row, FlatRow answer) {
            Reply reply = replyFor(answer);
            takeTurn();
            try {
                answer.reset();
                reply.expect(answer);
                Verdict verdict = sequencer.onRow(input, row, Trace.NO_POSITION);
                flush();
                return reply.finish() ? Verdict.ANSWERED : verdict;
            } catch (Throwable cause) {
                throw fail(cause);
            } finally {
                turn.setRelease(NOBODY);
            }
        }

        private Reply replyFor(FlatRow answer) {
            Reply reply = outlets.reply();
            if (reply == null) {
                throw new IllegalStateException(
                        "job '" + name + "' has no answer for a check: end one of its streams with reply()");
            }
            if (!reply.schema().equals(answer.schema())) {
                throw new IllegalArgumentException("the answer row has (" + answer.schema() + ") but the reply has ("
                        + reply.schema() + "): make it with the replying stream's schema().newRow()");
            }
            return reply;
        }

        private void flush() {
            for (Outlet sink : sinks) {
                sink.flush();
            }
        }

        private void takeTurn() {
            if (!turn.compareAndSet(NOBODY, threadId())) {
                awaitTurn();
            }
            if (!lifecycle.isRunning()) {
                turn.setRelease(NOBODY);
                throw lifecycle.refusal();
            }
        }

        private void awaitTurn() {
            if (isInCallback()) {
                throw lifecycle.fromCallback("publish to");
            }
            backOff.reset();
            while (turn.get() != NOBODY || !turn.compareAndSet(NOBODY, threadId())) {
                if (!lifecycle.isRunning()) {
                    throw lifecycle.refusal();
                }
                if (Thread.currentThread().isInterrupted()) {
                    throw lifecycle.interrupted();
                }
                backOff.idle();
            }
        }
    }
}
