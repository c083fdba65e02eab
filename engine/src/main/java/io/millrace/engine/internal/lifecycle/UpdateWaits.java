package io.millrace.engine.internal.lifecycle;

import io.millrace.engine.JobFailedException;
import io.millrace.operators.internal.Durations;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;

/** How a job that closes waits for an update, which a user's source, sink or function can hold up for ever. */
public final class UpdateWaits {
    private UpdateWaits() {}

    /** An interrupt doesn't cut the wait short, and is kept for the caller. */
    public static boolean tryLock(Lock updating, Duration timeout) {
        long timeoutNs = TimeUnit.NANOSECONDS.convert(timeout);
        long startNs = System.nanoTime();
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    return updating.tryLock(timeoutNs - (System.nanoTime() - startNs), TimeUnit.NANOSECONDS);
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

    public static JobFailedException timedOut(String job, Duration timeout) {
        return new JobFailedException(
                "job '" + job + "' did not close within " + Durations.spell(timeout)
                        + ", because an update is still inside a source, a sink or a function: unblock that, or raise closeTimeout",
                job,
                0,
                null);
    }
}
