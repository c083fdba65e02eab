package io.millrace.engine.internal.context;

import io.millrace.engine.internal.metrics.LatencyRecorder;
import io.millrace.row.internal.FlatRow;

/** Where a sink node's rows go: straight to a {@link SinkWriter}, to the ring in front of one, or to a {@code ReplyTarget}. */
@FunctionalInterface
public interface RowTarget {
    /** The stamp is as {@link LatencyRecorder} has it. */
    void accept(FlatRow row, long sequence, int revision, long stampNs);
}
