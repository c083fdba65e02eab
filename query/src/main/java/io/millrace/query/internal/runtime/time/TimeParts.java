package io.millrace.query.internal.runtime.time;

import io.millrace.query.internal.runtime.scalar.ArgumentParser;
import io.millrace.row.internal.Months;
import io.millrace.row.internal.Text;

/** Reads the parts of a time. */
public final class TimeParts extends TimeSite<DatePart> {
    public TimeParts(Context context, ArgumentParser<DatePart> parser) {
        super(context, parser);
    }

    public long part(long epochNs, Text name) {
        long localNs = localNs(epochNs);
        long day = Dates.day(localNs);
        long ofDayNs = localNs - day * Dates.NS_PER_DAY;
        return switch (read(name)) {
            case YEAR -> Months.of(day) / 12;
            case QUARTER -> Months.of(day) % 12 / 3 + 1;
            case MONTH -> Months.of(day) % 12 + 1;
            case WEEK -> Dates.week(day);
            case DAY -> day - Months.firstDay(Months.of(day)) + 1;
            case HOUR -> ofDayNs / DateUnit.HOUR.lengthNs;
            case MINUTE -> ofDayNs / DateUnit.MINUTE.lengthNs % 60;
            case SECOND -> ofDayNs / Dates.NS_PER_SECOND % 60;
            case MILLISECOND -> ofDayNs % DateUnit.MINUTE.lengthNs / 1_000_000;
            case MICROSECOND -> ofDayNs % DateUnit.MINUTE.lengthNs / 1000;
            case NANOSECOND -> ofDayNs % DateUnit.MINUTE.lengthNs;
            case DOW -> (Dates.daysSinceMonday(day) + 1) % 7;
            case ISODOW -> Dates.daysSinceMonday(day) + 1;
            case DOY -> Dates.dayOfYear(day);
            case EPOCH -> Math.floorDiv(epochNs, Dates.NS_PER_SECOND);
        };
    }
}
