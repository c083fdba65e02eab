package io.millrace.engine.internal.input;

import io.millrace.operators.internal.Counter;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Chooses between an input's two paths, which do the same. The shared one is the code that a warm-up has run. The specialized one is
 * faster, but starts cold. A job that was warmed up turns to it only once rows come so fast that the difference counts. The sequencer's
 * thread owns it.
 */
final class PathChoice {
    /** Four million rows a second, at which ten nanoseconds a row are a twenty-fifth of a core. */
    static final int STRETCH_ROWS = 1 << 20;

    static final long BUSY_STRETCH_NS = TimeUnit.MILLISECONDS.toNanos(250);

    private final RowPath specialized;
    private final Counter rows;
    private final LongSupplier nanoTime;
    private RowPath path;
    private long stretchEndRows;
    private long stretchStartNs;

    /** A path that is already the specialized one stays. */
    PathChoice(RowPath first, RowPath specialized, Counter rows, LongSupplier nanoTime) {
        this.path = first;
        this.specialized = specialized;
        this.rows = rows;
        this.nanoTime = nanoTime;
        this.stretchStartNs = nanoTime.getAsLong() - BUSY_STRETCH_NS;
    }

    RowPath path() {
        if (!isSpecialized() && rows.get() >= stretchEndRows) {
            endStretch();
        }
        return path;
    }

    @SuppressWarnings("ReferenceEquality") // Paths have no other equality.
    boolean isSpecialized() {
        return path == specialized;
    }

    private void endStretch() {
        long nowNs = nanoTime.getAsLong();
        if (nowNs - stretchStartNs < BUSY_STRETCH_NS) {
            path = specialized;
        }
        stretchStartNs = nowNs;
        stretchEndRows = rows.get() + STRETCH_ROWS;
    }
}
