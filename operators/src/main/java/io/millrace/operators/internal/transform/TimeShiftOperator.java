package io.millrace.operators.internal.transform;

import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.Operator;
import io.millrace.row.internal.FlatRow;

/** Moves a stream's rows and watermarks in time, as for an as-of join whose right rows count from a little after their own time. */
public record TimeShiftOperator(long byNs, Operator next) implements Operator {

    @Override
    public void onRow(FlatRow row, long timeNs) {
        next.onRow(row, Durations.plus(timeNs, byNs));
    }

    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        next.onWatermark(watermarkNs == NO_TIME ? NO_TIME : Operator.heldBackNs(watermarkNs, -byNs), silenceNs);
    }
}
