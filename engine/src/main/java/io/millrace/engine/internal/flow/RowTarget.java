package io.millrace.engine.internal.flow;

import io.millrace.engine.internal.metrics.Latency;
import io.millrace.row.internal.FlatRow;

/** Where a sink node's rows go: straight to an {@link Outlet}, to the ring in front of one, or to a {@link Reply}. */
@FunctionalInterface
public interface RowTarget {
    /** The stamp is as {@link Latency} has it. */
    void accept(FlatRow row, long sequence, int revision, long stampNs);
}
