package io.millrace.connectors.jdbc.internal;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.SignStyle;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Times as PostgreSQL writes them, of which many are beyond a TIMESTAMP field, such as {@code 9999-12-31} and {@code 0044-03-15 BC}. */
final class DistantTimes {
    private static final Pattern INFINITE = Pattern.compile("(?i)-?infinity");
    private static final Pattern WRITTEN = Pattern.compile(
            "(\\d{4,7})-(\\d\\d)-(\\d\\d)(?:[ T](\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d{1,9})?)?)(Z|[-+]\\d\\d(?::\\d\\d){0,2})?)?( BC)?");
    private static final DateTimeFormatter IN_UTC = new DateTimeFormatterBuilder()
            .appendValue(ChronoField.YEAR_OF_ERA, 4, 7, SignStyle.NOT_NEGATIVE)
            .appendPattern("-MM-dd HH:mm:ss.SSSSSS'+00'")
            .appendText(ChronoField.ERA, Map.of(0L, " BC", 1L, ""))
            .toFormatter(Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private DistantTimes() {}

    static boolean isInfinite(String text) {
        return INFINITE.matcher(text).matches();
    }

    /** A time with no offset is in UTC. */
    static Optional<Instant> parse(String text) {
        Matcher parts = WRITTEN.matcher(text);
        int year = parts.matches() ? Integer.parseInt(parts.group(1)) : 0;
        if (year == 0) {
            return Optional.empty();
        }
        try {
            return Optional.of(LocalDate.of(
                            parts.group(6) == null ? year : 1 - year,
                            Integer.parseInt(parts.group(2)),
                            Integer.parseInt(parts.group(3)))
                    .atTime(LocalTime.parse(Objects.requireNonNullElse(parts.group(4), "00:00")))
                    .toInstant(ZoneOffset.of(Objects.requireNonNullElse(parts.group(5), "Z"))));
        } catch (DateTimeException noSuchTime) {
            return Optional.empty();
        }
    }

    /** Text that PostgreSQL reads into any of its types of time. Its driver would turn the earliest into -infinity. */
    static String format(Instant time) {
        return IN_UTC.format(time);
    }
}
