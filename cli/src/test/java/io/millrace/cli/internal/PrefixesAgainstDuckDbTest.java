package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.cli.internal.RandomEvents.Event;
import io.millrace.cli.internal.RandomEvents.Pace;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.query.Inputs;
import io.millrace.query.Query;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Holds aggregates over running results to DuckDB after every row. Each query gives a group's key, then its number of rows, then anything.
 * A group's last result has to be DuckDB's over the rows so far, and one that DuckDB lacks has to have ended at 0.
 */
class PrefixesAgainstDuckDbTest {
    private static final int ROUNDS = Integer.getInteger("rounds", 12);
    private static final int ROWS = 50;

    private static final String POSITIONS = "(SELECT k, g, sum(i) AS q, sum(e) AS x FROM events GROUP BY k, g)";

    private static final List<String> VENUES = List.of("IBM", "Škoda", "日立");

    /** The lower level passes each key's last row on, so every aggregate meets values of every type as they leave and move. */
    @Test
    void everyAggregate() throws SQLException {
        Dice dice = new Dice("replaced");
        AggregateForms aggregates = new AggregateForms(dice);
        RandomSql sql = new RandomSql(dice);
        try (SideBySide duck = new SideBySide()) {
            duck.execute(AggregateForms.MACROS);
            for (int round = 0; round < ROUNDS; round++) {
                Pace pace = Pace.seconds(dice, round);
                String lower = dice.pick("k, g", "j % 5", "g_double, b", "s || g_text, g_decimal", "doc.a.v");
                String theirs = lower.replace("doc.a.v", "(doc ->> '$.a.v')::DOUBLE");
                TwoDialects query = new TwoDialects(
                                "SELECT $1, count(*), $2 FROM (SELECT *, count(*) AS updates FROM events GROUP BY "
                                        + lower + ") WHERE $3 GROUP BY 1 WITH (" + pace.options() + ")",
                                "SELECT $1, count(*), $2 FROM (FROM events QUALIFY n = max(n) OVER (PARTITION BY "
                                        + theirs + ")) WHERE $3 GROUP BY 1")
                        .with(
                                TwoDialects.same(dice.pick("k", "g", "i % 2", "g_decimal", "k || g")),
                                aggregates.columns(""),
                                sql.fill("{B} OR i > -3", 1));
                compare(duck, query, RandomEvents.of(dice, ROWS, pace, n -> "all_events"));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT k, count(*), sum(abs(q)), avg(x), var_pop(x) FROM $1 GROUP BY k",
                "SELECT 1, count(*), sum(q), max(q), count(DISTINCT q), median(x) FROM $1",
                "SELECT q % 3, count(*), min(x) FROM $1 WHERE q > -2 GROUP BY 1",
                "SELECT k, count(*), sum(q) FROM (SELECT k, sum(i) * 2 AS q FROM events GROUP BY k, g HAVING sum(j) > 0) GROUP BY k",
                "WITH p AS $1, signed AS (SELECT q > 0 AS up, x FROM p WHERE x <> 0) SELECT up, count(*), sum(x) FROM signed GROUP BY up",
                "SELECT total % 2, count(*), sum(total) FROM (SELECT sum(i) AS total FROM events) GROUP BY 1",
                // Three and four levels.
                "SELECT 1, count(*), sum(total), max(members) FROM (SELECT q % 3, count(*) AS members, sum(q) AS total FROM $1 GROUP BY 1)",
                "SELECT members, count(*), min(total) FROM (SELECT count(*) AS members, sum(q) AS total FROM $1 WHERE x > -50"
                        + " GROUP BY q % 4 HAVING sum(q) <> 1) GROUP BY members",
                "SELECT 1, count(*), max(c) FROM (SELECT count(*) AS c FROM (SELECT count(*) AS members FROM $1 GROUP BY q) GROUP BY members)",
                "SELECT members, count(*) FROM (SELECT count(*) AS members FROM $1 WHERE q > 0 OR q IS NULL) GROUP BY members HAVING members > 0 OR count(*) = 0",
                // Levels with no aggregate.
                "SELECT 1, count(*), sum(q) FROM (SELECT DISTINCT q FROM $1)",
                "SELECT k, count(*) FROM (SELECT k, q > 0 FROM $1 WHERE q <> 0 GROUP BY 1, 2) GROUP BY k",
                "SELECT 1, count(*), max(c) FROM (SELECT DISTINCT sum(i) AS c FROM events GROUP BY k, g)",
                // Unions.
                "SELECT k, count(*), sum(q) FROM (SELECT k, sum(i) AS q FROM events GROUP BY k, g"
                        + " UNION ALL SELECT k, -sum(j) FROM events WHERE b GROUP BY k, s) GROUP BY k",
                "WITH p AS $1 SELECT q % 2, count(*), sum(q) FROM (SELECT q FROM p UNION ALL SELECT q + 1 FROM p WHERE x > 0) GROUP BY 1",
                "SELECT k, count(*), sum(q), max(q), median(q) FROM (SELECT k, q FROM $1 UNION ALL SELECT k, j FROM events) GROUP BY k",
                "WITH p AS $1 SELECT q % 2, count(*), sum(q) FROM (SELECT q FROM p UNION ALL SELECT sum(q) FROM p GROUP BY k) GROUP BY 1",
                "SELECT k, count(*), first_value(q), last_value(q), nth_value(q, 3), top_n(q, 4) FROM"
                        + " (SELECT k, j AS q FROM events WHERE b UNION ALL SELECT k, sum(i) FROM events WHERE NOT b GROUP BY k, g) GROUP BY k"
                        + " => SELECT k, count(*), first(q ORDER BY n), last(q ORDER BY n), (list(q ORDER BY n) FILTER (q IS NOT NULL))[3],"
                        + " to_json((list(q ORDER BY q DESC) FILTER (q IS NOT NULL))[1:4])::VARCHAR FROM"
                        + " (SELECT k, j AS q, n FROM events WHERE b UNION ALL SELECT k, sum(i), max(n) FROM events WHERE NOT b GROUP BY k, g) GROUP BY k",
                // Other steps between the levels.
                "SELECT v.n % 2, count(*), sum(q * v.n) FROM $1 p JOIN venues v ON p.k = v.k AND q <> v.n GROUP BY 1",
                "SELECT v.n, count(*), sum(q) FROM $1 p LEFT JOIN venues v ON p.k = v.k GROUP BY 1",
                "SELECT x::BIGINT % 2, count(*), sum(x::BIGINT) FROM (SELECT collect(i) AS xs FROM events GROUP BY k), unnest(xs) AS x GROUP BY 1"
                        + " => SELECT i % 2, count(*), sum(i) FROM events WHERE i IS NOT NULL GROUP BY 1",
                "SELECT k, count(*), sum(q) FROM $1 WHERE rand() < 2 GROUP BY k => SELECT k, count(*), sum(q) FROM $1 GROUP BY k",
                "CREATE VIEW p AS SELECT k, sum(i) AS q FROM events GROUP BY k, g; SELECT k, count(*), max(q) FROM p GROUP BY k"
                        + " => SELECT k, count(*), max(q) FROM $1 GROUP BY k"
            })
    void shapes(String shape) throws SQLException {
        Dice dice = new Dice(shape);
        try (SideBySide duck = new SideBySide()) {
            duck.execute("CREATE TABLE venues AS SELECT unnest(['" + String.join("', '", VENUES)
                    + "']) AS k, unnest(range(3)) AS n");
            for (int round = 0; round < ROUNDS; round += 12) {
                compare(
                        duck,
                        TwoDialects.of(shape).with(TwoDialects.same(POSITIONS)),
                        RandomEvents.of(dice, ROWS, Pace.seconds(dice, 2), n -> "all_events"));
            }
        }
    }

    private static void compare(SideBySide duck, TwoDialects sql, List<Event> events) throws SQLException {
        Query query = Query.parse(sql.ours());
        List<List<Object>> all = new ArrayList<>();
        List<Integer> ends = new ArrayList<>();
        run(query, JobOptions.inline(), events, all, n -> ends.add(all.size()));
        List<List<Object>> staged = new ArrayList<>();
        run(query.partitions(3), JobOptions.staged(), events, staged, n -> {});
        assertThat(staged).as("with three partitions: %s", sql.ours()).isEqualTo(all);
        assertThat(all).as(sql.ours()).hasSizeGreaterThan(ROWS / 5);

        duck.load(events);
        Map<Object, List<Object>> current = new HashMap<>();
        for (int n = 0; n < events.size(); n++) {
            String place = "after row " + n + " with -Dseed=" + Dice.SEED + " of " + sql.ours();
            List<List<Object>> results = all.subList(n == 0 ? 0 : ends.get(n - 1), ends.get(n));
            assertThat(results.stream().map(result -> String.valueOf(result.get(0))))
                    .as(place)
                    .doesNotHaveDuplicates();
            results.forEach(result -> current.put(result.get(0), result));
            current.values().removeIf(result -> result.get(1).equals(0L));
            duck.execute("CREATE OR REPLACE VIEW events AS FROM all_events WHERE n <= " + n);
            List<List<Object>> expected = duck.duckDb(sql.theirs()).stream()
                    .filter(row -> !row.get(1).equals(0L))
                    .toList();
            assertThat(current.values()).as(place).hasSameSizeAs(expected);
            for (List<Object> row : expected) {
                assertThat(current.values()).as(place + ", DuckDB has " + row).anyMatch(ours -> agree(ours, row));
            }
        }
    }

    private static boolean agree(List<Object> ours, List<Object> theirs) {
        for (int i = 0; i < theirs.size(); i++) {
            if (!SideBySide.agree(ours.get(i), theirs.get(i))) {
                return false;
            }
        }
        return true;
    }

    private static void run(
            Query query, JobOptions options, List<Event> events, List<List<Object>> results, IntConsumer afterRow) {
        boolean joins = query.inputNames().contains("venues");
        Inputs inputs = Inputs.none().stream("events", RandomEvents.SCHEMA);
        Pipeline pipeline = Pipeline.named("prefixes");
        query.addTo(pipeline, joins ? inputs.table("venues", RandomEvents.SCHEMA) : inputs)
                .to(row -> results.add(new ArrayList<>(row.toMap().values())));
        try (Job job = pipeline.start(options)) {
            for (int n = 0; joins && n < VENUES.size(); n++) {
                Publisher venues = job.publisher("venues");
                venues.row()
                        .setValue(RandomEvents.SCHEMA.field("k"), VENUES.get(n))
                        .setValue(RandomEvents.SCHEMA.field("n"), n);
                venues.publish();
            }
            Publisher publisher = job.publisher("events");
            for (int n = 0; n < events.size(); n++) {
                Row given = events.get(n).row();
                RowWriter row = publisher.row();
                row.schema().fields().forEach(field -> row.setFrom(field, given, field));
                publisher.publish();
                afterRow.accept(n);
            }
        }
    }
}
