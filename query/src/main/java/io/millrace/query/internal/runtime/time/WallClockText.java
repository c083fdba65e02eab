package io.millrace.query.internal.runtime.time;

import io.millrace.query.internal.runtime.scalar.ArgumentParser;
import io.millrace.query.internal.runtime.scalar.BadArgumentException;
import io.millrace.row.internal.Text;
import io.millrace.row.internal.TextBuffer;
import io.millrace.row.internal.convert.ZoneConverter;
import java.time.DateTimeException;
import java.time.ZoneId;

/** Formats times as a zone's wall clock shows them: {@code 2024-03-10 14:05:09}, and a fraction if there is one. */
public final class WallClockText extends TimeSite<ZoneId> {
    private static final int DATE_BYTES = 10;
    private static final int TIME_BYTES = 8;

    private final TextBuffer iso = new TextBuffer(false);
    private final TextBuffer out = new TextBuffer(false);
    private ZoneId shownId = zoneId;
    private ZoneConverter shown = zone;

    public WallClockText(Context context, ArgumentParser<ZoneId> parser) {
        super(context, parser);
    }

    public static ZoneId zoneNamed(String name) {
        try {
            return ZoneId.of(name);
        } catch (DateTimeException e) {
            throw new BadArgumentException("a time zone like 'Asia/Tokyo', 'UTC' or '+09:00'");
        }
    }

    public Text date(long epochNs) {
        iso.clear().putTime(localNs(epochNs));
        return out.clear().put(iso, 0, DATE_BYTES);
    }

    public Text timeOfDay(long epochNs) {
        iso.clear().putTime(localNs(epochNs));
        return out.clear().put(iso, DATE_BYTES + 1, DATE_BYTES + 1 + TIME_BYTES);
    }

    public Text format(long epochNs, Text zoneName) {
        ZoneId id = read(zoneName);
        if (!id.equals(shownId)) {
            shownId = id;
            shown = new ZoneConverter(id);
        }
        iso.clear().putTime(shown.toLocalNs(checked(epochNs)));
        return out.clear().put(iso, 0, DATE_BYTES).put(' ').put(iso, DATE_BYTES + 1, iso.length() - 1);
    }
}
