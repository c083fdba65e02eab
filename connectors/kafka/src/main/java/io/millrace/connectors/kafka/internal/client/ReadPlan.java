package io.millrace.connectors.kafka.internal.client;

import io.millrace.connectors.kafka.KafkaChanges;
import io.millrace.connectors.kafka.KafkaFormat;
import io.millrace.connectors.kafka.KafkaSnapshots;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Which of a topic's messages are read, and as what.
 *
 * @param format null where the registry tells
 * @param isDebezium whether each message is one of its change events
 * @param changes null where the topic and its use tell
 * @param trustsNulls whether a NULL in an event is never an unchanged value that Debezium could not mark
 */
public record ReadPlan(
        @Nullable KafkaFormat format,
        Instant start,
        boolean stopsAtEnd,
        boolean skipsDeleted,
        boolean isDebezium,
        @Nullable KafkaChanges changes,
        boolean trustsNulls,
        KafkaSnapshots snapshots) {
    public static final Instant EARLIEST = Instant.MIN;
    public static final Instant LATEST = Instant.MAX;
    public static final ReadPlan DEFAULTS =
            new ReadPlan(null, EARLIEST, false, false, false, null, false, KafkaSnapshots.STOP);

    public ReadPlan withFormat(KafkaFormat value) {
        return new ReadPlan(value, start, stopsAtEnd, skipsDeleted, isDebezium, changes, trustsNulls, snapshots);
    }

    public ReadPlan withStart(Instant value) {
        return new ReadPlan(format, value, stopsAtEnd, skipsDeleted, isDebezium, changes, trustsNulls, snapshots);
    }

    public ReadPlan withEnd() {
        return new ReadPlan(format, start, true, skipsDeleted, isDebezium, changes, trustsNulls, snapshots);
    }

    public ReadPlan withSkips() {
        return new ReadPlan(format, start, stopsAtEnd, true, isDebezium, changes, trustsNulls, snapshots);
    }

    public ReadPlan withDebezium() {
        return new ReadPlan(format, start, stopsAtEnd, skipsDeleted, true, changes, trustsNulls, snapshots);
    }

    public ReadPlan withChanges(KafkaChanges value) {
        return new ReadPlan(format, start, stopsAtEnd, skipsDeleted, isDebezium, value, trustsNulls, snapshots);
    }

    public ReadPlan withTrustedNulls() {
        return new ReadPlan(format, start, stopsAtEnd, skipsDeleted, isDebezium, changes, true, snapshots);
    }

    public ReadPlan withSnapshots(KafkaSnapshots value) {
        return new ReadPlan(format, start, stopsAtEnd, skipsDeleted, isDebezium, changes, trustsNulls, value);
    }
}
