package io.millrace.bench.guarded;

import java.util.concurrent.TimeUnit;

/** The highest trusted event time. A first row, or one far ahead, is trusted only once the next row bears it out. */
final class Watermark {
    private static final long MAX_SKEW_NS = TimeUnit.MINUTES.toNanos(30);
    private static final long NONE = Long.MIN_VALUE;

    /** The watermark is this less the allowed disorder. */
    long trustedNs = NONE;

    private long suspectNs = NONE;

    /** The skew while there is no suspect and no difference can overflow, and else less than any length. */
    private long usualAheadNs = Long.MIN_VALUE;

    /** Takes a time that is at or a little after the trusted one. For any other it returns false, and the caller must {@link #weigh} it. */
    boolean follow(long timeNs) {
        if (timeNs < trustedNs || timeNs - trustedNs >= usualAheadNs) {
            return false;
        }
        trustedNs = timeNs;
        return true;
    }

    void weigh(long timeNs) {
        if (!isFarAhead(suspectNs, timeNs)) {
            trustedNs = Math.max(trustedNs, suspectNs);
        }
        if (isFarAhead(timeNs, trustedNs)) {
            suspectNs = timeNs;
        } else {
            suspectNs = NONE;
            trustedNs = Math.max(trustedNs, timeNs);
        }
        usualAheadNs = suspectNs == NONE && trustedNs >= 0 ? MAX_SKEW_NS : Long.MIN_VALUE;
    }

    private static boolean isFarAhead(long timeNs, long ofNs) {
        return timeNs > ofNs && Long.compareUnsigned(timeNs - ofNs, MAX_SKEW_NS) > 0;
    }
}
