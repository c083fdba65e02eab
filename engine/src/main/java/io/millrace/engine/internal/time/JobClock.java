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
    private boolean journaled;
    private volatile boolean catchesUp;
    private long frameNs = Long.MIN_VALUE;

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

    /** A clock for the job's next version, which {@link #catchesUp} until it {@link #goLive goes live}. */
    public JobClock forNextVersion() {
        JobClock next = new JobClock(source, parker);
        next.catchesUp = true;
        return next;
    }

    /** Whether its version only plays what another has processed, so that no rate limit applies. Any thread may ask. */
    boolean catchesUp() {
        return catchesUp;
    }

    public void goLive() {
        catchesUp = false;
    }

    /** The time for the sequence, which never falls. Only the sequencer's thread calls it. */
    public long readNs() {
        nowNs = Math.max(nowNs, source.getAsLong());
        return nowNs;
    }

    /** When the entry at hand arrived: now or, with a journal, the time of its frame. */
    public long arrivalNs() {
        return journaled ? frameNs : readNs();
    }

    public boolean isJournaled() {
        return journaled;
    }

    /** Takes the time of the journal's frame at hand. The clock never falls behind it, even if the system's has. */
    public void enterFrame(long timeNs) {
        journaled = true;
        frameNs = timeNs;
        nowNs = Math.max(nowNs, timeNs);
    }

    /** The time since the last frame; 0 if there has been none. */
    public long downtimeNs() {
        return frameNs == Long.MIN_VALUE ? 0 : readNs() - frameNs;
    }

    /** Reads the underlying clock and changes nothing, so any thread may call it. */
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
