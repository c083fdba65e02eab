package io.millrace.operators.internal;

import io.millrace.operators.RowPredicate;
import io.millrace.row.internal.FlatRow;

/** Passes on the rows that a predicate accepts. */
public record FilterOperator(OperatorContext context, RowPredicate predicate, Operator next) implements Operator {

    @Override
    public void onRow(FlatRow row, long timeNs) {
        boolean passes;
        try {
            passes = predicate.test(row);
        } catch (Throwable cause) {
            context.reject(row, cause);
            return;
        }
        if (passes) {
            next.onRow(row, timeNs);
        }
    }

    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        next.onWatermark(watermarkNs, silenceNs);
    }
}
