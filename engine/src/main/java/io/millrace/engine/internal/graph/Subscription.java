package io.millrace.engine.internal.graph;

import io.millrace.row.Schema;

/**
 * Something that a step hears of an earlier one, beside the rows that it reads.
 *
 * @param port the listener's, which takes rows of this schema
 */
public record Subscription(Node from, Kind kind, int port, Schema schema) {
    /** The schema of a row that says nothing but that something has happened. */
    public static final Schema SIGNAL = Schema.builder().bool("signal").build();

    /** The events of a step that a subscriber is told of. */
    public enum Kind {
        /** A signal before its readers get a row. */
        BEFORE_ROW,
        /** A signal once they have had it. */
        AFTER_ROW,
        /** Each row and watermark, once they have had it. */
        ROW,
        /** A signal for each row that it rejects. */
        REJECTION,
        /** What its operator says of its groups. */
        CHANGE
    }

    static Subscription signal(Node from, Kind kind, int port) {
        return new Subscription(from, kind, port, SIGNAL);
    }
}
