package io.millrace.engine;

import static io.millrace.operators.Aggregates.avg;
import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Aggregates.firstValue;
import static io.millrace.operators.Aggregates.lastValue;
import static io.millrace.operators.Aggregates.max;
import static io.millrace.operators.Aggregates.min;
import static io.millrace.operators.Aggregates.sum;
import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.operators.Aggregate;
import io.millrace.row.Schema;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds tumbling windows to a slow, obvious reference, on seeded streams with disorder, ties, NULLs and gaps. */
class WindowReferenceTest {
    private static final Schema SCHEMA = Schema.builder()
            .timestamp("ts")
            .string("name")
            .int64("id")
            .decimal("wide", 30, 2)
            .float64("rate")
            .decimal("price", 4)
            .build();
    private static final List<List<String>> KEYS = List.of(
            List.of("name"), List.of("id"), List.of("wide"), List.of("name", "id"), List.of("wide", "id", "name"));
    private static final List<String> NUMBERS = List.of("id", "wide", "rate", "price");
    private static final long SIZE_S = 7;
    private static final long DISORDER_S = 3;

    @ParameterizedTest
    @EnumSource
    void matchesTheReference(Mode mode) {
        for (int seed = 0; seed < 25; seed++) {
            List<String> keys = KEYS.get(seed % KEYS.size());
            List<Object[]> rows = randomRows(new Random(seed));
            List<Aggregate> aggregates = new ArrayList<>(List.of(count(), firstValue("name"), lastValue("name")));
            NUMBERS.forEach(field -> aggregates.addAll(
                    List.of(count(field), sum(field), min(field), max(field), firstValue(field), lastValue(field))));
            aggregates.addAll(List.of(avg("id"), avg("rate")));
            Pipeline pipeline = Pipeline.named("reference");
            Collected out = new Collected(seed % 2 == 0);
            pipeline.input("in", SCHEMA, Payment.TIME.outOfOrderBy(ofSeconds(DISORDER_S)))
                    .keyBy(keys.toArray(String[]::new))
                    .window(tumbling(ofSeconds(SIZE_S)))
                    .aggregate(aggregates.toArray(Aggregate[]::new))
                    .to(out);
            Job job = pipeline.start(mode.options());
            try (job) {
                Publisher in = job.publisher("in");
                rows.forEach(row -> Events.publishValues(in, row));
            }
            List<Object[]> inTime = withoutLate(rows);
            assertThat(out.values()).as("seed %d", seed).isEqualTo(expected(inTime, keys));
            assertThat(job.metrics().input("in").late()).isPositive().isEqualTo(rows.size() - inTime.size());
        }
    }

    private static List<Object[]> randomRows(Random random) {
        List<Object[]> rows = new ArrayList<>();
        long now = -100;
        for (int i = 0; i < 600; i++) {
            now += random.nextInt(60) == 0 ? 40 : random.nextInt(4) / 3;
            Object[] row = {
                Instant.ofEpochSecond(now - random.nextInt(8)),
                "é".repeat(random.nextInt(3) * random.nextInt(2) * 70),
                (long) random.nextInt(-1, 2),
                new BigDecimal(BigInteger.valueOf(random.nextInt(-1, 2)).shiftLeft(70), 2),
                random.nextGaussian(),
                BigDecimal.valueOf(random.nextInt(), 4)
            };
            IntStream.range(1, row.length)
                    .filter(field -> random.nextInt(5) == 0)
                    .forEach(field -> row[field] = null);
            rows.add(row);
        }
        return rows;
    }

    private static List<Object[]> withoutLate(List<Object[]> rows) {
        List<Object[]> kept = new ArrayList<>();
        for (int i = 0; i < rows.size(); i++) {
            // The first row's time is trusted only after the second.
            long watermark = i < 2
                    ? Long.MIN_VALUE
                    : rows.subList(0, i).stream()
                                    .mapToLong(WindowReferenceTest::second)
                                    .max()
                                    .orElseThrow()
                            - DISORDER_S;
            if (start(rows.get(i)) + SIZE_S > watermark) {
                kept.add(rows.get(i));
            }
        }
        return kept;
    }

    private static List<List<Object>> expected(List<Object[]> rows, List<String> keys) {
        TreeMap<Long, Map<List<Object>, List<Object[]>>> windows = new TreeMap<>();
        for (Object[] row : rows) {
            List<Object> key =
                    keys.stream().map(name -> row[SCHEMA.field(name).index()]).toList();
            windows.computeIfAbsent(start(row), start -> new LinkedHashMap<>())
                    .computeIfAbsent(key, k -> new ArrayList<>())
                    .add(row);
        }
        List<List<Object>> results = new ArrayList<>();
        windows.forEach((start, groups) -> groups.forEach((key, group) -> {
            List<Object> result = new ArrayList<>(key);
            List<Object[]> byTime = group.stream()
                    .sorted(Comparator.comparingLong(WindowReferenceTest::second))
                    .toList();
            Object[] first = byTime.get(0);
            Object[] last = byTime.get(byTime.size() - 1);
            Collections.addAll(
                    result,
                    Instant.ofEpochSecond(start),
                    Instant.ofEpochSecond(start + SIZE_S),
                    (long) group.size(),
                    first[1],
                    last[1]);
            for (String field : NUMBERS) {
                List<Number> values = values(group, field);
                List<Number> sorted = values.stream().sorted().toList();
                int index = SCHEMA.field(field).index();
                Collections.addAll(
                        result,
                        (long) values.size(),
                        total(values),
                        values.isEmpty() ? null : sorted.get(0),
                        values.isEmpty() ? null : sorted.get(sorted.size() - 1),
                        first[index],
                        last[index]);
            }
            Stream.of("id", "rate")
                    .map(field -> values(group, field))
                    .forEach(values ->
                            result.add(values.isEmpty() ? null : total(values).doubleValue() / values.size()));
            results.add(result);
        }));
        return results;
    }

    private static List<Number> values(List<Object[]> group, String field) {
        return group.stream()
                .map(row -> (Number) row[SCHEMA.field(field).index()])
                .filter(Objects::nonNull)
                .toList();
    }

    private static Number total(List<Number> values) {
        return values.stream()
                .reduce((a, b) -> {
                    if (a instanceof BigDecimal decimal) {
                        return decimal.add((BigDecimal) b);
                    }
                    return a instanceof Long
                            ? (Number) (a.longValue() + b.longValue())
                            : (Number) (a.doubleValue() + b.doubleValue());
                })
                .orElse(null);
    }

    private static long second(Object[] row) {
        return ((Instant) row[0]).getEpochSecond();
    }

    private static long start(Object[] row) {
        return Math.floorDiv(second(row), SIZE_S) * SIZE_S;
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 1024, 0x9E3779B97F4A7C15L})
    void manyLongKeysKeepTheirTotalsAndOrderFromWindowToWindow(long stride) {
        Random random = new Random(stride);
        Pipeline pipeline = Pipeline.named("keys");
        Collected out = new Collected();
        pipeline.input("in", SCHEMA, Payment.TIME.outOfOrderBy(ofSeconds(1)))
                .keyBy("id")
                .window(tumbling(ofSeconds(1)))
                .aggregate(sum("id"), count())
                .to(out);
        TreeMap<Long, Map<Long, Long>> counts = new TreeMap<>();
        try (Job job = pipeline.start(JobOptions.inline())) {
            Publisher in = job.publisher("in");
            for (int i = 0; i < 60_000; i++) {
                long second = i / 5000 + random.nextInt(2);
                long id = (random.nextInt(second % 3 == 0 ? 1500 : 300) + (random.nextInt(500) == 0 ? 1 << 20 : 0))
                                * stride
                        >> (stride < 0 ? 16 : 0);
                Events.publishValues(in, Instant.ofEpochSecond(second), null, id, null, null, null);
                counts.computeIfAbsent(second, start -> new LinkedHashMap<>()).merge(id, 1L, Long::sum);
            }
        }
        List<String> expected = new ArrayList<>();
        counts.forEach((start, ids) -> ids.forEach(
                (id, count) -> expected.add(id + " " + start + " " + (start + 1) + " " + id * count + " " + count)));
        assertThat(out.lines()).isEqualTo(expected);
    }
}
