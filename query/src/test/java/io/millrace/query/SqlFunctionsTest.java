package io.millrace.query;

import static io.millrace.query.Queries.row;
import static io.millrace.query.Queries.second;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.operators.CustomAggregate;
import io.millrace.row.DoubleField;
import io.millrace.row.LongField;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import io.millrace.row.TimestampField;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SqlFunctionsTest {
    private static final Schema X = Schema.builder().float64("x").build();
    private static final Schema PAIR =
            Schema.builder().decimal("amount", 38, 2).string("unit").build();
    private static final Schema LABEL = Schema.builder().string("label").build();

    private static final SqlFunctions FUNCTIONS = SqlFunctions.builtIn()
            .withDouble("Half", x -> x / 2)
            .withDoubles("hyp", Math::hypot)
            .withLong("inverse", x -> 100 / x)
            .withLongs("gap", (x, y) -> x - y)
            .withText("upper", text -> text.equals("-") ? null : "<" + text + ">")
            .withScalar(
                    "label",
                    PAIR,
                    LABEL,
                    (in, out) -> out.set(
                            LABEL.stringField("label"), in.toMap().values().toString()))
            .withAggregate("range", X, new Range());

    /** The greatest value less the least. */
    private static final class Range implements CustomAggregate {
        private static final Schema STATE =
                Schema.builder().float64("least").float64("most").build();
        private static final DoubleField LEAST = STATE.doubleField("least");
        private static final DoubleField MOST = STATE.doubleField("most");
        private static final DoubleField VALUE = X.doubleField("x");

        @Override
        public Schema stateSchema() {
            return STATE;
        }

        @Override
        public Schema resultSchema() {
            return X;
        }

        @Override
        public void add(RowWriter state, Row row) {
            widen(state, row.get(VALUE), row.get(VALUE));
        }

        @Override
        public void merge(RowWriter state, Row other) {
            widen(state, other.get(LEAST), other.get(MOST));
        }

        @Override
        public void finish(Row state, RowWriter result) {
            result.set(VALUE, state.getOr(MOST, -1) - state.getOr(LEAST, 0));
        }

        private static void widen(RowWriter state, double least, double most) {
            state.set(LEAST, Math.min(least, state.getOr(LEAST, least)))
                    .set(MOST, Math.max(most, state.getOr(MOST, most)));
        }
    }

    private static List<String> results(String sql, Object[]... rows) {
        Pipeline pipeline = Pipeline.named("test");
        List<String> results = new ArrayList<>();
        Query.parse(sql, FUNCTIONS)
                .addTo(pipeline, Scenario.EVENT)
                .to(row -> results.add(row.toMap().values().toString()));
        Queries.feed(pipeline, "t", rows);
        return results;
    }

    @Test
    void callsScalarsWithTheirOwnTypes() {
        assertThat(results(
                        "SELECT HALF(half(v)), hyp(v, '3'), inverse(v), gap(v, 1e0), upper(k), label(v, k) FROM t",
                        row(null, "é", 4),
                        row(null, "-", null)))
                .containsExactly("[1.0, 5.0, 25, 3, <é>, [4.00, é]]", "[null, null, null, null, null, [null, -]]");
    }

    @Test
    void anAggregateWorksInWindowsRunningAndOverFrames() {
        Object[][] rows = {row(second(0), "a", 1), row(second(1), "b", 9), row(second(2), "a", 4)};
        assertThat(results(
                        "SELECT range(v), range(v) FILTER (WHERE k = 'a') FROM t SlidingWindow(2, 1) WITH (TIMESTAMP='ts')",
                        rows))
                .containsExactly("[0.0, 0.0]", "[8.0, 0.0]", "[5.0, 0.0]", "[0.0, 0.0]");
        assertThat(results("SELECT range(v) FILTER (WHERE v > 1), range(v * 2) OVER (ROWS 1 PRECEDING) FROM t", rows))
                .containsExactly("[-1.0, 0.0]", "[0.0, 16.0]", "[5.0, 10.0]");
    }

    @Test
    void aFailureNamesTheFunctionAndItsArguments() {
        assertThatThrownBy(() -> results("SELECT inverse(v) FROM t", row(null, "a", 0)))
                .hasMessageContaining("the function inverse failed on {\"x\":0}: java.lang.ArithmeticException");
        assertThatThrownBy(() -> results("SELECT hyp(v) FROM t")).hasMessageContaining("write hyp(x, y)");
        assertThatThrownBy(() -> FUNCTIONS.withLong("a b", x -> x)).hasMessageContaining("can't be named 'a b'");
    }

    @Test
    void otherQueriesDoNotSeeThem() {
        assertThatThrownBy(() -> Query.parse("SELECT half(v) FROM t"))
                .hasMessageContaining("there is no function 'half'");
    }

    @Test
    void noNumberIsBoxedAndNoStepAllocates() {
        String sql = """
                WITH joined AS (
                  SELECT t.ts, t.k || x AS k, half(inverse(t.v + 1)) + x + d.v AS v, now() AS at, rand() AS r
                  FROM t LOOKUP JOIN t d ON t.k = d.k ASOF JOIN t q ON t.k = q.k AND t.ts >= q.ts, unnest([1, t.v % 2]) AS x
                  WHERE t.k IN ('é', 'b') AND t.v NOT IN (-1, -2) AND CASE WHEN t.v < 0 THEN FALSE ELSE t.k LIKE '_' END),
                moves AS (
                  SELECT k, lag(k) OVER w AS a, acc_sum(v) OVER w + sum(v) OVER (w ROWS 3 PRECEDING) + count(*) OVER w AS v
                  FROM joined WINDOW w AS (PARTITION BY k))
                SELECT DISTINCT k, range(v) AS spread, deduplicate(a), nth_value(v, 2), last_value(a) FILTER (WHERE v > 0)
                FROM moves GROUP BY k, TumblingWindow('1s') ORDER BY spread DESC LIMIT 1 WITH (TIMESTAMP='ts')
                """;
        int rows = 50_000;
        Pipeline pipeline = Pipeline.named("quiet");
        long[] results = {0};
        Query.parse(sql, FUNCTIONS).addTo(pipeline, Scenario.EVENT).to(row -> results[0]++);
        TimestampField ts = Scenario.EVENT.timestampField("ts");
        StringField key = Scenario.EVENT.stringField("k");
        LongField value = Scenario.EVENT.longField("v");
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        try (Job job = pipeline.start(JobOptions.inline())) {
            Publisher publisher = job.publisher("t");
            long before = 0;
            for (long i = 0; i < 2 * rows; i++) {
                before = i == rows ? threads.getCurrentThreadAllocatedBytes() : before;
                publisher.row().set(ts, i * 10_000_000).set(key, "é").set(value, i);
                publisher.publish();
            }
            // One object for each row would be 16 times this. The JIT compiler may cause a few of its own.
            assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(rows);
        }
        assertThat(results[0]).isEqualTo(2 * rows / 100);
    }
}
