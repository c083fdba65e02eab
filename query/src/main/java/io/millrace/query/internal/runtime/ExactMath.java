package io.millrace.query.internal.runtime;

import io.millrace.row.BadRowException;
import io.millrace.row.FieldType;
import io.millrace.row.internal.Int128;
import io.millrace.row.internal.LongDivision;
import io.millrace.row.internal.RowText;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Arithmetic on BIGINTs and DECIMALs that never wraps or rounds. One thread owns it.
 *
 * <p>A decimal comes as its high bits, low bits and scale. A decimal result's low bits are returned, and the rest are then
 * in {@link #high}. It allocates only where an operand passes 38 digits on being brought to the other's scale.
 */
public final class ExactMath {
    private static final int USUAL_PLACES = 9;

    private static final int FRACTION_BITS = 52;

    private static final long[] POWERS =
            LongStream.iterate(1, power -> power * 10).limit(19).toArray();

    private final List<String> sites;
    private final Int128 left = new Int128();
    private final Int128 right = new Int128();

    ExactMath(List<String> sites) {
        this.sites = sites;
    }

    public long addLongs(int site, long a, long b) {
        long sum = a + b;
        if (((a ^ sum) & (b ^ sum)) < 0) {
            throw longOverflow(site, a, "+", b);
        }
        return sum;
    }

    public long subtractLongs(int site, long a, long b) {
        long difference = a - b;
        if (((a ^ b) & (a ^ difference)) < 0) {
            throw longOverflow(site, a, "-", b);
        }
        return difference;
    }

    public long multiplyLongs(int site, long a, long b) {
        long product = a * b;
        if (Math.multiplyHigh(a, b) != product >> 63) {
            throw longOverflow(site, a, "*", b);
        }
        return product;
    }

    /** The high bits of the last decimal result. */
    public long high() {
        return left.high();
    }

    public long negate(long high, long low, int scale) {
        left.set(high, low).negate();
        return left.low();
    }

    public long add(int site, long aHigh, long aLow, int aScale, long bHigh, long bLow, int bScale) {
        if (aScale != bScale || aHigh != aLow >> 63 || bHigh != bLow >> 63) {
            return addWide(site, aHigh, aLow, aScale, bHigh, bLow, bScale);
        }
        // At most 65 bits, far short of 38 digits.
        long low = aLow + bLow;
        return left.set(aHigh + bHigh + (((aLow & bLow) | ((aLow | bLow) & ~low)) >>> 63), low)
                .low();
    }

    private long addWide(int site, long aHigh, long aLow, int aScale, long bHigh, long bLow, int bScale) {
        if (align(aHigh, aLow, aScale, bHigh, bLow, bScale) && left.add(right.high(), right.low())) {
            return left.low();
        }
        BigDecimal a = Int128.toBigDecimal(aHigh, aLow, aScale);
        BigDecimal b = Int128.toBigDecimal(bHigh, bLow, bScale);
        return checked(site, a, "+", b, a.add(b));
    }

    public long subtract(int site, long aHigh, long aLow, int aScale, long bHigh, long bLow, int bScale) {
        if (aScale != bScale || aHigh != aLow >> 63 || bHigh != bLow >> 63) {
            return subtractWide(site, aHigh, aLow, aScale, bHigh, bLow, bScale);
        }
        // At most 65 bits, far short of 38 digits.
        long low = aLow - bLow;
        return left.set(aHigh - bHigh - (((~aLow & bLow) | ((~aLow | bLow) & low)) >>> 63), low)
                .low();
    }

    private long subtractWide(int site, long aHigh, long aLow, int aScale, long bHigh, long bLow, int bScale) {
        if (align(aHigh, aLow, aScale, bHigh, bLow, bScale) && left.subtract(right.high(), right.low())) {
            return left.low();
        }
        BigDecimal a = Int128.toBigDecimal(aHigh, aLow, aScale);
        BigDecimal b = Int128.toBigDecimal(bHigh, bLow, bScale);
        return checked(site, a, "-", b, a.subtract(b));
    }

    public long multiply(int site, long aHigh, long aLow, int aScale, long bHigh, long bLow, int bScale) {
        if (aHigh == aLow >> 63 && bHigh == bLow >> 63) {
            // At most 2^126, which has 38 digits.
            return left.set(Math.multiplyHigh(aLow, bLow), aLow * bLow).low();
        }
        if (left.set(aHigh, aLow).multiply(bHigh, bLow)) {
            return left.low();
        }
        BigDecimal a = Int128.toBigDecimal(aHigh, aLow, aScale);
        BigDecimal b = Int128.toBigDecimal(bHigh, bLow, bScale);
        return checked(site, a, "*", b, a.multiply(b));
    }

    /** The remainder. The divisor must not be 0. */
    public long remainder(int site, long aHigh, long aLow, int aScale, long bHigh, long bLow, int bScale) {
        if (align(aHigh, aLow, aScale, bHigh, bLow, bScale)) {
            LongDivision.remainder(left, right.high(), right.low());
            return left.low();
        }
        BigDecimal a = Int128.toBigDecimal(aHigh, aLow, aScale);
        BigDecimal b = Int128.toBigDecimal(bHigh, bLow, bScale);
        return checked(site, a, "%", b, a.remainder(b).setScale(Math.max(aScale, bScale)));
    }

    /** The quotient, rounded once so that 0.3 / 0.1 is 3, unless the operands can't share a scale. The divisor is not 0. */
    public double divide(long aHigh, long aLow, int aScale, long bHigh, long bLow, int bScale) {
        return align(aHigh, aLow, aScale, bHigh, bLow, bScale)
                ? LongDivision.quotient(left.high(), left.low(), right.high(), right.low())
                : toDouble(aHigh, aLow, aScale) / toDouble(bHigh, bLow, bScale) + 0.0;
    }

    /**
     * Brings a decimal to a type, or throws if it doesn't fit. A precision of 0 stands for BIGINT. It allocates to round one past 18 digits.
     *
     * @param mode HALF_UP, DOWN, FLOOR, CEILING or UNNECESSARY
     */
    public long rescale(int site, long high, long low, int scale, int precision, int newScale, RoundingMode mode) {
        boolean done = false;
        if (newScale >= scale) {
            done = left.set(high, low).scaleUp(newScale - scale);
        } else if (high == low >> 63 && scale - newScale < POWERS.length) {
            long unit = POWERS[scale - newScale];
            long rest = low % unit;
            boolean away = switch (mode) {
                case HALF_UP -> 2 * Math.abs(rest) >= unit;
                case FLOOR -> rest < 0;
                case CEILING -> rest > 0;
                default -> false;
            };
            left.set(low / unit + (away ? Long.signum(rest) : 0));
            done = rest == 0 || mode != RoundingMode.UNNECESSARY;
        } else {
            done = left.set(Int128.dropZeros(high, low, scale - newScale)).low() != Int128.INEXACT;
        }
        return done
                        && (precision == 0
                                ? left.high() == left.low() >> 63
                                : Int128.hasAtMostDigits(left.high(), left.low(), precision))
                ? left.low()
                : rescale(site, Int128.toBigDecimal(high, low, scale), precision, newScale, mode);
    }

    public long rescale(int site, BigDecimal value, int precision, int newScale, RoundingMode mode) {
        BigDecimal fitted = fitted(value, precision, newScale, mode);
        if (fitted == null) {
            throw new BadRowException("'" + sites.get(site) + "' needs " + wanted(precision, newScale) + ", but got "
                    + RowText.shorten(value.toString(), TextValues.MAX_SHOWN_CHARS)
                    + ": round the value, or filter such rows out first");
        }
        BigInteger unscaled = fitted.unscaledValue();
        return left.set(unscaled.shiftRight(Long.SIZE).longValue(), unscaled.longValue())
                .low();
    }

    /** The value at this precision and scale, as in {@link #rescale}; null if it doesn't fit. */
    public static @Nullable BigDecimal fitted(BigDecimal value, int precision, int scale, RoundingMode mode) {
        // Check sizes first, since rescaling 1E+99999999 would take minutes.
        long wholeDigits = value.signum() == 0 ? 0 : (long) value.precision() - value.scale();
        if (wholeDigits > FieldType.MAX_PRECISION) {
            return null;
        }
        BigDecimal tame = value.signum() == 0 || wholeDigits < -2 * FieldType.MAX_PRECISION
                ? BigDecimal.valueOf(value.signum(), 2 * FieldType.MAX_PRECISION)
                : value;
        BigDecimal scaled = tame.setScale(scale, mode == RoundingMode.UNNECESSARY ? RoundingMode.DOWN : mode);
        boolean fits =
                precision == 0 ? scaled.unscaledValue().bitLength() < Long.SIZE : scaled.precision() <= precision;
        return fits && (mode != RoundingMode.UNNECESSARY || scaled.compareTo(tame) == 0) ? scaled : null;
    }

    public static String wanted(int precision, int scale) {
        return precision == 0
                ? "a whole number that a BIGINT holds"
                : "a number that a " + FieldType.decimal(precision, scale) + " holds";
    }

    /** The nearest double. */
    public double toDouble(long high, long low, int scale) {
        return Int128.nearestDouble(high, low, scale);
    }

    /** The double nearest to the product, unless that has more than 38 digits or places. */
    public double product(long aHigh, long aLow, int aScale, long bHigh, long bLow, int bScale) {
        int scale = setShort(left, aHigh, aLow, aScale) + setShort(right, bHigh, bLow, bScale);
        return scale <= FieldType.MAX_PRECISION && left.multiply(right.high(), right.low())
                ? toDouble(left.high(), left.low(), scale)
                : toDouble(aHigh, aLow, aScale) * toDouble(bHigh, bLow, bScale) + 0.0;
    }

    /** Sets a decimal without the places that it has past the usual ones, if those are all 0, and gives its scale. */
    private static int setShort(Int128 target, long high, long low, int scale) {
        long digits = scale > USUAL_PLACES ? Int128.dropZeros(high, low, scale - USUAL_PLACES) : Int128.INEXACT;
        if (digits == Int128.INEXACT) {
            target.set(high, low);
            return scale;
        }
        target.set(digits);
        return USUAL_PLACES;
    }

    public int compare(long aHigh, long aLow, int aScale, long bHigh, long bLow, int bScale) {
        if (align(aHigh, aLow, aScale, bHigh, bLow, bScale)) {
            return Int128.compare(left.high(), left.low(), right.high(), right.low());
        }
        // The one that outgrew 38 digits is the further from 0.
        return (aScale < bScale ? aHigh >= 0 : bHigh < 0) ? 1 : -1;
    }

    /**
     * Compares a double with a decimal. A decimal equals its nearest double, so that 0.1 = 0.1e0. From 2^53 on, where
     * doubles skip whole numbers, they are compared exactly.
     */
    public int compareDouble(double a, long high, long low, int scale) {
        int order = Evaluator.compareDoubles(a, toDouble(high, low, scale));
        if (order != 0 || Math.abs(a) < 0x1p53) {
            return order;
        }
        int shift = Math.getExponent(a) - FRACTION_BITS;
        LongDivision.shiftLeft(left.set((long) Math.scalb(a, -shift)), shift);
        return compare(left.high(), left.low(), 0, high, low, scale);
    }

    /** Loads both operands at the larger scale, and returns whether they fit. */
    private boolean align(long aHigh, long aLow, int aScale, long bHigh, long bLow, int bScale) {
        left.set(aHigh, aLow);
        right.set(bHigh, bLow);
        return aScale == bScale || (aScale < bScale ? left.scaleUp(bScale - aScale) : right.scaleUp(aScale - bScale));
    }

    private long checked(int site, BigDecimal a, String operator, BigDecimal b, BigDecimal result) {
        if (result.precision() > FieldType.MAX_PRECISION) {
            throw new BadRowException("'" + sites.get(site) + "' overflows the 38 digits of a DECIMAL on "
                    + a.toPlainString() + " " + operator + " " + b.toPlainString()
                    + ": multiply an operand by 1e0 to compute in DOUBLE");
        }
        BigInteger unscaled = result.unscaledValue();
        return left.set(unscaled.shiftRight(Long.SIZE).longValue(), unscaled.longValue())
                .low();
    }

    private BadRowException longOverflow(int site, long a, String operator, long b) {
        return new BadRowException("'" + sites.get(site) + "' overflows BIGINT on " + a + " " + operator + " " + b
                + ": multiply an operand by 1.0 to compute in DECIMAL, or by 1e0 for DOUBLE");
    }
}
