package io.millrace.operators.internal.pattern;

import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.automaton.Automaton;
import io.millrace.operators.internal.automaton.PatternDefinition;
import io.millrace.row.BadRowException;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import org.jspecify.annotations.Nullable;

/**
 * Moves the partial matches of one search on by a row. Each is a position and then its {@link MatchHistory}, and they are listed with the
 * preferred first. One that equals an earlier one is left out, and so are all after one that completes a match. The step's thread owns it.
 */
final class MatchStepper {
    static final int MAX_PARTIAL_MATCHES = 10_000;
    static final int NO_MATCH = -1;

    /** The words of a partial match. */
    final int width;

    /** The partial matches with which each search begins. */
    final long[] initial;

    /** For each partial match that the last step gave, the number of the one that it came from. */
    final WordList sources = new WordList();

    /** The number of the partial match that the last step completed, or {@link #NO_MATCH}. */
    int completed;

    /** Of the variables whose conditions read no history, those that were found to hold for the row. */
    long truths;

    private final Automaton automaton;
    private final MatchHistory history = new MatchHistory();
    private final @Nullable RowCondition[] conditions;
    private final long[] tried;
    private final SeenRanges seen = new SeenRanges();

    /** Where there is no history, the step in which each position was last listed. */
    private final long[] listedIn;

    private final int initialCount;
    private long steps;
    private long tested;

    MatchStepper(OperatorContext context, Schema input, PatternDefinition pattern, KeptRows rows) {
        this.automaton = pattern.automaton();
        this.conditions = new RowCondition[automaton.variables().size()];
        for (PatternDefinition.Condition condition : pattern.conditions()) {
            CellWriter values = new CellWriter(context, condition.values(), input, automaton, rows);
            conditions[condition.variable()] = new RowCondition(context, condition, values, history);
        }
        this.width = 1 + history.words();
        this.tried = new long[history.words()];
        this.listedIn = new long[automaton.positions()];
        int count = automaton.first().length - (automaton.matchesEmpty() ? 1 : 0);
        this.initialCount = count;
        this.initial = new long[count * width];
        for (int i = 0; i < count; i++) {
            initial[i * width] = automaton.first()[i];
        }
    }

    /** Begins a row that has just come. */
    void beginNewRow() {
        truths = 0;
        tested = 0;
    }

    /** Begins a kept row, for a search that has been over it before. */
    void beginKeptRow(long itsTruths) {
        truths = itsTruths;
        tested = Automaton.ALL_VARIABLES;
    }

    /** Adds what the row makes of so many partial matches to a list, and returns how many that is. */
    int step(long[] from, int start, int count, WordList to, FlatRow row, long index, long timeNs) {
        steps++;
        seen.clear();
        sources.size = 0;
        completed = NO_MATCH;
        for (int i = 0; i < count && completed == NO_MATCH; i++) {
            int position = (int) from[start + i * width];
            if (takes(automaton.variableAt(position), from, start + i * width + 1, row, index, timeNs)) {
                addNext(position, i, to);
            }
        }
        return sources.size;
    }

    /** Like {@link #step}, for the search that begins at the row. */
    int firstStep(WordList to, FlatRow row, long index, long timeNs) {
        return step(initial, 0, initialCount, to, row, index, timeNs);
    }

    static BadRowException tooMany() {
        return new BadRowException(
                "this row's key would have more than " + MAX_PARTIAL_MATCHES
                        + " partial matches, which is the most that one can have: bound the pattern with WITHIN, or make its conditions stricter");
    }

    /** If so, {@link #tried} is the history with the row. */
    private boolean takes(int variable, long[] from, int historyAt, FlatRow row, long index, long timeNs) {
        RowCondition condition = conditions[variable];
        if (condition != null && !condition.readsHistory && !holdsForAll(condition, variable, row, index)) {
            return false;
        }
        if (tried.length == 0) {
            return true;
        }
        System.arraycopy(from, historyAt, tried, 0, tried.length);
        history.add(tried, variable, index, row, timeNs);
        return condition == null || !condition.readsHistory || condition.holds(row, index, tried);
    }

    private boolean holdsForAll(RowCondition condition, int variable, FlatRow row, long index) {
        if (!Automaton.has(tested, variable)) {
            tested |= 1L << variable;
            truths |= condition.holds(row, index, tried) ? 1L << variable : 0;
        }
        return Automaton.has(truths, variable);
    }

    private void addNext(int position, int source, WordList to) {
        for (int next : automaton.next(position)) {
            if (next == Automaton.MATCH) {
                completed = source;
            } else if (tried.length == 0 ? addPosition(next, to) : addWithHistory(next, to)) {
                sources.add(source);
            }
        }
    }

    private boolean addPosition(int position, WordList to) {
        if (listedIn[position] == steps) {
            return false;
        }
        listedIn[position] = steps;
        to.add(position);
        return true;
    }

    private boolean addWithHistory(int position, WordList to) {
        int start = to.size;
        to.add(position);
        to.addAll(tried, 0, tried.length);
        if (seen.findOrAdd(to.words, start, width) != SeenRanges.NEW) {
            to.size = start;
            return false;
        }
        if (sources.size == MAX_PARTIAL_MATCHES) {
            throw tooMany();
        }
        return true;
    }
}
