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
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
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
