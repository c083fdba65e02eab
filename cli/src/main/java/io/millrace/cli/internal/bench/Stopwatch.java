package io.millrace.cli.internal.bench;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * Counts the rows that have been dealt with and, on a schedule, times each from when it was due. The thread that deals with rows
 * calls {@link #onRow} and {@link #onMoreWork}. The sender calls the rest, and changes the schedule only while no row is on its way.
 */
final class Stopwatch {
    private static final long LONGEST_NS = TimeUnit.HOURS.toNanos(1);
    private static final int DIGITS = 3;

    private final LongSupplier clockNs;
    private final AtomicLong seen = new AtomicLong();
    private volatile @Nullable Schedule schedule;

    /** When the last row's work ended. It is recorded once the next row shows that no more follows. */
    private long endNs;

    /** Rows that are due at even intervals, and their latencies. */
    record Schedule(long rowsBefore, long startNs, double intervalNs, Histogram latencyNs) {
        long dueNs(long index) {
            return startNs + (long) (index * intervalNs);
        }
    }

    Stopwatch(LongSupplier clockNs) {
        this.clockNs = clockNs;
    }

    void onRow() {
        long before = seen.getPlain();
        Schedule timed = schedule;
        if (timed != null) {
            long nowNs = clockNs.getAsLong();
            if (before > timed.rowsBefore) {
                long tookNs = endNs - timed.dueNs(before - timed.rowsBefore - 1);
                timed.latencyNs.recordValue(Math.max(0, Math.min(tookNs, LONGEST_NS)));
            }
            endNs = nowNs;
        }
        seen.setRelease(before + 1);
    }

    /** The last row has caused more, as when its time fired a window. */
    void onMoreWork() {
        if (schedule != null) {
            endNs = clockNs.getAsLong();
        }
    }

    long rowsSeen() {
        return seen.get();
    }

    /** Times the rows from now on, all but the last. */
    Schedule start(long rowsPerSecond) {
        Histogram latencyNs = new Histogram(LONGEST_NS, DIGITS);
        Schedule started = new Schedule(seen.get(), clockNs.getAsLong(), 1e9 / rowsPerSecond, latencyNs);
        schedule = started;
        return started;
    }

    void stop() {
        schedule = null;
    }
}
