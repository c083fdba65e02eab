package io.millrace.operators.internal;

import java.time.Duration;
import java.util.Locale;

/** Validates and formats the durations that users give. */
public final class Durations {
    /** Short enough that a sum of two fits a long of nanoseconds. */
    private static final Duration LONGEST = Duration.ofDays(36_500);

    private Durations() {}

    public static long positiveNs(String what, Duration length) {
        if (length.isZero() || length.isNegative() || length.compareTo(LONGEST) > 0) {
            throw new IllegalArgumentException(what + " is " + spell(length) + ": give more than 0"
                    + (length.compareTo(LONGEST) > 0 ? ", and at most " + LONGEST.toDays() + " days" : ""));
        }
        return length.toNanos();
    }

    public static long nonNegativeNs(String what, Duration length) {
        if (length.isNegative() || length.compareTo(LONGEST) > 0) {
            throw new IllegalArgumentException(
                    what + " is " + spell(length) + ": give 0 to " + LONGEST.toDays() + " days");
        }
        return length.toNanos();
    }

    public static long signedNs(String what, Duration length) {
        return (length.isNegative() ? -1 : 1) * nonNegativeNs(what, length.abs());
    }

    /** Formats a duration like {@code 1h30m} or {@code 0.2s}. */
    public static String spell(Duration length) {
        return length.toString().substring(2).toLowerCase(Locale.ROOT);
    }

    /** Adds a duration to a time, saturating at the ends of the long range. */
    public static long plus(long timeNs, long lengthNs) {
        long sum = timeNs + lengthNs;
        return ((timeNs ^ sum) & (lengthNs ^ sum)) >= 0 ? sum : lengthNs > 0 ? Long.MAX_VALUE : Long.MIN_VALUE;
    }
}
