package io.millrace.operators.internal.lookback;

import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.SavedFields;

/**
 * Answers any span of time from a {@link RowLog} in logarithmic time, for rows that come far out of order. Each method gets the address
 * of one key's {@link #sizeBytes} bytes, which start as zeros.
 */
interface RangeIndex {
    int sizeBytes();

    /** Takes in the rows that the log already has. */
    default void begin(long at) {}

    /** Called after a row is inserted at this position. */
    void onInserted(long at, long position);

    /** Called before the row at this position is removed. */
    void onRemoving(long at, long position);

    /** Called before the rows ahead of this position are dropped. */
    void onDropping(long at, long position);

    /** Writes the results of the rows in [from, to), which are all that lie from {@code fromNs} to the last one's time. */
    void write(long at, long fromNs, long from, long to, FlatRow out);

    void free(long at);

    /** Keeps what it has outside its keys' bytes. */
    default void persist(SavedFields fields) {}
}
