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

    /**
     * Takes a watermark, which may be lower than the last where a stream has come back from idleness, and the silence of a stream that is idle; 0 for one that is not. They travel apart since an idle stream's
     * silence counts only where no other stream is active: see {@link #reachedNs}.
     */
    void onWatermark(long watermarkNs, long silenceNs);

    /** The time that an operator has reached after this watermark, given where it stood before. */
    static long reachedNs(long beforeNs, long watermarkNs, long silenceNs) {
        return watermarkNs == NO_TIME ? beforeNs : Math.max(beforeNs, Durations.plus(watermarkNs, silenceNs));
    }

    /** A watermark moved back by a length. The end of time stays where it is. */
    static long heldBackNs(long watermarkNs, long lengthNs) {
        return watermarkNs == END_OF_TIME ? END_OF_TIME : Durations.plus(watermarkNs, -lengthNs);
    }

    /** Passes a watermark on. A step that still holds results is not idle, or a union would run on without them: it gives the time that it has reached. */
    static void passOn(Operator next, long watermarkNs, long silenceNs, boolean holdsResults) {
        if (holdsResults) {
            next.onWatermark(reachedNs(NO_TIME, watermarkNs, silenceNs), 0);
        } else {
            next.onWatermark(watermarkNs, silenceNs);
        }
    }

    /** Whether watermarks matter to it, or to a step after it. If not, those before it may save the call. */
    default boolean needsWatermarks() {
        return true;
    }
}
