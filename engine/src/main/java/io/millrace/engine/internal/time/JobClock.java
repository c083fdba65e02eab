package io.millrace.engine.internal.time;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;

/** A job's time in epoch nanoseconds. */
public final class JobClock {
    private final LongSupplier source;
    private final LongConsumer parker;
    private long nowNs = Long.MIN_VALUE;

    public JobClock(LongSupplier source) {
        this(source, LockSupport::parkNanos);
    }

    /** {@code parker} lets up to so many nanoseconds pass. */
    public JobClock(LongSupplier source, LongConsumer parker) {
        this.source = source;
        this.parker = parker;
    }

    /** The system's time at this call, carried on by its monotonic timer, which no one can set. */
    public static JobClock system() {
        long originNs = ChronoUnit.NANOS.between(Instant.EPOCH, Instant.now()) - System.nanoTime();
        return new JobClock(() -> originNs + System.nanoTime());
    }

    /** The time for the sequence, which never falls. Only the sequencer's thread calls it. */
    public long readNs() {
        nowNs = Math.max(nowNs, source.getAsLong());
        return nowNs;
    }

    /** The time for any thread. */
    public long peekNs() {
        return source.getAsLong();
    }

    /** Waits up to this long. An earlier interrupt is kept, and doesn't cut the wait short. */
    public void park(long lengthNs) {
        boolean interrupted = Thread.interrupted();
        parker.accept(lengthNs);
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
