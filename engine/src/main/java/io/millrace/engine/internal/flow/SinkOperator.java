package io.millrace.engine.internal.flow;

import io.millrace.operators.internal.Operator;
import io.millrace.row.internal.FlatRow;
import org.jspecify.annotations.Nullable;

/** The end of a chain of operators. */
record SinkOperator(RowTarget target, Trace trace, @Nullable Tally tally) implements Operator {
    @Override
    public void onRow(FlatRow row, long timeNs) {
        if (tally != null) {
            tally.add(row, trace.sequence());
        }
        target.accept(row, trace.sequence(), trace.revision(), trace.stampNs());
    }

    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {}
}
