package io.millrace.engine.internal.graph;

import io.millrace.engine.Sink;
import io.millrace.engine.WindowedStream;
import io.millrace.operators.Aggregate;
import io.millrace.operators.Window;
import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.aggregate.AggregateSpec;
import io.millrace.operators.internal.window.Grouping;
import io.millrace.operators.internal.window.WindowSpec;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A window step that still lacks its aggregates. */
public record GraphWindow(
        GraphStream stream,
        Window window,
        List<String> keys,
        @Nullable Sink lateRows,
        Duration lateness) implements WindowedStream {
    GraphWindow(GraphStream stream, Window window, List<String> keys) {
        this(stream, window, keys, null, Duration.ZERO);
    }

    @Override
    public GraphWindow allowedLateness(Duration allowed) {
        return new GraphWindow(stream, window, keys, lateRows, allowed);
    }

    @Override
    public GraphWindow lateRowsTo(Sink sink) {
        return new GraphWindow(stream, window, keys, sink, lateness);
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
            stream.graph().addLateSink((OperatorNode) results.node(), 0, lateRows);
        }
        return results;
    }

    private OperatorNode.Step step(Grouping grouping) {
        stream.node().requireNotRevised();
        WindowSpec spec = (WindowSpec) window;
        long latenessNs = Durations.nonNegativeNs("the allowed lateness", lateness);
        String detail = window
                + (stream.node().isTimed() ? "" : " on processing time")
                + (grouping.keys().isEmpty() ? "" : " by " + String.join(", ", grouping.keys()))
                + (latenessNs == 0 ? "" : ", late by up to " + Durations.spell(lateness))
                + grouping.aggregates().stream()
                        .map(aggregate -> ", " + aggregate)
                        .collect(Collectors.joining());
        Set<Node.Trait> traits = spec.firesAgain(latenessNs)
                ? Set.of(Node.Trait.DELAYED, Node.Trait.REVISED)
                : Set.of(Node.Trait.DELAYED);
        return new OperatorNode.Step(grouping.output(), detail, traits, null, spec.aggregating(grouping, latenessNs));
    }
}
