package io.millrace.engine.internal.time;

import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.Operator;
import io.millrace.state.internal.Fields;
import io.millrace.state.internal.Persistent;
import org.jspecify.annotations.Nullable;

/**
 * One input's watermark: its highest trusted event time, less the allowed disorder. A time far ahead of the trusted one is a
 * suspect until the next row bears it out, so that one wild timestamp can't make all later rows late.
 */
public final class InputWatermark implements Persistent {
    private final long disorderNs;
    private final long maxSkewNs;

    private long trustedNs = Operator.NO_TIME;
    private long suspectNs = Operator.NO_TIME;
    private long watermarkNs = Operator.NO_TIME;

    /** An earlier time changes nothing, so that most rows cost one comparison. */
    private long mattersFromNs = Operator.NO_TIME;

    /** The skew while {@link #isUsual} can hold, and else less than any length. */
    private long usualAheadNs = Long.MIN_VALUE;

    private boolean hasPartitions;

    public InputWatermark(long disorderNs, long maxSkewNs) {
        this.disorderNs = disorderNs;
        this.maxSkewNs = maxSkewNs;
    }

    /** For an input with the given event time, or on processing time if that is null. */
    public static InputWatermark of(@Nullable TimeSpec time) {
        return time == null ? new InputWatermark(0, 0) : new InputWatermark(time.disorderNs(), time.maxSkewNs());
    }

    public long watermarkNs() {
        return watermarkNs;
    }

    /** Takes a row's time, and says whether the watermark rose. */
    public boolean onRow(long timeNs) {
        if (!matters(timeNs)) {
            return false;
        }
        if (isUsual(timeNs)) {
            onUsualRow(timeNs);
            return true;
        }
        return weigh(timeNs);
    }

    /** Whether a time that {@link #matters} is a little after the trusted one, which the watermark has been following. */
    public boolean isUsual(long timeNs) {
        return timeNs - mattersFromNs < usualAheadNs && timeNs != Operator.END_OF_TIME;
    }

    /** {@link #onRow} for such a time. It returns the new watermark. */
    public long onUsualRow(long timeNs) {
        trustedNs = timeNs;
        mattersFromNs = timeNs + 1;
        watermarkNs = timeNs - disorderNs;
        return watermarkNs;
    }

    /** Whether {@link #onRow} has anything to do. */
    public boolean matters(long timeNs) {
        return timeNs >= mattersFromNs;
    }

    private boolean weigh(long timeNs) {
        if (timeNs >= Durations.plus(suspectNs, -maxSkewNs)) {
            trustedNs = Math.max(trustedNs, suspectNs);
        }
        if (trustedNs == Operator.NO_TIME || timeNs > Durations.plus(trustedNs, maxSkewNs)) {
            suspectNs = timeNs;
        } else {
            suspectNs = Operator.NO_TIME;
            trustedNs = Math.max(trustedNs, timeNs);
        }
        return raiseTo(Durations.plus(trustedNs, -disorderNs));
    }

    /** Takes a heartbeat or the end of the input, which are trusted, and says whether the watermark rose. */
    public boolean advanceTo(long timeNs) {
        trustedNs = Math.max(trustedNs, timeNs);
        return raiseTo(timeNs);
    }

    /** Takes the watermark of an input's partitions, to which every row matters, and says whether it rose. */
    public boolean follow(long partitionsNs) {
        hasPartitions = true;
        boolean rises = raiseTo(partitionsNs);
        mattersFromNs = Operator.NO_TIME;
        return rises;
    }

    /** No next row is coming to bear a first one out. A later suspect stays one. */
    public void trustFirstRow() {
        if (trustedNs == Operator.NO_TIME) {
            trustedNs = suspectNs;
            suspectNs = Operator.NO_TIME;
            raiseTo(Durations.plus(trustedNs, -disorderNs));
        }
    }

    @Override
    public void persist(Fields fields) {
        trustedNs = fields.keep(trustedNs);
        suspectNs = fields.keep(suspectNs);
        watermarkNs = fields.keep(watermarkNs);
        mattersFromNs = fields.keep(mattersFromNs);
    }

    private boolean raiseTo(long timeNs) {
        mattersFromNs = suspectNs == Operator.NO_TIME ? Durations.plus(trustedNs, 1) : Operator.NO_TIME;
        boolean rises = timeNs > watermarkNs;
        watermarkNs = Math.max(watermarkNs, timeNs);
        // From 1970 on, no difference of two times leaves the range of a long.
        boolean follows = suspectNs == Operator.NO_TIME && trustedNs >= 0 && watermarkNs == trustedNs - disorderNs;
        usualAheadNs = follows && !hasPartitions ? maxSkewNs : Long.MIN_VALUE;
        return rises;
    }
}
