package io.millrace.query.internal.runtime.scalar;

import java.time.LocalDate;
import java.util.Arrays;
import java.util.stream.IntStream;

/** The Gregorian calendar on days since 1970, with no objects, which {@code java.time} can't promise. */
final class Dates {
    static final long NS_PER_SECOND = 1_000_000_000L;
    static final long NS_PER_DAY = 86_400 * NS_PER_SECOND;
    static final String RANGE = "a time in the years 1678 to 2261";

    private static final int FIRST_YEAR = 1676;
    private static final int LAST_YEAR = 2264;
    private static final int[] MONTH_STARTS = IntStream.range(12 * FIRST_YEAR, 12 * (LAST_YEAR + 1))
            .map(month -> (int) LocalDate.of(month / 12, month % 12 + 1, 1).toEpochDay())
            .toArray();

    // A day's margin takes in those years on every wall clock, and any offset still fits a long.
    private static final long FIRST_NS = (firstDay(12 * 1678) - 1) * NS_PER_DAY;
    private static final long LAST_NS = (firstDay(12 * 2262) + 1) * NS_PER_DAY;

    private Dates() {}

    static boolean inRange(long timeNs) {
        return timeNs >= FIRST_NS && timeNs <= LAST_NS;
    }

    static long day(long timeNs) {
        return Math.floorDiv(timeNs, NS_PER_DAY);
    }

    /** The month that a day lies in, counted from January of the year 0. */
    static int month(long day) {
        int found = Arrays.binarySearch(MONTH_STARTS, (int) day);
        return 12 * FIRST_YEAR + (found >= 0 ? found : -found - 2);
    }

    /** It throws {@link ArithmeticException} for a month far out of range. */
    static long firstDay(long month) {
        if (month < 12 * FIRST_YEAR || month >= 12 * (LAST_YEAR + 1)) {
            throw new ArithmeticException();
        }
        return MONTH_STARTS[(int) month - 12 * FIRST_YEAR];
    }

    /** From 1. */
    static long dayOfYear(long day) {
        return day - firstDay(month(day) / 12 * 12L) + 1;
    }

    static int daysSinceMonday(long day) {
        return Math.floorMod(day + 3, 7);
    }

    /** ISO 8601's: a week belongs to the year of its Thursday. */
    static long week(long day) {
        return (dayOfYear(day - daysSinceMonday(day) + 3) + 6) / 7;
    }
}
