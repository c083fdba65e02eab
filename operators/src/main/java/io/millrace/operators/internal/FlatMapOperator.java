package io.millrace.operators.internal;

import io.millrace.operators.RowFlatMapper;
import io.millrace.row.internal.FlatRow;

/** Passes on the rows that a function makes of each row, at that row's time. */
public record FlatMapOperator(OperatorContext context, RowFlatMapper mapper, RowBuffer rows, Operator next)
        implements Operator {
    @Override
    public void onRow(FlatRow row, long timeNs) {
        rows.clear(timeNs);
        try {
            mapper.flatMap(row, rows);
        } catch (Throwable cause) {
            context.reject(row, cause);
            return;
        }
        rows.sendTo(next);
    }

    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        next.onWatermark(watermarkNs, silenceNs);
    }
}
