package io.millrace.operators.internal.aggregate;

import io.millrace.row.BadRowException;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.OffHeapMap;
import org.agrona.concurrent.UnsafeBuffer;

/** Adds rows to groups. A row goes into all of a group's aggregates, or throws {@link BadRowException} and goes into none. */
public interface Adder {
    /** Adds a row to its key's group, which it makes if need be. */
    void add(OffHeapMap groups, FlatRow row, long timeNs);

    /** Adds a row of arguments, finding its group the ordinary way. */
    void lookUpAndAdd(OffHeapMap groups, FlatRow values, long timeNs);

    /** Adds a row of arguments to the group at this address, in this page. */
    void accumulate(FlatRow values, long timeNs, UnsafeBuffer page, long group);
}
