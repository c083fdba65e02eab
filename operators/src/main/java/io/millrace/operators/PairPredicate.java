package io.millrace.operators;

import io.millrace.row.Row;

/** Decides whether two rows match, on the thread that runs the join. Both are valid until the call returns. An exception makes a bad row. */
@FunctionalInterface
public interface PairPredicate {
    /** Whether they match. It must depend on the two rows alone. */
    boolean test(Row left, Row right);
}
