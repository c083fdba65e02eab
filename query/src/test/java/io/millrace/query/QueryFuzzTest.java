package io.millrace.query;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.FailurePolicy;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.JobState;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.row.Schema;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Damages sound queries at random. Each must then be refused cleanly, or compile. */
class QueryFuzzTest {
    private static final long SEED = Long.getLong("seed", 5);
    private static final int QUERIES = Integer.getInteger("queries", 4000);
    private static final Schema SCHEMA = Schema.builder()
            .timestamp("ts")
            .string("s")
            .float64("d")
            .int64("n")
            .decimal("m", 4)
            .decimal("w", 38, 20)
            .bool("b")
            .bytes("y")
            .json("j")
            .build();
    private static final List<String> SOUND = List.of(
            "SELECT s , sum( n * d ) / count( * ) AS v , window_start( ) FROM t WHERE n > 0 GROUP BY s ,"
                    + " TumblingWindow( '1m' ) HAVING v > 1 WITH ( TIMESTAMP = 'ts' , MAXSKEW = '1h' ) ;",
            "SELECT * , - m % 2.5 AS x FROM t u WHERE NOT ( u . b OR j IS NOT NULL ) AND ts < TIMESTAMP '2024-03-10'",
            "SELECT n + w , s = j , - d , b AND j , j FROM t WHERE s < n",
            "SELECT max( j ) , w FROM t GROUP BY n + m , 2 , TumblingWindow( 5 ) WITH ( TIMESTAMP = n , TIMEUNIT = ms )",
            "SELECT CASE n WHEN 1 THEN s ELSE d END , j . a [ 0 ] , CAST( s AS DECIMAL( 9 , 2 ) ) , s || m FROM t WHERE n IN ( 1 , d ) AND s NOT LIKE 'x' AND d BETWEEN 0 AND w LIMIT 5",
            "SELECT lag( s , 2 , 'x' ) OVER v , sum( m ) FILTER ( WHERE b ) OVER ( v RANGE INTERVAL '5' MINUTE PRECEDING ) , acc_max( d , b ) , had_changed( TRUE , j , y ) FROM t WINDOW v AS ( PARTITION BY s ORDER BY ts ) QUALIFY rand( ) < d WITH ( TIMESTAMP = ts )",
            "SELECT DISTINCT s , percentile( w , 0.5 ) p , deduplicate( e ) , first_value( y IGNORE NULLS ) FROM t , unnest( j ) e GROUP BY s , SlidingWindow( '2m' , '1m' ) ORDER BY p DESC , now( ) LIMIT 3",
            "SELECT a . n , c . * FROM t a LEFT JOIN t c ON a . s = c . j AND c . ts BETWEEN a . ts - INTERVAL '1' SECOND AND a . ts AND a . d < c . w ASOF JOIN t q ON a . m = q . n AND a . ts >= q . ts WITH ( TIMESTAMP = ts )",
            "CREATE STREAM t ( n BIGINT ) WITH ( STATETTL = '1h' ) ; WITH u AS ( SELECT s , count( DISTINCT d ) k FROM t GROUP BY s , GLOBAL WINDOW TRIGGER WHEN max( n ) > 1 ) SELECT * FROM u UNION ALL SELECT j , sum( m ) FROM ( SELECT * FROM t ) x LOOKUP JOIN u USING ( s )");
    private static final List<String> VALUES =
            List.of("ts s d n m w b y j NULL TRUE 0 -1 0.5 1e3 '5' 'x' '' \"s\" `n` '2024-03-10'".split(" "));
    private static final List<String> PIECES = List.of(
            ("SELECT FROM WHERE GROUP BY HAVING WITH AS NOT IS AND OR TIMESTAMP CASE IN JOIN LIMIT INTERVAL cast( sum("
                            + " OVER WHEN END ON ASOF UNION ALL DISTINCT ORDER unnest( lag( CREATE ] :: -> TumblingWindow ( ) , . ; * + - / % = <> < ' \" ` `` /* */ -- [ || \n \r \0 \ud83d 😀 é 1e 1e999 5s")
                    .split(" "));

    @Test
    void givesOnlyQueryExceptions() {
        Random random = new Random(SEED);
        int compiled = 0;
        for (int i = 0; i < QUERIES; i++) {
            String sql = damaged(random);
            try {
                run(sql);
                compiled++;
            } catch (QueryException e) {
                assertThat(e.getMessage())
                        .as("seed %s: %s", SEED, sql)
                        .contains("line " + e.line() + ", column " + e.column())
                        .doesNotContain("<EOF>", "BACKTICKED", "_WORD", "_NAME", "DOUBLE_QUOTED")
                        .endsWith("^")
                        .hasLineCount(4);
            } catch (RuntimeException e) {
                throw new AssertionError("seed " + SEED + ": " + sql, e);
            }
        }
        assertThat(compiled).isBetween(QUERIES / 50, QUERIES / 2);
    }

    @Test
    void theQueriesThatItStartsFromAreSound() {
        SOUND.forEach(QueryFuzzTest::run);
    }

    /** A row may be bad, but only for a reason that was foreseen. */
    private static void run(String sql) {
        Query query = Query.parse(sql);
        List<Object> reasons = new ArrayList<>();
        Pipeline pipeline = Pipeline.named("fuzz")
                .onBadRow(FailurePolicy.deadLetter(
                        letter -> reasons.add(letter.toMap().get("reason"))));
        query.lateRowsTo(row -> {}).addTo(pipeline, SCHEMA).to(row -> {});
        try (Job job = pipeline.start(JobOptions.inline())) {
            Publisher publisher = job.publisher(query.inputNames().get(0));
            for (int i = 0; i < 3 && job.state() == JobState.RUNNING; i++) {
                Queries.fill(
                        publisher.row(),
                        i == 1
                                ? Queries.row(Instant.EPOCH)
                                : Queries.row(Instant.EPOCH, "5", 0.5, 2, 1, 1, true, new byte[1], "[1]"));
                publisher.tryPublish();
            }
        }
        assertThat(reasons).as(sql).noneMatch(reason -> reason.toString().contains("Exception"));
    }

    private static String damaged(Random random) {
        List<String> words = new ArrayList<>(List.of(pick(random, SOUND).split(" ")));
        for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
            int at = random.nextInt(words.size());
            switch (random.nextInt(5)) {
                case 0 -> words.remove(at);
                case 1 -> words.add(at, pick(random, PIECES));
                case 2 -> words.set(at, pick(random, PIECES));
                default -> words.set(at, pick(random, VALUES));
            }
        }
        String sql = String.join(" ", words);
        return random.nextInt(10) == 0 ? sql.substring(0, random.nextInt(sql.length())) : sql;
    }

    private static String pick(Random random, List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
