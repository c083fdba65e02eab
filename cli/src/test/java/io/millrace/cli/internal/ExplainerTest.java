package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.EventTime;
import io.millrace.engine.Explainer;
import io.millrace.engine.Explanation;
import io.millrace.engine.Explanation.Fate;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.JournalException;
import io.millrace.engine.JournalOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.engine.RowStream;
import io.millrace.engine.Sink;
import io.millrace.engine.tooling.JournalReader;
import io.millrace.engine.tooling.StateBudget;
import io.millrace.operators.Aggregates;
import io.millrace.query.Inputs;
import io.millrace.query.Query;
import io.millrace.row.LongField;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the rows that explanations cite to plain references, on seeded streams with checkpoints in their midst. */
class ExplainerTest {
    private static final Schema PAYMENTS = Schema.builder()
            .timestamp("ts")
            .string("card")
            .int64("amount")
            .int64("parts")
            .build();
    private static final String MINUTE =
            " WINDOW w AS (PARTITION BY card ORDER BY ts RANGE INTERVAL '1' MINUTE PRECEDING)";
    private static final String COUNTS = "SELECT card, count(*) OVER w AS n, sum(amount) OVER w AS total FROM payments";
    private static final String BY_TIME = " WITH (TIMESTAMP = 'ts')";
    private static final int ROWS = 40;

    @TempDir
    Path folder;

    private record Payment(
            long sequence,
            long second,
            String card,
            @Nullable Long amount,
            long parts) {
        boolean isInMinuteOf(Payment other) {
            return card.equals(other.card) && second <= other.second && second >= other.second - 60;
        }

        void fill(RowWriter row) {
            row.set(PAYMENTS.timestampField("ts"), Instant.ofEpochSecond(second))
                    .set(PAYMENTS.stringField("card"), card)
                    .set(PAYMENTS.longField("parts"), parts)
                    .setValue(PAYMENTS.field("amount"), amount);
        }
    }

    /** Few values, so that many rows differ in nothing but their sequence. They are up to 20 s out of order. */
    private static List<Payment> payments(long seed) {
        Random random = new Random(seed);
        return IntStream.range(0, ROWS)
                .mapToObj(i -> new Payment(
                        i + 1,
                        1000 + 10L * (i / 3 - random.nextInt(3)),
                        "card-" + random.nextInt(2),
                        random.nextInt(8) == 0 ? null : Long.valueOf(40 + 30 * random.nextInt(2)),
                        random.nextInt(8)))
                .toList();
    }

    private static Payment payment(long sequence, long second, long amount) {
        return new Payment(sequence, second, "a", amount, 1);
    }

    private static Pipeline writing(String sql, Sink sink) {
        Pipeline pipeline = Pipeline.named("payments");
        Query.parse(sql).addTo(pipeline, PAYMENTS).to("out", sink);
        return pipeline;
    }

    private Job start(Pipeline pipeline, UnaryOperator<JournalOptions> options) {
        return pipeline.start(JobOptions.inline()
                .journal(options.apply(JournalOptions.in(folder).keepCheckpoints(10))));
    }

    private static void publish(Job job, String input, Payment payment) throws InterruptedException {
        Publisher publisher = job.publisher(input);
        payment.fill(publisher.row());
        publisher.publish();
        if (payment.sequence % 13 == 0) {
            job.checkpoint();
        }
    }

    private void run(Pipeline pipeline, UnaryOperator<JournalOptions> options, List<Payment> rows)
            throws InterruptedException {
        try (Job job = start(pipeline, options)) {
            for (Payment payment : rows) {
                publish(job, "payments", payment);
            }
        }
    }

    private static List<Long> cited(Explanation why, String name) {
        return why.evidenceOf(name).orElseThrow().rows().stream()
                .map(Explanation.Cited::sequence)
                .toList();
    }

    private static @Nullable Object valueOf(Explanation why, String name) {
        return why.steps().stream()
                .map(Explanation.Step::values)
                .filter(row -> row != null && row.toMap().containsKey(name))
                .findFirst()
                .orElseThrow()
                .toMap()
                .get(name);
    }

    private static void assertCounts(Explanation why, String name, Stream<Payment> expected) {
        List<Long> sequences = expected.map(Payment::sequence).toList();
        assertThat(cited(why, name)).as(name + " of " + why.sequence()).containsExactlyInAnyOrderElementsOf(sequences);
        assertThat(why.evidenceOf(name).orElseThrow().count()).isEqualTo(sequences.size());
    }

    private static void assertAddsUp(Explanation why, String name) {
        assertThat(valueOf(why, name))
                .as(name + " of " + why.sequence())
                .isEqualTo(why.evidenceOf(name).orElseThrow().rows().stream()
                        .map(row -> row.row().get(PAYMENTS.longField("amount")))
                        .reduce(Long::sum)
                        .orElse(null));
    }

    private static List<Payment> last(int count, Stream<Payment> rows) {
        List<Payment> all = rows.toList();
        return all.subList(Math.max(0, all.size() - count), all.size());
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void checksCiteTheRowsThatCountedAndNoRefusedOrBadOne(long seed) throws Exception {
        Pipeline pipeline = Pipeline.named("payments").rememberRequests(Duration.ofHours(1));
        RowStream query = Query.parse("SELECT count(*) OVER w AS attempts, sum(amount) OVER w AS spent,"
                        + " count(*) FILTER (WHERE amount > 50) OVER w AS large, sum(amount) OVER (PARTITION BY card ROWS 2 PRECEDING) AS recent,"
                        + " lag(amount, 2, NULL, FALSE) OVER (PARTITION BY card) AS older, parts - 2 - 9223372036854775807 AS overflows, spent <= 200 AS ok,"
                        + " rules(attempts > 4 AS velocity, amount > 50 AS big) AS reasons FROM payments"
                        + MINUTE + " COMMIT spent WHEN ok" + BY_TIME)
                .addTo(pipeline, PAYMENTS);
        query.reply();
        List<Payment> good = new ArrayList<>();
        List<Payment> committed = new ArrayList<>();
        Set<Fate> fates = EnumSet.noneOf(Fate.class);
        try (Job job = start(pipeline, options -> options)) {
            Publisher publisher = job.publisher("payments");
            RowWriter answer = query.schema().newRow();
            for (Payment own : payments(seed)) {
                own.fill(publisher.row());
                publisher.check(answer, "request-" + own.sequence);
                if (own.sequence % 13 == 0) {
                    job.checkpoint();
                }
            }
            for (Payment own : payments(seed)) {
                Explanation why = Explainer.of(folder).listing(ROWS).request("request-" + own.sequence, pipeline);
                Supplier<Stream<Payment>> seen =
                        () -> Stream.concat(good.stream(), Stream.of(own)).filter(each -> each.card.equals(own.card));
                List<Payment> spent = Stream.concat(committed.stream(), Stream.of(own))
                        .filter(each -> each.isInMinuteOf(own) && each.amount != null)
                        .toList();
                boolean isOk = !spent.isEmpty()
                        && spent.stream().mapToLong(Payment::amount).sum() <= 200;
                assertThat(why.sequence()).isEqualTo(own.sequence);
                assertThat(why.fate()).isEqualTo(own.parts == 0 ? Fate.BAD : isOk ? Fate.OUTPUT : Fate.REFUSED);
                assertCounts(why, "attempts", seen.get().filter(each -> each.isInMinuteOf(own)));
                assertCounts(
                        why,
                        "large",
                        seen.get().filter(each -> each.isInMinuteOf(own) && each.amount != null && each.amount > 50));
                assertCounts(why, "spent", spent.stream());
                assertCounts(why, "recent", last(3, seen.get()).stream().filter(each -> each.amount != null));
                assertCounts(
                        why,
                        "older",
                        last(3, seen.get()).stream().limit(seen.get().count() < 3 ? 0 : 1));
                assertAddsUp(why, "spent");
                assertAddsUp(why, "recent");
                assertThat(valueOf(why, "large"))
                        .isEqualTo((long) cited(why, "large").size());
                assertThat(why.rules().stream().map(Explanation.RuleOutcome::holds))
                        .containsExactly(
                                cited(why, "attempts").size() > 4, own.amount == null ? null : own.amount > 50);
                fates.add(why.fate());
                if (own.parts != 0) {
                    good.add(own);
                    if (isOk) {
                        committed.add(own);
                    }
                }
            }
        }
        assertThat(fates).hasSize(3);
    }

    @ParameterizedTest
    @ValueSource(longs = 3)
    void rowsThatWaitCiteTheirLaterTiesAndAreFoundByTheirOutputs(long seed) throws Exception {
        record Output(long sequence, long id, Row row) {}
        List<Output> outputs = new ArrayList<>();
        Pipeline pipeline = writing(
                "SELECT sum(amount) OVER w AS total, lag(amount) OVER (PARTITION BY card ORDER BY ts) AS before,"
                        + " sum(amount) OVER (PARTITION BY card ORDER BY ts ROWS 1 PRECEDING) AS two FROM payments"
                        + MINUTE
                        + " WITH (TIMESTAMP = 'ts', MAXOUTOFORDERNESS = '30s')",
                Sink.of((row, delivery) -> outputs.add(new Output(delivery.sequence(), delivery.id(), row.copy()))));
        List<Payment> all = payments(seed);
        run(pipeline, options -> options, all);
        assertThat(Explainer.of(folder).row(ROWS, pipeline).fate()).isEqualTo(Fate.WAITING);
        start(pipeline, options -> options).finish();

        List<Payment> inOrder =
                all.stream().sorted(Comparator.comparingLong(Payment::second)).toList();
        for (int i = 0; i < ROWS; i++) {
            Payment own = inOrder.get(i);
            Output output = outputs.get(i);
            Explanation why = Explainer.of(folder).listing(ROWS).output(null, output.sequence, output.id, pipeline);
            List<Payment> two = last(2, inOrder.stream().limit(i + 1L).filter(each -> each.card.equals(own.card)));
            assertThat(why.sequence()).isEqualTo(own.sequence);
            assertThat(why.steps().get(why.steps().size() - 1).values()).isEqualTo(output.row);
            assertCounts(why, "total", all.stream().filter(each -> each.isInMinuteOf(own) && each.amount != null));
            assertCounts(why, "two", two.stream().filter(each -> each.amount != null));
            assertCounts(why, "before", two.stream().limit(two.size() - 1L));
            assertAddsUp(why, "total");
            assertAddsUp(why, "two");
        }
        assertThatThrownBy(() -> Explainer.of(folder).row(ROWS + 1, pipeline))
                .hasMessageContainingAll("the end of 'payments', and not a row", "released the rows of sequences");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anAsOfJoinCitesItsRightRow(boolean forward) throws Exception {
        Pipeline pipeline = Pipeline.named("quoted");
        Query.parse("SELECT p.amount, q.amount AS quoted FROM payments p ASOF JOIN quotes q ON p.card = q.card AND "
                        + (forward ? "q.ts >= p.ts" : "p.ts >= q.ts")
                        + " WITH (TIMESTAMP = 'ts', MAXOUTOFORDERNESS = '30s')")
                .addTo(pipeline, Inputs.none().stream("payments", PAYMENTS).stream("quotes", PAYMENTS))
                .to("out", row -> {});
        List<Payment> all = payments(5);
        Predicate<Payment> isQuote = row -> row.parts < 3;
        try (Job job = start(pipeline, options -> options)) {
            for (Payment row : all) {
                publish(job, isQuote.test(row) ? "quotes" : "payments", row);
            }
            job.finish();
        }
        Comparator<Payment> order = Comparator.comparingLong(Payment::second).thenComparingLong(Payment::sequence);
        for (Payment own : all.stream().filter(isQuote.negate()).toList()) {
            Optional<Payment> right = all.stream()
                    .filter(each -> isQuote.test(each)
                            && each.card.equals(own.card)
                            && (forward ? each.second >= own.second : each.second <= own.second))
                    .max(forward ? order.reversed() : order);
            Explanation why = Explainer.of(folder).row(own.sequence, pipeline);
            assertThat(why.fate()).isEqualTo(right.isPresent() ? Fate.OUTPUT : Fate.FILTERED);
            assertThat(why.steps().stream()
                            .flatMap(step -> step.evidence().stream())
                            .flatMap(evidence -> evidence.rows().stream())
                            .map(Explanation.Cited::sequence))
                    .containsExactlyElementsOf(
                            right.stream().map(Payment::sequence).toList());
        }
    }

    @Test
    void earlierRowsAreThoseThatTheirOwnVersionCounted() throws Exception {
        String frame = MINUTE.replace(" ORDER BY ts", "") + BY_TIME;
        Pipeline large =
                writing("SELECT card, count(*) OVER w AS n FROM payments WHERE amount > 50" + frame, row -> {});
        Pipeline small =
                writing("SELECT card, count(*) OVER w AS n FROM payments WHERE amount < 50" + frame, row -> {});
        Pipeline summed = writing(COUNTS + frame, row -> {});
        run(large, options -> options, List.of(payment(1, 1000, 70), payment(2, 1000, 10)));
        run(small, options -> options, List.of(payment(3, 1001, 70), payment(4, 1001, 10)));
        Explainer explainer = Explainer.of(folder);

        assertThat(cited(explainer.row(4, large, small), "n")).containsExactly(1L, 4L);
        assertThat(explainer.row(2, large, small).summary())
                .isEqualTo("It was stopped by 'where' (WHERE amount > 50): the condition was not true.");
        Explanation alone = explainer.row(4, small);
        assertThat(alone.evidenceOf("n").orElseThrow().missing()).isOne();
        assertThat(alone.notes()).singleElement().asString().contains("Version 1", "give its pipeline too");
        assertThatThrownBy(() -> explainer.row(1, small))
                .hasMessageContaining("version 1, which is none of the pipelines given");

        run(summed, JournalOptions::rebuild, List.of(payment(5, 1002, 1)));
        assertThat(cited(explainer.row(5, large, small, summed), "total")).containsExactly(1L, 2L, 3L, 4L, 5L);
    }

    @Test
    void aStepThatWasComputedFromTheJournalCitesRowsFromBeforeItsTime() throws Exception {
        String frame = MINUTE.replace(" ORDER BY ts", "") + BY_TIME;
        Pipeline first = writing(COUNTS + frame, row -> {});
        Pipeline second = writing(
                COUNTS.replace(
                                " FROM",
                                ", max(parts) OVER w AS most, count(*) OVER (PARTITION BY amount ROWS 5 PRECEDING) AS alike FROM")
                        + frame,
                row -> {});
        run(first, options -> options, List.of(payment(1, 1000, 70), payment(2, 1001, 10)));
        run(second, options -> options, List.of(payment(3, 1002, 70)));
        Explanation why = Explainer.of(folder).row(3, first, second);
        assertThat(cited(why, "most")).containsExactly(1L, 2L, 3L);
        assertThat(cited(why, "alike")).containsExactly(1L, 3L);
        assertThat(why.notes()).isEmpty();

        StateBudget none = new StateBudget() {
            @Override
            public Optional<String> take(long bytes) {
                return Optional.of("there is none");
            }

            @Override
            public void giveBack(long bytes) {}
        };
        for (long sequence : List.of(1L, 3L)) {
            assertThatThrownBy(() -> Explainer.of(folder).stateBudget(none).row(sequence, first, second))
                    .isInstanceOf(JournalException.class)
                    .hasMessageContaining("there is none");
        }
    }

    @Test
    void theListingIsBoundedAndSaysWhatRetentionHasRemoved() throws Exception {
        Pipeline pipeline = writing(COUNTS + MINUTE + BY_TIME, row -> {});
        int rows = 6000;
        try (Job job = start(pipeline, options -> options.keepCheckpoints(2).retainBytes(1 << 16))) {
            Publisher publisher = job.publisher("payments");
            for (int i = 1; i <= rows; i++) {
                payment(i, 1000, i).fill(publisher.row());
                publisher.publish();
                if (i % 1000 == 0) {
                    job.checkpoint();
                }
            }
        }
        long firstKept = JournalReader.of(folder).summary().firstSequence();
        Explanation why = Explainer.of(folder).listing(2).row(rows, pipeline);
        Explanation.Evidence evidence = why.evidenceOf("n").orElseThrow();
        assertThat(firstKept).isGreaterThan(1);
        assertThat(cited(why, "n")).containsExactly(rows - 1L, (long) rows);
        assertThat(List.of(evidence.count(), evidence.missing(), evidence.unlisted()))
                .containsExactly((long) rows, firstKept - 1, rows - firstKept - 1);
        assertThat(why.notes())
                .singleElement()
                .asString()
                .contains("Retention has removed the entries before sequence " + firstKept);
        assertThatThrownBy(() -> Explainer.of(folder).row(1, pipeline))
                .hasMessageContaining("sequence 1 is no longer kept");
    }

    @Test
    void aKeyThatHasOutlivedItsTimeCitesNoEarlierRow() throws Exception {
        Pipeline pipeline = writing(
                "SELECT sum(amount) OVER (PARTITION BY card ROWS 3 PRECEDING) AS total, lag(amount) OVER (PARTITION BY card) AS before"
                        + " FROM payments WITH (TIMESTAMP = 'ts', STATETTL = '10s')",
                row -> {});
        run(
                pipeline,
                options -> options,
                List.of(payment(1, 1000, 1), payment(2, 1005, 2), payment(3, 1016, 4), payment(4, 1017, 8)));
        Explanation why = Explainer.of(folder).row(3, pipeline);
        assertThat(cited(why, "total")).containsExactly(3L);
        assertThat(cited(why, "before")).isEmpty();
        assertAddsUp(why, "total");
        assertThat(cited(Explainer.of(folder).row(4, pipeline), "total")).containsExactly(3L, 4L);
    }

    @Test
    void aJavaPipelineIsFollowedThroughACall() throws Exception {
        LongField amount = PAYMENTS.longField("amount");
        Pipeline pipeline = Pipeline.named("called");
        pipeline.input("payments", PAYMENTS, EventTime.of("ts"))
                .mapAsync(
                        PAYMENTS,
                        (row, out) -> {
                            PAYMENTS.fields().forEach(field -> out.setFrom(field, row, field));
                            return CompletableFuture.completedFuture(row.get(amount) == 2 ? null : out);
                        },
                        4,
                        Duration.ofMinutes(1))
                .keyBy("card")
                .lookBack()
                .aggregate(Aggregates.sum("amount").over(Duration.ofMinutes(1)).as("total"))
                .to("out", row -> {});
        run(
                pipeline,
                options -> options,
                List.of(
                        payment(1, 1000, 1),
                        payment(2, 1001, 2),
                        payment(3, 1002, 4),
                        payment(4, 1200, 8),
                        payment(5, 1003, 16)));
        List<Long> rows = new ArrayList<>();
        JournalReader.of(folder)
                .entries(JournalReader.Bound.NONE, JournalReader.Bound.NONE, false, null)
                .forEach((at, last) -> {}, entry -> {
                    if (entry.kind() == JournalReader.Kind.ROW) {
                        rows.add(entry.sequence());
                    }
                });
        Explainer explainer = Explainer.of(folder);
        assertThat(explainer.row(rows.get(1), pipeline).fate()).isEqualTo(Fate.FILTERED);
        assertThat(cited(explainer.row(rows.get(2), pipeline), "total")).containsExactly(rows.get(0), rows.get(2));
    }
}
