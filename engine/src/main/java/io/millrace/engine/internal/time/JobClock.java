package io.millrace.engine.internal.time;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.function.LongSupplier;

/** A job's time in epoch nanoseconds, which never falls. It belongs to the sequencer's thread. */
public final class JobClock {
    private final LongSupplier source;
    private long nowNs = Long.MIN_VALUE;

    public JobClock(LongSupplier source) {
        this.source = source;
    }

    /** The system's time at this call, carried on by its monotonic timer, which no one can set. */
    public static JobClock system() {
        long originNs = ChronoUnit.NANOS.between(Instant.EPOCH, Instant.now()) - System.nanoTime();
        return new JobClock(() -> originNs + System.nanoTime());
    }

    public long readNs() {
        nowNs = Math.max(nowNs, source.getAsLong());
        return nowNs;
    }
}
