package io.millrace.operators;

import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;

/**
 * An aggregate of the user's own, for {@link Aggregates#custom}. It must keep all its state in the state row, which
 * Millrace keeps off the heap. Several threads may call one instance at once, and a row may be added to several states.
 * Rows are valid until the call returns.
 */
public interface CustomAggregate {
    /** The schema of the state, which starts as all NULL. */
    Schema stateSchema();

    /** The schema of the result, with one field. */
    Schema resultSchema();

    /** Adds a row to the state. An exception makes it a bad row, and leaves the state as it was. */
    void add(RowWriter state, Row row);

    /** Merges in the state of other rows, which may be earlier or later. Both states have had a row. */
    void merge(RowWriter state, Row other);

    /** Fills the result, which starts as NULL. */
    void finish(Row state, RowWriter result);
}
