package io.millrace.query.internal.runtime.time;

import io.millrace.query.internal.runtime.scalar.ArgumentParser;
import io.millrace.row.internal.Text;
import io.millrace.row.internal.TextBuffer;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;

/** Formats and parses times by a {@link DatePattern}. It allocates. */
public final class DateFormats extends TimeSite<DateTimeFormatter> {
    private final TextBuffer out = new TextBuffer(false);

    public DateFormats(Context context, ArgumentParser<DateTimeFormatter> parser) {
        super(context, parser);
    }

    public Text format(long epochNs, Text pattern) {
        return out.clear()
                .put(read(pattern).format(Instant.ofEpochSecond(0, epochNs).atZone(zoneId)));
    }

    public long parse(Text text, Text pattern) {
        DateTimeFormatter formatter = read(pattern);
        try {
            TemporalAccessor fields = formatter.parse(text.toString().strip());
            ZoneId shownIn = fields.isSupported(ChronoField.OFFSET_SECONDS) ? ZoneOffset.from(fields) : zoneId;
            Instant time = LocalDateTime.from(fields).atZone(shownIn).toInstant();
            return checked(Instant.EPOCH.until(time, ChronoUnit.NANOS));
        } catch (DateTimeException | ArithmeticException e) {
            throw mismatch(Dates.RANGE + " that fits the pattern", text);
        }
    }
}
