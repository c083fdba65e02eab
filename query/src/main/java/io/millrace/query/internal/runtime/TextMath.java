package io.millrace.query.internal.runtime;

import io.millrace.row.BadRowException;
import io.millrace.row.FieldType;
import io.millrace.row.internal.Int128;
import io.millrace.row.internal.LongDivision;
import io.millrace.row.internal.Text;
import io.millrace.row.internal.TextBuffer;
import io.millrace.row.internal.convert.NumberText;
import java.math.BigDecimal;
import java.math.BigInteger;

/**
 * Arithmetic in which an operand is a number in text or JSON, or whose exact result may not fit a NUMBER. It works on the digits as they are written and rounds once, so that
 * the difference of two long ids or of two prices is right. Past 38 digits it works on doubles. It allocates for a text of more than 18 digits.
 */
public final class TextMath extends CallSite {
    private static final int LONG_DIGITS = 19;

    /** No two decimals of up to 15 digits share a DOUBLE. */
    private static final double SAFE_LIMIT = 1e15;

    private final Digits a = new Digits();
    private final Digits b = new Digits();

    private static final class Digits {
        final Int128 unscaled = new Int128();
        int scale;
        boolean isExact;

        /** Whether JSON wrote it as an integer. */
        boolean isJsonInteger;

        /** The value, unless it is exact. */
        double nearest;

        void set(long high, long low, int newScale) {
            unscaled.set(high, low);
            scale = newScale;
            isExact = true;
            isJsonInteger = false;
        }

        /** Finds the decimal again that was rounded to this, if it had up to 15 digits. */
        void set(double rounded) {
            for (int places = 0; places < LONG_DIGITS; places++) {
                double digits = Math.rint(rounded * Int128.powerOfTen(places));
                if (Math.abs(digits) < SAFE_LIMIT && digits / Int128.powerOfTen(places) == rounded) {
                    set((long) digits >> 63, (long) digits, places);
                    return;
                }
            }
            isExact = false;
            nearest = rounded;
        }

        double toDouble() {
            return isExact ? Int128.nearestDouble(unscaled.high(), unscaled.low(), scale) : nearest;
        }
    }

    private final Int128 result = new Int128();
    private final Int128 operand = new Int128();
    private int resultScale;

    public TextMath(Context context) {
        super(context);
    }

    public TextMath first(Text value) {
        read(value, a);
        return this;
    }

    public TextMath first(long high, long low, int scale) {
        a.set(high, low, scale);
        return this;
    }

    public TextMath first(double rounded) {
        a.set(rounded);
        return this;
    }

    public TextMath second(double rounded) {
        b.set(rounded);
        return this;
    }

    public TextMath second(Text value) {
        read(value, b);
        return this;
    }

    public TextMath second(long high, long low, int scale) {
        b.set(high, low, scale);
        return this;
    }

    public double sum() {
        return align() && result.add(operand.high(), operand.low()) ? keepingIntegers() : a.toDouble() + b.toDouble();
    }

    public double difference() {
        return align() && result.subtract(operand.high(), operand.low())
                ? keepingIntegers()
                : a.toDouble() - b.toDouble();
    }

    public double product() {
        return a.isExact && b.isExact
                ? exact.product(
                        a.unscaled.high(), a.unscaled.low(), a.scale, b.unscaled.high(), b.unscaled.low(), b.scale)
                : a.toDouble() * b.toDouble();
    }

    /** NULL where the second is 0. */
    public double remainder() {
        if (b.toDouble() == 0) {
            orNull(null);
            return 0;
        }
        if (!align()) {
            return a.toDouble() % b.toDouble();
        }
        LongDivision.remainder(result, operand.high(), operand.low());
        return rounded();
    }

    /** Adds the sum with all its digits, as JSON. */
    void putSum(TextBuffer json) {
        if (align() && result.add(operand.high(), operand.low())) {
            json.putTrimmed(result.high(), result.low(), resultScale);
        } else {
            json.putJsonDouble(a.toDouble() + b.toDouble());
        }
    }

    private void read(Text value, Digits target) {
        if (!scalars.parsesAsNumber(site, value)) {
            throw mismatch("a number", value);
        }
        NumberText number = scalars.number();
        int exponent = number.exponent();
        target.scale = Math.max(0, -exponent);
        target.isExact = Math.abs(exponent) <= FieldType.MAX_PRECISION
                && target.unscaled.set(number.digits()).scaleUp(Math.max(0, exponent));
        if (target.isExact && number.isTruncated()) {
            target.isExact = value.length() <= FieldType.MAX_PRECISION && readLong(value, target);
        }
        if (!target.isExact) {
            target.nearest = number.toDouble();
        }
        target.isJsonInteger = value.isJson() && target.scale == 0 && (exponent == 0 || value.length() > LONG_DIGITS);
    }

    private boolean readLong(Text value, Digits target) {
        BigDecimal number =
                new BigDecimal(scalars.content(site, value).toString().trim());
        BigInteger digits = number.unscaledValue();
        target.set(digits.shiftRight(Long.SIZE).longValue(), digits.longValue(), number.scale());
        return number.scale() >= 0 && number.scale() <= FieldType.MAX_PRECISION;
    }

    /** Loads both operands at the larger scale, and says whether they fit. */
    private boolean align() {
        resultScale = Math.max(a.scale, b.scale);
        return a.isExact
                && b.isExact
                && result.set(a.unscaled.high(), a.unscaled.low()).scaleUp(resultScale - a.scale)
                && operand.set(b.unscaled.high(), b.unscaled.low()).scaleUp(resultScale - b.scale);
    }

    /** An id or a time in nanoseconds that has lost its last digits is another one, so that is a bad row. */
    private double keepingIntegers() {
        double nearest = rounded();
        if (Math.abs(nearest) >= 0x1p53
                && resultScale == 0
                && (a.isJsonInteger || b.isJsonInteger)
                && exact.compareDouble(nearest, result.high(), result.low(), 0) != 0) {
            throw new BadRowException(
                    "'" + scalars.sql(site) + "' is " + Int128.toBigDecimal(result.high(), result.low(), 0)
                            + ", which its DOUBLE would round: CAST the JSON value AS DECIMAL(38, 0), or AS DOUBLE to round it");
        }
        return nearest;
    }

    private double rounded() {
        return Int128.nearestDouble(result.high(), result.low(), resultScale);
    }
}
