package io.millrace.operators.internal;

import io.millrace.row.internal.FlatRow;

/**
 * One step of a pipeline. It is single-threaded, reads no clock, and keeps what it remembers in off-heap state, so its
 * output is a function of the calls that it gets.
 */
public interface Operator {
    /** The time of a row whose stream has none, and the watermark before any row. */
    long NO_TIME = Long.MIN_VALUE;

    /** The watermark of an input that has ended. */
    long END_OF_TIME = Long.MAX_VALUE;

    /** Takes a row, which is valid until the call returns. */
    void onRow(FlatRow row, long timeNs);

    /** Takes a watermark that is higher than the last. */
    void onWatermark(long watermarkNs);
}
