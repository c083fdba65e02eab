package io.millrace.operators.internal.automaton;

import io.millrace.row.internal.RowText;
import io.millrace.row.internal.Suggestions;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/**
 * A pattern as positions, each of which takes one row of one variable. A position lists those that can come next, the preferred first, and
 * then {@link #MATCH} if the pattern can end there. A set of variables is a mask of their numbers. Immutable, so leave its arrays as they are.
 */
public final class Automaton {
    public static final int MATCH = -1;

    /** The set that stands for every row of a match. */
    public static final long ALL_VARIABLES = -1L;

    public static final int MAX_VARIABLES = Long.SIZE;

    /** With repeats and PERMUTE written out. */
    public static final int MAX_POSITIONS = 5000;

    public static final int MAX_PERMUTED = 6;

    private final List<String> variables;
    private final int[] variableAt;
    private final BitSet excluded;
    private final int[] first;
    private final int[][] next;

    Automaton(List<String> variables, int[] variableAt, BitSet excluded, int[] first, int[][] next) {
        this.variables = variables;
        this.variableAt = variableAt;
        this.excluded = excluded;
        this.first = first;
        this.next = next;
    }

    /** Throws {@link IllegalArgumentException} for text that is no pattern, or one past the limits. */
    public static Automaton of(String pattern) {
        return AutomatonBuilder.build(PatternTreeParser.parse(pattern));
    }

    /** By their numbers, as they were first written. */
    public List<String> variables() {
        return variables;
    }

    /** The number of the variable that has this name in any letter case. */
    public OptionalInt find(String name) {
        return IntStream.range(0, variables.size())
                .filter(i -> variables.get(i).equalsIgnoreCase(name))
                .findFirst();
    }

    /** Like {@link #find}, but throws {@link IllegalArgumentException} for an unknown name. */
    public int variable(String name) {
        return find(name)
                .orElseThrow(() -> new IllegalArgumentException("the pattern has no variable '"
                        + RowText.printable(name) + "'. " + Suggestions.hint(name, variables, "variables")));
    }

    public int positions() {
        return variableAt.length;
    }

    public int variableAt(int position) {
        return variableAt[position];
    }

    public boolean isExcluded(int position) {
        return excluded.get(position);
    }

    public boolean hasExclusions() {
        return !excluded.isEmpty();
    }

    /** The positions at which a match can begin. */
    public int[] first() {
        return first;
    }

    public int[] next(int position) {
        return next[position];
    }

    /** Whether no rows at all are a match. */
    public boolean matchesEmpty() {
        return endsIn(first);
    }

    /** Whether a match can be complete while the pattern would rather take a further row. */
    public boolean hasGreedyEnd() {
        return matchesEmpty() || Arrays.stream(next).anyMatch(after -> after.length > 1 && endsIn(after));
    }

    /** The variables that a match's first row can have. */
    public long firstVariables() {
        return variablesAt(Arrays.stream(first).filter(position -> position != MATCH));
    }

    /** The variables that a match's last row can have. */
    public long lastVariables() {
        return variablesAt(IntStream.range(0, next.length).filter(position -> endsIn(next[position])));
    }

    public static boolean has(long variables, int variable) {
        return (variables >>> variable & 1) != 0;
    }

    static IllegalArgumentException tooLarge() {
        return new IllegalArgumentException(
                "the pattern has more than " + MAX_POSITIONS
                        + " places for a row once its repeats and PERMUTEs are written out: use + or *, and bound the rows by a count in a condition");
    }

    private long variablesAt(IntStream positions) {
        return positions.mapToLong(position -> 1L << variableAt[position]).reduce(0, (one, other) -> one | other);
    }

    private static boolean endsIn(int[] positions) {
        return positions.length > 0 && positions[positions.length - 1] == MATCH;
    }
}
