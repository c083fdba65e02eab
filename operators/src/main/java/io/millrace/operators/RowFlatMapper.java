package io.millrace.operators;

import io.millrace.row.Row;

/**
 * Makes any number of rows from one, on the thread that runs its operator. The row is valid until the call returns. An
 * exception makes it a bad row, and none of its rows are emitted.
 */
@FunctionalInterface
public interface RowFlatMapper {
    /** Adds the new rows to {@code out}. */
    void flatMap(Row in, RowEmitter out) throws Exception;
}
