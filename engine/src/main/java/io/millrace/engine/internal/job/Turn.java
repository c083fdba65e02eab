package io.millrace.engine.internal.job;

import java.util.concurrent.atomic.AtomicLong;
import org.agrona.concurrent.BackoffIdleStrategy;
import org.agrona.concurrent.IdleStrategy;

/**
 * Lets one thread at a time into an inline job. A caller that finds it taken backs off, and notices a close or a failure while it waits.
 *
 * @param holder the id of the thread inside, or 0
 */
record Turn(Lifecycle lifecycle, AtomicLong holder) {
    private static final long NOBODY = 0;

    Turn(Lifecycle lifecycle) {
        this(lifecycle, new AtomicLong(NOBODY));
    }

    /** Takes the turn for a producer, or throws if the job takes no more rows. */
    void take(IdleStrategy backOff) {
        if (!holder.compareAndSet(NOBODY, threadId())) {
            await(backOff);
        }
        if (!lifecycle.isRunning()) {
            release();
            throw lifecycle.refusal();
        }
    }

    /** Takes the turn if it is free and the job runs. */
    boolean tryTake() {
        boolean taken = holder.compareAndSet(NOBODY, threadId());
        if (taken && !lifecycle.isRunning()) {
            release();
            return false;
        }
        return taken;
    }

    /** Takes the turn whatever the job's state, and says whether it did so in time. */
    boolean takeWithin(long timeoutNs) {
        long startNs = System.nanoTime();
        IdleStrategy backOff = new BackoffIdleStrategy();
        while (!holder.compareAndSet(NOBODY, threadId())) {
            if (System.nanoTime() - startNs > timeoutNs) {
                return false;
            }
            backOff.idle();
        }
        return true;
    }

    void release() {
        holder.setRelease(NOBODY);
    }

    boolean isMine() {
        return holder.get() == threadId();
    }

    private void await(IdleStrategy backOff) {
        if (isMine()) {
            throw lifecycle.fromCallback("publish to");
        }
        backOff.reset();
        while (holder.get() != NOBODY || !holder.compareAndSet(NOBODY, threadId())) {
            if (!lifecycle.isRunning()) {
                throw lifecycle.refusal();
            }
            if (Thread.currentThread().isInterrupted()) {
                throw lifecycle.interrupted();
            }
            backOff.idle();
        }
    }

    @SuppressWarnings("deprecation") // Its successor needs Java 19.
    private static long threadId() {
        return Thread.currentThread().getId();
    }
}
