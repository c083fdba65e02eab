package io.millrace.connectors.kafka.internal.debezium;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Locale;

/**
 * One of Debezium's events.
 *
 * @param before an object, or else anything
 * @param after an object, where the event has a row
 * @param row the type of both
 * @param source where in its database it comes from; a missing node if it doesn't say
 * @param sentAtNs when the connector made it; 0 if it doesn't say
 */
record ChangeEvent(Op op, JsonNode before, JsonNode after, ConnectType row, JsonNode source, long sentAtNs) {
    boolean isOfPostgres() {
        return source.path("connector").asText().equals("postgresql");
    }

    SnapshotPart snapshotPart() {
        // A worker with a Turkish locale writes these with a dotless i.
        return switch (op.hasRow() ? source.path("snapshot").asText().toUpperCase(Locale.ROOT) : "") {
            case "FIRST", "FIRST_IN_DATA_COLLECTION" -> SnapshotPart.FIRST;
            case "TRUE" -> SnapshotPart.MIDDLE;
            case "LAST", "LAST_IN_DATA_COLLECTION" -> SnapshotPart.LAST;
            case "INCREMENTAL" -> SnapshotPart.INCREMENTAL;
            default -> SnapshotPart.NONE;
        };
    }

    /** Where an event stands in a snapshot of its table. The only row of one has just one of the two marks. */
    enum SnapshotPart {
        NONE,
        /** Such rows come among the stream's events, and nothing marks the first or the last. */
        INCREMENTAL,
        FIRST,
        MIDDLE,
        LAST
    }

    enum Op {
        /** A row of a snapshot. */
        READ,
        CREATE,
        UPDATE,
        DELETE,
        TRUNCATE,
        /** An application's own message in the database's log. */
        MESSAGE,
        /** No event at all. It follows a delete, so that compaction drops the key. */
        TOMBSTONE;

        boolean hasRow() {
            return this == READ || this == CREATE || this == UPDATE;
        }
    }
}
