package io.millrace.cli.internal;

import static io.millrace.cli.internal.TwoDialects.same;

import io.millrace.cli.internal.RandomEvents.Pace;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds random window queries to DuckDB, which lists each window's rows by the window's definition and then groups them. */
class WindowsAgainstDuckDbTest {
    private static final int ROUNDS = Integer.getInteger("rounds", 8);
    private static final String BY_END = "stop, min(n)";

    /**
     * A window of GROUP BY, and DuckDB's query for the rows of {@code keyed} in each, with its {@code start} and {@code stop}.
     *
     * @param order of the results
     */
    private record Window(String ours, String members, String order) {}

    private Dice dice;
    private RandomSql sql;
    private AggregateForms aggregates;
    private SideBySide both;
    private String options;

    @BeforeEach
    void open(TestInfo test) throws SQLException {
        dice = new Dice(test.getDisplayName());
        sql = new RandomSql(dice);
        aggregates = new AggregateForms(dice);
        both = new SideBySide();
        both.execute(AggregateForms.MACROS);
        options = "";
    }

    @AfterEach
    void close() throws SQLException {
        both.close();
    }

    @Test
    void tumblingWindows() throws SQLException {
        compareGroups(this::tumbling);
    }

    @Test
    void slidingWindows() throws SQLException {
        compareGroups(this::sliding);
    }

    @Test
    void sessions() throws SQLException {
        compareGroups(this::session);
    }

    @Test
    void countingWindows() throws SQLException {
        compareGroups(() -> {
            int rows = dice.pick(1, 2, 5, 9);
            return new Window("CountingWindow(" + rows + ")", """
                    FROM (SELECT *, (row_number() OVER (PARTITION BY k1, k2 ORDER BY n) - 1) // %d AS start, 0 AS stop FROM keyed)
                    QUALIFY count(*) OVER (PARTITION BY k1, k2, start) = %d""".formatted(rows, rows), "max(n)");
        });
    }

    @Test
    void triggeredWindows() throws SQLException {
        compareGroups(() -> {
            TwoDialects trigger = sql.fill(
                    dice.pick(
                            "count(*) >= {1|4} => len(js) >= $1",
                            "sum(j) > {0|50} OR count(*) = 6 => list_sum(js) > $1 OR len(js) = 6",
                            "max(j) - min(j) > {20|70} => list_max(js) - list_min(js) > $1",
                            "count(DISTINCT j) > 2 AND avg(j) < 20 => list_unique(js) > 2 AND list_avg(js) < 20"),
                    0);
            // From each row, the first with which a window that began there would fire; then the chain of those from
            // the first row.
            return new Window(
                    "GLOBAL WINDOW TRIGGER WHEN " + trigger.ours(), """
                    WITH RECURSIVE placed AS (SELECT *, dense_rank() OVER (ORDER BY k1, k2) AS key,
                        row_number() OVER (PARTITION BY k1, k2 ORDER BY n) AS place FROM keyed),
                      spans AS MATERIALIZED (SELECT key, start, min(place) AS stop FROM (
                        SELECT z.key, a.place AS start, z.place, list(z.j) OVER (PARTITION BY z.key, a.place ORDER BY z.place) AS js
                        FROM placed a JOIN placed z ON a.key = z.key AND z.place >= a.place) WHERE %s GROUP BY ALL),
                      fired AS (FROM spans WHERE start = 1
                        UNION ALL SELECT spans.* FROM fired JOIN spans ON spans.key = fired.key AND spans.start = fired.stop + 1)
                    FROM placed JOIN fired USING (key) WHERE place BETWEEN start AND stop""".formatted(trigger.theirs()), "max(n)");
        });
    }

    @ParameterizedTest
    @CsvSource({
        "America/New_York,    2024-03-08T00:00:00Z",
        "America/New_York,    2024-11-01T00:00:00Z",
        "Europe/Berlin,       2024-10-25T00:00:00Z",
        "Australia/Lord_Howe, 2024-10-04T00:00:00Z"
    })
    void windowsOnAWallClockThatChanges(String zone, Instant start) throws SQLException {
        load(new Pace(start, 30 * 60_000, 4));
        options += ", TIMEZONE='" + zone + "'";
        for (int round = 0; round < ROUNDS / 2; round++) {
            // No window begins or ends in the hours that a clock skips or repeats, which DuckDB reads in its own way.
            int slideHours = dice.pick(6, 12, 24);
            long sizeMs = dice.pick(slideHours, 24, 48) * 3_600_000L;
            Window wall = grid(
                    sizeMs,
                    slideHours * 3_600_000L,
                    dice.pick(0, 570, -420) * 60_000L,
                    "timezone('" + zone + "', ts::TIMESTAMPTZ)");
            String members =
                    "SELECT * REPLACE (timezone('%s', start)::TIMESTAMP AS start, timezone('%s', stop)::TIMESTAMP AS stop) FROM (%s)"
                            .formatted(zone, zone, wall.members());
            both.compare(query(
                    new Window(wall.ours(), members, BY_END),
                    List.of(same("k"), same("0")),
                    TwoDialects.of("k, window_start(), window_end(), count(*), sum(m), last_value(n)"
                            + " => k1, start, stop, count(*), sum(m), last(n ORDER BY ts, n)"),
                    same("TRUE"),
                    same("")));
        }
        both.assertAgreed(20L * ROUNDS);
    }

    @Test
    void orderLimitAndDistinctWithinAFiring() throws SQLException {
        for (int round = 0; round < ROUNDS * 2; round++) {
            reload(round);
            Window window = timeWindow();
            TwoDialects measure = sql.fill(dice.pick("count({N})", "sum({X})", "max({N})", "min(i) % 2"), 1);
            boolean distinct = dice.oneIn(3);
            TwoDialects columns = TwoDialects.of(
                            distinct
                                    ? "DISTINCT window_end() AS stop, $1 AS v => DISTINCT stop, $1 AS v"
                                    : "window_end() AS stop, $1 AS v, k, g => stop, $1 AS v, k1 AS k, k2 AS g")
                    .with(measure);
            String order = "v " + dice.pick("", "ASC", "DESC") + dice.pick("", " NULLS FIRST", " NULLS LAST")
                    + (distinct ? "" : ", k DESC NULLS FIRST, g");
            int limit = dice.pick(1, 2, 3, 100);
            TwoDialects groups = query(
                    new Window(window.ours(), window.members(), "stop"),
                    List.of(same("k"), same("g")),
                    columns,
                    same("TRUE"),
                    same(""));
            both.compare(new TwoDialects(
                    groups.ours() + " ORDER BY " + order + (limit == 100 ? "" : " LIMIT " + limit),
                    "FROM (%s) QUALIFY row_number() OVER (PARTITION BY stop ORDER BY %s) <= %d ORDER BY stop, %s"
                            .formatted(groups.theirs(), order, limit, order)));
        }
        both.assertAgreed(50L * ROUNDS);
    }

    @Test
    void windowsOfWindows() throws SQLException {
        for (int round = 0; round < ROUNDS; round++) {
            reload(round);
            Window inner = timeWindow();
            Window outer = dice.oneIn(2) ? tumbling() : sliding();
            TwoDialects first = query(
                    inner,
                    List.of(same("k"), same("g")),
                    sql.fill(
                            "k, g, sum({X}) AS v, count(*) AS c => k1 AS k, k2 AS g, sum($1) AS v, count(*) AS c, stop AS closed, min(n) AS born",
                            1),
                    same("TRUE"),
                    same(""));
            String key = dice.pick("k", "g", "c % 2");
            String columns = "sum(v), max(c), count(*), count(DISTINCT k)";
            // A result's time is just before its window's end.
            both.compare(new TwoDialects(
                    (dice.oneIn(2)
                                    ? "SELECT %2$s FROM (%1$s) firsts GROUP BY %3$s"
                                    : "WITH firsts AS (%s) SELECT %s FROM firsts GROUP BY %s")
                            .formatted(
                                    first.ours(),
                                    key + " AS k1, window_end(), " + columns + ", last_value(v)",
                                    key + ", " + outer.ours()),
                    """
                    WITH firsts AS (%s), keyed AS (SELECT *, %s AS k1, closed - INTERVAL 1 MICROSECOND AS ts,
                        row_number() OVER (ORDER BY closed, born) AS n FROM firsts)
                    SELECT k1, stop, %s, last(v ORDER BY n) FROM (%s) GROUP BY k1, start, stop ORDER BY stop, min(n)""".formatted(first.theirs(), key, columns, outer.members())));
        }
        both.assertAgreed(30L * ROUNDS);
    }

    private void compareGroups(Supplier<Window> windows) throws SQLException {
        for (int round = 0; round < ROUNDS; round++) {
            reload(round);
            Window window = windows.get();
            List<TwoDialects> keys = List.of(
                    sql.fill(
                            dice.pick(
                                    "k",
                                    "k",
                                    "g",
                                    "0",
                                    "upper(k) => upper(coalesce(k, ''))",
                                    "i % 2",
                                    "g_decimal",
                                    "g_double"),
                            0),
                    sql.fill(dice.pick("0", "0", "b", "{n} > d", "doc ->> 'x y'", "CASE WHEN j > 0 THEN 'up' END"), 0));
            // An ungrouped field gives its last value.
            TwoDialects columns = TwoDialects.of(
                            "$1 AS k1, $2 AS k2, $3, $4, u => k1, k2, $3, $4, last(u ORDER BY ts, n)")
                    .with(
                            keys.get(0),
                            keys.get(1),
                            TwoDialects.of(
                                    window.order().equals(BY_END)
                                            ? "window_start(), window_end() => start, stop"
                                            : "min(n), max(n)"),
                            aggregates.columns(""));
            TwoDialects having = sql.fill(
                    dice.oneIn(3)
                            ? dice.pick(
                                    "HAVING count({N}) > 1",
                                    "HAVING sum({X}) > 0 OR k1 IS NULL",
                                    "HAVING NOT max(j) < 0")
                            : "",
                    1);
            both.compare(
                    query(window, keys, columns, dice.oneIn(3) ? sql.fill("{B} OR i > 0", 2) : same("TRUE"), having));
        }
        both.assertAgreed(60L * ROUNDS);
    }

    /** Of the two keys, Millrace is not given one that is 0. */
    private TwoDialects query(
            Window window, List<TwoDialects> keys, TwoDialects columns, TwoDialects where, TwoDialects having) {
        StringBuilder groups = new StringBuilder();
        keys.stream()
                .map(TwoDialects::ours)
                .filter(key -> !key.equals("0"))
                .forEach(key -> groups.append(key).append(", "));
        return new TwoDialects(
                        "SELECT $1 FROM events WHERE $2 GROUP BY " + groups + window.ours() + " $3 WITH (" + options
                                + ")",
                        "WITH keyed AS (SELECT *, $4 AS k1, $5 AS k2 FROM events WHERE $2) SELECT $1 FROM ("
                                + window.members() + ") GROUP BY k1, k2, start, stop $3 ORDER BY " + window.order())
                .with(columns, where, having, keys.get(0), keys.get(1));
    }

    private Window timeWindow() {
        return dice.among(List.<Supplier<Window>>of(this::tumbling, this::sliding, this::session))
                .get();
    }

    private Window tumbling() {
        int sizeMs = dice.pick(1000, 3500, 7000, 20_000);
        return grid(sizeMs, sizeMs, dice.pick(0, 0, 250, -600), "ts");
    }

    private Window sliding() {
        return grid(dice.pick(2000, 5000, 12_250), dice.pick(750, 1500, 3000), dice.pick(0, 0, 250, -600), "ts");
    }

    private static Window grid(long sizeMs, long slideMs, long offsetMs, String time) {
        String ours = (sizeMs == slideMs ? "TumblingWindow(" : "SlidingWindow('" + sizeMs + "ms', ") + "'" + slideMs
                + "ms'" + (offsetMs == 0 ? ")" : ", '" + offsetMs + "ms')");
        return new Window(ours, """
                SELECT *, time_bucket(to_milliseconds(%2$d), %4$s, epoch_ms(%3$d)) - to_milliseconds(back * %2$d) AS start,
                  start + to_milliseconds(%1$d) AS stop FROM keyed, range(%1$d // %2$d + 1) AS steps(back) WHERE %4$s < stop""".formatted(sizeMs, slideMs, offsetMs, time), BY_END);
    }

    private Window session() {
        int gapMs = dice.pick(500, 1000, 2250, 5000);
        return new Window("SessionWindow('" + gapMs + "ms')", """
                SELECT *, min(ts) OVER whole AS start, max(ts) OVER whole + to_milliseconds(%d) AS stop FROM (
                  SELECT *, count(*) FILTER (WHERE opens) OVER (PARTITION BY k1, k2 ORDER BY ts, n) AS session FROM (
                    SELECT *, ts >= lag(ts) OVER (PARTITION BY k1, k2 ORDER BY ts, n) + to_milliseconds(%d) AS opens FROM keyed))
                WINDOW whole AS (PARTITION BY k1, k2, session)""".formatted(gapMs, gapMs), BY_END);
    }

    private void reload(int round) throws SQLException {
        if (round % 4 == 0) {
            load(Pace.seconds(dice, round / 4));
        }
    }

    private void load(Pace pace) throws SQLException {
        both.load(RandomEvents.of(dice, 150, pace, n -> "events"));
        options = pace.options();
    }
}
