package io.millrace.engine;

import static io.millrace.operators.Aggregates.avg;
import static io.millrace.operators.Aggregates.collect;
import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Aggregates.countDistinct;
import static io.millrace.operators.Aggregates.custom;
import static io.millrace.operators.Aggregates.firstValue;
import static io.millrace.operators.Aggregates.lastValue;
import static io.millrace.operators.Aggregates.max;
import static io.millrace.operators.Aggregates.median;
import static io.millrace.operators.Aggregates.min;
import static io.millrace.operators.Aggregates.nearestRank;
import static io.millrace.operators.Aggregates.percentile;
import static io.millrace.operators.Aggregates.stddevSamp;
import static io.millrace.operators.Aggregates.sum;
import static io.millrace.operators.Aggregates.topN;
import static io.millrace.operators.Aggregates.varPop;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.operators.Aggregate;
import io.millrace.operators.CustomAggregate;
import io.millrace.row.LongField;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;

/** Every kind of aggregate over payments, and the slow, obvious way to compute each. */
final class Summary {
    private static final Schema SQUARES = Schema.builder().int64("squares").build();
    private static final LongField SUM = SQUARES.longField("squares");

    static final CustomAggregate SUM_OF_SQUARES = new CustomAggregate() {
        @Override
        public Schema stateSchema() {
            return SQUARES;
        }

        @Override
        public Schema resultSchema() {
            return SQUARES;
        }

        @Override
        public void add(RowWriter state, Row row) {
            long amount = row.getOr(row.schema().longField("amount"), 0);
            state.set(SUM, state.getOr(SUM, 0) + amount * amount);
        }

        @Override
        public void merge(RowWriter state, Row other) {
            state.set(SUM, state.get(SUM) + other.get(SUM));
        }

        @Override
        public void finish(Row state, RowWriter result) {
            result.set(SUM, state.get(SUM));
        }
    };

    private Summary() {}

    static Stream<Aggregate> aggregates() {
        return Stream.of(
                count(),
                sum("amount"),
                min("amount"),
                max("score"),
                avg("score"),
                firstValue("shop"),
                lastValue("shop"),
                countDistinct("shop"),
                countDistinct("amount"),
                varPop("score"),
                stddevSamp("amount"),
                median("amount"),
                percentile("score", 0.95),
                nearestRank("amount", 0.3),
                collect("amount"),
                topN("amount", 3),
                custom(SUM_OF_SQUARES));
    }

    /** Takes rows in order of arrival. */
    static List<Object> of(List<Payment> rows) {
        List<Payment> byTime =
                rows.stream().sorted(Comparator.comparingLong(Payment::second)).toList();
        List<Long> amounts = values(rows, Payment::amount).stream().sorted().toList();
        List<Double> scores = values(rows, Payment::score).stream().sorted().toList();
        int n = amounts.size();
        return Arrays.asList(
                (long) rows.size(),
                n == 0 ? null : amounts.stream().mapToLong(x -> x).sum(),
                n == 0 ? null : amounts.get(0),
                scores.isEmpty() ? null : scores.get(scores.size() - 1),
                scores.isEmpty() ? null : mean(scores),
                byTime.get(0).shop(),
                byTime.get(rows.size() - 1).shop(),
                values(rows, Payment::shop).stream().distinct().count(),
                amounts.stream().distinct().count(),
                scores.isEmpty() ? null : squares(scores) / scores.size(),
                n < 2 ? null : Math.sqrt(squares(amounts) / (n - 1)),
                interpolated(amounts, 0.5),
                interpolated(scores, 0.95),
                n == 0 ? null : amounts.get((3 * n + 9) / 10 - 1),
                json(values(byTime, Payment::amount)),
                json(amounts.stream().sorted(Comparator.reverseOrder()).limit(3).toList()),
                amounts.stream().mapToLong(x -> x * x).sum());
    }

    /** Holds the last fields of each row to the expected values, doubles to within rounding. */
    static void assertEndsOf(Collected out, List<List<Object>> expected) {
        List<List<Object>> actual = out.values();
        assertThat(actual).isNotEmpty().hasSameSizeAs(expected);
        for (int row = 0; row < actual.size(); row++) {
            List<Object> wanted = expected.get(row);
            List<Object> got = new ArrayList<>(actual.get(row)
                    .subList(
                            actual.get(row).size() - wanted.size(),
                            actual.get(row).size()));
            for (int i = 0; i < got.size(); i++) {
                if (got.get(i) instanceof Double x && wanted.get(i) instanceof Double y && Math.abs(x - y) < 1e-9) {
                    got.set(i, y);
                }
            }
            assertThat(got).as("row %d", row).isEqualTo(wanted);
        }
    }

    private static <T> List<T> values(List<Payment> rows, Function<Payment, T> field) {
        return rows.stream().map(field).filter(Objects::nonNull).toList();
    }

    private static double mean(List<? extends Number> values) {
        return values.stream().mapToDouble(Number::doubleValue).average().orElseThrow();
    }

    private static double squares(List<? extends Number> values) {
        double mean = mean(values);
        return values.stream()
                .mapToDouble(x -> Math.pow(x.doubleValue() - mean, 2))
                .sum();
    }

    private static Double interpolated(List<? extends Number> sorted, double fraction) {
        if (sorted.isEmpty()) {
            return null;
        }
        double rank = fraction * (sorted.size() - 1);
        double below = sorted.get((int) Math.floor(rank)).doubleValue();
        return below + (sorted.get((int) Math.ceil(rank)).doubleValue() - below) * (rank - Math.floor(rank));
    }

    private static String json(List<Long> values) {
        return values.isEmpty() ? null : values.toString().replace(" ", "");
    }
}
