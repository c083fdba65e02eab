package io.millrace.engine.internal.lifecycle;

import io.millrace.engine.JobFailedException;
import io.millrace.engine.JobState;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A job's state and its first failure. Any thread may use it.
 *
 * <p>A version that an update is building has one of its own, so that its failure is not the job's. That {@linkplain #join joins} the job's at the swap.
 */
public final class JobLifecycle {

    public static final System.Logger LOG = System.getLogger("io.millrace.engine");

    private static final ThreadLocal<JobLifecycle> CALLING_JOB = new ThreadLocal<>();
    private final String name;
    private final CountDownLatch ended = new CountDownLatch(1);
    private final List<Runnable> onEnd = new ArrayList<>();
    private boolean ending;
    private int failedLevel;
    private volatile JobState state = JobState.STARTING;
    private volatile @Nullable JobFailedException failure;
    private volatile @Nullable String endedBy;
    private volatile @Nullable JobLifecycle joined;

    public JobLifecycle(String name) {
        this.name = name;
    }

    /** Makes this stand for the job's own from now on. It has not failed, and no stage is at work. */
    public void join(JobLifecycle job) {
        joined = job;
    }

    public JobState state() {
        return job().state;
    }

    public boolean isRunning() {
        return state == JobState.RUNNING || state() == JobState.RUNNING;
    }

    public boolean hasFailed() {
        return state() == JobState.FAILED;
    }

    public Optional<JobFailedException> failure() {
        return Optional.ofNullable(job().failure).map(JobFailures::again);
    }

    /** Moves on to this state, unless the job is past it. */
    public synchronized void advanceTo(JobState next) {
        if (joined != null) {
            joined.advanceTo(next);
        } else if (next.compareTo(state) > 0) {
            state = next;
        }
    }

    /** Notes the step that has ended the inputs, for producers to be told. */
    public void endedBy(String step) {
        job().endedBy = step;
    }

    /** Records a failure. Later ones hang on the first as suppressed. */
    public synchronized void fail(JobFailedException cause) {
        if (joined != null) {
            joined.fail(cause);
            return;
        }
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
    public void fail(String stage, long sequence, Throwable cause) {
        fail(named(stage, sequence, cause));
    }

    /** Records what escaped from a stage that lags behind the first. One thread would have stopped at the earliest entry that fails and, within an entry, at what it had already passed on to a later stage. */
    public synchronized void failInOrder(String stage, int level, long sequence, Throwable cause) {
        if (joined != null) {
            joined.failInOrder(stage, level, sequence, cause);
            return;
        }
        JobFailedException named = named(stage, sequence, cause);
        boolean earlier = failure != null
                && (named.sequence() < failure.sequence()
                        || (named.sequence() == failure.sequence() && level > failedLevel));
        if (earlier && !hasEnded()) {
            named.addSuppressed(failure);
            failure = named;
        }
        if (failure == null || earlier) {
            failedLevel = level;
        }
        fail(named);
    }

    /** Notes that the job has finished, or that nobody is to wait for it any longer. */
    public void end() {
        if (joined != null) {
            joined.end();
            return;
        }
        List<Runnable> actions;
        synchronized (this) {
            actions = List.copyOf(onEnd);
            onEnd.clear();
            ending = true;
        }
        actions.forEach(Runnable::run);
        advanceTo(JobState.STOPPED);
        ended.countDown();
    }

    public boolean hasEnded() {
        return job().ended.getCount() == 0;
    }

    /** Adds an action to run as the job ends, or at once if it has. */
    public void whenEnded(Runnable action) {
        if (joined != null) {
            joined.whenEnded(action);
            return;
        }
        synchronized (this) {
            if (!ending) {
                onEnd.add(action);
                return;
            }
        }
        action.run();
    }

    public void awaitEnd() throws InterruptedException {
        job().ended.await();
    }

    /** An interrupt doesn't cut this wait short, since that would lose accepted rows. It is kept for the caller. */
    public boolean awaitEnd(long timeoutNs) {
        long startNs = System.nanoTime();
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    return job().ended.await(timeoutNs - (System.nanoTime() - startNs), TimeUnit.NANOSECONDS);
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

    public void throwIfFailed() {
        JobFailedException cause = job().failure;
        if (cause != null) {
            throw JobFailures.again(cause);
        }
    }

    /** What a producer gets from a job that takes no more rows. */
    public RuntimeException refusal() {
        if (joined != null) {
            return joined.refusal();
        }
        JobFailedException cause = failure;
        return cause != null
                ? JobFailures.again(cause)
                : new IllegalStateException("job '" + name
                        + (endedBy == null
                                ? "' is closed and takes no more rows: stop publishing before close()"
                                : "' takes no more rows, since '" + endedBy
                                        + "' has all that it asked for: stop publishing once state() is not RUNNING"));
    }

    /** Whether the calling thread is inside one of the job's asynchronous calls. */
    public boolean isInCall() {
        JobLifecycle caller = CALLING_JOB.get();
        return caller != null && caller.job() == job();
    }

    /** Says that the calling thread makes this job's asynchronous calls for the rest of its life. */
    public void markCallThread() {
        CALLING_JOB.set(this);
    }

    public IllegalStateException fromCallback(String action) {
        return new IllegalStateException("a callback of job '" + name + "' tried to " + action
                + " that job, which would then wait for itself: hand the work to another thread");
    }

    public IllegalStateException interrupted() {
        return new IllegalStateException(
                "the thread was interrupted while it waited to publish to job '" + name + "': nothing was published");
    }

    private JobLifecycle job() {
        JobLifecycle job = joined;
        return job == null ? this : job;
    }

    private static JobFailedException named(String stage, long sequence, Throwable cause) {
        return cause instanceof JobFailedException named ? named : JobFailures.of(stage, sequence, null, cause);
    }
}
