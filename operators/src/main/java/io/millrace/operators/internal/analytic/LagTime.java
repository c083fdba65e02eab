package io.millrace.operators.internal.analytic;

import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.Operator;

/**
 * What the {@link TimedLag}s of one step share: the current row's time, and the watermark. The step's thread owns it.
 */
final class LagTime {
    long rowNs;
    long reachedNs = Operator.NO_TIME;

    /** Set when the current row needs a value that has been dropped. */
    boolean isLate;

    /** Whether any row has skipped reordering because a caller was waiting for its result. */
    boolean wasAwaited;

    private final long latenessNs;
    private final boolean isStated;

    LagTime(long latenessNs, boolean isStated) {
        this.latenessNs = latenessNs;
        this.isStated = isStated;
    }

    /** Whether every key must keep all values that a row within the allowed lateness could need. */
    boolean keepsAll() {
        return isStated || wasAwaited;
    }

    /** The watermark less the lateness. No value is kept for the sake of a row before this time. */
    long closedNs() {
        return Durations.plus(reachedNs, -latenessNs);
    }
}
