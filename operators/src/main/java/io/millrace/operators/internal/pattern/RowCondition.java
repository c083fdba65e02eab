package io.millrace.operators.internal.pattern;

import io.millrace.operators.PairPredicate;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.automaton.MatchFields;
import io.millrace.operators.internal.automaton.PatternDefinition;
import io.millrace.row.internal.FlatRow;
import java.util.stream.Stream;

/** Tests rows for one variable. The step's thread owns it. */
final class RowCondition {
    /** In place of a word of the history, for a cell that goes by the tested row. */
    private static final int TESTED_ROW = -1;

    final boolean readsHistory;

    private final int variable;
    private final PairPredicate test;
    private final CellWriter values;
    private final int[] marks;
    private final MatchTotals[] totals;
    private final int[] totalsAt;

    RowCondition(
            OperatorContext context, PatternDefinition.Condition condition, CellWriter values, MatchHistory history) {
        this.variable = condition.variable();
        this.readsHistory = condition.values().readsHistory(variable);
        this.test = context.callable(PairPredicate.class, condition.tests().get());
        this.values = values;
        this.marks = Stream.of(values.cells)
                .mapToInt(cell -> cell.row().startsAtTestedRow(variable) ? TESTED_ROW : history.track(cell.row()))
                .toArray();
        this.totals = MatchTotals.allOf(context, condition.values());
        this.totalsAt = Stream.of(totals).mapToInt(history::track).toArray();
    }

    /** The history, if it is read, has to have the row already. */
    boolean holds(FlatRow row, long index, long[] history) {
        if (marks.length > 0 || totals.length > 0) {
            fill(row, index, history);
        }
        return test.test(row, values.out);
    }

    private void fill(FlatRow row, long index, long[] history) {
        values.out.clear();
        for (int i = 0; i < marks.length; i++) {
            boolean isTested = marks[i] == TESTED_ROW;
            if (!isTested && history[marks[i]] == 0) {
                continue;
            }
            MatchFields.Cell cell = values.cells[i];
            if (cell.kind() == MatchFields.Kind.CLASSIFIER) {
                values.putClassifier(i, isTested ? variable : MatchHistory.variableOf(history[marks[i]]));
            } else {
                long found = isTested ? index : MatchHistory.indexOf(history[marks[i]]);
                values.putRow(i, found - cell.row().back(), row, index);
            }
        }
        for (int i = 0; i < totals.length; i++) {
            totals[i].load(history, totalsAt[i]);
            totals[i].write(values.out);
        }
    }
}
