package io.millrace.query.internal.plan;

import io.millrace.engine.RowStream;
import io.millrace.engine.Sink;
import io.millrace.engine.internal.graph.GraphStream;
import io.millrace.engine.internal.graph.GraphWindow;
import org.jspecify.annotations.Nullable;

/** Adds a plan to the engine's graph. No other class of this module knows the engine's internals. */
public final class EngineSteps {
    private EngineSteps() {}

    public static boolean isTimed(RowStream stream) {
        return GraphStream.of(stream).node().isTimed();
    }

    public static RowStream append(QueryPlan plan, RowStream input, @Nullable Sink lateRows) {
        GraphStream stream = GraphStream.of(input);
        for (QueryPlan.Step step : plan.steps()) {
            if (step instanceof QueryPlan.Filter filter) {
                stream = stream.filter(filter.kind(), filter.sql(), filter.predicate());
            } else if (step instanceof QueryPlan.Aggregate aggregate) {
                GraphWindow window = stream.window(aggregate.window());
                stream = (lateRows == null ? window : window.lateRowsTo(lateRows)).aggregate(aggregate.grouping());
            } else {
                QueryPlan.Select select = (QueryPlan.Select) step;
                stream = stream.map("select", select.sql(), select.output(), select.mapper());
            }
        }
        return stream;
    }
}
