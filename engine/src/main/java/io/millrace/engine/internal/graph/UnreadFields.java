package io.millrace.engine.internal.graph;

import io.millrace.operators.internal.spec.JoinSpec;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.RowText;

/** Finds the fields that a join has left NULL because nothing reads them. A dead letter leaves those out, since their NULL is no fact. */
public final class UnreadFields {
    private UnreadFields() {}

    /** A row that a step has failed on, as one JSON object. */
    public static String textOf(FlatRow row, Node step) {
        return RowText.of(
                row.requireLive(),
                row.schema().fields().stream()
                        .filter(field -> !row.isNull(field) || !isDroppedBy(step, row, field.name()))
                        .toList());
    }

    private static boolean isDroppedBy(Node step, FlatRow row, String field) {
        if (step instanceof OperatorNode operator
                && operator.work() instanceof StepWork.Keyed keyed
                && keyed.spec() instanceof JoinSpec join) {
            // Only a left row that has waited lacks fields.
            return row.schema().equals(join.pairing().left().schema())
                    && !join.pairing().kept().left().contains(field);
        }
        return isUnread(step.upstream().get(0), field);
    }

    private static boolean isUnread(Node node, String field) {
        Provenance.Formula formula = node.provenance().formulas().get(field);
        if (formula != null) {
            return formula.equals(Provenance.Formula.UNREAD);
        }
        return node.upstream().size() == 1
                && node.schema().find(field).isPresent()
                && isUnread(node.upstream().get(0), field);
    }
}
