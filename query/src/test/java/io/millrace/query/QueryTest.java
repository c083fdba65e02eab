package io.millrace.query;

import static io.millrace.query.Queries.explain;
import static io.millrace.query.Queries.feed;
import static io.millrace.query.Queries.row;
import static io.millrace.query.Queries.second;
import static io.millrace.query.Queries.texts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.EventTime;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.RowStream;
import io.millrace.engine.Source;
import io.millrace.engine.TestJob;
import io.millrace.query.internal.script.InputDeclaration;
import io.millrace.row.LongField;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class QueryTest {
    private static final Schema SCHEMA =
            Schema.builder().timestamp("ts").int64("a").int64("b").build();
    private static final String WINDOW = " TumblingWindow('10s') WITH (TIMESTAMP='ts')";

    private final Pipeline pipeline = Pipeline.named("test");
    private final List<String> results = new ArrayList<>();

    @Test
    void namesItsInputAndFieldsButNotAliasesOrStrings() {
        Query query = Query.parse("SELECT a + 1 AS k, sum(x.b) AS total FROM `my trades` x WHERE `c d` = \"e\""
                + " GROUP BY k, f, TumblingWindow('1m') HAVING total > g AND max(k) > 0 WITH (TIMESTAMP='ts')");
        InputDeclaration input = query.reads().get(0);
        assertThat(input.name()).isEqualTo("my trades");
        assertThat(input.paths().stream().map(path -> String.join("/", path)))
                .containsExactly("a", "b", "c d", "f", "g", "k");
        assertThat(input.timePath()).contains(List.of("ts"));
        assertThat(Query.parse("SELECT a.b[0].c k FROM t GROUP BY k," + WINDOW)
                        .reads()
                        .get(0)
                        .paths())
                .containsExactly(List.of("a", "b"));
    }

    @Test
    void namesColumnsByTheirText() {
        assertThat(texts(
                        "\uFEFFselect t.a, `b`, a  /* x */ +\n b, ' - ', 1 \"c\", 2 AS `d``` from t",
                        SCHEMA,
                        row(null, 1, 2)))
                .containsExactly("{'a':1,'b':2,'a + b':3,'' - '':' - ','c':1,'d`':2}");
    }

    @Test
    void takesCommonWordsAsBareNames() {
        for (String word :
                "start end timestamp open close order limit left window interval date by count größe 価格".split(" ")) {
            Schema schema = Schema.builder().int64(word).build();
            assertThat(texts(
                            "SELECT " + word + " + t." + word + " AS " + word + " FROM t WHERE " + word + " > 0",
                            schema,
                            row(2)))
                    .containsExactly("{'" + word + "':4}");
        }
    }

    @Test
    void addsNoStepThatChangesNothing() {
        assertThat(explain("SELECT * FROM t", SCHEMA)).doesNotContain("select");
        assertThat(explain("SELECT ts, t.a, b AS b FROM t", SCHEMA)).doesNotContain("select");
        assertThat(texts("SELECT ts, b AS a, a AS b FROM t", SCHEMA, row(null, 1, 2)))
                .containsExactly("{'ts':null,'a':2,'b':1}");
    }

    @Test
    void explainsEachStepInSql() {
        assertThat(explain(
                        "SELECT a,\n sum(a * b) AS v FROM t WHERE b > 0 -- why\n GROUP BY a," + WINDOW
                                + " HAVING v > 1",
                        SCHEMA))
                .contains(
                        "where <- t: WHERE b > 0 [compiled]\n",
                        "by a, sum(a * b) [compiled]\n",
                        "having <- window: HAVING v > 1 [compiled]\n",
                        "select <- having: SELECT a, sum(a * b) AS v [compiled]\n");
    }

    @Test
    void mixesWithLambdasAndChainsWindows() {
        LongField a = SCHEMA.longField("a");
        RowStream odd = pipeline.input("in", SCHEMA, EventTime.of("ts")).filter(row -> row.get(a) % 2 == 1);
        RowStream sums =
                Query.parse("SELECT sum(a) AS s FROM x TumblingWindow('1s')").applyTo(odd);
        Query.parse("SELECT max(s) AS top FROM y TumblingWindow('1m')")
                .applyTo(sums)
                .to(row -> results.add(Queries.text(row)));
        feed(pipeline, "in", row(second(0), 3), row(second(0), 5), row(second(1), 7), row(second(1), 100));
        assertThat(results).containsExactly("{'top':8}");
    }

    @Test
    void refusesTimeThatAStreamCannotTake() {
        RowStream untimed = pipeline.input("in", SCHEMA);
        assertThatThrownBy(() -> Query.parse("SELECT a FROM t" + WINDOW).applyTo(untimed))
                .isInstanceOf(QueryException.class)
                .hasMessageContaining("WITH can't set the time");
    }

    @Test
    void leavesThePipelineAsItWasOnARefusal() {
        Query.parse("SELECT a FROM t").addTo(pipeline, SCHEMA).to(row -> {});
        String before = pipeline.explain(JobOptions.inline());
        for (String sql : List.of("SELECT a FROM u WHERE a > 0" + WINDOW + " HAVING c > 0", "SELECT b FROM t")) {
            assertThatThrownBy(() -> Query.parse(sql).addTo(pipeline, SCHEMA)).isInstanceOf(QueryException.class);
        }
        assertThat(pipeline.explain(JobOptions.inline())).isEqualTo(before);
    }

    @Test
    void sendsLateRowsAsTheyCameIn() {
        List<String> late = new ArrayList<>();
        Query.parse("SELECT sum(a * b) AS v FROM t" + WINDOW)
                .lateRowsTo(row -> late.add(Queries.text(row)))
                .addTo(pipeline, SCHEMA)
                .to(row -> results.add(Queries.text(row)));
        feed(pipeline, "t", row(second(1), 2, 3), row(second(11), 4, 5), row(second(2), 6, 7));
        assertThat(results).containsExactly("{'v':6}", "{'v':20}");
        assertThat(late).containsExactly("{'ts':'1970-01-01T00:00:02Z','a':6,'b':7}");
    }

    @Test
    void readsASourceInAStagedJob() throws InterruptedException {
        Query.parse("SELECT sum(a * 2) AS v FROM t" + WINDOW)
                .addTo(pipeline, new Seconds())
                .to(row -> results.add(Queries.text(row)));
        try (Job job = pipeline.start(JobOptions.staged())) {
            job.awaitEnd();
        }
        assertThat(results).containsExactly("{'v':90}", "{'v':290}");
    }

    /** One row for each of 20 seconds, whose {@code a} is that second. */
    private static final class Seconds implements Source {
        private long next;

        @Override
        public Schema schema() {
            return SCHEMA;
        }

        @Override
        public boolean next(RowWriter row) {
            Queries.fill(row, second(next), next);
            return next++ < 20;
        }

        @Override
        public long position() {
            return next;
        }

        @Override
        public String describe(long position) {
            return "row " + position;
        }

        @Override
        public void close() {}
    }

    @Test
    void joinsStreamsOfAPipelineAndAnswersACheck() {
        RowStream payments = pipeline.input("payments", Scenario.EVENT, EventTime.of("ts"))
                .filter(row -> !row.isNull(Scenario.EVENT.field("v")));
        RowStream answers = Query.parse(
                        "SELECT sum(p.v) OVER (PARTITION BY p.k ORDER BY p.ts RANGE '5s' PRECEDING) > l.v AS blocked FROM p JOIN limits l USING (k)")
                .addTo(pipeline, Inputs.none().stream("p", payments).table("limits", Scenario.EVENT));
        answers.reply();
        RowWriter answer = answers.schema().newRow();
        try (TestJob job = TestJob.start(pipeline).send("limits", null, "a", 10)) {
            for (long time : new long[] {0, 5, 11}) {
                Queries.fill(job.publisher("payments").row(), second(time), "a", 6);
                results.add(job.publisher("payments").check(answer) + " " + answer);
            }
        }
        assertThat(results)
                .containsExactly(
                        "ANSWERED {\"blocked\":false}", "ANSWERED {\"blocked\":true}", "ANSWERED {\"blocked\":false}");
    }

    @Test
    void aRefusalAfterSomeStepsTakesThemAllBack() {
        Inputs inputs = Inputs.none().stream("a", SCHEMA).table("b", SCHEMA);
        assertThatThrownBy(() -> Query.parse("SELECT nope FROM (SELECT a + 1 a FROM a) x JOIN b ON x.a = b.a")
                        .addTo(pipeline, inputs))
                .isInstanceOf(QueryException.class);
        Query.parse("SELECT b.a FROM a JOIN b USING (a)")
                .addTo(pipeline, inputs)
                .to(row -> {});
        assertThat(pipeline.explain(JobOptions.inline()))
                .contains("lookup-join")
                .doesNotContain("a + 1", "-2");
    }
}
