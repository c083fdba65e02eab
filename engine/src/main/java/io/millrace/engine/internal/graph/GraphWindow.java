package io.millrace.engine.internal.graph;

import io.millrace.engine.Sink;
import io.millrace.engine.WindowedStream;
import io.millrace.operators.Aggregate;
import io.millrace.operators.Window;
import io.millrace.operators.internal.aggregate.AggregateSpec;
import io.millrace.operators.internal.window.Grouping;
import io.millrace.operators.internal.window.TumblingAggregate;
import io.millrace.operators.internal.window.TumblingSpec;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A window step that still lacks its aggregates. */
public record GraphWindow(
        GraphStream stream,
        Window window,
        List<String> keys,
        @Nullable Sink lateRows) implements WindowedStream {
    @Override
    public GraphWindow lateRowsTo(Sink sink) {
        return new GraphWindow(stream, window, keys, sink);
    }

    @Override
    public GraphStream aggregate(Aggregate... aggregates) {
        return aggregate(new Grouping(
                stream.schema(),
                null,
                keys,
                Arrays.stream(aggregates).map(AggregateSpec.class::cast).toList()));
    }

    /** Aggregates as the grouping says, by the grouping's own keys. */
    public GraphStream aggregate(Grouping grouping) {
        GraphStream results = stream.then("window", () -> step(grouping));
        if (lateRows != null) {
            stream.graph().addLateSink((OperatorNode) results.node(), lateRows);
        }
        return results;
    }

    private OperatorNode.Step step(Grouping grouping) {
        long sizeNs = ((TumblingSpec) window).sizeNs();
        if (!stream.node().isTimed()) {
            throw new IllegalArgumentException(
                    "the rows of '" + stream.node().name() + "' have no event time: give their input an EventTime");
        }
        String detail = window
                + (grouping.keys().isEmpty() ? "" : " by " + String.join(", ", grouping.keys()))
                + grouping.aggregates().stream()
                        .map(aggregate -> ", " + aggregate)
                        .collect(Collectors.joining());
        return new OperatorNode.Step(
                grouping.output(),
                detail,
                true,
                (context, next) -> new TumblingAggregate(context, sizeNs, grouping, next));
    }
}
