package io.millrace.operators.internal.aggregate;

import io.millrace.row.Field;
import io.millrace.row.Schema;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** A {@link Grouping} as a journal records it. Immutable. */
public record SavedGrouping(
        Schema input, List<String> keys, List<SavedAggregate> aggregates, Map<String, String> formulas) {
    /** Empty if one of its aggregates can't be recorded. */
    public static Optional<SavedGrouping> of(Grouping grouping) {
        List<SavedAggregate> saved = grouping.aggregates().stream()
                .flatMap(spec -> SavedAggregate.of(spec, grouping.input()).stream())
                .toList();
        return saved.size() < grouping.aggregates().size()
                ? Optional.empty()
                : Optional.of(new SavedGrouping(grouping.input(), grouping.keys(), saved, grouping.formulas()));
    }

    /** A grouping whose state has the same layout. Its results' names only avoid the fields'. */
    public Grouping toGrouping() {
        String longest = input.fields().stream()
                .map(Field::name)
                .max(Comparator.comparingInt(String::length))
                .orElseThrow();
        List<AggregateSpec> specs = IntStream.range(0, aggregates.size())
                .mapToObj(i -> aggregates.get(i).toSpec(longest + " #" + i))
                .toList();
        return new Grouping(input, null, keys, specs, formulas);
    }
}
