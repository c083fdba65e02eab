package io.millrace.operators.internal.pattern;

import io.millrace.operators.internal.automaton.Automaton;
import io.millrace.operators.internal.automaton.Navigation;
import io.millrace.operators.internal.automaton.OversizedConditionException;
import io.millrace.row.internal.FlatRow;
import java.util.ArrayList;
import java.util.List;

/**
 * The words in which a partial match carries all that conditions read of its earlier rows. Two that are at one position with equal words have
 * the same future. The step's thread owns it.
 *
 * <pre>
 * from the last, at an offset of n    the last n + 1 marks, the newest first
 * from the first                      how many rows there were, up to the offset and 1 more; the mark
 * aggregates                          their state
 * </pre>
 *
 * A mark is a row's number and its variable, or 0.
 */
final class MatchHistory {
    static final int MAX_WORDS = 1024;

    private static final int VARIABLE_BITS = 6;

    private final List<Register> registers = new ArrayList<>();
    private final List<Sums> sums = new ArrayList<>();
    private int words;

    /** Where the mark of one navigation lies. */
    private record Register(long variables, boolean fromFirst, int offset, int at) {}

    private record Sums(MatchTotals totals, int at) {}

    int words() {
        return words;
    }

    /** Makes room for a navigation, and returns which word has its mark. */
    int track(Navigation row) {
        for (Register known : registers) {
            if (known.variables == row.variables()
                    && known.fromFirst == row.fromFirst()
                    && known.offset == row.offset()) {
                return markOf(known);
            }
        }
        Register added = new Register(
                row.variables(), row.fromFirst(), row.offset(), reserve(row.fromFirst() ? 2 : row.offset() + 1));
        registers.add(added);
        return markOf(added);
    }

    /** Makes room for aggregates, and returns their first word. */
    int track(MatchTotals totals) {
        int at = reserve(totals.words());
        sums.add(new Sums(totals, at));
        return at;
    }

    /** Adds a row of this variable to a history. */
    @SuppressWarnings("ForEachIterable") // An iterator would be garbage.
    void add(long[] history, int variable, long index, FlatRow row, long timeNs) {
        long mark = index << VARIABLE_BITS | variable;
        for (int i = 0; i < registers.size(); i++) {
            Register register = registers.get(i);
            if (Automaton.has(register.variables, variable)) {
                add(history, register, mark);
            }
        }
        for (int i = 0; i < sums.size(); i++) {
            MatchTotals totals = sums.get(i).totals;
            if (Automaton.has(totals.variables, variable)) {
                totals.load(history, sums.get(i).at);
                totals.add(row, timeNs);
                totals.save(history, sums.get(i).at);
            }
        }
    }

    static long indexOf(long mark) {
        return mark >>> VARIABLE_BITS;
    }

    static int variableOf(long mark) {
        return (int) mark & ((1 << VARIABLE_BITS) - 1);
    }

    private static void add(long[] history, Register register, long mark) {
        int at = register.at;
        if (!register.fromFirst) {
            for (int i = at + register.offset; i > at; i--) {
                history[i] = history[i - 1];
            }
            history[at] = mark;
        } else if (history[at] <= register.offset && history[at]++ == register.offset) {
            history[at + 1] = mark;
        }
    }

    private static int markOf(Register register) {
        return register.at + (register.fromFirst ? 1 : register.offset);
    }

    private int reserve(int count) {
        words += count;
        if (words > MAX_WORDS) {
            throw new OversizedConditionException("a pattern's conditions need more than " + MAX_WORDS * Long.BYTES
                    + " bytes for each partial match: give LAST smaller offsets, or use fewer aggregates");
        }
        return words - count;
    }
}
