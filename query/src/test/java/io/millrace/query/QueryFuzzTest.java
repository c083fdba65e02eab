package io.millrace.query;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.row.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Damages sound queries at random. Each must then be refused cleanly, or compile. */
class QueryFuzzTest {
    private static final long SEED = Long.getLong("seed", 5);
    private static final int QUERIES = Integer.getInteger("queries", 2000);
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
            "SELECT max( j ) , w FROM t GROUP BY n + m , 2 , TumblingWindow( 5 ) WITH ( TIMESTAMP = n , TIMEUNIT = ms )");
    private static final List<String> VALUES =
            List.of("ts s d n m w b y j NULL TRUE 0 -1 0.5 1e3 '5' 'x' '' \"s\" `n` '2024-03-10'".split(" "));
    private static final List<String> PIECES = List.of(
            ("SELECT FROM WHERE GROUP BY HAVING WITH AS NOT IS AND OR TIMESTAMP CASE IN JOIN LIMIT INTERVAL cast( sum("
                            + " TumblingWindow ( ) , . ; * + - / % = <> < ' \" ` `` /* */ -- [ || \n \r \0 \ud83d 😀 é 1e 1e999 5s")
                    .split(" "));

    @Test
    void givesOnlyQueryExceptions() {
        Random random = new Random(SEED);
        int compiled = 0;
        for (int i = 0; i < QUERIES; i++) {
            String sql = damaged(random);
            try {
                Queries.run(sql, SCHEMA);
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
