package io.millrace.engine;

import io.millrace.operators.RowPredicate;

/** See {@link KeyedStream#lookupJoin}. Only Millrace implements this interface. */
public interface LookupJoin extends Join<LookupJoin> {
    /** Makes the table rows that meet this condition remove their key. */
    LookupJoin deleteWhen(RowPredicate condition);

    /** Makes a NULL in a table row leave that field as it was, as for quotes that carry one side each. */
    LookupJoin keepLastValues();
}
