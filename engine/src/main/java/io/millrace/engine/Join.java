package io.millrace.engine;

import io.millrace.operators.RowCombiner;
import io.millrace.row.Schema;

/**
 * A join that waits for what to make of each pair. A key with a NULL in it never matches. A result has its left row's time. Immutable: each
 * option gives a new one. Only Millrace implements this interface.
 *
 * @param <J> the kind of join
 */
public interface Join<J extends Join<J>> {
    /** Makes it a left join: a left row with no match still gives a result, with a right row of NULLs. */
    J keepUnmatched();

    /** Gives the row that the combiner makes of each pair. */
    RowStream combine(Schema output, RowCombiner combiner);

    /** Gives the left row's fields and then the right row's. A right field whose name the left has is called {@code right_name}. */
    RowStream combine();
}
