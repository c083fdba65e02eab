package io.millrace.query;

import static io.millrace.query.Queries.row;
import static io.millrace.query.Queries.second;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import io.millrace.engine.FailurePolicy;
import io.millrace.engine.Job;
import io.millrace.engine.JobMetrics;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.engine.RowStream;
import io.millrace.engine.TestJob;
import io.millrace.engine.internal.fluent.GraphStream;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.plan.PlacedRule;
import io.millrace.operators.Rule;
import io.millrace.operators.internal.spec.RulesSpec;
import io.millrace.row.JsonField;
import io.millrace.row.LongField;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RulesTest {
    private static final Schema PAYMENT = Schema.builder()
            .timestamp("ts")
            .string("card")
            .int64("amount")
            .int64("d")
            .build();
    private static final Object[][] ROWS = {
        row(second(1), "a", 100L, 1L),
        row(second(2), "a", 600L, 1L),
        row(second(3), "b", null, 1L),
        row(second(4), "a", 700L, 0L)
    };

    /** Each result's values, and then each rule's hits. */
    private static String run(String sql) {
        Pipeline pipeline = Pipeline.named("rules").onBadRow(FailurePolicy.drop());
        Query.parse(sql).addTo(pipeline, PAYMENT).to("out", row -> {});
        TestJob job = TestJob.start(pipeline);
        try (job) {
            Arrays.stream(ROWS).forEach(values -> job.send("p", values));
        }
        return (valuesOf(job.drain("out")) + " " + hitsOf(job.metrics())).replace("\"", "");
    }

    private static String valuesOf(List<Row> rows) {
        return rows.stream()
                .map(row -> row.toMap().values().stream().map(String::valueOf).collect(Collectors.joining(" ")))
                .collect(Collectors.joining("; "));
    }

    private static String hitsOf(JobMetrics metrics) {
        return metrics.rules().stream()
                .map(rule -> rule.name() + "=" + rule.hits())
                .collect(Collectors.joining(" "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            SELECT count(*) OVER (PARTITION BY card) AS n, rules(n > 1 AS again, amount > 500 AS large) FROM p | 1 []; 2 [again,large]; 1 []; 3 [again,large] again=2 large=2
            SELECT amount > 650 AS large, rules(large, NOT large AS `not large`, NULL AS "é", TRUE AS 'limit') FROM p WHERE d = 1 | false [not large,limit]; false [not large,limit]; null [limit] large=0 not large=2 é=0 limit=3
            SELECT rules(amount > 500 AS large) AS r, array_length(r) = 0 AS ok, 'large' IN r AS big FROM p QUALIFY NOT ok | [large] false true; [large] false true large=2
            SELECT rules(amount>500 AS large) FROM p WHERE array_length(rules(amount > 500 AS large)) > 0 | [large]; [large] large=2
            SELECT amount FROM (SELECT *, rules(amount > 500 AS large) AS r FROM p) WHERE r = '[]' | 100; null large=2
            SELECT rules(amount > 500 AS large) AS r, r = [] FROM p QUALIFY r <> '[]' | [large] false; [large] false large=2
            SELECT rules(amount > 500 AS large), 9223372036854775807 - d + 1 > 0 FROM p | [] true; [large] true; [] true large=1
            SELECT count(*) OVER () AS n, rules(amount > 500 AS large, 9223372036854775807 - d + 1 < 0 AS odd) FROM p | 1 []; 2 [large]; 3 [] large=1 odd=0
            SELECT sum(amount) OVER (PARTITION BY card) AS s, rules(s > 750 AS spent, amount = 600 AS round) AS r FROM p COMMIT WHEN array_length(r) = 0 | 100 []; 700 [round]; null []; 800 [spent] spent=1 round=1
            SELECT card, rules(sum(amount) > 1000 AS spent) AS r FROM p GROUP BY card, TumblingWindow('1m') WITH (TIMESTAMP='ts') | a [spent]; b [] spent=1
            SELECT card, rules(amount > 500 AS large) FROM p WHERE array_contains(rules(amount > 500 AS large), 'large') GROUP BY card, TumblingWindow('1m') WITH (TIMESTAMP='ts') | a [large] large=2
            SELECT rules(amount > 500 AS large) AS r, count(*) FROM p GROUP BY r | [] 1; [large] 1; [] 2; [large] 2 large=2
            SELECT rules(amount > 500 AS large, d = 0 AS free) AS r, unnest(r) FROM p | [large] large; [large,free] large; [large,free] free large=2 free=1
            SELECT rules(amount > 500 AS hit) FROM p WHERE d = 0 UNION ALL SELECT rules(d > 0 AS hit) FROM p WHERE card = 'b' | [hit]; [hit] hit=1 hit=1
            CREATE STREAM p (r AS rules(amount > 500 AS large)); SELECT r FROM p WHERE d = 0 | [large] large=2
            """)
    void givesTheNamesThatHoldAndCountsEachRowOnce(String sql, String expected) {
        assertThat(run(sql)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            SELECT rules(amount > 5) FROM p | write amount > 5 AS name
            SELECT rules(amount > 5 AS a, d > 1 AS a) FROM p | two rules are named 'a'
            SELECT rules(amount AS a) FROM p | a rule
            SELECT rules(amount > 5 AS `a"b`) FROM p | no double quote
            SELECT rules(amount > 5 AS large) AS r, 'larg' IN r FROM p | there is no rule 'larg'. Did you mean 'large'?
            SELECT abs(amount AS a) FROM p | rules(condition AS name)
            SELECT rules() FROM p | can't take 0 arguments
            """)
    void refuses(String sql, String message) {
        assertThat(Queries.refusal(sql, PAYMENT)).hasMessageContaining(message);
    }

    @Test
    void takesMoreRulesThanAWordHasBits() {
        String rules = IntStream.range(0, 200)
                .mapToObj(i -> "amount = " + (i + 1) * 5 + " AS r" + i)
                .collect(Collectors.joining(", "));

        assertThat(run("SELECT rules(" + rules + ", d = 1 AS last) FROM p"))
                .startsWith("[r19,last]; [r119,last]; [last]; [r139] r0=0")
                .contains(" r119=1 r120=0")
                .endsWith("last=3");
    }

    @Test
    void theGraphTellsEachRulesOutcome() {
        Pipeline pipeline = Pipeline.named("rules");
        RowStream results = Query.parse("SELECT rules(d = 1 AS one, d = 2 AS two, amount > 5 AS large) FROM p")
                .addTo(pipeline, PAYMENT);
        RulesSpec spec = (RulesSpec) StepWork.specOf(
                PlacedRule.allOf(GraphStream.of(results).graph().nodes()).get(0).step());
        Row row = (Row) Queries.fill(PAYMENT.newRow(), ROWS[2]);

        assertThat(spec.rules().stream()
                        .map(rule ->
                                rule.condition() + ": " + rule.outcomes().get().apply(row)))
                .containsExactly("d = 1: true", "d = 2: false", "amount > 5: null");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "QUALIFY n > 1", "QUALIFY array_length(r) > 0", "COMMIT WHEN array_length(r) = 0"})
    void rulesOverOneKeyShareOneStep(String tail) {
        String plan = Queries.explain("""
                SELECT count(*) OVER (w RANGE INTERVAL '1' MINUTE PRECEDING) AS n, rules(n > 5 AS a,
                  sum(amount) OVER (PARTITION BY card ORDER BY ts RANGE INTERVAL '1' HOUR PRECEDING) > 5 AS b,
                  count(DISTINCT d) OVER (w RANGE INTERVAL '1' DAY PRECEDING) > 5 AS c,
                  count(*) FILTER (WHERE d = 0) OVER (w RANGE INTERVAL '1' HOUR PRECEDING) > 5 AS e,
                  max(amount * 2) OVER (w ROWS 5 PRECEDING) > 5 AS f) AS r
                FROM p WINDOW w AS (PARTITION BY card ORDER BY ts)
                """ + tail + " WITH (TIMESTAMP = 'ts')", PAYMENT);

        assertThat(plan).contains("look-back", "rules").doesNotContain("look-back-2", "rules-2", "peers-2");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "JOIN limits l ON l.name = p.card",
                "JOIN limits l ON l.name = 'a'",
                "LEFT JOIN limits l ON 'a' = l.name",
                "JOIN (SELECT * FROM limits WHERE name = 'a') l ON TRUE",
                "JOIN (SELECT last_value(most) FILTER (WHERE name = 'a') AS most FROM limits) l ON TRUE"
            })
    void thresholdsFollowATable(String join) {
        Pipeline pipeline = Pipeline.named("rules");
        Schema limits = Schema.builder().string("name").int64("most").build();
        Query.parse("SELECT rules(amount > l.most AS large) FROM p " + join)
                .addTo(pipeline, Inputs.none().stream("p", PAYMENT).table("limits", limits))
                .to("out", row -> {});
        try (TestJob job = TestJob.start(pipeline)) {
            job.send("limits", "a", 500L)
                    .send("limits", "b", 1L)
                    .send("p", ROWS[0])
                    .send("p", ROWS[1]);
            job.send("limits", "a", 50L).send("limits", "b", 1000L).send("p", ROWS[0]);

            assertThat(valuesOf(job.drain("out"))).isEqualTo("[]; [\"large\"]; [\"large\"]");
        }
    }

    @Test
    void javasRulesAreTestedByName() {
        Pipeline pipeline = Pipeline.named("rules");
        RowStream scored = pipeline.input("p", PAYMENT)
                .rules("why", Rule.of("a,", row -> true), Rule.of(",", row -> false), Rule.of(",ab", row -> true));
        scored.to("out", row -> {});
        JsonField why = scored.schema().jsonField("why");
        try (TestJob job = TestJob.start(pipeline)) {
            Row result = job.send("p", ROWS[0]).drain("out").get(0);

            assertThat(Stream.of("a,", ",", ",ab", ",a", "a", ",abc")
                            .filter(name -> Rule.holds(why, name).test(result)))
                    .containsExactly("a,", ",ab");
            assertThat(Rule.noneHolds(why).test(result)).isFalse();
            assertThatThrownBy(() -> job.metrics().rule("ab")).hasMessageContaining("there is no rule 'ab'");
        }
        assertThatThrownBy(() -> scored.parallelism(2)).hasMessageContaining("parallelism is for");
    }

    @Test
    void javaTakesAThousandRules() {
        Pipeline pipeline = Pipeline.named("rules");
        LongField amount = PAYMENT.longField("amount");
        pipeline.input("p", PAYMENT)
                .rules(
                        "why",
                        IntStream.range(0, 1000)
                                .mapToObj(i -> Rule.of("r" + i, row -> row.get(amount) == i))
                                .toList())
                .to("out", row -> {});
        try (TestJob job = TestJob.start(pipeline)) {
            assertThat(valuesOf(job.send("p", ROWS[3]).drain("out"))).endsWith(" [\"r700\"]");
        }
    }

    @Test
    void allocatesNothingAndShowsItsHitsInJmx() throws JMException {
        Pipeline pipeline = Pipeline.named("quiet-rules");
        RowStream scored = Query.parse(
                        "SELECT rules(amount % 2 = 0 AS even, amount % 5 = 0 AS `by five`) AS r, 'even' IN r AS e, array_length(r) = 0 AS ok FROM p")
                .addTo(pipeline, PAYMENT);
        JsonField names = scored.schema().jsonField("r");
        scored.rules("again", Rule.of("clean", Rule.noneHolds(names)), Rule.of("five", Rule.holds(names, "by five")))
                .to(row -> {});
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        LongField amount = PAYMENT.longField("amount");
        try (Job job = pipeline.start(JobOptions.inline().jmx())) {
            Publisher publisher = job.publisher("p");
            long before = 0;
            for (long i = 0; i < 40_000; i++) {
                before = i == 20_000 ? threads.getCurrentThreadAllocatedBytes() : before;
                publisher.row().set(amount, i);
                publisher.publish();
            }

            assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(20_000);
            assertThat(hitsOf(job.metrics())).isEqualTo("even=20000 by five=8000 clean=16000 five=8000");
            assertThat(ManagementFactory.getPlatformMBeanServer()
                            .getAttribute(
                                    new ObjectName("io.millrace:job=quiet-rules,type=Rule,step=rules,name=\"by five\""),
                                    "Hits"))
                    .isEqualTo(8000L);
        }
    }
}
