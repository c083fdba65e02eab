package io.millrace.operators.internal.analytic;

import io.millrace.operators.internal.logical.StateCodec;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateStore;

/**
 * A key's last values of one field. Zeroed bytes are an empty lag. Methods get the key's value as a {@link Memory}
 * pointer ({@code key}) or as an address, which may be NONE for a lag that {@link #isInSlot}.
 */
public interface Lag {
    int sizeBytes();

    /** Whether it touches nothing but the key's value. */
    boolean isInSlot();

    /** Writes the lagged value, if there is one, to a column that is NULL so far. */
    void write(StateStore store, long key, long address, FlatRow out, Column target);

    /** Adds a value, or NULL, and drops the one that is no longer needed. */
    void add(StateStore store, long key, long address, FlatRow values, Column source);

    boolean isEmpty(long key);

    void clear(StateStore store, long address);

    /** The values, oldest first, as a list of rows of one field. */
    StateCodec codec(StateStore store, Schema kept);
}
