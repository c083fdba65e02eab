package io.millrace.query.internal.runtime.time;

import io.millrace.query.internal.runtime.scalar.ArgumentParser;
import io.millrace.query.internal.runtime.scalar.ParsedArgumentSite;
import io.millrace.row.internal.convert.ZoneConverter;
import java.time.Instant;

/** A site that reads the wall clock of the query's zone. */
public abstract class TimeSite<T> extends ParsedArgumentSite<T> {
    final ZoneConverter zone = new ZoneConverter(zoneId);

    TimeSite(Context context, ArgumentParser<T> parser) {
        super(context, parser);
    }

    final long localNs(long epochNs) {
        return zone.toLocalNs(checked(epochNs));
    }

    final long checked(long epochNs) {
        if (!Dates.inRange(epochNs)) {
            throw mismatch(Dates.RANGE, Instant.ofEpochSecond(0, epochNs));
        }
        return epochNs;
    }
}
