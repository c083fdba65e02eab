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
     * Takes a watermark, which may be lower than the last if the stream has returned from idleness. {@code silenceNs}
     * is how long an idle stream has been silent, and 0 for an active one. It is passed separately because silence
     * advances time only where no other stream is active: see {@link #reachedNs}.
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

    /**
     * Forwards a watermark. A step that still holds results must not look idle, or a union would advance without them,
     * so it forwards the time that it has reached and no silence.
     */
    static void passOn(Operator next, long watermarkNs, long silenceNs, boolean holdsResults) {
        if (holdsResults) {
            next.onWatermark(reachedNs(NO_TIME, watermarkNs, silenceNs), 0);
        } else {
            next.onWatermark(watermarkNs, silenceNs);
        }
    }

    /** Whether this operator or a later one uses watermarks. If not, upstream steps may skip the call. */
    default boolean needsWatermarks() {
        return true;
    }
}
