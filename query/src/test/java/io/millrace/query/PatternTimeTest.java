package io.millrace.query;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.Pipeline;
import io.millrace.engine.StepMetrics;
import io.millrace.engine.TestJob;
import io.millrace.row.Schema;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What wrong clocks do to a pattern, and what time frees of it. */
class PatternTimeTest {
    private static final long YEAR_SECONDS = 365 * 86_400;
    private static final Schema ROW =
            Schema.builder().timestamp("ts").string("k").int64("x").build();
    private static final String CARD_TESTING = "SELECT * FROM t MATCH_RECOGNIZE (PARTITION BY k ORDER BY %s"
            + " MEASURES COUNT(S.*) AS n PATTERN (S{3,} L) %s DEFINE S AS x < 5, L AS x > 500) %s";

    private static TestJob start(String order, String within, String options) {
        Pipeline pipeline = Pipeline.named("test");
        Query.parse(CARD_TESTING.formatted(order, within, options))
                .addTo(pipeline, ROW)
                .to(row -> {});
        return TestJob.start(pipeline);
    }

    private static void send(TestJob job, long second, String key, long x) {
        job.send("t", Queries.second(second), key, x);
    }

    private static List<String> results(TestJob job) {
        return job.drain("sink").stream()
                .map(row -> row.toMap().values().toString())
                .toList();
    }

    private static long late(TestJob job) {
        return job.metrics().steps().stream().mapToLong(StepMetrics::late).sum();
    }

    private static long stateBytes(TestJob job) {
        return job.metrics().steps().stream().mapToLong(StepMetrics::stateBytes).sum();
    }

    @ParameterizedTest
    @ValueSource(strings = {"WITHIN '1m';", "WITHIN '1m';WITH (STATETTL = '1h')", ";", ";WITH (STATETTL = '1h')"})
    void anEarlyRowLeavesItsKeysSearchesAlone(String bounds) {
        String[] parts = bounds.split(";", -1);
        try (TestJob job = start("ts", parts[0], parts[1])) {
            LongStream.range(0, 4).forEach(second -> send(job, second, "a", 1));
            send(job, YEAR_SECONDS, "a", 50);
            send(job, 4, "a", 900);
            assertThat(results(job)).containsExactly("[a, 4]");
            assertThat(late(job)).isOne();
        }
    }

    @Test
    void anEarlyRowOfAKeyWithNoSearchMakesNoRowLate() {
        try (TestJob job = start("ts", "WITHIN '1m'", "")) {
            LongStream.range(0, 4).forEach(second -> send(job, second, "b", 50));
            send(job, YEAR_SECONDS, "a", 1);
            send(job, YEAR_SECONDS, "b", 50);
            LongStream.range(4, 7).forEach(second -> send(job, second, "a", 1));
            send(job, 7, "a", 900);
            send(job, 8, "b", 50);
            assertThat(results(job)).containsExactly("[a, 3]");
            assertThat(late(job)).isZero();
        }
    }

    @Test
    void aRealPauseEndsSearches() {
        try (TestJob job = start("ts", "WITHIN '1m'", "")) {
            LongStream.range(0, 4).forEach(second -> send(job, second, "a", 1));
            LongStream.range(0, 3).forEach(second -> send(job, 86_400 + second, "a", 1));
            send(job, 86_403, "a", 900);
            assertThat(results(job)).containsExactly("[a, 3]");
            assertThat(late(job)).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"ts", "ts, x"})
    void withinFreesEveryKeyEvenIfTheFirstRowIsEarly(String order) {
        try (TestJob job = start(order, "WITHIN '10s'", "")) {
            send(job, YEAR_SECONDS, "wrong", 50);
            LongStream.range(0, 1_000).forEach(second -> send(job, second, "k" + second, 50));
            long bytes = stateBytes(job);
            LongStream.range(1_000, 10_000).forEach(second -> send(job, second, "k" + second, 50));
            assertThat(stateBytes(job)).isPositive().isLessThan(2 * bytes);
        }
    }
}
