package io.millrace.operators;

import io.millrace.row.Row;
import io.millrace.row.RowWriter;

/**
 * Makes a join's result from a pair of rows, on the thread that runs the join. All three rows are valid until the call returns. An exception
 * makes a bad row.
 */
@FunctionalInterface
public interface RowCombiner {
    /** Fills {@code out}, which starts as all NULL. For a left row with no match, {@code right} is all NULL. */
    void combine(Row left, Row right, RowWriter out);
}
