package io.millrace.engine.internal.job;

import io.millrace.engine.JobFailedException;
import io.millrace.engine.JobState;
import io.millrace.engine.internal.flow.Failures;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A job's state and its first failure. Any thread may use it. */
final class Lifecycle {
    private final String name;
    private final CountDownLatch ended = new CountDownLatch(1);
    private final AtomicReference<@Nullable Runnable> onEnd = new AtomicReference<>();
    private volatile JobState state = JobState.STARTING;
    private volatile @Nullable JobFailedException failure;

    Lifecycle(String name) {
        this.name = name;
    }

    JobState state() {
        return state;
    }

    boolean isRunning() {
        return state == JobState.RUNNING;
    }

    boolean hasFailed() {
        return state == JobState.FAILED;
    }

    Optional<JobFailedException> failure() {
        return Optional.ofNullable(failure).map(Failures::again);
    }

    /** Moves on to this state, unless the job is past it. */
    synchronized void advanceTo(JobState next) {
        if (next.compareTo(state) > 0) {
            state = next;
        }
    }

    /** Records a failure. Later ones hang on the first as suppressed. */
    synchronized void fail(JobFailedException cause) {
        if (state == JobState.STOPPED) {
            return;
        }
        if (failure == null) {
            failure = cause;
        } else if (failure != cause) {
            failure.addSuppressed(cause);
        }
        state = JobState.FAILED;
    }

    /** Records whatever escaped from a stage. Steps name their own failures, and anything else goes under the stage's name. */
    void fail(String stage, long sequence, Throwable cause) {
        fail(cause instanceof JobFailedException named ? named : Failures.of(stage, sequence, null, cause));
    }

    /** Notes that the job has finished, or that nobody is to wait for it any longer. */
    void end() {
        advanceTo(JobState.STOPPED);
        ended.countDown();
        runOnEnd();
    }

    /** Sets the one action to run once the job has ended. */
    void whenEnded(Runnable action) {
        onEnd.set(action);
        if (ended.getCount() == 0) {
            runOnEnd();
        }
    }

    private void runOnEnd() {
        Optional.ofNullable(onEnd.getAndSet(null)).ifPresent(Runnable::run);
    }

    void awaitEnd() throws InterruptedException {
        ended.await();
    }

    /** An interrupt doesn't cut this wait short, since that would lose accepted rows. It is kept for the caller. */
    boolean awaitEnd(long timeoutNs) {
        long startNs = System.nanoTime();
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    return ended.await(timeoutNs - (System.nanoTime() - startNs), TimeUnit.NANOSECONDS);
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    void throwIfFailed() {
        if (failure != null) {
            throw Failures.again(failure);
        }
    }

    /** What a producer gets from a job that takes no more rows. */
    RuntimeException refusal() {
        JobFailedException cause = failure;
        return cause != null
                ? Failures.again(cause)
                : new IllegalStateException(
                        "job '" + name + "' is closed and takes no more rows: stop publishing before close()");
    }

    IllegalStateException fromCallback(String action) {
        return new IllegalStateException("a callback of job '" + name + "' tried to " + action
                + " that job, which would then wait for itself: hand the work to another thread");
    }

    IllegalStateException interrupted() {
        return new IllegalStateException(
                "the thread was interrupted while it waited to publish to job '" + name + "': nothing was published");
    }
}
