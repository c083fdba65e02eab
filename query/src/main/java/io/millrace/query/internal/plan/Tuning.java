package io.millrace.query.internal.plan;

import io.millrace.engine.Sink;
import io.millrace.engine.internal.graph.Work;
import org.jspecify.annotations.Nullable;

/** How a query's steps run, as far as that changes no result. */
public record Tuning(
        @Nullable Sink lateRows, int partitions, @Nullable Double rowsPerSecond) {
    public static final Tuning PLAIN = new Tuning(null, 1, null);

    public Tuning withLateRows(Sink sink) {
        return new Tuning(sink, partitions, rowsPerSecond);
    }

    public Tuning withPartitions(int count) {
        return new Tuning(lateRows, Work.checkLanes("the number of partitions", count), rowsPerSecond);
    }

    public Tuning withRate(double rate) {
        return new Tuning(lateRows, partitions, Work.Pace.checkRate(rate));
    }
}
