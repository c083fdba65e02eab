package io.millrace.query.internal.runtime;

import io.millrace.row.internal.Int128;

/** Divides 128-bit integers bit by bit, with no garbage. Divisors are not 0. One thread owns it. */
final class LongDivision {
    /** Enough for a double's 53 bits and the two that decide its rounding, whichever operand is larger. */
    private static final int QUOTIENT_BITS = 56;

    private static final long MAX_EXACT_DOUBLE = 1L << 53;

    private final Int128 rest = new Int128();
    private final Int128 divisor = new Int128();

    static boolean isExactDouble(long high, long low) {
        return high == low >> 63 && low >= -MAX_EXACT_DOUBLE && low <= MAX_EXACT_DOUBLE;
    }

    /** The double nearest to the true quotient. */
    double quotient(long high, long low, long divisorHigh, long divisorLow) {
        if ((high | low) == 0) {
            return 0;
        }
        if (isExactDouble(high, low) && isExactDouble(divisorHigh, divisorLow)) {
            return (double) low / (double) divisorLow;
        }
        int exponent = normalize(divisor, divisorHigh, divisorLow) - normalize(rest, high, low);
        long bits = divide(QUOTIENT_BITS) << 1;
        // A last bit that is set for any remainder makes the cast round as the whole quotient would.
        double size = Math.scalb((double) (bits | ((rest.high() | rest.low()) == 0 ? 0 : 1)), exponent - QUOTIENT_BITS);
        return (high ^ divisorHigh) < 0 ? -size : size;
    }

    /** Replaces the dividend with its remainder, which has its sign. */
    void remainder(Int128 dividend, long divisorHigh, long divisorLow) {
        long high = dividend.high();
        long low = dividend.low();
        if (high == low >> 63 && divisorHigh == divisorLow >> 63) {
            dividend.set(low % divisorLow);
            return;
        }
        int divisorShift = normalize(divisor, divisorHigh, divisorLow);
        int steps = divisorShift - normalize(rest, high, low) + 1;
        if (steps > 0) {
            divide(steps);
            shiftRight(rest, divisorShift + 1);
            dividend.set(rest.high(), rest.low());
            if (high < 0) {
                dividend.negate();
            }
        }
    }

    static void shiftLeft(Int128 value, int bits) {
        if (bits >= Long.SIZE) {
            value.set(value.low() << (bits - Long.SIZE), 0);
        } else if (bits > 0) {
            value.set(value.high() << bits | value.low() >>> (Long.SIZE - bits), value.low() << bits);
        }
    }

    /** Takes this many bits of the quotient, and leaves twice the remainder, unsigned, in {@link #rest}. */
    private long divide(int steps) {
        long high = rest.high();
        long low = rest.low();
        long bits = 0;
        for (int step = 0; step < steps; step++) {
            int lowOrder = Long.compareUnsigned(low, divisor.low());
            bits <<= 1;
            if (high == divisor.high() ? lowOrder >= 0 : Long.compareUnsigned(high, divisor.high()) > 0) {
                high -= divisor.high() + (lowOrder < 0 ? 1 : 0);
                low -= divisor.low();
                bits |= 1;
            }
            high = high << 1 | low >>> 63;
            low <<= 1;
        }
        rest.set(high, low);
        return bits;
    }

    /** Sets the target to the value's magnitude, shifted until only its top bit is free, and returns the shift. */
    private static int normalize(Int128 target, long high, long low) {
        target.set(high, low);
        if (high < 0) {
            target.negate();
        }
        int zeros = target.high() == 0
                ? Long.SIZE + Long.numberOfLeadingZeros(target.low())
                : Long.numberOfLeadingZeros(target.high());
        shiftLeft(target, zeros - 1);
        return zeros - 1;
    }

    private static void shiftRight(Int128 value, int bits) {
        if (bits >= Long.SIZE) {
            value.set(0, value.high() >>> (bits - Long.SIZE));
        } else {
            value.set(value.high() >>> bits, value.low() >>> bits | value.high() << (Long.SIZE - bits));
        }
    }
}
