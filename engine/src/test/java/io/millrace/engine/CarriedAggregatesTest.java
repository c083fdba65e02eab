package io.millrace.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.operators.Aggregate;
import io.millrace.operators.Aggregates;
import io.millrace.operators.Windows;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.agrona.IoUtil;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Changes a step's aggregates at random, and holds those that carry over against a job that had the new ones from the start. */
class CarriedAggregatesTest {
    private static final int ROWS = 400;
    private static final List<Aggregate> ALL = List.of(
            Aggregates.count(),
            Aggregates.count("value"),
            Aggregates.sum("value"),
            Aggregates.avg("value"),
            Aggregates.min("value"),
            Aggregates.max("value"),
            Aggregates.firstValue("value"),
            Aggregates.lastValue("key"),
            Aggregates.countDistinct("value"),
            Aggregates.median("value"),
            Aggregates.approxPercentile("value", 0.9),
            Aggregates.collect("value"),
            Aggregates.topN("key", "value", 3));

    enum StepKind {
        RUNNING,
        TUMBLING,
        SLIDING,
        SESSION,
        COUNTING,
        LOOK_BACK
    }

    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource(StepKind.class)
    void theyGoOnAsIfTheStepHadAlwaysBeenSo(StepKind kind) {
        for (int seed = 0; seed < 4; seed++) {
            Random random = new Random(31L * kind.ordinal() + seed);
            boolean hasHistory = seed % 2 == 0;
            Path journal = folder.resolve("journal" + seed);
            List<Integer> before = pick(random);
            List<Integer> after = Stream.concat(
                            pick(random).stream(), before.stream().limit(3))
                    .distinct()
                    .toList();
            List<Object[]> rows = IntStream.range(0, ROWS)
                    .mapToObj(i -> new Object[] {
                        Instant.ofEpochSecond(i),
                        "key " + random.nextInt(4),
                        random.nextInt(5) == 0 ? null : (long) random.nextInt(50)
                    })
                    .toList();
            int change = 150 + random.nextInt(100);

            run(kind, before, 1, JobOptions.staged().journal(journal), rows.subList(0, change - 1), false);
            run(
                    kind,
                    before,
                    1 + seed / 2,
                    JobOptions.staged().journal(journal),
                    rows.subList(change - 1, change),
                    false);
            if (!hasHistory) {
                IoUtil.delete(journal.resolve("log/0000000001").toFile(), false);
            }
            JournalOptions options = JournalOptions.in(journal);
            List<Map<String, Object>> changed = run(
                    kind,
                    after,
                    2 - seed / 2,
                    JobOptions.staged().journal(hasHistory ? options : options.allowLoss()),
                    rows.subList(change, ROWS),
                    true);

            List<Map<String, Object>> whole = run(kind, after, 1, JobOptions.inline(), rows, true);
            for (int added : hasHistory
                    ? List.<Integer>of()
                    : after.stream().filter(i -> !before.contains(i)).toList()) {
                Stream.concat(whole.stream(), changed.stream()).forEach(row -> row.remove("a" + added));
            }
            assertThat(changed)
                    .as("seed %d", seed)
                    .hasSizeGreaterThan(10)
                    .isEqualTo(whole.subList(whole.size() - changed.size(), whole.size()));
        }
    }

    private static List<Integer> pick(Random random) {
        return random.ints(0, ALL.size()).distinct().limit(6).boxed().toList();
    }

    private static List<Map<String, Object>> run(
            StepKind kind,
            List<Integer> picked,
            int partitions,
            JobOptions options,
            List<Object[]> rows,
            boolean ends) {
        List<Map<String, Object>> results = Collections.synchronizedList(new ArrayList<>());
        Aggregate[] aggregates = picked.stream()
                .map(i -> (kind != StepKind.LOOK_BACK
                                ? ALL.get(i)
                                : i % 3 == 0
                                        ? ALL.get(i).overRows(10 + i)
                                        : ALL.get(i).over(Duration.ofSeconds(i % 3 * 50)))
                        .as("a" + i))
                .toArray(Aggregate[]::new);
        Pipeline pipeline = Pipeline.named("carried");
        KeyedStream keys =
                pipeline.input("in", Events.SCHEMA, Events.TIME).keyBy("key").partitions(partitions);
        RowStream step = switch (kind) {
            case RUNNING -> keys.aggregate(aggregates);
            case TUMBLING ->
                keys.window(Windows.tumbling(Duration.ofSeconds(35))).aggregate(aggregates);
            case SLIDING ->
                keys.window(Windows.sliding(Duration.ofSeconds(40), Duration.ofSeconds(10)))
                        .aggregate(aggregates);
            case SESSION -> keys.window(Windows.session(Duration.ofSeconds(6))).aggregate(aggregates);
            case COUNTING -> keys.window(Windows.counting(7)).aggregate(aggregates);
            case LOOK_BACK -> keys.lookBack().aggregate(aggregates);
        };
        step.to(row -> results.add(new HashMap<>(row.toMap())));
        try (Job job = pipeline.start(options)) {
            rows.forEach(row -> Events.publishValues(job.publisher("in"), row));
            if (ends) {
                job.finish();
            }
        }
        return results;
    }
}
