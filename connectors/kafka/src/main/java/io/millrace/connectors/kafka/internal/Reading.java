package io.millrace.connectors.kafka.internal;

import io.millrace.connectors.kafka.KafkaFormat;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Which of a topic's messages are read, and as what. With no format, the registry tells. */
public record Reading(
        @Nullable KafkaFormat format,
        Instant start,
        boolean stopsAtEnd,
        boolean skipsDeleted,
        boolean takesAfterImages) {
    public static final Instant EARLIEST = Instant.MIN;
    public static final Instant LATEST = Instant.MAX;
    public static final Reading DEFAULTS = new Reading(null, EARLIEST, false, false);

    public Reading(@Nullable KafkaFormat format, Instant start, boolean stopsAtEnd, boolean skipsDeleted) {
        this(format, start, stopsAtEnd, skipsDeleted, false);
    }

    public Reading withFormat(KafkaFormat value) {
        return new Reading(value, start, stopsAtEnd, skipsDeleted, takesAfterImages);
    }

    public Reading withStart(Instant value) {
        return new Reading(format, value, stopsAtEnd, skipsDeleted, takesAfterImages);
    }

    public Reading withEnd() {
        return new Reading(format, start, true, skipsDeleted, takesAfterImages);
    }

    public Reading withSkips() {
        return new Reading(format, start, stopsAtEnd, true, takesAfterImages);
    }

    /** Each message is a change event of Debezium's, and its {@code after} record is the row. */
    public Reading withAfterImages() {
        return new Reading(format, start, stopsAtEnd, skipsDeleted, true);
    }
}
