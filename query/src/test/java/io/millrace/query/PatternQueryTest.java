package io.millrace.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import io.millrace.engine.FailurePolicy;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.engine.RowStream;
import io.millrace.engine.StepMetrics;
import io.millrace.engine.TestJob;
import io.millrace.engine.Verdict;
import io.millrace.row.LongField;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import io.millrace.row.TimestampField;
import io.millrace.row.diagnostic.Diagnosed;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** MATCH_RECOGNIZE on streams small enough to work out by hand. */
class PatternQueryTest {
    private static final Schema ROW =
            Schema.builder().timestamp("ts").string("k").int64("x").build();
    private static final String CARD_TESTING =
            "MEASURES COUNT(S.*) AS n, L.x AS large PATTERN (S{3,} L) WITHIN INTERVAL '1' MINUTE DEFINE S AS x < 5, L AS x > 500";

    private static String query(String clauses) {
        return "SELECT * FROM t MATCH_RECOGNIZE (PARTITION BY k ORDER BY ts " + clauses + ")";
    }

    private static TestJob start(String sql) {
        Pipeline pipeline = Pipeline.named("test");
        Query.parse(sql).addTo(pipeline, ROW).to(row -> {});
        return TestJob.start(pipeline);
    }

    private static TestJob replying(String sql) {
        Pipeline pipeline = Pipeline.named("test");
        RowStream matches = Query.parse(sql).addTo(pipeline, ROW);
        matches.reply();
        matches.to(row -> {});
        return TestJob.start(pipeline);
    }

    private static List<String> send(TestJob job, long second, String key, long x) {
        return valuesOf(job.send("t", Queries.second(second), key, x).drain("sink"));
    }

    private static List<String> valuesOf(List<Row> rows) {
        return rows.stream().map(row -> row.toMap().values().toString()).toList();
    }

    /** One key's values, a second apart. */
    private static List<String> matches(String clauses, long... values) {
        Object[][] rows = IntStream.range(0, values.length)
                .mapToObj(i -> Queries.row(Queries.second(i), "a", values[i]))
                .toArray(Object[][]::new);
        return valuesOf(Queries.run(query(clauses), ROW, rows));
    }

    private static List<String> answers(String sql, long... values) {
        Pipeline scratch = Pipeline.named("schema");
        RowWriter answer = Query.parse(sql).addTo(scratch, ROW).schema().newRow();
        List<String> answers = new ArrayList<>();
        try (TestJob job = replying(sql)) {
            for (long value : values) {
                Queries.fill(job.publisher("t").row(), Queries.second(answers.size()), "a", value);
                Verdict verdict = job.publisher("t").check(answer);
                answers.add(
                        verdict == Verdict.ANSWERED
                                ? answer.toMap().values().toString()
                                : verdict.name().substring(0, 1));
            }
        }
        return answers;
    }

    @Test
    void prefersByTheOrderOfWritingAndNotByLength() {
        assertThat(matches("MEASURES COUNT(*) AS n PATTERN (A | A B) DEFINE A AS x = 1", 1, 2))
                .containsExactly("[a, 1]");
        assertThat(matches("MEASURES COUNT(B.*) AS n PATTERN (A B* C) DEFINE A AS x = 1, C AS x = 3", 1, 3, 3))
                .containsExactly("[a, 1]");
    }

    @Test
    void findsAFallAndARise() {
        assertThat(matches(
                        "MEASURES S.x AS top, LAST(D.x) AS bottom, max(U.x) - min(x) AS rise, collect(U.x) AS way AFTER MATCH SKIP TO LAST U"
                                + " PATTERN (S D+ U+) DEFINE D AS x < PREV(x), U AS U.x > PREV(U.x)",
                        9,
                        7,
                        4,
                        5,
                        8,
                        6,
                        7))
                .containsExactly("[a, 9, 4, 4, [5,8]]", "[a, 8, 6, 1, [7]]");
    }

    @Test
    void anExpressionOfAMissingRowIsNull() {
        assertThat(matches(
                        "MEASURES LAST(coalesce(B.x, 0) + 1) AS b, PREV(CLASSIFIER()) AS c PATTERN (A B?) DEFINE A AS x = 1, B AS x = 2",
                        1,
                        1,
                        2))
                .containsExactly("[a, null, null]", "[a, 3, A]");
    }

    @Test
    void comparesTimesOfTwoRows() {
        assertThat(matches(
                        "MEASURES B.x AS b PATTERN (A Z*? B) DEFINE A AS x = 1, B AS B.ts - A.ts >= INTERVAL '3' SECOND",
                        1,
                        2,
                        3,
                        4,
                        5))
                .containsExactly("[a, 4]");
    }

    @Test
    void eachSpellingOfWithinKeepsItsOwnEnd() {
        String clauses = "MEASURES B.x AS b PATTERN (A Z*? B) %s DEFINE A AS x = 1, B AS x = 3";

        assertThat(matches(clauses.formatted("WITHIN INTERVAL '2' SECOND"), 1, 2, 3))
                .isEmpty();
        assertThat(matches(clauses.formatted("WITHIN '2s'"), 1, 2, 3)).hasSize(1);
        assertThat(matches(clauses.formatted("WITHIN 2 SECONDS"), 1, 2, 3)).hasSize(1);
        assertThat(matches(clauses.formatted("WITHIN 1999 MS"), 1, 2, 3)).isEmpty();
    }

    @Test
    void holdsAMatchUntilNoPreferredOneCanCome() {
        try (TestJob job = start(
                query(
                        "MEASURES COUNT(*) AS n PATTERN (A B C D | A B) DEFINE A AS x = 1, B AS x = 2, C AS x = 3, D AS x = 4"))) {
            send(job, 0, "a", 1);
            assertThat(send(job, 1, "a", 2)).isEmpty();
            assertThat(send(job, 2, "a", 3)).isEmpty();
            assertThat(send(job, 3, "a", 9)).containsExactly("[a, 2]");
        }
    }

    @Test
    void anOverlappingMatchDoesNotWaitForEarlierOnes() {
        try (TestJob job = start(
                query(
                        "MEASURES O.x AS id AFTER MATCH SKIP TO NEXT ROW PATTERN (O Z*? F) DEFINE O AS x > 0, F AS x = -O.x"))) {
            send(job, 0, "a", 1);
            send(job, 1, "a", 2);
            assertThat(send(job, 2, "a", -2)).containsExactly("[a, 2]");
            assertThat(send(job, 3, "a", -1)).containsExactly("[a, 1]");
        }
    }

    @Test
    void anOrderWithNoFillTimesOutByAnotherKeysRow() {
        try (TestJob job = start(query(
                "MEASURES F.x AS fill, timed_out() AS unfilled, MATCH_ROWTIME() AS at ONE ROW PER MATCH SHOW TIMEOUT MATCHES"
                        + " PATTERN (O F) WITHIN INTERVAL '5' SECOND DEFINE O AS x = 0, F AS x > 0"))) {
            send(job, 0, "a", 0);
            send(job, 1, "b", 0);
            assertThat(send(job, 4, "b", 7)).containsExactly("[b, 7, false, 1970-01-01T00:00:04Z]");
            assertThat(send(job, 5, "c", 7)).containsExactly("[a, null, true, 1970-01-01T00:00:05Z]");
            // It would have been in time.
            assertThat(send(job, 4, "a", 7)).isEmpty();
            assertThat(job.metrics().steps().stream()
                            .mapToLong(StepMetrics::late)
                            .sum())
                    .isOne();
        }
    }

    @Test
    void aWindowWaitsForAMatchThatIsNotFinal() {
        String matches = query("MEASURES LAST(ts) AS at PATTERN (A+) DEFINE A AS x = 1");
        try (TestJob job = start("SELECT count(*) AS n FROM TUMBLE((" + matches
                + "), DESCRIPTOR(at), INTERVAL '10' SECOND) GROUP BY window_start, window_end")) {
            send(job, 1, "a", 1);
            send(job, 2, "b", 1);
            send(job, 3, "b", 0);
            assertThat(send(job, 12, "b", 0)).isEmpty();
            assertThat(send(job, 13, "a", 0)).containsExactly("[2]");
        }
    }

    @Test
    void aTimeToLiveEndsAKeysRows() {
        try (TestJob job = start(query("MEASURES COUNT(*) AS n, MATCH_NUMBER() AS nth PATTERN (A+) DEFINE A AS x = 1")
                + " WITH (STATETTL = '10s')")) {
            send(job, 0, "a", 1);
            send(job, 10, "a", 1);
            assertThat(send(job, 21, "b", 0)).containsExactly("[a, 2, 1]");
            send(job, 22, "a", 1);
            assertThat(send(job, 23, "a", 0)).containsExactly("[a, 1, 1]");
        }
    }

    @Test
    void declinesTheLargePaymentAfterThreeSmallOnes() {
        assertThat(answers(query(CARD_TESTING), 1, 2, 900, 1, 2, 3, 4, 900, 900))
                .containsExactly("F", "F", "F", "F", "F", "F", "F", "[a, 4, 900]", "F");
    }

    @Test
    void aMatchThatALaterRowCouldReplaceIsNoAnswer() {
        assertThat(answers(query("MEASURES COUNT(*) AS n PATTERN (A+ B) DEFINE A AS x < 5, B AS x > 3"), 1, 4, 9))
                .containsExactly("F", "B", "[a, 2]");
    }

    @Test
    void aRowThatFailsAfterItsMatchLeavesNoTrace() {
        String sql = "SELECT n, 900 % (large - 600) AS rest FROM (" + query(CARD_TESTING)
                + ") WHERE 9223372036854775000 + large > 0";

        assertThat(answers(sql, 1, 2, 3, 5000, 4, 700)).containsExactly("F", "F", "F", "B", "F", "[4, 0]");
    }

    @Test
    void refusesToReplyWithAGreedyEnd() {
        assertThatThrownBy(() -> replying(query("MEASURES COUNT(*) AS n PATTERN (A B+) DEFINE A AS x = 1")))
                .hasMessageContaining("its end is greedy or optional");
    }

    @Test
    void showsAKeysPartialMatches() {
        try (TestJob job = start(query(CARD_TESTING))) {
            LongStream.range(0, 4).forEach(second -> send(job, second, "a", 1));

            assertThat(valuesOf(job.state("match", "a").rows()))
                    .containsExactly(
                            "[1970-01-01T00:00:00Z, 4, S{4}, S | L]",
                            "[1970-01-01T00:00:02Z, 2, S{2}, S]", "[1970-01-01T00:00:03Z, 1, S, S]");
        }
    }

    @Test
    void searchesThatReadNoHistoryAreOnePartialMatch() {
        try (TestJob job = start(
                query(
                        "MEASURES COUNT(*) AS n PATTERN ((A B)+ C) WITHIN INTERVAL '30000' SECOND DEFINE C AS x = 1, A AS x = 0"))) {
            LongStream.range(0, 50_000).forEach(second -> job.send("t", Queries.second(second), "a", 0L));

            assertThat(job.state("match", "a").rows()).hasSize(2);
            assertThat(send(job, 50_000, "a", 1)).isEmpty();
            assertThat(send(job, 50_001, "a", 2)).containsExactly("[a, 29999]");
        }
    }

    @Test
    void namesTheCapOnPartialMatches() {
        String clauses = "MEASURES COUNT(*) AS n PATTERN ((A | B)+ C) DEFINE C AS sum(A.x) < 0";

        assertThatThrownBy(() -> matches(
                        clauses, LongStream.range(0, 20).map(bit -> 1L << bit).toArray()))
                .hasMessageContaining("more than 10000 partial matches");
    }

    @Test
    void aSearchAtTheCapOnRowsCanStillEnd() {
        Pipeline pipeline = Pipeline.named("long").onBadRow(FailurePolicy.drop());
        List<Row> results = new ArrayList<>();
        Query.parse(query("MEASURES COUNT(*) AS n PATTERN (A+ B) DEFINE A AS x = 0, B AS x = 1"))
                .addTo(pipeline, ROW)
                .to(row -> results.add(row.copy()));
        try (Job job = pipeline.start(JobOptions.inline())) {
            Publisher publisher = job.publisher("t");
            TimestampField time = ROW.timestampField("ts");
            LongField x = ROW.longField("x");
            for (int i = 0; i <= 1_000_002; i++) {
                publisher.row().set(time, i).set(x, i == 1_000_002 ? 1 : 0);
                publisher.publish();
            }
            assertThat(job.metrics().steps().stream().filter(step -> step.name().equals("match")))
                    .extracting(StepMetrics::bad)
                    .containsExactly(2L);
        }
        assertThat(valuesOf(results)).containsExactly("[null, 1000001]");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", textBlock = """
            LAST(A.x, 900) > LAST(B.x, 900) => give LAST smaller offsets
            max(A.k) > k => with a CAST
            """)
    void refusesAtTheStartWhatAPartialMatchCannotCarry(String condition, String advice) {
        assertThatThrownBy(() -> start(query("MEASURES COUNT(*) AS n PATTERN (A+ B+ C) DEFINE C AS " + condition)))
                .isInstanceOf(Diagnosed.class)
                .hasMessageContaining(advice);
    }

    @Test
    void allocatesNothingForARow() {
        Pipeline pipeline = Pipeline.named("quiet");
        long[] results = new long[1];
        Query.parse(query(
                        "MEASURES CLASSIFIER() AS c, FINAL sum(D.x) AS fall, FIRST(k) AS f ALL ROWS PER MATCH PATTERN (S D+ U+) WITHIN '1m'"
                                + " DEFINE D AS x < PREV(x) AND avg(D.x) < S.x, U AS x > PREV(x)"))
                .addTo(pipeline, ROW)
                .to(row -> results[0]++);
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        List<String> keys = List.of("ACME", "BOLT", "CORE");
        try (Job job = pipeline.start(JobOptions.inline())) {
            Publisher publisher = job.publisher("t");
            TimestampField time = ROW.timestampField("ts");
            StringField key = ROW.stringField("k");
            LongField x = ROW.longField("x");
            long before = 0;
            for (int i = 0; i < 60_000; i++) {
                before = i == 30_000 ? threads.getCurrentThreadAllocatedBytes() : before;
                publisher
                        .row()
                        .set(time, i * 1_000_000_000L)
                        .set(key, keys.get(i % 3))
                        .set(x, i * 7919L % 11);
                publisher.publish();
            }
            assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(30_000);
        }
        assertThat(results[0]).isGreaterThan(30_000);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '~', textBlock = """
            MEASURES x AS y => has no pattern
            PATTERN (A) PATTERN (B) => has this clause twice
            PATTERN (A B+ $) => the anchor $ is not supported
            PATTERN (A{3,2}) => an upper bound of at least 3
            PATTERN (A + * B) => where it needs a variable
            PATTERN ((A{100}){100}) => more than 5000 places
            PATTERN (((((){5000}){5000}){5000}) A) => too many optional parts
            PATTERN (PERMUTE(A, B, C, D, E, F, G)) => give it at most 6
            PATTERN (A) DEFINE B AS x > 1 => the pattern has no variable 'B'
            PATTERN (A) DEFINE A AS NEXT(x) > 1 => NEXT is not supported
            PATTERN (A B) DEFINE B AS FINAL LAST(A.x) > 1 => reads a final value
            PATTERN (A B) DEFINE B AS MATCH_NUMBER() > 1 => known only once it has ended
            PATTERN (A B) DEFINE B AS lag(x) > 1 => use PREV for the row before
            PATTERN (A+ B) DEFINE B AS count(DISTINCT A.x) > 1 => for every partial match
            MEASURES sum(A.x + B.x) AS y PATTERN (A B) => reads the rows of different variables
            MEASURES sum(PREV(x)) AS y PATTERN (A B) => PREV inside an aggregate
            MEASURES LAST(x, x) AS y PATTERN (A) => give a whole number from 0 to 1000
            MEASURES x AS k PATTERN (A) => two columns named 'k'
            MEASURES 1 AS x ALL ROWS PER MATCH PATTERN (A) => two columns named 'x'
            AFTER MATCH SKIP TO FIRST A PATTERN (A B) => would find that match for ever
            ONE ROW PER MATCH SHOW TIMEOUT MATCHES PATTERN (A B) => give it one with WITHIN
            ALL ROWS PER MATCH WITH UNMATCHED ROWS PATTERN (A {- B -}) => can't exclude others
            DESC PATTERN (A) => DESC in MATCH_RECOGNIZE is not supported
            """)
    void refusesByName(String clauses, String message) {
        assertThat(Queries.refusal(query(clauses), ROW)).hasMessageContaining(message);
    }
}
