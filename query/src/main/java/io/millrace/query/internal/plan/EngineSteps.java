package io.millrace.query.internal.plan;

import io.millrace.engine.RowStream;
import io.millrace.engine.Sink;
import io.millrace.engine.internal.graph.GraphStream;
import io.millrace.engine.internal.graph.GraphWindow;
import io.millrace.engine.internal.graph.Work;
import org.jspecify.annotations.Nullable;

/** Adds a plan to the engine's graph. No other class of this module knows the engine's internals. */
public record EngineSteps(
        @Nullable Sink lateRows, int partitions, @Nullable Double rowsPerSecond) {
    public static final EngineSteps PLAIN = new EngineSteps(null, 1, null);

    public EngineSteps withLateRows(Sink sink) {
        return new EngineSteps(sink, partitions, rowsPerSecond);
    }

    public EngineSteps withPartitions(int count) {
        return new EngineSteps(lateRows, Work.checkLanes("the number of partitions", count), rowsPerSecond);
    }

    public EngineSteps withRate(double rate) {
        return new EngineSteps(lateRows, partitions, Work.Pace.checkRate(rate));
    }

    public static boolean isTimed(RowStream stream) {
        return GraphStream.of(stream).node().isTimed();
    }

    public RowStream append(String sql, QueryPlan plan, RowStream input) {
        GraphStream.of(input).graph().noteQuery(sql);
        GraphStream stream = GraphStream.of(rowsPerSecond == null ? input : input.rateLimit(rowsPerSecond));
        for (QueryPlan.Step step : plan.steps()) {
            if (step instanceof QueryPlan.Filter filter) {
                stream = stream.filter(filter.kind(), filter.sql(), filter.predicate());
            } else if (step instanceof QueryPlan.Aggregate aggregate) {
                GraphWindow window = stream.keyBy().partitions(partitions).window(aggregate.window());
                stream = (lateRows == null ? window : window.lateRowsTo(lateRows)).aggregate(aggregate.grouping());
            } else {
                QueryPlan.Select select = (QueryPlan.Select) step;
                stream = stream.map("select", select.sql(), select.output(), select.mapper());
            }
        }
        return stream;
    }
}
