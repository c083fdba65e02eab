package io.millrace.operators;

import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import org.jspecify.annotations.Nullable;

/**
 * Makes one row from another, on the thread that runs its operator. Both rows are valid until the call returns. An
 * exception makes the input a bad row.
 */
@FunctionalInterface
public interface RowMapper {
    /** Fills {@code out}, which starts as all NULL, and returns it; or returns null to drop the row. */
    @Nullable
    Row map(Row in, RowWriter out);
}
