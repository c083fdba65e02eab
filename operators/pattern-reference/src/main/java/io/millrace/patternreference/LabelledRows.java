package io.millrace.patternreference;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A match, whole or so far, among its key's rows.
 *
 * @param number null for one that is not complete
 */
record LabelledRows(
        PatternCase query,
        List<PatternRow> rows,
        int start,
        List<Backtracker.Label> labels,
        @Nullable Long number) {
    /** The places among the key's rows of those that a variable has, of the match's first so many. */
    List<Integer> placesOf(String variable, int reached) {
        List<String> names = variable.equals(PatternCase.SUBSET) ? query.subset() : List.of(variable);
        return IntStream.range(0, reached)
                .filter(nth ->
                        variable.isEmpty() || names.contains(labels.get(nth).variable()))
                .mapToObj(nth -> start + nth)
                .toList();
    }

    @Nullable
    Object read(MatchReading reading, int reached) {
        List<Integer> places = placesOf(reading.variable(), reading.isFinal() ? labels.size() : reached);
        Stream<Long> values = places.stream()
                .flatMap(place -> Stream.ofNullable(rows.get(place).x()));
        return switch (reading.of()) {
            case FIRST, LAST -> rowOf(reading, places).map(PatternRow::x).orElse(null);
            case FIRST_ID, LAST_ID -> rowOf(reading, places).map(PatternRow::id).orElse(null);
            case SUM -> values.reduce(Long::sum).orElse(null);
            case MAX -> values.reduce(Long::max).orElse(null);
            case COUNT -> Long.valueOf(places.size());
            case CLASSIFIER -> reached == 0 ? null : labels.get(reached - 1).variable();
            case MATCH_NUMBER -> number;
            case TIMED_OUT -> Boolean.valueOf(number == null);
        };
    }

    private Optional<PatternRow> rowOf(MatchReading reading, List<Integer> places) {
        boolean fromFirst = reading.of() == MatchReading.Of.FIRST || reading.of() == MatchReading.Of.FIRST_ID;
        if (reading.offset() >= places.size()) {
            return Optional.empty();
        }
        int place = places.get(fromFirst ? reading.offset() : places.size() - 1 - reading.offset()) - reading.back();
        return place < 0 ? Optional.empty() : Optional.of(rows.get(place));
    }
}
