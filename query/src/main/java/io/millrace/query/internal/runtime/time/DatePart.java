package io.millrace.query.internal.runtime.time;

import io.millrace.query.internal.runtime.scalar.BadArgumentException;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;

/** A number that can be read off a time. */
public enum DatePart {
    YEAR,
    QUARTER,
    MONTH,
    WEEK,
    DAY,
    HOUR,
    MINUTE,
    SECOND,
    MILLISECOND,
    MICROSECOND,
    NANOSECOND,
    DOW,
    ISODOW,
    DOY,
    EPOCH;

    private static final Map<String, DatePart> OTHER_NAMES =
            Map.of("weekday", DOW, "dayofweek", DOW, "yearday", DOY, "dayofyear", DOY, "weekofyear", WEEK);

    public static DatePart named(String name) {
        DatePart other = OTHER_NAMES.get(name.toLowerCase(Locale.ROOT));
        return other != null
                ? other
                : Arrays.stream(values())
                        .filter(part -> name.equalsIgnoreCase(part.name()) || name.equalsIgnoreCase(part.name() + "s"))
                        .findFirst()
                        .orElseThrow(() -> new BadArgumentException(
                                "one of the parts year, quarter, month, week, day, hour, minute,"
                                        + " second, millisecond, microsecond, nanosecond, dow, isodow, doy and epoch"));
    }
}
