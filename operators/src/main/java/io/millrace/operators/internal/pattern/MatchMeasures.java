package io.millrace.operators.internal.pattern;

import io.millrace.operators.RowCombiner;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.automaton.Automaton;
import io.millrace.operators.internal.automaton.MatchFields;
import io.millrace.operators.internal.automaton.Navigation;
import io.millrace.operators.internal.automaton.PatternDefinition;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;
import java.util.List;
import java.util.stream.Stream;

/** Makes the results of one labelled match: at its last row, or at each in turn. The step's thread owns it. */
final class MatchMeasures implements Persistent {
    /** In place of a match's number. */
    static final long TIMED_OUT = 0;

    private final KeptRows rows;
    private final MatchLabels labels;
    private final CellWriter values;
    private final MatchTotals[] totals;
    private final RowCombiner combiner;
    private final FlatRow out;

    /** The distinct sets of variables that cells read, and each cell's among them. */
    private final long[] sets;

    private final int[] setOfCell;

    /** For each set, the match's rows that are in it, counted from the match's first, and how many of those have been reached. */
    private final WordList[] members;

    private final int[] reached;
    private long start;
    private long number;
    private int rowsReached;

    MatchMeasures(OperatorContext context, Schema input, PatternDefinition pattern, KeptRows rows, MatchLabels labels) {
        this.rows = rows;
        this.labels = labels;
        this.values = new CellWriter(context, pattern.measures(), input, pattern.automaton(), rows);
        this.totals = MatchTotals.allOf(context, pattern.measures());
        this.combiner = pattern.results().get();
        this.out = context.newRow(pattern.output());

        List<Long> distinct = Stream.of(values.cells)
                .map(cell -> cell.row().variables())
                .distinct()
                .toList();
        this.sets = distinct.stream().mapToLong(Long::longValue).toArray();
        this.setOfCell = Stream.of(values.cells)
                .mapToInt(cell -> distinct.indexOf(cell.row().variables()))
                .toArray();
        this.members = Stream.generate(WordList::new).limit(sets.length).toArray(WordList[]::new);
        this.reached = new int[sets.length];
    }

    /** Begins the match that has just been labelled. */
    void begin(long firstRow, long matchNumber) {
        start = firstRow;
        number = matchNumber;
        rowsReached = 0;
        for (int set = 0; set < sets.length; set++) {
            reached[set] = 0;
            members[set].size = 0;
            for (int nth = 0; nth < labels.size(); nth++) {
                if (Automaton.has(sets[set], labels.variable(nth))) {
                    members[set].add(nth);
                }
            }
        }
        for (MatchTotals each : totals) {
            each.clear();
            if (each.isFinal) {
                add(each, 0, labels.size());
            }
        }
    }

    /** The result once so many of the match's rows are reached, valid until the next call. The number never falls. */
    FlatRow resultAfter(int rowCount, long timeNs) {
        for (MatchTotals each : totals) {
            if (!each.isFinal) {
                add(each, rowsReached, rowCount);
            }
        }
        rowsReached = rowCount;
        for (int set = 0; set < sets.length; set++) {
            while (reached[set] < members[set].size && members[set].words[reached[set]] < rowCount) {
                reached[set]++;
            }
        }
        long index = start + Math.max(0, rowCount - 1);
        FlatRow row = rows.current(index);
        values.out.clear();
        for (int cell = 0; cell < values.cells.length; cell++) {
            put(cell, row, index, timeNs);
        }
        for (MatchTotals each : totals) {
            each.write(values.out);
        }
        combiner.combine(row, values.out, out.clear());
        return out;
    }

    /** The result for a row that is in no match, for which every value is NULL. */
    FlatRow unmatched(long index) {
        combiner.combine(rows.current(index), values.out.clear(), out.clear());
        return out;
    }

    @Override
    public void persist(SavedFields fields) {
        for (MatchTotals each : totals) {
            each.persist(fields);
        }
    }

    private void add(MatchTotals to, int from, int until) {
        for (int nth = from; nth < until; nth++) {
            if (Automaton.has(to.variables, labels.variable(nth))) {
                to.add(rows.current(start + nth), rows.word(start + nth, KeptRows.TIME));
            }
        }
    }

    private void put(int cell, FlatRow row, long index, long timeNs) {
        switch (values.cells[cell].kind()) {
            case TIME -> values.putNumber(cell, timeNs);
            case TIMED_OUT -> values.putNumber(cell, number == TIMED_OUT ? 1 : 0);
            case MATCH_NUMBER -> {
                if (number != TIMED_OUT) {
                    values.putNumber(cell, number);
                }
            }
            case FIELD, EXISTS, CLASSIFIER -> putNavigated(cell, row, index);
        }
    }

    private void putNavigated(int cell, FlatRow row, long index) {
        Navigation to = values.cells[cell].row();
        WordList candidates = members[setOfCell[cell]];
        int count = to.isFinal() ? candidates.size : reached[setOfCell[cell]];
        if (to.offset() >= count) {
            return;
        }
        int nth = (int) candidates.words[to.fromFirst() ? to.offset() : count - 1 - to.offset()] - to.back();
        if (values.cells[cell].kind() != MatchFields.Kind.CLASSIFIER) {
            values.putRow(cell, start + nth, row, index);
        } else if (nth >= 0) {
            values.putClassifier(cell, labels.variable(nth));
        }
    }
}
