package io.millrace.engine.internal.stage;

import io.millrace.engine.internal.context.EntryContext;
import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.Operator;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;

/**
 * Sends a watermark ahead of each result of a firing, as if time had moved there step by step. Otherwise all that one leap of the
 * watermark fires would reach a keyed function before any of that function's earlier timers. Its stage's thread owns it.
 */
final class WatermarkInterleaver implements Operator, Persistent {
    private final EntryContext entryContext;
    private final Operator next;
    private long reachedNs = NO_TIME;

    WatermarkInterleaver(EntryContext entryContext, Operator next) {
        this.entryContext = entryContext;
        this.next = next;
    }

    @Override
    public void onRow(FlatRow row, long timeNs) {
        // A row goes ahead of a timer of its own time.
        long beforeNs = Durations.plus(timeNs, -1);
        if (entryContext.isFiring() && beforeNs > reachedNs) {
            onWatermark(beforeNs, 0);
        }
        next.onRow(row, timeNs);
    }

    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        reachedNs = Operator.reachedNs(reachedNs, watermarkNs, silenceNs);
        next.onWatermark(watermarkNs, silenceNs);
    }

    @Override
    public void persist(SavedFields fields) {
        reachedNs = fields.keep(reachedNs);
    }
}
