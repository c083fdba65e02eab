package io.millrace.engine;

import io.millrace.engine.internal.commit.CommitBatch;
import io.millrace.row.Row;

/** A row that a {@link Destination} is given, with what the job knows of it. It is valid until the next is taken. Only Millrace implements this interface. */
public interface OutputRow {
    /** For a delete, the last row that its key had. */
    Row row();

    /** Its {@linkplain Delivery#id number} among its sink's rows, which rises and is the same after a recovery. */
    long id();

    /** Its {@linkplain Delivery#eventTimeNs event time}, or {@link Delivery#NO_TIME}. */
    long eventTimeNs();

    /** Whether the row of its {@linkplain Destination#key key} is to be removed. */
    boolean isDelete();

    /** The rows of {@link Destination#write}. Any others are numbered from 1, have no time, and none is a delete. */
    static Iterable<OutputRow> of(Iterable<Row> rows) {
        return CommitBatch.outputsOf(rows);
    }
}
