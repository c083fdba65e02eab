package io.millrace.operators.internal;

import io.millrace.operators.RowPredicate;
import io.millrace.row.internal.FlatRow;

/** {@link Transforms#filter}, as a {@link Specializer} template. */
final class FilterTemplate implements Operator {
    private final OperatorContext context;
    private final RowPredicate predicate;
    private final Counter passed;
    private final Operator next;

    FilterTemplate(OperatorContext context, RowPredicate predicate, Edge next) {
        this.context = context;
        this.predicate = predicate;
        this.passed = next.rows();
        this.next = next.readers();
    }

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
            passed.increment();
            next.onRow(row, timeNs);
        }
    }

    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        next.onWatermark(watermarkNs, silenceNs);
    }
}
