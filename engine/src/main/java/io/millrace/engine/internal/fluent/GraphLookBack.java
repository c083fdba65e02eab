package io.millrace.engine.internal.fluent;

import io.millrace.engine.LookBack;
import io.millrace.engine.RowStream;
import io.millrace.engine.Sink;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.operators.Aggregate;
import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.aggregate.Grouping;
import io.millrace.operators.internal.spec.LookBackSpec;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A look-back that still lacks its aggregates. */
public record GraphLookBack(GraphKeyedStream keys, @Nullable Sink lateRows, Duration lateness) implements LookBack {
    @Override
    public GraphLookBack allowedLateness(Duration allowed) {
        return new GraphLookBack(keys, lateRows, allowed);
    }

    @Override
    public LookBack lateRowsTo(Sink sink) {
        return new GraphLookBack(keys, sink, lateness);
    }

    @Override
    public RowStream aggregate(Aggregate... aggregates) {
        return aggregate(keys.grouping(aggregates));
    }

    /** Aggregates as the grouping says, by the grouping's own keys. */
    public GraphStream aggregate(Grouping grouping) {
        return keys.stream().then("look-back", () -> step(grouping)).withLateSink(lateRows);
    }

    private OperatorNode.Step step(Grouping grouping) {
        keys.stream().node().requireNotRevised();
        LookBackSpec spec = LookBackSpec.of(
                keys.schema(), grouping, Durations.nonNegativeNs("the allowed lateness", lateness), keys.ttlNs());
        return new OperatorNode.Step(
                spec.output(),
                "look-back" + keys.describe(grouping) + ", late by up to " + Durations.spell(lateness),
                Set.of(Node.Trait.USES_TIME),
                null,
                keys.work(spec));
    }
}
