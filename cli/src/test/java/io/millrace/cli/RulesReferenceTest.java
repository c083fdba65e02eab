package io.millrace.cli;

import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Aggregates.countDistinct;
import static io.millrace.operators.Aggregates.sum;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.Adapter;
import io.millrace.engine.EventTime;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.JournalOptions;
import io.millrace.engine.KeyedStream;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.engine.Replay;
import io.millrace.engine.ReplayResult;
import io.millrace.engine.RowStream;
import io.millrace.engine.Sink;
import io.millrace.engine.Verdict;
import io.millrace.operators.Rule;
import io.millrace.query.Inputs;
import io.millrace.query.Query;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Seeded payments, with bad rows, retries, changing limits, restarts and updates, give the answers and the hits that plain Java does. */
class RulesReferenceTest {
    private static final Schema PAYMENT = Schema.builder()
            .timestamp("ts")
            .string("card")
            .int64("amount")
            .int64("shop")
            .int64("d")
            .build();
    private static final Schema LIMIT =
            Schema.builder().string("name").int64("most").build();
    private static final Duration SPAN = Duration.ofSeconds(30);

    @TempDir
    Path root;

    private record Payment(long second, String card, long amount, long shop, long d) {}

    /** The rule {@code shops} is only in versions that have it. */
    private record Version(boolean isSql, long mostPayments, boolean hasShops) {
        Pipeline pipeline(Runnable onOpen) {
            Pipeline pipeline = Pipeline.named("rules")
                    .rememberRequests(Duration.ofHours(1))
                    .version(toString());
            RowStream answers = isSql ? inSql(pipeline) : inJava(pipeline);
            answers.reply();
            // An update opens a sink between its checkpoint and its switch.
            answers.to("out", new Sink() {
                @Override
                public void open(Schema schema) {
                    onOpen.run();
                }

                @Override
                public void accept(Row row) {}
            });
            return pipeline;
        }

        Schema answerSchema() {
            Pipeline pipeline = Pipeline.named("schema");
            return (isSql ? inSql(pipeline) : inJava(pipeline)).schema();
        }

        private RowStream inSql(Pipeline pipeline) {
            return Query.parse("""
                    SELECT count(*) OVER w AS n, sum(amount) OVER w AS spent, count(DISTINCT shop) OVER w AS shops,
                      rules(n > %d AS velocity, spent > l.most AS spending%s) AS why, 9223372036854775807 - d + 1 AS fails
                    FROM p LEFT JOIN limits l ON l.name = 'spending'
                    WINDOW w AS (PARTITION BY card ORDER BY ts RANGE INTERVAL '30' SECOND PRECEDING) WITH (TIMESTAMP = 'ts')
                    """.formatted(
                                    mostPayments,
                                    hasShops
                                            ? ", shops > 4 AND min(amount) OVER w <= avg(amount) OVER w AND max(amount) OVER w < 100 AS shops"
                                            : ""))
                    .addTo(pipeline, Inputs.none().stream("p", PAYMENT).table("limits", LIMIT));
        }

        private RowStream inJava(Pipeline pipeline) {
            RowStream totals = pipeline.input("p", PAYMENT, EventTime.of("ts"))
                    .keyBy("card")
                    .lookBack()
                    .aggregate(
                            count().over(SPAN).as("n"),
                            sum("amount").over(SPAN).as("spent"),
                            countDistinct("shop").over(SPAN).as("shops"))
                    .named("totals");
            Schema joined = Schema.builder()
                    .int64("n")
                    .int64("spent")
                    .int64("shops")
                    .int64("d")
                    .int64("most")
                    .build();
            Schema name = Schema.builder().string("name").build();
            KeyedStream wanted = totals.keyBy(name, (row, key) -> key.set(name.stringField("name"), "spending"));
            RowStream limited = wanted.lookupJoin(
                            pipeline.input("limits", LIMIT).keyBy("name"))
                    .keepUnmatched()
                    .combine(
                            joined,
                            (left, right, out) -> joined.fields().forEach(field -> {
                                Row from = field.name().equals("most") ? right : left;
                                out.setFrom(field, from, from.schema().field(field.name()));
                            }))
                    .named("limited");
            List<Rule> rules = List.of(
                    Rule.of("velocity", row -> row.get(joined.longField("n")) > mostPayments),
                    Rule.of(
                            "spending",
                            row -> row.get(joined.longField("spent"))
                                    > row.getOr(joined.longField("most"), Long.MAX_VALUE)),
                    Rule.of("shops", row -> row.get(joined.longField("shops")) > 4));
            RowStream scored = limited.rules("why", rules.subList(0, hasShops ? 3 : 2));
            Schema answer = Schema.builder().json("why").int64("fails").build();
            return scored.map(
                    answer,
                    (row, out) -> out.setFrom(
                                    answer.field("why"), row, scored.schema().field("why"))
                            .set(
                                    answer.longField("fails"),
                                    1 / row.get(scored.schema().longField("d"))));
        }
    }

    private static final class Reference {
        final SplittableRandom random;
        final List<Payment> kept = new ArrayList<>();
        final Map<String, Long> hits = new HashMap<>();
        Version version;
        long second;
        long most = Long.MAX_VALUE;

        Reference(long seed, Version version) {
            this.random = new SplittableRandom(seed);
            this.version = version;
        }

        void become(Version next) {
            version = next;
            hits.keySet().removeIf(name -> name.equals("shops") && !next.hasShops);
        }

        void drive(Job job, int payments) {
            Publisher in = job.publisher("p");
            Publisher limits = job.publisher("limits");
            RowWriter answer = version.answerSchema().newRow();
            for (int i = 0; i < payments; i++) {
                if (random.nextInt(20) == 0) {
                    boolean isSpending = random.nextBoolean();
                    long value = random.nextLong(800);
                    most = isSpending ? value : most;
                    limits.row()
                            .set(LIMIT.stringField("name"), isSpending ? "spending" : "other")
                            .set(LIMIT.longField("most"), value);
                    limits.publish();
                }
                Payment payment = new Payment(
                        second++,
                        "card " + random.nextInt(3),
                        random.nextLong(100),
                        random.nextInt(7),
                        random.nextInt(8));
                String expected = answerTo(payment);
                for (int tries = 1 + random.nextInt(5) / 4; tries > 0; tries--) {
                    in.row()
                            .set(PAYMENT.timestampField("ts"), payment.second * 1_000_000_000L)
                            .set(PAYMENT.stringField("card"), payment.card)
                            .set(PAYMENT.longField("amount"), payment.amount)
                            .set(PAYMENT.longField("shop"), payment.shop)
                            .set(PAYMENT.longField("d"), payment.d);
                    Verdict verdict = in.check(answer, payment.second);
                    assertThat(
                                    verdict == Verdict.ANSWERED
                                            ? answer.get(answer.schema().jsonField("why"))
                                            : verdict.name())
                            .isEqualTo(expected);
                }
            }
            assertThat(job.metrics().rules())
                    .hasSize(version.hasShops ? 3 : 2)
                    .allSatisfy(rule ->
                            assertThat(rule.hits()).as(rule.name()).isEqualTo(hits.getOrDefault(rule.name(), 0L)));
        }

        private String answerTo(Payment payment) {
            if (payment.d == 0) {
                return "BAD";
            }
            kept.add(payment);
            List<Payment> recent = kept.stream()
                    .filter(each -> each.card.equals(payment.card) && each.second >= payment.second - SPAN.toSeconds())
                    .toList();
            List<String> names = Stream.of(
                            recent.size() > version.mostPayments ? "velocity" : "",
                            recent.stream().mapToLong(Payment::amount).sum() > most ? "spending" : "",
                            version.hasShops
                                            && recent.stream()
                                                            .map(Payment::shop)
                                                            .distinct()
                                                            .count()
                                                    > 4
                                    ? "shops"
                                    : "")
                    .filter(name -> !name.isEmpty())
                    .toList();
            names.forEach(name -> hits.merge(name, 1L, Long::sum));
            return names.stream().map(name -> '"' + name + '"').collect(Collectors.joining(",", "[", "]"));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void answersAndHitsEqualPlainJava(boolean isSql) throws InterruptedException {
        JobOptions options = JobOptions.inline().journal(root.resolve("journal"));
        List<Version> versions = List.of(
                new Version(isSql, 9, false),
                new Version(isSql, 7, true),
                new Version(isSql, 11, true),
                new Version(isSql, 5, false));
        Reference reference = new Reference(21, versions.get(0));
        try (Job job = versions.get(0).pipeline(() -> {}).start(options)) {
            reference.drive(job, 200);
        }
        try (Job job = versions.get(0).pipeline(() -> {}).start(options)) {
            reference.drive(job, 100);
            // The next version plays these rows too, as it catches up.
            job.update(versions.get(1)
                    .pipeline(() -> CompletableFuture.runAsync(() -> reference.drive(job, 60))
                            .join()));
            reference.become(versions.get(1));
            reference.drive(job, 150);
        }
        reference.become(versions.get(2));
        try (Job job = versions.get(2)
                .pipeline(() -> {})
                .start(JobOptions.inline()
                        .journal(JournalOptions.in(root.resolve("journal")).rebuild()))) {
            reference.drive(job, 100);
        }
        assertThat(reference.hits.values()).hasSize(3).allMatch(hits -> hits > 50);
        reference.become(versions.get(3));
        try (Job job = versions.get(3).pipeline(() -> {}).start(options)) {
            reference.drive(job, 100);
        }
        Pipeline[] recorded =
                versions.stream().map(version -> version.pipeline(() -> {})).toArray(Pipeline[]::new);
        assertThat(Replay.of(root.resolve("journal")).verify(recorded).difference())
                .isEmpty();
    }

    @Test
    void hitsSurviveACrashAndABackTestTakesAnotherTable() throws IOException {
        Version version = new Version(true, 9, true);
        Reference reference = new Reference(22, version);
        Path journal = root.resolve("journal");
        Path crashed = root.resolve("crashed");
        try (Job job = version.pipeline(() -> {}).start(JobOptions.inline().journal(journal))) {
            reference.drive(job, 200);
            try (Stream<Path> files = Files.walk(journal)) {
                for (Path file : files.toList()) {
                    Files.copy(file, crashed.resolve(journal.relativize(file).toString()));
                }
            }
        }
        Map<String, Long> recorded = Map.copyOf(reference.hits);
        long payments = reference.kept.size();
        try (Job job = version.pipeline(() -> {}).start(JobOptions.inline().journal(crashed))) {
            reference.drive(job, 50);
        }

        Schema reordered = Schema.builder().int64("most").string("name").build();
        Row strict = (Row) reordered
                .newRow()
                .set(reordered.stringField("name"), "spending")
                .set(reordered.longField("most"), -1);
        ReplayResult diff = Replay.of(journal)
                .table("limits", Adapter.ofRows(reordered).source(List.of(strict)))
                .diff(
                        version.pipeline(() -> {}),
                        (sink, row, delivery) -> {},
                        (sink, row, delivery) -> {},
                        version.pipeline(() -> {}));

        assertThat(diff.ruleChanges()).hasSize(3).allSatisfy(rule -> {
            assertThat(rule.recordedHits()).isEqualTo(recorded.get(rule.name()));
            assertThat(rule.gained()).isEqualTo(rule.name().equals("spending") ? payments - rule.recordedHits() : 0);
            assertThat(rule.lost()).isZero();
        });
    }

    @Test
    void partitionsChangeNoHit() {
        Pipeline pipeline = Pipeline.named("rules");
        Query.parse("SELECT rules(count(*) OVER (PARTITION BY card) > 10 AS often) FROM p")
                .partitions(3)
                .addTo(pipeline, PAYMENT)
                .to(row -> {});
        Job job = pipeline.start(JobOptions.staged());
        try (job) {
            Publisher in = job.publisher("p");
            for (int i = 0; i < 700; i++) {
                in.row().set(PAYMENT.stringField("card"), "card " + i % 7);
                in.publish();
            }
        }
        assertThat(job.metrics().rule("often").hits()).isEqualTo(7 * 90);
    }
}
