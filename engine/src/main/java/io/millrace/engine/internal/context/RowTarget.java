package io.millrace.engine.internal.context;

import io.millrace.engine.internal.metrics.LatencyRecorder;
import io.millrace.row.internal.FlatRow;

/** Where a sink node's rows go: straight to a {@link SinkWriter}, to the ring in front of one, or to a {@code ReplyTarget}. */
@FunctionalInterface
public interface RowTarget {
    /** The time is the row's own, as operators have it, and the stamp is as {@link LatencyRecorder} has it. */
    void accept(FlatRow row, long timeNs, long sequence, int revision, long stampNs);
}
