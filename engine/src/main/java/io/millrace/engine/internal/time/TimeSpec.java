package io.millrace.engine.internal.time;

import io.millrace.engine.EventTime;
import io.millrace.operators.internal.Durations;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** An {@link EventTime}'s content. */
public record TimeSpec(
        String field,
        @Nullable TimeUnit unit,
        Duration disorder,
        Duration maxSkew,
        @Nullable Duration idleTimeout) {
    /** Throws {@link IllegalArgumentException} unless rows of this schema can give a time this way. */
    public void check(Schema schema) {
        Field time = schema.field(field);
        FieldType.Kind kind = time.type().kind();
        if (kind == FieldType.Kind.BOOLEAN || kind == FieldType.Kind.BYTES) {
            throw new IllegalArgumentException("the time field '" + time.name() + "' is " + kind
                    + ": name a TIMESTAMP, date-time text or a number");
        }
        if (unit == null
                && (kind == FieldType.Kind.BIGINT || kind == FieldType.Kind.DOUBLE || kind == FieldType.Kind.DECIMAL)) {
            throw new IllegalArgumentException(
                    "the time field '" + time.name() + "' is a number with no unit: give one with EventTime.in()");
        }
        disorderNs();
        maxSkewNs();
        idleTimeoutNs();
    }

    /** 0 for an input that is never idle. */
    public long idleTimeoutNs() {
        return idleTimeout == null ? 0 : Durations.positiveNs("the idle timeout", idleTimeout);
    }

    public long disorderNs() {
        return Durations.nonNegativeNs("the allowed disorder", disorder);
    }

    public long maxSkewNs() {
        return Durations.nonNegativeNs("the maximum skew", maxSkew);
    }

    @Override
    public String toString() {
        return "event time " + field + (unit == null ? "" : " in " + unit.name().toLowerCase(Locale.ROOT))
                + ", out of order by " + Durations.spell(disorder)
                + (idleTimeout == null ? "" : ", idle after " + Durations.spell(idleTimeout));
    }
}
