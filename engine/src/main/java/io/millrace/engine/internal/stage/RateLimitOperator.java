package io.millrace.engine.internal.stage;

import io.millrace.engine.internal.context.StageOutputs;
import io.millrace.engine.internal.time.RateLimiter;
import io.millrace.operators.internal.Operator;
import io.millrace.row.internal.FlatRow;
import java.util.function.BooleanSupplier;

/** Holds its thread up so that rows pass at an even rate. */
record RateLimitOperator(RateLimiter rateLimiter, StageOutputs outputs, BooleanSupplier givesUp, Operator next)
        implements Operator {
    @Override
    public void onRow(FlatRow row, long timeNs) {
        if (!rateLimiter.isFree()) {
            outputs.flush();
        }
        rateLimiter.await(1, givesUp);
        next.onRow(row, timeNs);
    }

    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        next.onWatermark(watermarkNs, silenceNs);
    }
}
