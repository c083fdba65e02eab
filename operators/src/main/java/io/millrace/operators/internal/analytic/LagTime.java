package io.millrace.operators.internal.analytic;

import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.Operator;

/** What the {@link TimedLag}s of one step share: the time of the row at hand, and the watermark. The step's thread owns it. */
final class LagTime {
    long rowNs;
    long reachedNs = Operator.NO_TIME;

    /** Set where the row at hand asks for a value that is gone. */
    boolean isLate;

    /** Whether a row has come that could not wait for the watermark. */
    boolean wasAwaited;

    private final long latenessNs;
    private final boolean isStated;

    LagTime(long latenessNs, boolean isStated) {
        this.latenessNs = latenessNs;
        this.isStated = isStated;
    }

    /** Whether every key keeps all that a row within the lateness could ask for. */
    boolean keepsAll() {
        return isStated || wasAwaited;
    }

    /** Nothing is kept for a row before this time. */
    long closedNs() {
        return Durations.plus(reachedNs, -latenessNs);
    }
}
