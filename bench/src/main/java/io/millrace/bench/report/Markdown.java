package io.millrace.bench.report;

import io.millrace.bench.measure.Percentiles;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Spells figures and tables. */
final class Markdown {
    private Markdown() {}

    static String number(double value) {
        return Double.isNaN(value) ? "" : digits(value, 3);
    }

    static String digits(double value, int significant) {
        return BigDecimal.valueOf(value)
                .round(new MathContext(significant))
                .stripTrailingZeros()
                .toPlainString();
    }

    static String table(List<String> header, List<List<String>> rows) {
        return Stream.concat(Stream.of(header, Collections.nCopies(header.size(), "---")), rows.stream())
                .map(row -> "| " + String.join(" | ", row) + " |\n")
                .collect(Collectors.joining());
    }

    /** A row for each subject, with the median of each metric. Those that are {@code ranged} also show their least and greatest. */
    static String table(Figures figures, String topic, List<String> metrics, Predicate<String> ranged) {
        return table(
                Stream.concat(Stream.of(topic), metrics.stream()).toList(),
                figures.subjects(topic).stream()
                        .map(subject -> Stream.concat(
                                        Stream.of(subject),
                                        metrics.stream()
                                                .map(metric -> cell(
                                                        figures.byRound(topic, subject, metric)
                                                                .values(),
                                                        ranged.test(metric))))
                                .toList())
                        .toList());
    }

    static String cell(Collection<Double> values, boolean ranged) {
        return number(Percentiles.median(values))
                + (ranged && values.size() > 1
                        ? " (" + number(Collections.min(values)) + " to " + number(Collections.max(values)) + ")"
                        : "");
    }
}
