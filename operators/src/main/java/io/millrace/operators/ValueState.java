package io.millrace.operators;

import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import org.jspecify.annotations.Nullable;

/** One key's row. This and the rows that it gives are valid until the function returns, on that thread. Only Millrace implements this interface. */
public interface ValueState {
    /** The row, or null if there is none. */
    @Nullable
    Row get();

    /** The row to change in place. It is all NULL if there was none. */
    RowWriter edit();

    /** Keeps a copy of this row. */
    void set(Row row);

    /** Removes the row. */
    void clear();
}
