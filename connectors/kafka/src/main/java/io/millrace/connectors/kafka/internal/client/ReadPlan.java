package io.millrace.connectors.kafka.internal.client;

import io.millrace.connectors.kafka.KafkaFormat;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Which of a topic's messages are read, and as what. With no format, the registry tells. */
public record ReadPlan(
        @Nullable KafkaFormat format,
        Instant start,
        boolean stopsAtEnd,
        boolean skipsDeleted,
        boolean takesAfterImages) {
    public static final Instant EARLIEST = Instant.MIN;
    public static final Instant LATEST = Instant.MAX;
    public static final ReadPlan DEFAULTS = new ReadPlan(null, EARLIEST, false, false);

    public ReadPlan(@Nullable KafkaFormat format, Instant start, boolean stopsAtEnd, boolean skipsDeleted) {
        this(format, start, stopsAtEnd, skipsDeleted, false);
    }

    public ReadPlan withFormat(KafkaFormat value) {
        return new ReadPlan(value, start, stopsAtEnd, skipsDeleted, takesAfterImages);
    }

    public ReadPlan withStart(Instant value) {
        return new ReadPlan(format, value, stopsAtEnd, skipsDeleted, takesAfterImages);
    }

    public ReadPlan withEnd() {
        return new ReadPlan(format, start, true, skipsDeleted, takesAfterImages);
    }

    public ReadPlan withSkips() {
        return new ReadPlan(format, start, stopsAtEnd, true, takesAfterImages);
    }

    /** Each message is a change event of Debezium's, and its {@code after} record is the row. */
    public ReadPlan withAfterImages() {
        return new ReadPlan(format, start, stopsAtEnd, skipsDeleted, true);
    }
}
