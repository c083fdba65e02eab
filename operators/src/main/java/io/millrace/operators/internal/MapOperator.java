package io.millrace.operators.internal;

import io.millrace.operators.RowMapper;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;

/** Passes on what a mapper makes of each row, at that row's time. */
public final class MapOperator implements Operator {
    private final OperatorContext context;
    private final Projection projection;
    private final Operator next;

    public MapOperator(OperatorContext context, Schema output, RowMapper mapper, Operator next) {
        this.context = context;
        this.projection = new Projection(context.newRow(output), mapper);
        this.next = next;
    }

    @Override
    public void onRow(FlatRow row, long timeNs) {
        FlatRow mapped;
        try {
            mapped = projection.apply(row);
        } catch (Throwable cause) {
            context.reject(row, cause);
            return;
        }
        if (mapped != null) {
            next.onRow(mapped, timeNs);
        }
    }

    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        next.onWatermark(watermarkNs, silenceNs);
    }
}
