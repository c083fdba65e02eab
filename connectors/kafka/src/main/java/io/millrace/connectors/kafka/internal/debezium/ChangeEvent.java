package io.millrace.connectors.kafka.internal.debezium;

import com.fasterxml.jackson.databind.JsonNode;

/**
 * One of Debezium's events.
 *
 * @param before an object, or else anything
 * @param after an object, where the event has a row
 * @param row the type of both
 */
record ChangeEvent(Op op, JsonNode before, JsonNode after, ConnectType row, boolean isOfPostgres) {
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
