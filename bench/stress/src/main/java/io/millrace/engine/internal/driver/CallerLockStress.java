package io.millrace.engine.internal.driver;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.millrace.engine.JobState;
import io.millrace.engine.internal.lifecycle.JobLifecycle;
import java.util.concurrent.atomic.AtomicInteger;
import org.agrona.concurrent.BusySpinIdleStrategy;
import org.jspecify.annotations.NullMarked;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

/** What the lock of an inline job promises. The lock is not public, so these tests share its package. */
@NullMarked
public final class CallerLockStress {

    private CallerLockStress() {}

    /** The lock is released with no full fence, and the next holder must still see all that the last one wrote. */
    @JCStressTest
    @Outcome(
            id = {"1, 2", "2, 1"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "Two callers were inside, or a write was not seen")
    @State
    public static class TwoProducers {
        private final CallerLock lock = new CallerLock(running(), false);
        private int rows;

        @Actor
        public void one(II_Result result) {
            result.r1 = publish();
        }

        @Actor
        public void two(II_Result result) {
            result.r2 = publish();
        }

        private int publish() {
            if (!lock.take(BusySpinIdleStrategy.INSTANCE, Long.MAX_VALUE)) {
                return -1;
            }
            int number = ++rows;
            lock.release();
            return number;
        }
    }

    /** A single-threaded job takes one thread for its caller, and refuses the other. */
    @JCStressTest
    @Outcome(
            id = {"1, 0", "0, 1"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "Both were let in, or neither")
    @State
    public static class SingleThreaded {
        private final CallerLock lock = new CallerLock(running(), true);

        /** The caller has to outlive the other's attempt, since a thread that has ended leaves its place. */
        private final AtomicInteger attempts = new AtomicInteger();

        @Actor
        public void one(II_Result result) {
            result.r1 = publish();
        }

        @Actor
        public void two(II_Result result) {
            result.r2 = publish();
        }

        private int publish() {
            try {
                lock.take(BusySpinIdleStrategy.INSTANCE, Long.MAX_VALUE);
                lock.release();
                return 1;
            } catch (IllegalStateException refused) {
                return 0;
            } finally {
                attempts.incrementAndGet();
                while (attempts.get() < 2) {
                    Thread.onSpinWait();
                }
            }
        }
    }

    /** Once a closing thread has had the lock, no producer gets in. */
    @JCStressTest
    @Outcome(
            id = {"0, 0", "1, 1"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "A row got in after the close")
    @State
    public static class Close {
        private final JobLifecycle lifecycle = running();
        private final CallerLock lock = new CallerLock(lifecycle, false);
        private int rows;

        @Actor
        public void publish(II_Result result) {
            if (lock.tryTake()) {
                result.r1 = ++rows;
                lock.release();
            }
        }

        @Actor
        public void close(II_Result result) {
            lifecycle.advanceTo(JobState.STOPPING);
            result.r2 = lock.takeWithin(Long.MAX_VALUE) ? rows : -1;
            lock.release();
        }
    }

    private static JobLifecycle running() {
        JobLifecycle lifecycle = new JobLifecycle("stress");
        lifecycle.advanceTo(JobState.RUNNING);
        return lifecycle;
    }
}
