package io.millrace.engine;

import static io.millrace.operators.Aggregates.sum;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A wrong clock ends no time to live, and a real gap does. */
class EarlyRowStateTest {
    private static final long IN_2099 = 4_070_908_800L;

    private final Collected totals = new Collected();

    private static RowStream totalsOf(RowStream rows, int partitions) {
        return rows.keyBy("key")
                .partitions(partitions)
                .stateTtl(ofHours(1))
                .aggregate(sum("value").as("total"));
    }

    private Pipeline totalling(Schema schema, int partitions) {
        Pipeline pipeline = Pipeline.named("totals");
        totalsOf(pipeline.input("in", schema, Events.TIME), partitions).to("out", totals);
        return pipeline;
    }

    @ParameterizedTest
    @CsvSource({"INLINE, 1", "STAGED, 1", "STAGED, 3"})
    void anEarlyRowJoinsItsKeysTotal(Mode mode, int partitions) {
        String events = "a@0=500 a@1=499 a@%1$d a@2 a@7300 a@3 a@%1$d".formatted(IN_2099);
        InputMetrics in =
                Events.run(totalling(Events.SCHEMA, partitions), mode, events).input("in");

        assertThat(totals.column("total")).containsExactly(500L, 999L, 1000L, 1001L, 1002L, 1003L, 1004L);
        assertThat(in.early()).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({"INLINE, 1, 1", "STAGED, 1, 2", "STAGED, 3, 3"})
    void realGapsExpireKeysAndRunsOfEarlyRowsDoNot(Mode mode, int partitions, int seed) {
        Random random = new Random(seed);
        StringJoiner events = new StringJoiner(" ");
        List<String> expected = new ArrayList<>();
        Map<String, long[]> sumsAndTimes = new HashMap<>();
        long second = 0;
        int earlyLeft = 0;
        for (int row = 0; row < 4000; row++) {
            if (row % 100 == 0 && row > 100) {
                second += List.of(600, 3500, 3700, 200_000).get(random.nextInt(4));
            }
            earlyLeft = row % 100 == 50 && row > 100 ? 1 + random.nextInt(10) : earlyLeft - 1;
            second += random.nextInt(2);
            // Rows of a key that is early are followed at once by one that is not, so its life goes by the true time.
            String key = earlyLeft >= 0 ? "k0" : "k" + random.nextInt(4);
            events.add(key + "@" + (earlyLeft > 0 ? second + 86_400 * 30 : second));
            long[] state = sumsAndTimes.computeIfAbsent(key, unused -> new long[2]);
            state[0] = (second > state[1] + 3600 ? 0 : state[0]) + 1;
            state[1] = second;
            expected.add(key + " " + state[0]);
        }
        Events.run(totalling(Events.SCHEMA, partitions), mode, events.toString());

        assertThat(totals.lines()).isEqualTo(expected);
    }

    @ParameterizedTest
    @EnumSource(names = {"INLINE", "STAGED"})
    void aRowIsStillEarlyAfterACall(Mode mode) {
        Pipeline pipeline = Pipeline.named("totals");
        RowStream called = pipeline.input("in", Events.SCHEMA, Events.TIME)
                .flatMap(Events.SCHEMA, (row, out) -> out.add(row))
                .mapAsync(
                        Events.SCHEMA,
                        (row, out) -> CompletableFuture.completedFuture(
                                out.setFrom(Events.KEY, row, Events.KEY).setFrom(Events.VALUE, row, Events.VALUE)),
                        4,
                        ofHours(1));
        totalsOf(called, 1).to(totals);

        Events.run(pipeline, mode, "a@0=500 a@1=499 a@" + IN_2099 + " a@2");

        assertThat(totals.column("total")).containsExactly(500L, 999L, 1000L, 1001L);
    }

    @Test
    void twoInputsOfDailyRowsKeepTheirOrder() {
        Pipeline pipeline = Pipeline.named("totals");
        RowStream both = pipeline.input("one", Events.SCHEMA, Events.TIME)
                .union(pipeline.input("two", Events.SCHEMA, Events.TIME));
        totalsOf(both, 1).to(totals);
        List<Object> expected = new ArrayList<>();
        try (Job job = pipeline.start(JobOptions.inline())) {
            for (long day = 0; day < 200; day++) {
                Events.publish(job.publisher("one"), "a@" + day * 86_400 + "=" + day);
                Events.publish(job.publisher("two"), "a@" + (day * 86_400 + 60));
                expected.addAll(List.of(day, day + 1));
            }
        }

        assertThat(totals.column("total")).isEqualTo(expected);
    }

    @Test
    void aLiveFeedThatLagsWaitsForNothingAfterAGap() {
        Instant now = Instant.parse("2025-03-03T14:30:00Z");
        try (TestJob job = TestJob.startAt(totalling(Events.SCHEMA, 1), now)) {
            long second = now.getEpochSecond() - 900;
            Events.publish(job.publisher("in"), "a@%1$d a@%1$d a@%2$d".formatted(second - 7200, second));

            assertThat(job.drain("out"))
                    .extracting(row -> row.toMap().get("total"))
                    .containsExactly(1L, 2L, 1L);
        }
    }

    @Test
    void aCheckFromTheFutureIsAnsweredAtOnceFromItsKeysTotal() {
        Pipeline pipeline = Pipeline.named("checks");
        RowStream results = totalsOf(pipeline.input("in", Events.SCHEMA, Events.TIME), 1);
        results.reply();
        long now = Instant.parse("2025-03-03T14:30:00Z").getEpochSecond();
        List<Object> answers = new ArrayList<>();
        try (TestJob job = TestJob.startAt(pipeline, Instant.ofEpochSecond(now))) {
            FlatRow answer = FlatRow.allocate(results.schema(), FlatRow.MAX_BYTES);
            for (long second : List.of(now - 2, now - 1, now + 7200, IN_2099, now)) {
                Events.fill(job.publisher("in").row(), "a@" + second);
                job.publisher("in").check(answer);
                answers.add(answer.toMap().get("total"));
            }
        }

        assertThat(answers).containsExactly(1L, 2L, 3L, 4L, 5L);
    }

    @Test
    void aHeldRowOutlivesARestartThatAddsAField(@TempDir Path journal) {
        JobOptions options = JobOptions.inline().journal(JournalOptions.in(journal));
        try (Job job = totalling(Events.SCHEMA, 1).start(options)) {
            Events.publish(job.publisher("in"), "a@0=500 a@1=499 a@" + IN_2099);
        }
        Schema wider = Schema.builder()
                .timestamp("ts")
                .string("key")
                .int64("value")
                .string("note")
                .build();
        try (Job job = totalling(wider, 1).start(options)) {
            Events.publishValues(job.publisher("in"), Instant.ofEpochSecond(2), "a", 1L, "new");
        }

        assertThat(totals.column("total")).containsExactly(500L, 999L, 1000L, 1001L);
    }

    @ParameterizedTest
    @EnumSource
    void aHeldRowThatIsBadIsNamedAndCountedAsItself(Mode mode) {
        String events = "a@0 a@1 a@9000=%1$d a@9001=%1$d a@9002".formatted(Long.MAX_VALUE);
        assertThatThrownBy(() -> Events.run(
                        totalling(Events.SCHEMA, 2), mode, "a@0 a@1 a@" + IN_2099 + "=" + Long.MAX_VALUE + " a@2"))
                .hasMessageContaining("sequence 3");

        Pipeline dropping = totalling(Events.SCHEMA, 2).onBadRow(FailurePolicy.drop());
        assertThat(Events.run(dropping, mode, events).input("in").bad()).isEqualTo(2);
    }
}
