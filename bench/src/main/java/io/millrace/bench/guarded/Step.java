package io.millrace.bench.guarded;

/** A pipeline's input row and its counts. The rows that are neither bad nor late have been processed. */
public abstract class Step {
    /** Stands for a NULL price, or a NULL difference of two. No DECIMAL of 18 digits is near it. */
    public static final long NO_PRICE = Long.MIN_VALUE;

    final Trade row = new Trade();

    /** The number of the last row, which is also how many have been read. */
    long sequence;

    long badRows;
    long lateRows;
    long results;

    /** The row to fill and publish, with every field NULL. */
    public final Trade row() {
        row.present = 0;
        return row;
    }

    static boolean overflows(long one, long other, long sum) {
        return ((one ^ sum) & (other ^ sum)) < 0;
    }
}
