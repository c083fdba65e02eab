package io.millrace.query;

import static io.millrace.query.Queries.refusal;
import static io.millrace.query.Queries.row;
import static io.millrace.query.Queries.run;
import static io.millrace.query.Queries.second;
import static io.millrace.query.Queries.texts;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.math.BigDecimal;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class LargeQueryTest {
    private static final Schema SCHEMA =
            Schema.builder().int64("n").timestamp("ts").build();
    private static final String WINDOW = " FROM t TumblingWindow('1m') WITH (TIMESTAMP='ts')";

    private static String joined(int count, String separator, IntFunction<String> part) {
        return IntStream.range(0, count).mapToObj(part).collect(Collectors.joining(separator));
    }

    private static List<String> onStackOf(int kibibytes, Callable<List<String>> work) throws Exception {
        FutureTask<List<String>> task = new FutureTask<>(work);
        new Thread(null, task, "small-stack", kibibytes << 10).start();
        return task.get();
    }

    @Test
    void runsAConditionOfThousandsOfTerms() {
        String sql = "SELECT n FROM t WHERE " + joined(2500, " OR ", i -> "n = " + 2 * i);
        assertThat(texts(sql, SCHEMA, row(0), row(1), row(4998), row(5000), row()))
                .containsExactly("{'n':0}", "{'n':4998}");
    }

    @Test
    void runsASumOfThousandsOfTermsOnASmallStack() throws Exception {
        String sql = "SELECT " + joined(4000, " + ", i -> i % 2 == 0 ? "n" : "0.5") + " AS v FROM t";
        assertThat(onStackOf(256, () -> texts(sql, SCHEMA, row(3), row())))
                .containsExactly("{'v':7000.0}", "{'v':null}");
    }

    @Test
    void runsTheMostAggregatesOfTheLargestKindAndRefusesOneMore() {
        String list = joined(1000, ", ", i -> "last_value(n + " + i + ".5)");
        Row result = run("SELECT " + list + WINDOW, SCHEMA, row(1, second(0)), row(2, second(1)))
                .get(0);
        assertThat(result.toMap().values())
                .containsExactlyElementsOf(IntStream.range(0, 1000)
                        .mapToObj(i -> new BigDecimal(i + 2 + ".5"))
                        .toList());
        assertThat(refusal("SELECT " + list + ", count(*)" + WINDOW, SCHEMA))
                .hasMessageContaining("more than 1000 aggregates");
    }

    @Test
    void runsTheDeepestNestingOnHalfTheUsualStack() throws Exception {
        String sql = "SELECT " + "n < 0 OR n > 0 AND TRUE = (".repeat(100) + "n = 1" + ")".repeat(100) + " AS v FROM t";
        assertThat(onStackOf(512, () -> texts(sql, SCHEMA, row(1), row(2))))
                .containsExactly("{'v':true}", "{'v':false}");
    }

    @Test
    void looksValuesUpInAListOfFiftyThousand() {
        String numbers = joined(50_000, ", ", i -> Integer.toString(-3 * i));
        String texts = joined(50_000, ", ", i -> "'" + new UUID(i, i) + "-" + 2 * i + "'");
        String sql = "SELECT n IN (" + numbers + ") a, '00000000-0000-0003-0000-000000000003-' || n IN (" + texts
                + ") b FROM t";
        assertThat(texts(sql, SCHEMA, row(6), row(-149_997), row(-149_998), row()))
                .containsExactly(
                        "{'a':false,'b':true}", "{'a':true,'b':false}", "{'a':false,'b':false}", "{'a':null,'b':null}");
        assertThat(texts(
                        "SELECT ts IN (" + joined(30_000, ",", i -> "TIMESTAMP '" + second(i) + "'")
                                + ") a, n || '' IN (" + joined(30_000, ",", i -> "\"" + i + "\"") + ") b FROM t",
                        SCHEMA,
                        row(5, second(-1))))
                .containsExactly("{'a':false,'b':true}");
        assertThat(refusal("SELECT n IN (" + "1,".repeat(300_000) + "1) FROM t", SCHEMA))
                .hasMessageContaining("more than 200000 values in lists");
    }

    @Test
    void runsLongCasesPathsAndJoinedTextsOnASmallStack() throws Exception {
        String sql = "SELECT CASE n " + joined(3000, " ", i -> "WHEN " + i + " THEN " + 2 * i) + " END a, [n]"
                + "[0]".repeat(3000) + " b, length(" + "n || ".repeat(3000) + "n) c FROM t";
        assertThat(onStackOf(512, () -> texts(sql, SCHEMA, row(2999), row(-1))))
                .containsExactly("{'a':5998,'b':null,'c':12004}", "{'a':null,'b':null,'c':6002}");
    }

    @Test
    void runsTheDeepestSubqueriesAndRefusesWhatDoubles() throws Exception {
        String nested = "SELECT n + 1 n FROM (".repeat(100) + "SELECT n FROM t" + ")".repeat(100);
        assertThat(onStackOf(512, () -> texts(nested, SCHEMA, row(0)))).containsExactly("{'n':100}");
        String doubling = "WITH v0 AS (SELECT * FROM t), "
                + joined(
                        60,
                        ", ",
                        i -> "v" + (i + 1) + " AS (SELECT * FROM v" + i + " UNION ALL SELECT * FROM v" + i + ")")
                + " SELECT n FROM v60";
        assertThat(refusal(doubling, SCHEMA)).hasMessageContaining("more than 10000 times");
        assertThat(refusal("SELECT n FROM t" + " UNION ALL SELECT n FROM t".repeat(200), SCHEMA))
                .hasMessageContaining("more than 200 statements");
        assertThat(refusal(
                        "SELECT " + "(".repeat(40) + "n > 0" + ") BETWEEN FALSE AND TRUE".repeat(40) + " FROM t",
                        SCHEMA))
                .hasMessageContaining("more than 100000 operations");
    }

    @Test
    void unnestsALongArrayWithoutCopyingItForEachElement() {
        Schema schema = Schema.builder().json("j").build();
        Object[] row = row("{\"id\":7,\"a\":[" + joined(100_000, ",", Integer::toString) + "]}");
        assertThat(texts("SELECT j.id, sum(x) s FROM t, unnest(j.a) x CountingWindow(100000)", schema, row))
                .containsExactly("{'j.id':7,'s':4.99995E9}");
        assertThat(texts("SELECT max(array_length(j.a)) n FROM t, unnest(j.a) x CountingWindow(100000)", schema, row))
                .containsExactly("{'n':100000}");
        assertThat(texts(
                        "SELECT count(*) n FROM t, unnest(j.a) x LOOKUP JOIN (SELECT 1 one FROM t) u ON TRUE CountingWindow(100000)",
                        schema,
                        row,
                        row))
                .contains("{'n':100000}");
    }

    @Test
    void runsThousandsOfAnalyticFunctionsInOneStep() {
        Schema.Builder wide = Schema.builder();
        IntStream.range(0, 3200).forEach(i -> wide.int64("c" + i));
        Object[] first = LongStream.range(0, 3200).boxed().toArray();

        List<Row> results = run(
                "SELECT " + joined(3200, ", ", i -> "latest(c" + i + ")") + " FROM t", wide.build(), first, row(-1));

        assertThat(results.get(0).toMap().values()).containsExactly(first);
        first[0] = -1L;
        assertThat(results.get(1).toMap().values()).containsExactly(first);
    }

    @Test
    void refusesAliasesThatNestTooDeepAndRunsManyLags() {
        String aliases = joined(
                30,
                ", ",
                i -> "TRUE AND (".repeat(90) + (i == 0 ? "n > 0" : "a" + (i - 1)) + ")".repeat(90) + " AS a" + i);
        assertThat(refusal("SELECT " + aliases + " FROM t", SCHEMA))
                .hasMessageContaining("more than 1000 operations deep");
        assertThat(run(
                                "SELECT " + joined(1400, ", ", i -> "lag(n, " + (i + 1) + ")") + " FROM t",
                                SCHEMA,
                                row(1),
                                row(2))
                        .get(1)
                        .toMap()
                        .values())
                .startsWith(1L, null)
                .hasSize(1400);
    }

    @Test
    void refusesDeeperNesting() {
        for (String opener : List.of("(", "NOT ", "- ", "sum(")) {
            QueryException error = refusal("SELECT " + opener.repeat(100_000) + "n FROM t", SCHEMA);
            assertThat(error).hasMessageContaining("nested more than 100 deep");
            assertThat(error.column()).isEqualTo(8 + 101 * opener.length());
        }
    }

    @Test
    void refusesWhatIsTooLong() {
        assertThat(refusal("SELECT n FROM t" + " ".repeat(4_000_000), SCHEMA))
                .hasMessageContaining("4000015 characters, past the limit of 4000000");
        assertThat(refusal("SELECT " + "n+".repeat(400_000) + "n FROM t", SCHEMA))
                .hasMessageContaining("more than 20000 operands");
        assertThat(refusal("SELECT " + "9".repeat(900_000) + " FROM t", SCHEMA))
                .hasMessageContaining("more than the 38 digits");
        assertThat(refusal(
                        "SELECT " + "n+".repeat(1000) + "n AS a" + WINDOW + " HAVING " + "a+".repeat(1000) + "a > 0",
                        SCHEMA))
                .hasMessageContaining("more than 100000 operations");
    }
}
