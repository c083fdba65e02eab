package io.millrace.operators.internal.transaction;

import io.millrace.row.internal.FlatRow;

/** Takes the hits of one step's rules, once no later step can take their row back. The step's thread owns it. */
@FunctionalInterface
public interface RuleHits {
    RuleHits IGNORED = (rule, row, timeNs) -> {};

    /** The rule at this index held for a row, which is valid until the call returns. */
    void add(int rule, FlatRow row, long timeNs);
}
