package io.millrace.operators.internal.automaton;

import java.util.List;

/** A row pattern as it was written. Immutable. */
public sealed interface PatternTree {
    /** One row that meets this variable's condition. */
    record Variable(String name) implements PatternTree {}

    /** Each part in turn. With none, it matches no rows. */
    record InTurn(List<PatternTree> parts) implements PatternTree {}

    /** Any one part, of which an earlier one is preferred. */
    record OneOf(List<PatternTree> parts) implements PatternTree {}

    /** Every part once, in any order. Orders are preferred as a dictionary would list them. */
    record Permuted(List<PatternTree> parts) implements PatternTree {}

    /** A part whose rows count, but are left out where each row of a match is given. */
    record Excluded(PatternTree part) implements PatternTree {}

    /** A part from {@code least} to {@code most} times. A greedy one prefers more. */
    record Repeated(PatternTree part, int least, int most, boolean isGreedy) implements PatternTree {
        public static final int UNBOUNDED = Integer.MAX_VALUE;
    }
}
