package io.millrace.patternreference;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a batch engine gives for a {@link PatternCase}: the standard's scan over each key's rows in turn. */
public final class PatternAnswer {
    private final PatternCase query;
    private final List<List<@Nullable Object>> results = new ArrayList<>();
    private int badSkips;

    /** Backtracking has tried too many ways. */
    static final class TooSlowException extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private PatternAnswer(PatternCase query) {
        this.query = query;
    }

    /** Empty for one of the rare cases that would take too long. The rows are in order of time. */
    public static Optional<PatternAnswer> of(PatternCase query, List<PatternRow> rows) {
        PatternAnswer answer = new PatternAnswer(query);
        try {
            rows.stream()
                    .collect(Collectors.groupingBy(PatternRow::key))
                    .values()
                    .forEach(answer::scan);
            return Optional.of(answer);
        } catch (TooSlowException slow) {
            return Optional.empty();
        }
    }

    /** Rows as text, sorted, since engines give them in different orders. */
    public static List<String> sorted(List<? extends List<?>> rows) {
        return rows.stream().map(Object::toString).sorted().toList();
    }

    public List<String> rows() {
        return sorted(results);
    }

    /** The matches after which the search could not go on as the query says. The standard fails the query. Here they give no rows, and it goes on at the next. */
    public int badSkips() {
        return badSkips;
    }

    private void scan(List<PatternRow> rows) {
        long matches = 0;
        int matchedUntil = 0;
        int start = 0;
        while (start < rows.size()) {
            Backtracker search = new Backtracker(query, rows, start, limitOf(rows, start));
            if (search.matches()) {
                LabelledRows match = new LabelledRows(query, rows, start, search.labels, ++matches);
                matchedUntil = Math.max(matchedUntil, start + search.labels.size());
                start = give(match);
                continue;
            }
            if (query.showsTimeouts() && search.unfinished != null) {
                addRows(new LabelledRows(query, rows, start, search.unfinished, null));
            } else if (query.per() == PatternCase.Per.WITH_UNMATCHED && start >= matchedUntil) {
                addRow(rows.get(start), Collections.nCopies(query.measures().size(), null));
            }
            start++;
        }
    }

    /** The place after the last row that a match from this start can have. */
    private int limitOf(List<PatternRow> rows, int start) {
        long endSecond =
                query.withinSeconds() == 0 ? Long.MAX_VALUE : rows.get(start).second() + query.withinSeconds();
        return (int) rows.stream().filter(row -> row.second() < endSecond).count();
    }

    /** Returns where the search goes on. */
    private int give(LabelledRows match) {
        int size = match.labels().size();
        List<Integer> targets = match.placesOf(query.skipTo(), size);
        int next = size == 0
                ? match.start() + 1
                : switch (query.after()) {
                    case PAST_LAST_ROW -> match.start() + size;
                    case TO_NEXT_ROW -> match.start() + 1;
                    case TO_FIRST -> targets.isEmpty() ? match.start() : targets.get(0);
                    case TO_LAST -> targets.isEmpty() ? match.start() : targets.get(targets.size() - 1);
                };
        if (next == match.start()) {
            badSkips++;
            return next + 1;
        }
        addRows(match);
        return next;
    }

    private void addRows(LabelledRows match) {
        int size = match.labels().size();
        if (query.per() == PatternCase.Per.ONE || (size == 0 && query.per() != PatternCase.Per.OMIT_EMPTY)) {
            addRow(match, size);
            return;
        }
        IntStream.range(0, size)
                .filter(nth -> !match.labels().get(nth).isHidden())
                .forEach(nth -> addRow(match, nth + 1));
    }

    private void addRow(LabelledRows match, int reached) {
        List<@Nullable Object> measures = new ArrayList<>();
        query.measures().forEach(measure -> measures.add(match.read(measure, reached)));
        addRow(match.rows().get(match.start() + Math.max(0, reached - 1)), measures);
    }

    private void addRow(PatternRow row, List<@Nullable Object> measures) {
        List<@Nullable Object> result = new ArrayList<>(List.of(row.key()));
        result.addAll(measures);
        if (query.per() != PatternCase.Per.ONE) {
            result.add(row.id());
        }
        results.add(result);
    }
}
