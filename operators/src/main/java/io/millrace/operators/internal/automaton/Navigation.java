package io.millrace.operators.internal.automaton;

/**
 * Picks one row by its place in a match: among the rows of some variables, so many from the first or from the last. Then it goes back so many of
 * the key's rows, which may lead out of the match.
 *
 * @param isFinal whether it looks at the whole match, and not only up to the current row
 */
public record Navigation(long variables, boolean fromFirst, int offset, int back, boolean isFinal) {
    public static final int MAX_OFFSET = 1000;

    /** The current row. */
    public static final Navigation CURRENT = new Navigation(Automaton.ALL_VARIABLES, false, 0, 0, false);

    public Navigation {
        if (offset < 0 || offset > MAX_OFFSET || back < 0 || back > MAX_OFFSET) {
            throw new IllegalArgumentException("a row's offset is "
                    + (offset < 0 || offset > MAX_OFFSET ? offset : back) + ": give 0 to " + MAX_OFFSET);
        }
    }

    /** Whether it goes back from the row that is being tested for this variable, and so is the same for every partial match. */
    public boolean startsAtTestedRow(int variable) {
        return !fromFirst && offset == 0 && Automaton.has(variables, variable);
    }
}
