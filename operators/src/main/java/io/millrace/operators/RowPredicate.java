package io.millrace.operators;

import io.millrace.row.Row;

/**
 * Decides about a row, on the thread that runs its operator. The row is valid until the call returns. An exception makes
 * it a bad row.
 */
@FunctionalInterface
public interface RowPredicate {
    /** Whether the row passes. It must depend on the row alone. */
    boolean test(Row row);
}
