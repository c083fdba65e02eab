package io.millrace.query.internal.runtime.scalar;

import io.millrace.query.internal.runtime.CallSite;
import io.millrace.row.FieldType;
import io.millrace.row.internal.Int128;
import java.math.RoundingMode;

/** Functions of BIGINTs and DECIMALs. A DECIMAL result leaves its high bits in {@code exact.high()}. */
public final class ExactNumbers extends CallSite {
    private static final int WIDEST = FieldType.MAX_PRECISION;

    public ExactNumbers(Context context) {
        super(context);
    }

    public long abs(long value) {
        if (value == Long.MIN_VALUE) {
            throw mismatch("a number whose size a BIGINT holds", value);
        }
        return Math.abs(value);
    }

    public long abs(long high, long low, int scale) {
        return high < 0 ? exact.negate(high, low, scale) : result(high, low, scale);
    }

    /** The greater of two decimals of one scale if the direction is 1, and the lesser if it is -1. */
    public long extreme(long aHigh, long aLow, int aScale, long bHigh, long bLow, int bScale, int direction) {
        return Int128.compare(aHigh, aLow, bHigh, bLow) * direction >= 0
                ? result(aHigh, aLow, aScale)
                : result(bHigh, bLow, bScale);
    }

    /** Keeps this many places. The last three arguments are those of {@code exact.rescale}. */
    public long round(long high, long low, int scale, long places, int precision, int newScale, RoundingMode mode) {
        int kept = (int) Math.max(-WIDEST - 1, Math.min(places, scale));
        long digits = exact.rescale(site, high, low, scale - kept, WIDEST, 0, mode);
        long digitsHigh = exact.high();
        return exact.rescale(
                site, digitsHigh, digits, (digitsHigh | digits) == 0 ? 0 : kept, precision, newScale, mode);
    }

    private long result(long high, long low, int scale) {
        return exact.rescale(site, high, low, scale, WIDEST, scale, RoundingMode.UNNECESSARY);
    }
}
