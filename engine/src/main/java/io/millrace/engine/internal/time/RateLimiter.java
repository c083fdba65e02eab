package io.millrace.engine.internal.time;

import io.millrace.operators.internal.Durations;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/** Spaces rows evenly in time. Any thread may use it. */
public final class RateLimiter {
    /** A thread wakes late. Rows may make up for this much, or a high rate would never be reached. */
    private static final long CATCH_UP_NS = 1_000_000;

    private static final long MAX_PARK_NS = 10_000_000;
    private static final long NEVER_USED = Long.MIN_VALUE;

    private final long intervalNs;
    private final JobClock clock;
    private final AtomicLong freeFromNs = new AtomicLong(NEVER_USED);

    public RateLimiter(long intervalNs, JobClock clock) {
        this.intervalNs = intervalNs;
        this.clock = clock;
    }

    /** Whether a row could pass now. */
    public boolean isFree() {
        return freeFromNs.get() <= clock.peekNs();
    }

    /** Books the time for some rows, and returns when it starts. */
    public long book(int rows) {
        long nowNs = clock.peekNs();
        if (clock.catchesUp()) {
            return nowNs;
        }
        long lengthNs = (long) Math.min((double) rows * intervalNs, Long.MAX_VALUE);
        while (true) {
            long freeNs = freeFromNs.get();
            long startNs = freeNs == NEVER_USED ? nowNs : Math.max(freeNs, nowNs - CATCH_UP_NS);
            if (freeFromNs.compareAndSet(freeNs, Durations.plus(startNs, lengthNs))) {
                return startNs;
            }
        }
    }

    /** Books the time for some rows and waits for it. It returns false if the caller gave up first. */
    public boolean await(int rows, BooleanSupplier givesUp) {
        long startNs = book(rows);
        for (long nowNs = clock.peekNs(); nowNs < startNs; nowNs = clock.peekNs()) {
            if (givesUp.getAsBoolean()) {
                return false;
            }
            clock.park(Math.min(startNs - nowNs, MAX_PARK_NS));
        }
        return true;
    }
}
