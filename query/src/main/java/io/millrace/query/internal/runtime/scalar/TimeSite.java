package io.millrace.query.internal.runtime.scalar;

import io.millrace.row.internal.Zone;
import java.time.Instant;

/** A site that reads the wall clock of the query's zone. */
public abstract class TimeSite<T> extends SettingSite<T> {
    final Zone zone = new Zone(zoneId);

    TimeSite(Context context, Setting<T> setting) {
        super(context, setting);
    }

    final long localNs(long epochNs) {
        return zone.toLocalNs(checked(epochNs));
    }

    final long checked(long epochNs) {
        if (!Dates.inRange(epochNs)) {
            throw misfit(Dates.RANGE, Instant.ofEpochSecond(0, epochNs));
        }
        return epochNs;
    }
}
