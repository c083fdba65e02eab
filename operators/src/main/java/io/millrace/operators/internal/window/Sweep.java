package io.millrace.operators.internal.window;

import io.millrace.operators.internal.Counter;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.aggregate.Parts;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.LongKeyMap;

/** Sends on the results of groups that lie side by side in a window's map. One thread owns it. */
interface Sweep {
    /** The result's first three columns, and the size of a group. */
    record Shape(Column key, Column start, Column end, int valueBytes) {}

    /** One job's objects. */
    record Live(Groups groups, Parts parts, FlatRow result, Counter passed, Operator next) {}

    /** Takes this group and its {@linkplain LongKeyMap#lastNeighbour neighbours}, and returns the last of them. */
    long emitFrom(LongKeyMap map, long first, long startNs, long endNs);
}
