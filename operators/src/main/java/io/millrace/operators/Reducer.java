package io.millrace.operators;

import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import org.jspecify.annotations.Nullable;

/**
 * Folds a key's rows, in order of arrival, into an accumulator that Millrace keeps off the heap. For raw bytes, give the accumulator a BYTES field. Several threads may call
 * one instance at once. Rows are valid until the call returns.
 */
@FunctionalInterface
public interface Reducer {
    /**
     * Folds in one row. An exception makes it a bad row, and leaves the accumulator as it was.
     *
     * @param previous the accumulator so far; null on a key's first row
     * @param next the new accumulator, which starts as a copy of the previous one, or as all NULL
     */
    void reduce(@Nullable Row previous, Row row, RowWriter next);
}
