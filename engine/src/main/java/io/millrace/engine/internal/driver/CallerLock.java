package io.millrace.engine.internal.driver;

import io.millrace.engine.JobFailedException;
import io.millrace.engine.internal.lifecycle.JobLifecycle;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import org.agrona.concurrent.BackoffIdleStrategy;
import org.agrona.concurrent.IdleStrategy;
import org.jspecify.annotations.Nullable;

/**
 * Lets one thread at a time into an inline job. A caller that finds it taken backs off, and notices a close or a failure while it waits.
 *
 * @param holder the id of the thread inside, or 0
 * @param starving the id of a thread that has waited long, and goes next; or 0. Without it a busy caller would win every time.
 * @param blockedNs how long producers have waited, in all
 * @param sole null unless the job is single-threaded
 */
record CallerLock(
        JobLifecycle lifecycle,
        AtomicLong holder,
        AtomicLong starving,
        LongAdder blockedNs,
        @Nullable SingleCaller sole) {
    private static final long NOBODY = 0;
    private static final long PATIENCE_NS = 20_000;

    CallerLock(JobLifecycle lifecycle, boolean singleThreaded) {
        this(
                lifecycle,
                new AtomicLong(NOBODY),
                new AtomicLong(NOBODY),
                new LongAdder(),
                singleThreaded ? new SingleCaller(lifecycle) : null);
    }

    /** Takes the lock for a producer, and says whether it did so in time. It throws if the job takes no more rows. */
    boolean take(IdleStrategy backOff, long timeoutNs) {
        if (isMine()) {
            throw lifecycle.fromCallback("publish to");
        }
        if (!tryLock() && !await(backOff, timeoutNs)) {
            return false;
        }
        if (!admit(true)) {
            throw lifecycle.refusal();
        }
        return true;
    }

    /** Takes the lock if it is free and the job runs. */
    boolean tryTake() {
        return (sole == null || !sole.isInside()) && tryLock() && admit(false);
    }

    /** Waits for the lock as a producer does, and returns false if the job stops first. */
    boolean takeUnlessStopped() {
        try {
            await(new BackoffIdleStrategy(), Long.MAX_VALUE);
        } catch (IllegalStateException | JobFailedException stoppedOrInterrupted) {
            return false;
        }
        return admit(false);
    }

    /** Takes the lock whatever the job's state, and says whether it did so in time. */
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

    /** Call it before the job stops or fails. It throws for a thread that may not stop the job. */
    void beginStop() {
        if (sole != null) {
            sole.shut();
        }
    }

    void release() {
        if (sole != null) {
            sole.afterLocking();
        }
        holder.setRelease(NOBODY);
    }

    boolean isMine() {
        return holder.get() == threadId() || (sole != null && sole.isInside());
    }

    private boolean tryLock() {
        return starving.get() == NOBODY && holder.compareAndSet(NOBODY, threadId());
    }

    /** Keeps the lock if the job runs. */
    private boolean admit(boolean publishes) {
        if (!lifecycle.isRunning()) {
            holder.setRelease(NOBODY);
            return false;
        }
        if (sole != null && !sole.onLocking(publishes)) {
            holder.setRelease(NOBODY);
            throw sole.refusal();
        }
        return true;
    }

    private boolean await(IdleStrategy backOff, long timeoutNs) {
        if (isMine()) {
            throw lifecycle.fromCallback("publish to");
        }
        long me = threadId();
        long startNs = System.nanoTime();
        backOff.reset();
        try {
            while (!isFreeFor(me) || !holder.compareAndSet(NOBODY, me)) {
                long waitedNs = System.nanoTime() - startNs;
                if (!lifecycle.isRunning()) {
                    throw lifecycle.refusal();
                }
                if (waitedNs >= timeoutNs) {
                    return false;
                }
                if (Thread.currentThread().isInterrupted()) {
                    throw lifecycle.interrupted();
                }
                if (waitedNs > PATIENCE_NS && starving.compareAndSet(NOBODY, me)) {
                    backOff.reset();
                }
                backOff.idle();
            }
            return true;
        } finally {
            starving.compareAndSet(me, NOBODY);
            blockedNs.add(System.nanoTime() - startNs);
        }
    }

    private boolean isFreeFor(long thread) {
        long next = starving.get();
        return holder.get() == NOBODY && (next == NOBODY || next == thread);
    }

    @SuppressWarnings("deprecation") // Its successor needs Java 19.
    static long threadId() {
        return Thread.currentThread().getId();
    }
}
