package io.millrace.engine.internal.flow;

import io.millrace.operators.internal.Operator;
import io.millrace.row.internal.FlatRow;

/** The end of a chain of operators. */
record SinkOperator(RowTarget target, Trace trace) implements Operator {
    @Override
    public void onRow(FlatRow row, long timeNs) {
        target.accept(row, trace.sequence(), trace.stampNs());
    }

    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {}
}
