package io.millrace.engine.internal.metrics;

/** Picks about one of a producer's rows a millisecond, and reads the clock for no other. One thread owns it. */
public final class LatencySampler {
    private static final long PERIOD_NS = 1_000_000;

    /** Bounds how long a feed that has slowed down goes unseen. A prime, so as not to keep step with a pattern in the rows. */
    private static final int MAX_STRIDE = 1021;

    private int rowsLeft = 1;
    private int stride = 1;
    private long lastNs = System.nanoTime();

    /** Counts a row, and says whether it is to be stamped. */
    public boolean isDue() {
        return --rowsLeft <= 0;
    }

    /** How many rows after a stamped one the next is due, for a caller that keeps the count itself. */
    public int stride() {
        return stride;
    }

    /** The stamp for a row that is due. */
    public long stampNs() {
        long nowNs = System.nanoTime();
        long fitting = stride * PERIOD_NS / Math.max(1, nowNs - lastNs);
        stride = (int) Math.max(1, Math.min(fitting, Math.min(2L * stride, MAX_STRIDE)));
        rowsLeft = stride;
        lastNs = nowNs;
        return nowNs;
    }
}
