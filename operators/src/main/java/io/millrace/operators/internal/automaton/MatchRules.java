package io.millrace.operators.internal.automaton;

/**
 * Which matches of a pattern are given, and as which rows.
 *
 * @param skipTo the variables of {@link Skip#TO_FIRST} and {@link Skip#TO_LAST}
 * @param withinNs a match's last row is less than this after its first; {@link #NO_BOUND} if any time will do
 */
public record MatchRules(Rows rows, Skip skip, long skipTo, long withinNs, boolean showsTimeouts) {
    public static final long NO_BOUND = Long.MAX_VALUE;

    /** The results of a match. */
    public enum Rows {
        ONE,
        /** Each of its rows, and for an empty match the row at which that was found. */
        ALL,
        ALL_BUT_EMPTY,
        /** {@link #ALL}, and also each row that is in no match. */
        ALL_AND_UNMATCHED
    }

    /** Where the search goes on after a match. */
    public enum Skip {
        PAST_LAST_ROW,
        TO_NEXT_ROW,
        TO_FIRST,
        TO_LAST
    }

    public boolean skipsToVariable() {
        return skip == Skip.TO_FIRST || skip == Skip.TO_LAST;
    }
}
