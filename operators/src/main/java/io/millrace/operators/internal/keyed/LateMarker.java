package io.millrace.operators.internal.keyed;

import io.millrace.row.Row;

/** An extension of {@link io.millrace.operators.KeyContext} for Millrace's own functions. */
public interface LateMarker {
    /** Counts the call's row as late, and sends it to the step's late output. */
    void late(Row row);
}
