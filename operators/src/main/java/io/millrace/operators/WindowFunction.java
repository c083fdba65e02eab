package io.millrace.operators;

import io.millrace.row.Row;
import java.util.List;

/** Makes any number of results from all the rows of one key and window. Several threads may call one instance at once. */
@FunctionalInterface
public interface WindowFunction {
    /**
     * Adds the results to {@code out}. An exception makes a bad result, and none of them are emitted.
     *
     * @param rows at least one, by event time and then by arrival. The list is read-only, and it and its rows are valid
     *     until the call returns. Reading more than 4,096 rows allocates.
     */
    void apply(long startNs, long endNs, List<Row> rows, RowEmitter out) throws Exception;
}
