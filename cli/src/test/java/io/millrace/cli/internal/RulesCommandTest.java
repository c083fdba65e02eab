package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.query.Inputs;
import io.millrace.query.Query;
import io.millrace.row.Schema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RulesCommandTest {
    private static final String COUNT =
            "count(*) OVER (PARTITION BY card ORDER BY ts RANGE INTERVAL '1' MINUTE PRECEDING)";
    private static final String TIME = " WITH (TIMESTAMP = 'ts')";
    private static final String LISTED =
            "SELECT id, rules(b.card IS NOT NULL AS listed, amount > 500 AS large) AS why FROM p LEFT JOIN b USING (card)";

    @TempDir
    Path folder;

    private Path payments;
    private Path journal;

    /** A pipeline whose blacklist a publisher feeds. */
    static final class Listing {
        static final Schema CARD = Schema.builder().masked("card").build();

        static Pipeline pipeline() {
            Pipeline pipeline = Pipeline.named("listing");
            Query.parse("SELECT rules(b.card IS NOT NULL AS listed) AS why FROM p LEFT JOIN b USING (card)")
                    .addTo(pipeline, Inputs.none().stream("p", CARD).table("b", CARD))
                    .to("flags", row -> {});
            return pipeline;
        }
    }

    @BeforeEach
    void writePayments() throws IOException {
        journal = folder.resolve("journal");
        payments = write("p.csv", """
                ts,id,card,amount
                2026-01-01T00:00:01Z,1,007,100
                2026-01-01T00:00:02Z,2,007,600
                2026-01-01T00:00:02Z,3,008,300
                2026-01-01T00:00:04Z,4,009,900
                2026-01-01T00:00:05Z,5,007,50
                """);
    }

    @Test
    void aRunEndsWithItsHitsAlsoInAPipe() {
        Ran sql = Ran.command("run", "SELECT rules(amount > 500 AS large, id = 9 AS nine) AS why FROM p", payments);
        Ran pipe = Ran.command(
                "run",
                "cat " + payments
                        + " | sql \"SELECT id, rules(amount > 500 AS large) AS why FROM rows\" | grep [.why != '[]']");

        assertThat(sql.err()).contains("\nrule hits: large 2, nine 0");
        assertThat(pipe.out().lines())
                .as(pipe.err())
                .containsExactly("{\"id\":2,\"why\":[\"large\"]}", "{\"id\":4,\"why\":[\"large\"]}");
    }

    @Test
    void aNewBlacklistTakesThePlaceOfTheRecordedOne() throws IOException {
        record(LISTED, "--table", "b=" + write("old.csv", "card\n007\n"));

        Ran diff = replay(LISTED, "--diff", "--table", "b=" + write("new.csv", "note,card\nx,008\ny,009\n"));

        assertThat(diff.out().lines().skip(1).map(line -> line.replace("\"", "")))
                .contains("lost,1,[listed]", "gained,1,[]", "gained,4,[listed,large]")
                .hasSize(10);
        assertThat(rulesOf(diff)).containsExactly("listed 3 2 2 3", "large 2 2 0 0");
        assertThat(rulesOf(replay(LISTED, "--diff"))).containsExactly("listed 3 3 0 0", "large 2 2 0 0");
    }

    @Test
    void aNewBlacklistIsMaskedAsTheRecordedOneWas() throws IOException {
        record(
                LISTED,
                "--table",
                "b=" + write("old.csv", "card\n007\n"),
                "--schema",
                "card STRING MASKED",
                "--schema",
                "b=card STRING MASKED");
        Path cards = write("new.csv", "card\n008\n009\n");

        assertThat(rulesOf(replay(LISTED, "--diff", "--table", "b=" + cards))).startsWith("listed 3 2 2 3");
        assertThat(rulesOf(replay(
                        LISTED.replace("JOIN b", "JOIN c AS b"),
                        "--diff",
                        "--table",
                        "c=" + cards,
                        "--schema",
                        "c=card STRING MASKED")))
                .startsWith("listed 3 2 2 3");
    }

    @Test
    void aPipelineInJavaIsBackTestedWithAnotherTable() throws IOException {
        try (Job job = Listing.pipeline().start(JobOptions.inline().journal(journal))) {
            for (String row : List.of("b007", "p007", "p008", "p008")) {
                Publisher input = job.publisher(row.substring(0, 1));
                input.row().set(Listing.CARD.stringField("card"), row.substring(1));
                input.publish();
            }
        }
        String name = Listing.class.getName();
        String table = "b=" + write("new.csv", "card\n008\n");

        assertThat(rulesOf(Ran.command(
                        "replay", journal, "--pipeline", name, "--back-test", name, "--table", table, "--diff")))
                .containsExactly("listed 1 2 2 1");
    }

    @Test
    void aTableThatTheJournalNeverHadIsAdded() throws IOException {
        record("SELECT id, rules(amount > 200 AS large, id = 1 AS first) AS why FROM payments");
        String table = "b=" + write("new.csv", "card\n009\n");

        assertThat(replay(LISTED).err()).contains("the journal has no input");
        assertThat(rulesOf(replay(LISTED, "--diff", "--table", table)))
                .containsExactly("listed (added) 1 1 0", "large 3 2 0 1", "first 1 (removed) 0 1");
        assertThat(replay(LISTED, "--table", table).out()).contains("4,\"[\"\"listed\"\",\"\"large\"\"]\"");
        assertThat(replay(LISTED, "--table", "c=x.csv").err()).contains("--table names 'c'");
        assertThat(Ran.command("replay", journal, "--table", table).err()).contains("back-test with --query");
        assertThat(replay(
                                LISTED.replace("id,", "note,"),
                                "--table",
                                "b=" + write("twice.csv", "card,note\n009,x\n009,y\n"))
                        .err())
                .contains("009", "line 3");
    }

    @Test
    void hitsAreMatchedByRowWhateverElseChanges() {
        record("SELECT id, rules(amount = 600 AS round, amount > 200 AS large) AS why FROM p" + TIME);

        // Rows now wait for their ties, and those of one time trade a hit.
        Ran diff = replay(
                "SELECT card, rules(amount = 300 AS round, amount > 200 AS large, " + COUNT + " > 1 AS again) FROM p"
                        + TIME,
                "--diff");

        assertThat(rulesOf(diff)).containsExactly("round 1 1 1 1", "large 3 3 0 0", "again (added) 2 2 0");
    }

    @Test
    void aWindowsHitsAreMatchedByItsKey() {
        String query = "SELECT card, rules(# AS heavy) FROM p GROUP BY card, TumblingWindow('1m')" + TIME;
        record(query.replace("#", "sum(amount) > 700"));

        assertThat(rulesOf(replay(query.replace("#", "max(amount) < 700"), "--diff")))
                .containsExactly("heavy 2 2 1 1");
    }

    @Test
    void rowsThatWaitAreToldApartThoughASubqueryLeavesThemNoField() {
        String query = "SELECT rules(n = # AS nth) FROM (SELECT " + COUNT + " AS n FROM p)" + TIME;
        record(query.replace("#", "2"));

        // The counts are 1, 2, 1, 1 and 3. The second and third rows have one time.
        assertThat(rulesOf(replay(query.replace("#", "1"), "--diff"))).containsExactly("nth 1 3 3 1");
        assertThat(rulesOf(replay(query.replace("#", "2"), "--diff"))).containsExactly("nth 1 1 0 0");
    }

    @Test
    void aWindowsHitsAreMatchedByAKeyThatASubqueryLeavesOut() {
        String query = "SELECT rules(total = # AS exact) FROM"
                + " (SELECT sum(amount) AS total FROM p GROUP BY upper(card), TumblingWindow('1m'))" + TIME;
        record(query.replace("#", "750"));

        assertThat(rulesOf(replay(query.replace("#", "300"), "--diff"))).containsExactly("exact 1 1 1 1");
        assertThat(rulesOf(
                        replay(query.replace("#", "750").replace("SELECT sum", "SELECT count(*) AS n, sum"), "--diff")))
                .containsExactly("exact 1 1 0 0");
    }

    private void record(String query, String... more) {
        Ran ran = Ran.command(Stream.concat(
                        Stream.of("run", query, payments, "--journal", journal, "--output", folder.resolve("out.csv")),
                        Stream.of(more))
                .toArray());
        assertThat(ran.exit()).as(ran.err()).isZero();
    }

    private Ran replay(String query, String... more) {
        return Ran.command(
                Stream.concat(Stream.of("replay", journal, "--output-format", "csv", "--query", query), Stream.of(more))
                        .toArray());
    }

    private static List<String> rulesOf(Ran diff) {
        assertThat(diff.exit()).as(diff.err()).isZero();
        return diff.err()
                .lines()
                .dropWhile(line -> !line.startsWith("----"))
                .skip(1)
                .map(line -> line.replaceAll(" +", " "))
                .toList();
    }

    private Path write(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }
}
