package io.millrace.query.internal.runtime.time;

import io.millrace.query.internal.runtime.scalar.ArgumentParser;
import io.millrace.row.BadRowException;
import io.millrace.row.internal.Months;
import io.millrace.row.internal.Text;
import java.time.Instant;

/**
 * Moves, subtracts and truncates times. Days and longer units follow the wall clock, and shorter ones are elapsed time.
 */
public final class TimeArithmetic extends TimeSite<DateUnit> {
    public TimeArithmetic(Context context, ArgumentParser<DateUnit> parser) {
        super(context, parser);
    }

    /** The direction is 1 or -1. */
    public long add(long epochNs, long count, Text unitName, int direction) {
        DateUnit unit = read(unitName);
        long fromNs = unit.isCalendar() ? localNs(epochNs) : checked(epochNs);
        if (count == 0) {
            // The wall clock would not tell the two passes of a repeated hour apart.
            return epochNs;
        }
        try {
            long toNs = moved(fromNs, Math.multiplyExact(count, direction), unit);
            if (Dates.inRange(toNs)) {
                return unit.isCalendar() ? zone.toEpochNs(toNs) : toNs;
            }
        } catch (ArithmeticException e) {
            throw tooFar(count);
        }
        throw tooFar(count);
    }

    /** Whole units from the second time to the first. */
    public long difference(long firstNs, long secondNs, Text unitName) {
        DateUnit unit = read(unitName);
        long a = unit.isCalendar() ? localNs(firstNs) : firstNs;
        long b = unit.isCalendar() ? localNs(secondNs) : secondNs;
        // Times may be further apart than a signed long reaches.
        long units = Long.divideUnsigned(Math.max(a, b) - Math.min(a, b), unit.lengthNs);
        if (units < 0) {
            throw mismatch("times at most 292 years apart to count in nanoseconds", Instant.ofEpochSecond(0, firstNs));
        }
        return a < b ? -units : units;
    }

    public long truncate(long epochNs, Text unitName) {
        DateUnit unit = read(unitName);
        long localNs = localNs(epochNs);
        if (!unit.isCalendar()) {
            return epochNs - Math.floorMod(localNs, unit.lengthNs);
        }
        long day = Dates.day(localNs);
        if (unit.months > 0) {
            int month = Months.of(day);
            day = Months.firstDay(month - month % unit.months);
        } else if (unit == DateUnit.WEEK) {
            day -= Dates.daysSinceMonday(day);
        }
        if (day < Long.MIN_VALUE / Dates.NS_PER_DAY) {
            throw mismatch(Dates.RANGE, Instant.ofEpochSecond(0, epochNs));
        }
        return zone.toEpochNs(day * Dates.NS_PER_DAY);
    }

    private static long moved(long fromNs, long count, DateUnit unit) {
        if (unit.months == 0) {
            // Add in two halves, since the whole step may overflow even where its result fits.
            long halfwayNs = Math.addExact(fromNs, Math.multiplyExact(count / 2, unit.lengthNs));
            return Math.addExact(halfwayNs, Math.multiplyExact(count - count / 2, unit.lengthNs));
        }
        long month = Months.of(Dates.day(fromNs));
        long target = Math.addExact(month, Math.multiplyExact(count, unit.months));
        return moved(fromNs, Months.firstDay(target) - Months.firstDay(month), DateUnit.DAY);
    }

    private BadRowException tooFar(long count) {
        return mismatch("a step that ends at " + Dates.RANGE, count);
    }
}
