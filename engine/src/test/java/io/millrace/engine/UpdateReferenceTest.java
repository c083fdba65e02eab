package io.millrace.engine;

import static io.millrace.operators.Windows.tumbling;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.operators.Aggregates;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Random updates under several publishers, held to plain loops over the rows in the order that the job gave them. */
class UpdateReferenceTest {
    private static final Schema IN = Schema.builder()
            .timestamp("ts")
            .string("key")
            .int64("value")
            .int64("id")
            .build();
    private static final Schema ANSWER =
            Schema.builder().string("key").int64("total").int64("rule").build();
    private static final long SECOND_NS = 1_000_000_000L;
    private static final int PUBLISHERS = 3;
    private static final int UPDATES = 3;

    /** No publisher gets further than so many rows ahead of one that another holds. */
    private static final int MAX_LEAD = 300;

    @TempDir
    Path journal;

    private final List<Arrived> arrived = new ArrayList<>();
    private final List<String> windows = new ArrayList<>();
    private final Ledger totals = new Ledger();
    private final Vault vault = new Vault();
    private final Sink table = Sink.committingTo(vault);
    private final Map<Long, String> answers = new ConcurrentHashMap<>();
    private final AtomicLong ids = new AtomicLong();
    private final Map<Publisher, Long> holdsFrom = new ConcurrentHashMap<>();
    private final AtomicBoolean isOver = new AtomicBoolean();

    private record Arrived(long sequence, long id, long second, String key, long value) {}

    /** Only what follows the state changes, so the state is that of a job that never changed. */
    private record Rule(int number, long least, int partitions, boolean hasStage, boolean hasInputBefore) {}

    static Stream<Arguments> trials() {
        return LongStream.rangeClosed(1, 4)
                .boxed()
                .flatMap(seed -> Stream.of(false, true).map(isStaged -> Arguments.of(seed, isStaged)));
    }

    @ParameterizedTest
    @MethodSource("trials")
    void everyRowIsAnsweredOnceByTheVersionOfItsSequence(long seed, boolean isStaged) throws InterruptedException {
        Random random = new Random(seed * 7919);
        List<Rule> rules = IntStream.rangeClosed(0, UPDATES)
                .mapToObj(number -> new Rule(
                        number,
                        random.nextInt(40),
                        1 + random.nextInt(3),
                        random.nextBoolean(),
                        number > 0 && seed % 2 == 0))
                .toList();
        JobOptions options = isStaged ? JobOptions.staged().ringSlots(64 << random.nextInt(6)) : JobOptions.inline();
        List<Long> switches = new ArrayList<>();
        Job job = pipeline(rules.get(0), isStaged)
                .start(options.journal(JournalOptions.in(journal).checkpointEvery(Duration.ofMillis(200))));
        try (job) {
            List<CompletableFuture<Boolean>> feeds = Stream.generate(random::nextLong)
                    .limit(PUBLISHERS)
                    .map(own -> Events.inThread(() -> feed(job.publisher("in"), new Random(own), isStaged)))
                    .toList();
            for (Rule rule : rules.subList(1, rules.size())) {
                awaitRows(feeds, 1 + random.nextInt(500));
                UpdateOptions consent =
                        random.nextInt(3) == 0 ? UpdateOptions.defaults().rebuild() : UpdateOptions.defaults();
                switches.add(job.update(pipeline(rule, isStaged), consent));
            }
            awaitRows(feeds, 100);
            isOver.set(true);
            feeds.forEach(CompletableFuture::join);
            job.finish();
        } finally {
            isOver.set(true);
        }

        List<String> expected = assertOutputs(rules, switches);
        assertThat(answers.isEmpty()).isEqualTo(isStaged);
        assertThat(job.metrics().input("in").processed()).isEqualTo(ids.get());
        assertThat(job.metrics().step("table").rowsOut()).isEqualTo(expected.size());
        assertThat(job.metrics().rowsWaiting()).isZero();
        assertReplays(
                expected, rules.stream().map(rule -> pipeline(rule, isStaged)).toArray(Pipeline[]::new));
    }

    /** Returns the lines that the file has to have. */
    private List<String> assertOutputs(List<Rule> rules, List<Long> switches) {
        assertThat(arrived.stream().map(Arrived::id).sorted().toList())
                .isEqualTo(LongStream.rangeClosed(1, ids.get()).boxed().toList());
        Map<String, Long> sums = new HashMap<>();
        Map<String, Long> windowSums = new TreeMap<>();
        List<String> expected = new ArrayList<>();
        List<Object> expectedTotals = new ArrayList<>();
        for (Arrived row : arrived) {
            Rule rule = rules.get(
                    (int) switches.stream().filter(last -> last < row.sequence).count());
            long total = sums.merge(row.key, row.value, Long::sum);
            windowSums.merge(row.second / 10 * 10 + " " + row.key, row.value, Long::sum);
            String answer = "{key=" + row.key + ", total=" + total + ", rule=" + rule.number + "}";
            if (answers.containsKey(row.id)) {
                assertThat(answers.get(row.id)).isEqualTo(answer);
            }
            if (total % 50 >= rule.least) {
                expected.add(expected.size() + 1 + ".0 " + answer);
                expectedTotals.add(total);
            }
        }
        assertThat(totals.lines()).isEqualTo(expected);
        assertThat(vault.column("total")).isEqualTo(expectedTotals);
        assertThat(vault.openConnections()).isZero();
        assertThat(windows.stream().sorted().toList())
                .isEqualTo(windowSums.entrySet().stream()
                        .map(sum -> sum.getKey() + " " + sum.getValue())
                        .sorted()
                        .toList());
        return expected;
    }

    private void assertReplays(List<String> expected, Pipeline[] versions) {
        List<String> replayed = new ArrayList<>();
        Replay.of(journal)
                .run(
                        (sink, row, delivery) -> {
                            if (sink.equals("totals")) {
                                replayed.add(Ledger.spell(row, delivery));
                            }
                        },
                        versions);
        assertThat(replayed).isEqualTo(expected);
        assertThat(Replay.of(journal).verify(versions)).satisfies(result -> {
            assertThat(result.difference()).isEmpty();
            assertThat(result.uncheckedRows()).isZero();
        });
    }

    private Pipeline pipeline(Rule rule, boolean isStaged) {
        Pipeline pipeline = Pipeline.named("reference").version("rule " + rule.number);
        if (rule.hasInputBefore) {
            pipeline.input("other", Events.SCHEMA).to("others", row -> {});
        }
        // A hundred rows are a second, so no row is late.
        RowStream in =
                pipeline.input("in", IN, EventTime.of("ts").outOfOrderBy(Duration.ofSeconds(MAX_LEAD / 100 + 2)));
        in.to(
                "arrived",
                Sink.of((row, delivery) -> arrived.add(new Arrived(
                        delivery.sequence(),
                        row.get(IN.longField("id")),
                        row.get(IN.timestampField("ts")) / SECOND_NS,
                        row.get(IN.stringField("key")),
                        row.get(IN.longField("value"))))));
        in.keyBy("key")
                .partitions(rule.partitions)
                .window(tumbling(Duration.ofSeconds(10)))
                .aggregate(Aggregates.sum("value").as("sum"))
                .named("windowed")
                .to(
                        "windows",
                        row -> windows.add(row.get(row.schema().timestampField("window_start")) / SECOND_NS + " "
                                + row.toMap().get("key") + " " + row.toMap().get("sum")));
        RowStream running = (rule.hasStage ? in.stage() : in)
                .keyBy("key")
                .partitions(rule.partitions)
                .aggregate(Aggregates.sum("value").as("total"))
                .named("running");
        RowStream ruled = running.map(
                ANSWER,
                (row, out) -> out.set(
                                ANSWER.stringField("key"), row.get(row.schema().stringField("key")))
                        .set(ANSWER.longField("total"), row.get(row.schema().longField("total")))
                        .set(ANSWER.longField("rule"), rule.number));
        if (!isStaged) {
            ruled.reply();
        }
        RowStream passed = ruled.filter(row -> row.get(ANSWER.longField("total")) % 50 >= rule.least);
        passed.to("totals", totals);
        passed.to("table", table);
        return pipeline;
    }

    private boolean feed(Publisher publisher, Random random, boolean isStaged) {
        RowWriter answer = ANSWER.newRow();
        RowBatch batch = publisher.newBatch(5);
        while (!isOver.get()) {
            holdsFrom.put(publisher, ids.get());
            LockSupport.parkNanos(random.nextInt(4_000_000));
            if (ids.get() - Collections.min(holdsFrom.values()) > MAX_LEAD) {
                continue;
            }
            int way = random.nextInt(3);
            if (way == 0) {
                while (!batch.isFull()) {
                    fill(batch.add(), random);
                }
                publisher.publish(batch);
            } else if (way == 1 || isStaged) {
                fill(publisher.row(), random);
                publisher.publish();
            } else {
                long id = fill(publisher.row(), random);
                assertThat(publisher.check(answer)).isEqualTo(Verdict.ANSWERED);
                answers.put(id, answer.toMap().toString());
            }
        }
        return true;
    }

    private long fill(RowWriter row, Random random) {
        long id = ids.incrementAndGet();
        row.set(IN.timestampField("ts"), id * SECOND_NS / 100)
                .set(IN.stringField("key"), "key " + random.nextInt(30))
                .set(IN.longField("value"), random.nextInt(100))
                .set(IN.longField("id"), id);
        return id;
    }

    private void awaitRows(List<CompletableFuture<Boolean>> feeds, long rows) {
        for (long until = ids.get() + rows; ids.get() < until; ) {
            feeds.stream().filter(CompletableFuture::isDone).forEach(CompletableFuture::join);
            LockSupport.parkNanos(100_000);
        }
    }
}
