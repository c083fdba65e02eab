package io.millrace.query.internal.runtime.time;

import io.millrace.row.internal.Months;

/** The Gregorian calendar on days since 1970, with no objects, which {@code java.time} can't promise. */
final class Dates {
    static final long NS_PER_SECOND = 1_000_000_000L;
    static final long NS_PER_DAY = 86_400 * NS_PER_SECOND;
    static final String RANGE = "a time in the years 1678 to 2261";

    // A day's margin covers those years in every zone, and any offset still fits a long.
    private static final long FIRST_NS = (Months.firstDay(12 * 1678) - 1) * NS_PER_DAY;
    private static final long LAST_NS = (Months.firstDay(12 * 2262) + 1) * NS_PER_DAY;

    private Dates() {}

    static boolean inRange(long timeNs) {
        return timeNs >= FIRST_NS && timeNs <= LAST_NS;
    }

    static long day(long timeNs) {
        return Math.floorDiv(timeNs, NS_PER_DAY);
    }

    /** The day of the year, from 1. */
    static long dayOfYear(long day) {
        return day - Months.firstDay(Months.of(day) / 12 * 12L) + 1;
    }

    static int daysSinceMonday(long day) {
        return Math.floorMod(day + 3, 7);
    }

    /** The ISO 8601 week, which belongs to the year of its Thursday. */
    static long week(long day) {
        return (dayOfYear(day - daysSinceMonday(day) + 3) + 6) / 7;
    }
}
