package io.millrace.operators;

import io.millrace.row.Row;
import io.millrace.row.RowWriter;

/**
 * Collects the rows that a function gives, up to 64 MiB of them in one call. They are emitted only if the function
 * returns normally. It is valid until the function returns, on that thread. Only Millrace implements this interface.
 */
public interface RowEmitter {
    /** Adds a row of NULLs to fill. It is valid until the next call of this method. */
    RowWriter add();

    /** Adds a copy of a row of the output's schema. */
    void add(Row row);
}
