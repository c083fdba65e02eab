package io.millrace.ringbuffer.internal;

import java.util.function.LongSupplier;

/**
 * Keeps a reader from looking at the producers' cursor after every slot of a dense stream. Each look takes that cache line from them, and
 * the fence of their next claim waits to get it back, which makes them several times slower. So while slots come faster than about four
 * million a second, the reader lets them gather for eight microseconds. Slower streams are never delayed. The reader's thread owns it.
 */
final class PollPacer {
    private static final long GATHER_NS = 8000;

    /** The mean gap between slots below which a stream is dense. */
    private static final long DENSE_GAP_NS = 250;

    /** A run of this many slots has paid for its look. */
    private static final int LONG_RUN_SLOTS = 512;

    /** The clock is read once in this many short runs. */
    private static final int RUNS_PER_READING = 64;

    private final LongSupplier clock;
    private boolean isDense;
    private boolean gathers;
    private int runs;
    private long slots;
    private long sinceNs;

    PollPacer(LongSupplier clock) {
        this.clock = clock;
        this.sinceNs = clock.getAsLong();
    }

    void beforeLook() {
        if (gathers) {
            long startNs = clock.getAsLong();
            while (clock.getAsLong() - startNs < GATHER_NS) {
                Thread.onSpinWait();
            }
        }
    }

    /** Takes the number of slots that the look found. */
    void afterLook(long found) {
        if (isDense) {
            isDense = !gathers || found * DENSE_GAP_NS >= GATHER_NS;
        } else if (found > 0) {
            slots += found;
            if (++runs == RUNS_PER_READING) {
                long nowNs = clock.getAsLong();
                isDense = nowNs - sinceNs < slots * DENSE_GAP_NS;
                sinceNs = nowNs;
                runs = 0;
                slots = 0;
            }
        }
        gathers = isDense && found < LONG_RUN_SLOTS;
    }
}
