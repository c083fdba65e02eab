package io.millrace.operators.internal.replace;

import io.millrace.row.internal.FlatRow;

/** What a {@link GroupTransaction} has done to one group. Instances are reused. */
final class TouchedGroup {
    final FlatRow result;

    long group;

    /** The body that was past its time to live, or NONE. It is freed when the transaction commits. */
    long expired;

    long rowsBefore;
    long lastNumberBefore;

    /** The last entry that joined it or, if none has, that left it. */
    long entry;

    boolean isJoined;
    boolean hasResult;

    TouchedGroup(FlatRow result) {
        this.result = result;
    }
}
