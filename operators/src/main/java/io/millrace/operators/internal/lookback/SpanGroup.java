package io.millrace.operators.internal.lookback;

import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.accumulator.Accumulator;
import io.millrace.operators.internal.accumulator.TextArgument;
import io.millrace.operators.internal.aggregate.AggregateSpec;
import io.millrace.operators.internal.aggregate.Aggregator;
import io.millrace.operators.internal.aggregate.Computation;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The aggregates of one span that are computed together: all those of a bounded size, or one bag, or all the lists.
 *
 * @param length the span's nanoseconds or rows
 * @param keptRows the most rows from which one of them keeps values
 */
record SpanGroup(
        long length, Computation.Footprint footprint, Aggregator aggregator, Column firstTarget, int keptRows) {
    /** The groups of spans that are given from the shortest up, over rows of this schema. */
    static List<SpanGroup> of(
            OperatorContext context, Map<Long, List<AggregateSpec>> byLength, Schema rows, Schema output) {
        List<SpanGroup> groups = new ArrayList<>();
        byLength.forEach((length, specs) -> {
            for (Computation.Footprint footprint : Computation.Footprint.values()) {
                List<AggregateSpec> alike = specs.stream()
                        .filter(spec -> spec.computation().footprint() == footprint)
                        .toList();
                List<List<AggregateSpec>> together = footprint == Computation.Footprint.BAG || alike.isEmpty()
                        ? alike.stream().map(List::of).toList()
                        : List.of(alike);
                together.forEach(own -> groups.add(new SpanGroup(
                        length,
                        footprint,
                        new Aggregator(context, rows, List.of(), own, output, true),
                        Column.of(output.field(own.get(0).name())),
                        own.stream()
                                .mapToInt(spec -> spec.computation().keptRows())
                                .max()
                                .orElseThrow())));
            }
        });
        return groups;
    }

    /** For a bag, the accumulator that keeps it. */
    Accumulator firstAccumulator() {
        Accumulator first = aggregator.accumulator(0);
        return first instanceof TextArgument text ? text.inner() : first;
    }
}
