package io.millrace.query.internal.runtime.time;

import io.millrace.query.internal.runtime.scalar.BadArgumentException;
import java.util.Arrays;

/** A unit for adding to, subtracting and truncating times. */
public enum DateUnit {
    YEAR(12, 365 * Dates.NS_PER_DAY),
    QUARTER(3, 90 * Dates.NS_PER_DAY),
    MONTH(1, 30 * Dates.NS_PER_DAY),
    WEEK(0, 7 * Dates.NS_PER_DAY),
    DAY(0, Dates.NS_PER_DAY),
    HOUR(0, 3600 * Dates.NS_PER_SECOND),
    MINUTE(0, 60 * Dates.NS_PER_SECOND),
    SECOND(0, Dates.NS_PER_SECOND),
    MILLISECOND(0, 1_000_000),
    MICROSECOND(0, 1000),
    NANOSECOND(0, 1);

    final int months;

    /** The unit's length. For months and longer, it is the nominal length that {@code date_diff} uses. */
    final long lengthNs;

    DateUnit(int months, long lengthNs) {
        this.months = months;
        this.lengthNs = lengthNs;
    }

    public static DateUnit named(String name) {
        return Arrays.stream(values())
                .filter(unit -> name.equalsIgnoreCase(unit.name()) || name.equalsIgnoreCase(unit.name() + "s"))
                .findFirst()
                .orElseThrow(() -> new BadArgumentException(
                        "one of the units year, quarter, month, week, day, hour, minute, second,"
                                + " millisecond, microsecond and nanosecond"));
    }

    /** Whether it follows the wall clock, where shorter ones are elapsed time. */
    boolean isCalendar() {
        return lengthNs >= Dates.NS_PER_DAY;
    }
}
