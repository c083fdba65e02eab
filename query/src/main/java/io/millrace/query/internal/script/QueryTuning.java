package io.millrace.query.internal.script;

import io.millrace.engine.Sink;
import io.millrace.engine.internal.graph.StepWork;
import org.jspecify.annotations.Nullable;

/** Settings for how a query's steps run. None changes a result. */
public record QueryTuning(
        @Nullable Sink lateRows, int partitions, @Nullable Double rowsPerSecond) {
    public static final QueryTuning PLAIN = new QueryTuning(null, 1, null);

    public QueryTuning withLateRows(Sink sink) {
        return new QueryTuning(sink, partitions, rowsPerSecond);
    }

    public QueryTuning withPartitions(int count) {
        return new QueryTuning(lateRows, StepWork.checkWorkers("the number of partitions", count), rowsPerSecond);
    }

    public QueryTuning withRate(double rate) {
        return new QueryTuning(lateRows, partitions, StepWork.Pace.checkRate(rate));
    }
}
