package io.millrace.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.row.LongField;
import io.millrace.row.StringField;
import io.millrace.row.TimestampField;
import java.lang.management.ManagementFactory;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** When {@code row_number} gives its ranks, worked out by hand. */
class RankingTest {
    private static final String TIME = " WITH (TIMESTAMP='ts', MAXOUTOFORDERNESS='0s', MAXSKEW='1d')";
    private static final String TTL = " WITH (TIMESTAMP='ts', MAXOUTOFORDERNESS='0s', STATETTL='10s')";
    private static final String TOP_2 =
            "(SELECT k, v, row_number() OVER (PARTITION BY k ORDER BY v DESC) AS rn FROM t)";
    private static final String TENS = "TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '10' SECOND))";

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            SELECT k, v FROM t QUALIFY row_number() OVER (PARTITION BY k ORDER BY ts DESC) = 1 | 5,a,1 3,a,2 5,a,3 4,b,4 6,a,5 | a,1 a,3 b,4 a,5
            SELECT k, v FROM t QUALIFY row_number() OVER (PARTITION BY k ORDER BY proctime() DESC) = 1 | 5,a,1 3,a,2 | a,1 a,2
            SELECT k, v FROM t QUALIFY row_number() OVER (PARTITION BY k ORDER BY proctime()) = 1 | 5,a,1 3,a,2 4,b,3 | a,1 b,3
            SELECT ts, v FROM t QUALIFY row_number() OVER (ORDER BY v) < 2 | 0,a,- 1,a,5 2,a,5 3,a,7 4,a,2 | 0,- 1,5 4,2
            SELECT ts, v FROM t QUALIFY row_number() OVER (ORDER BY v DESC NULLS FIRST) = 1 | 0,a,1 1,a,- 2,a,9 | 0,1 1,-
            SELECT v FROM t QUALIFY row_number() OVER (ORDER BY ts, v DESC) = 1 | 0,a,1 0,a,3 0,a,2 1,a,9 | 1 3
            SELECT v FROM t QUALIFY row_number() OVER (ORDER BY ts, v) = 1 | 1,a,2 1,a,1 2,a,0 0,a,9 | 2 1 9
            SELECT k FROM t GROUP BY k, SessionWindow('5s') QUALIFY row_number() OVER (PARTITION BY window_end ORDER BY sum(v) DESC) = 1 | 0,a,1 0,b,2 1,c,1 | b c
            SELECT k FROM t GROUP BY k, TumblingWindow('5s') QUALIFY row_number() OVER (ORDER BY sum(v) DESC) = 1 | 0,a,2 5,b,1 10,c,2 11,c,1 | a c
            SELECT t.v, x.v AS top FROM t JOIN (SELECT * FROM dim QUALIFY row_number() OVER (PARTITION BY k ORDER BY v) = 1) x USING (k) | dim:0,a,5 dim:1,a,3 dim:2,a,4 3,a,0 | 0,3
            SELECT v, rn FROM TOP_2 WHERE rn <= 2 | 0,a,5 1,a,3 2,a,1 3,a,4 4,a,9 | 5,1 3,2 4,2 9,1 5,2
            SELECT v FROM TOP_2 x WHERE 3 > x.rn AND rn <> 1 | 0,a,5 1,a,3 2,a,9 | 3 5
            SELECT v FROM (SELECT v, rn AS place FROM (SELECT * FROM TOP_2)) WHERE place IN (2) | 0,a,5 1,a,3 2,a,9 | 3 5
            WITH w AS TOP_2 SELECT v FROM w WHERE rn = 1 UNION ALL SELECT -v FROM w WHERE rn BETWEEN 2 AND 2 | 0,a,5 1,a,9 | 5 9 -5
            SELECT sum(v) FROM TOP_2 WHERE rn <= 2 | 0,a,5 1,a,3 2,a,1 3,a,9 4,b,1 | 5 8 14 15
            SELECT v, lag(v) OVER () FROM t QUALIFY row_number() OVER (ORDER BY v DESC) = 1 | 0,a,5 1,a,3 2,a,9 | 5,- 9,3
            SELECT v, lag(v) OVER () FROM t QUALIFY row_number() OVER (PARTITION BY k) = 1 | 0,a,5 1,a,3 2,b,9 | 5,- 9,3
            SELECT t.v, x.v AS best FROM t LOOKUP JOIN (SELECT *, row_number() OVER (PARTITION BY k ORDER BY v) AS rn FROM u) x ON t.k = x.k AND rn = 1 | u:0,a,5 u:1,a,3 u:2,a,4 3,a,0 | 0,3
            SELECT count(*) FROM (SELECT * FROM t QUALIFY row_number() OVER (PARTITION BY k ORDER BY v) = 1) GROUP BY TumblingWindow('10s') | 0,a,1 1,a,2 2,b,1 | 2
            """)
    void aRowIsGivenWhenItTakesARank(String sql, String rows, String results) {
        assertThat(Scenario.results(sql.replace("TOP_2", TOP_2) + TIME, rows)).isEqualTo(results);
    }

    @Test
    void aKeyLivesAsLongAsItGetsRowsEvenIfNoneOfThemPlaces() {
        try (Scenario run = new Scenario("SELECT sum(v) FROM " + TOP_2 + " WHERE rn <= 2" + TTL)) {
            assertThat(run.send("0,a,50 1,a,40 2,b,7 8,a,1 16,a,1 24,a,45").drain())
                    .isEqualTo("50 90 97 95");
            assertThat(run.send("30,c,1 36,c,0 37,a,2").drain()).isEqualTo("96 96 3");
        }
        assertThat(Scenario.results("SELECT v FROM " + TOP_2 + " WHERE rn <= 1" + TTL, "0,a,5 8,a,1 16,a,2 27,a,1"))
                .isEqualTo("5 1");
    }

    @Test
    void aWindowsRanksRefuseAnAllowedLateness() {
        String sql =
                "SELECT v FROM " + TENS + " QUALIFY row_number() OVER (PARTITION BY window_end ORDER BY v DESC) = 1";
        assertThatThrownBy(() -> Scenario.results(sql + " WITH (TIMESTAMP='ts', ALLOWEDLATENESS='5s')", "0,a,1"))
                .hasMessageContaining("replace ALLOWEDLATENESS with MAXOUTOFORDERNESS");
        assertThat(Scenario.results(sql + " WITH (TIMESTAMP='ts', MAXOUTOFORDERNESS='5s')", "0,a,1 11,a,2 3,a,9"))
                .isEqualTo("9 2");
    }

    @Test
    void aWindowsRanksComeWhenItClosesAndALaterRowIsLate() {
        String sql = "SELECT v, row_number() OVER (PARTITION BY window_start, window_end ORDER BY v DESC) AS rn FROM "
                + TENS + " QUALIFY rn <= 2" + TIME;
        try (Scenario run = new Scenario(sql)) {
            assertThat(run.send("0,a,1 5,a,3 9,a,2").drain()).isEmpty();
            assertThat(run.send("10,a,7").drain()).isEqualTo("3,1 2,2");
            assertThat(run.send("9,a,8 20,a,0").drain()).isEqualTo("7,1");
            assertThat(run.drain("late-rows")).startsWith("9,a,8");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ORDER BY n DESC LIMIT 1",
                "QUALIFY row_number() OVER (PARTITION BY window_end ORDER BY n DESC) = 1"
            })
    void aWatermarkAtAWindowsLastInstantSplitsNoFiring(String top) {
        String sql = "SELECT window_end, max(n) FROM (SELECT sum(v) AS n FROM t GROUP BY k, TumblingWindow('10s') "
                + top + ") GROUP BY TumblingWindow('10s') HAVING count(*) = 1" + TIME;
        try (Scenario run = new Scenario(sql)) {
            run.send("0,a,1 1,b,2").job.send("t", Instant.ofEpochSecond(9, 999_999_999), "c", 0L);
            assertThat(run.send("10,a,5").drain()).isEqualTo("10,2");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            SELECT * FROM TOP_2 | DESC in a row_number with no bound
            SELECT * FROM TOP_2 WHERE rn <= 2 OR v > 0 | with no bound
            SELECT * FROM (SELECT * FROM TOP_2 LIMIT 5) WHERE rn = 1 | with no bound
            SELECT * FROM (SELECT rn, lag(v) FROM TOP_2) WHERE rn = 1 | with no bound
            WITH w AS TOP_2 SELECT v FROM w WHERE rn = 1 UNION ALL SELECT v FROM w | with no bound
            SELECT * FROM TOP_2 WHERE rn <= 1001 | keep at most 1000
            SELECT k FROM t GROUP BY k QUALIFY row_number() OVER (ORDER BY sum(v) DESC) <= 3 | row_number over running results
            SELECT v, row_number() OVER (ORDER BY k DESC) FROM t QUALIFY row_number() OVER (ORDER BY v DESC) = 1 | with no bound
            SELECT v FROM t QUALIFY row_number() OVER (ORDER BY k DESC) = 1 AND row_number() OVER (ORDER BY v DESC) = 1 | beside another row_number
            SELECT avg(v) OVER (ROWS 9 PRECEDING) FROM TOP_2 WHERE rn = 1 | can't take a row back
            SELECT count(*) FROM TOP_2 WHERE rn = 1 GROUP BY TumblingWindow('1m') | can't take a row back
            SELECT t.v FROM t ASOF JOIN (SELECT * FROM u QUALIFY row_number() OVER (PARTITION BY k ORDER BY ts DESC) = 1) x ON t.k = x.k AND t.ts >= x.ts | can't take a row back
            """)
    void whatCanNotBeRightIsRefused(String sql, String message) {
        assertThatThrownBy(() -> new Scenario(sql.replace("TOP_2", TOP_2) + TIME).close())
                .isInstanceOf(QueryException.class)
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT * FROM t QUALIFY row_number() OVER (PARTITION BY k ORDER BY ts DESC) = 1",
                "SELECT sum(v) FROM (SELECT * FROM t QUALIFY row_number() OVER (PARTITION BY k ORDER BY v + 1 DESC) <= 5)",
                "SELECT * FROM " + TENS + " QUALIFY row_number() OVER (PARTITION BY window_end, k ORDER BY v DESC) <= 5"
            })
    void aRowAllocatesNothing(String sql) {
        int rows = 20_000;
        long[] results = {0};
        Pipeline pipeline = Pipeline.named("quiet");
        Query.parse(sql + TTL).addTo(pipeline, Scenario.EVENT).to(row -> results[0]++);
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        try (Job job = pipeline.start(JobOptions.inline())) {
            Publisher publisher = job.publisher("t");
            publish(publisher, 0, rows);
            long before = threads.getCurrentThreadAllocatedBytes();
            results[0] = 0;
            publish(publisher, rows, 2 * rows);
            assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(rows);
            assertThat(results[0]).isGreaterThan(rows / 20);
        }
    }

    private static void publish(Publisher publisher, int from, int to) {
        TimestampField time = Scenario.EVENT.timestampField("ts");
        StringField key = Scenario.EVENT.stringField("k");
        LongField value = Scenario.EVENT.longField("v");
        for (long i = from; i < to; i++) {
            publisher
                    .row()
                    .set(time, i * 100_000_000)
                    .set(key, i % 2 == 0 ? "IBM" : "Škoda")
                    .set(value, i + i * 7919 % 41);
            publisher.publish();
        }
    }
}
