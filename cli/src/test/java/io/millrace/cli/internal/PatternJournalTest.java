package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.JournalOptions;
import io.millrace.engine.Pipeline;
import io.millrace.query.Inputs;
import io.millrace.query.Query;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A pattern on a journal, stopped in the middle of a match, and edited. */
class PatternJournalTest extends EditedQueries {
    private static final String MATCHES = """
            t MATCH_RECOGNIZE (PARTITION BY card ORDER BY ts MEASURES count(small.*) AS tries, large.amount AS amount, large.ts AS at
            PATTERN (small{2,} large) WITHIN '10m' DEFINE small AS amount < 5, large AS amount > 100)""";
    private static final String ALERTS = "SELECT card, tries, amount FROM " + MATCHES;
    private static final String HALF = "A ok 0 1, B ok 0 7, A ok 1 2, B ok 1 3, C ok 2 1";
    private static final String REST = "A ok 3 4, B ok 3 1, A ok 4 900, B ok 4 800, C ok 20 700, C ok 21 9";

    @Test
    void aMatchGoesOnAfterARestartWithOtherPartitions() {
        assertThat(run(ALERTS, HALF)).isEmpty();
        assertThat(Ran.command("journal", "state", journal(), "--key", "A").out())
                .contains("\"matched\":\"small{2}\",\"awaits\":\"small | large\"");
        List<String> results = new CopyOnWriteArrayList<>();
        Pipeline shared = Pipeline.named("rules");
        Query.parse(ALERTS + TIME)
                .partitions(3)
                .addTo(shared, Inputs.none().stream("t", PAYMENT))
                .to("output", row -> results.add(row.toMap().values().toString()));
        try (Job job = shared.start(JobOptions.staged().journal(journal()))) {
            publish(job, "A ok 3 4, B ok 3 1, A ok 4 900, C ok 5 1");
        }
        assertThat(results).containsExactly("[A, 3, 900]");
        assertThat(run(ALERTS, "B ok 6 800, C ok 13 700, D ok 30 1")).containsExactly("B 2 800");
        assertVerifies();
    }

    @ParameterizedTest
    @CsvSource({"amount < 5, amount < 9", "{2, {1", "10m, 20m", "count(small.*), count(*) - 1"})
    void anEditOfTheClauseIsComputedAgainOnlyOnRequest(String from, String to) {
        String edited = ALERTS.replace(from, to);
        run(ALERTS, HALF);
        assertRefused(edited, "'match'", "rebuild");
        assertThat(run(edited, JournalOptions::rebuild, REST))
                .startsWith("A 3 900", to.endsWith("9") ? "B 3 800" : "B 2 800");
    }

    @Test
    void anEditOfALaterStepKeepsThePartialMatches() {
        run(ALERTS, HALF);
        assertThat(run("SELECT card, amount / tries FROM " + MATCHES + " WHERE tries > 2", REST))
                .singleElement()
                .asString()
                .startsWith("A 300");
        assertVerifies();
    }

    @Test
    void anEditOfAnEarlierStepIsAnEditOfWhatItHolds() {
        String doubled = ALERTS.replace("FROM t", "FROM (SELECT ts, card, amount * 2 AS amount FROM t)");
        run(doubled, HALF);
        assertRefused(doubled.replace("* 2", "* 3"), "'match'");
    }

    @Test
    void aPatternThatIsAddedKnowsTheEarlierRowsAndRepeatsNoMatch() {
        run("SELECT card, amount FROM t", "D ok 0 1, D ok 0 1, D ok 0 500, " + HALF);
        assertThat(run(ALERTS, REST)).containsExactly("A 3 900", "B 2 800");
        assertVerifies();
    }

    @Test
    void aWindowAndAJoinReadItsMatchesAcrossARestart() {
        String sql = "CREATE VIEW m AS SELECT * FROM " + MATCHES + """
                ; SELECT 'window', sum(amount) FROM m GROUP BY TUMBLE(at, INTERVAL '5' MINUTE)
                UNION ALL SELECT m.card, t.amount FROM m JOIN t ON m.card = t.card AND t.ts BETWEEN m.at - INTERVAL '3' MINUTE AND m.at - INTERVAL '2' MINUTE""";
        assertThat(run(sql, HALF)).isEmpty();
        assertThat(run(sql, REST)).containsExactlyInAnyOrder("A 2", "B 3", "window 1700");
        assertVerifies();
    }

    @Test
    void anUpdateOfATablesRowIsNoFurtherRow() throws IOException {
        Path changes = Files.writeString(folder.resolve("t.jsonl"), """
                {"$change":"insert","$key":"1","card":"a","amount":1}
                {"$change":"update","$key":"1","card":"a","amount":2}
                """);
        Ran ran = Ran.command("run", "SELECT * FROM t MATCH_RECOGNIZE (PARTITION BY card PATTERN (a a))", changes);
        assertThat(ran.out()).isEmpty();
        assertThat(ran.err()).contains("the change updates a row, and 'match' can't take back", "changes=log");
    }

    @Test
    void aNumberWithNoUnitOrdersRowsUnlessTimeIsMeasured() throws IOException {
        String rows = "{\"n\":1,\"dev\":\"d\",\"v\":6}\n{\"n\":2,\"dev\":\"d\",\"v\":7}\n";
        Path file = Files.writeString(folder.resolve("t.jsonl"), rows);
        String sql =
                "SELECT * FROM stream MATCH_RECOGNIZE (PARTITION BY dev ORDER BY n MEASURES Start.dev AS dev, End.v AS end PATTERN (Start End) DEFINE End AS v == 7)";
        String within = sql.replace("DEFINE", "WITHIN 1 SECONDS DEFINE");
        assertThat(Ran.command("run", sql, file).out())
                .isEqualTo(Ran.command("run", within + " WITH (TIMEUNIT = 'ms')", file)
                        .out())
                .isEqualTo("{\"dev\":\"d\",\"end\":7}\n");
        assertThat(List.of(
                        within,
                        sql + " WITH (STATETTL = '1h')",
                        sql.replace("*", "count(*)") + " GROUP BY TumblingWindow('1s')"))
                .allSatisfy(timed ->
                        assertThat(Ran.command("run", timed, file).err()).contains("a number with no unit"));
        Ran disordered = Ran.command("run", sql, Files.writeString(file, rows.replace("1", "3")));
        assertThat(disordered.out()).isEmpty();
        assertThat(disordered.err()).contains("1 bad");
    }
}
