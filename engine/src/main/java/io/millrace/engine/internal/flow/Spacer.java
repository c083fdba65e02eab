package io.millrace.engine.internal.flow;

import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.Operator;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Fields;
import io.millrace.state.internal.Persistent;

/**
 * Sends a watermark ahead of each result of a firing, as if time had moved there step by step. Otherwise all that one leap of the
 * watermark fires would reach a keyed function before any of that function's earlier timers. Its stage's thread owns it.
 */
final class Spacer implements Operator, Persistent {
    private final Trace trace;
    private final Operator next;
    private long reachedNs = NO_TIME;

    Spacer(Trace trace, Operator next) {
        this.trace = trace;
        this.next = next;
    }

    @Override
    public void onRow(FlatRow row, long timeNs) {
        // A row goes ahead of a timer of its own time.
        long beforeNs = Durations.plus(timeNs, -1);
        if (trace.isFiring() && beforeNs > reachedNs) {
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
    public void persist(Fields fields) {
        reachedNs = fields.keep(reachedNs);
    }
}
