package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.connectors.files.FileSources;
import io.millrace.connectors.files.ReadOptions;
import io.millrace.query.Inputs;
import io.millrace.query.Query;
import io.millrace.query.QueryRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RepeatedKeysTest {
    private static final String JOIN = "SELECT city FROM t JOIN cards c ON t.card = c.card";
    private static final String LOOKUP = JOIN.replace("JOIN", "LOOKUP JOIN");
    private static final String LAST = "{\"city\":\"Bern\"}\n{\"city\":\"Rome\"}\n";

    @TempDir
    Path folder;

    private Path payments;
    private Path cards;

    @BeforeEach
    void writeFiles() throws IOException {
        payments = Files.writeString(folder.resolve("t.csv"), "card\na\nb\n");
        cards = Files.writeString(folder.resolve("cards.csv"), "card,city\na,Oslo\nb,Rome\n\na,Bern\n");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                JOIN,
                "SELECT city FROM t LEFT JOIN cards USING (card)",
                JOIN + " AND city > t.card",
                "SELECT city FROM t JOIN cards c ON upper(t.card) = upper(c.card)",
                "SELECT town FROM t JOIN (SELECT DISTINCT card AS id, city AS town FROM cards) c ON card = id"
            })
    void namesTheKeyAndBothLines(String sql) {
        assertRefused(run(sql));
    }

    @Test
    void noPolicyOrThreadLetsItPass() {
        assertRefused(run(JOIN, "--on-error", "drop"));
        assertRefused(run(JOIN, "--partitions", 3));
    }

    @Test
    void aLookupJoinTakesTheLast() {
        assertThat(run(LOOKUP).out()).isEqualTo(LAST);
    }

    @Test
    void aRowThatComesTwiceMatchesOnce() throws IOException {
        Files.writeString(cards, "card,city\na,Bern\nb,Rome\n\na,Bern\n");
        try (Logged logged = new Logged()) {
            assertThat(run(JOIN).out()).isEqualTo(LAST);
            assertThat(logged.text()).contains("the same row twice, at " + cards + " line 2 and " + cards + " line 5");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            cards c ON t.card = c.card AND city <> 'Oslo'
            (SELECT * FROM cards WHERE city <> 'Oslo') c ON t.card = c.card
            (SELECT card, last_value(city) AS city FROM cards GROUP BY card) c ON t.card = c.card
            """)
    void onlyTheRowsThatTakePartCount(String table) throws IOException {
        Files.writeString(cards, ",Lima\n,Riga\n", StandardOpenOption.APPEND);
        Ran ran = run("SELECT city FROM t JOIN " + table);
        assertThat(ran.out()).as(ran.err()).isEqualTo(LAST);
    }

    @Test
    void onlyTheFinalResultsOfAnAggregateCount() {
        String counts =
                "SELECT t.card FROM t JOIN (SELECT card, count(*) AS n FROM cards GROUP BY %s) c ON t.card = c.card";

        assertThat(run(counts.formatted("card HAVING n = 1")).out()).isEqualTo("{\"card\":\"b\"}\n");
        Ran ambiguous = run(counts.formatted("card, city"));
        assertThat(ambiguous.err()).contains("has 2 rows for {\"card\":\"a\"}");
        assertThat(ambiguous.exit()).isEqualTo(1);
    }

    @Test
    void findsAKeyOfTwoFilesFarApart() throws IOException {
        Files.writeString(
                cards,
                IntStream.range(0, 50_000)
                        .mapToObj(i -> "a card with a long name " + i + ",Oslo\n")
                        .collect(Collectors.joining("", "card,city\n", "")));
        Path more =
                Files.writeString(folder.resolve("more.csv"), "card,city\nb,Rome\na card with a long name 7,Bern\n");
        String union = JOIN.replace("cards", "(SELECT * FROM cards UNION ALL SELECT * FROM more)");
        assertThat(run(union, "--table", "more=" + more).err())
                .contains("a card with a long name 7", cards + " line 9", more + " line 3");
    }

    @Test
    void holdsInPipesTheShellAndPipelineFiles() throws IOException {
        String pipe = "cat " + payments + " | join cards -b .card %s | cut .cards.city";
        Ran piped = Ran.command("run", pipe.formatted(""), "--table", "cards=" + cards);
        assertRefused(piped);
        assertThat(piped.err()).contains("add --lookup");
        assertThat(Ran.command("run", pipe.formatted("--lookup"), "--table", "cards=" + cards)
                        .out())
                .isEqualTo(LAST.replace("city", "cards.city"));
        assertRefused(Ran.withInput(
                "let t = " + payments + "\nlet cards = " + cards + "\nCREATE TABLE cards; " + JOIN, "shell"));
        assertRefused(Ran.command(
                "run", Files.writeString(folder.resolve("p.millrace.json"), """
                {"name": "p", "query": "%s", "inputs": {"t": "%s", "cards": {"path": "%s", "table": true}}}
                """.formatted(JOIN, payments, cards))));
    }

    @Test
    void holdsInJava() {
        assertThatThrownBy(() -> {
                    Inputs inputs = Inputs.none().table("cards", FileSources.open(cards, ReadOptions.defaults()));
                    try (QueryRun run = Query.parse(JOIN).start(inputs)) {
                        run.emit(Map.of("card", "a"));
                    }
                })
                .hasMessageContaining(cards + " line 2 and " + cards + " line 5");
    }

    @Test
    void aJournalGoesOnOnceTheSecondRowIsGone() throws IOException {
        Path journal = folder.resolve("journal");
        assertRefused(run(JOIN, "--journal", journal));
        assertRefused(run(JOIN, "--journal", journal));
        Files.writeString(cards, "card,city\na,Oslo\nb,Rome\n");
        assertThat(run(JOIN, "--journal", journal).out()).isEqualTo(LAST.replace("Bern", "Oslo"));
    }

    /** The zip is a journal of format 1 of the join, stopped while it followed the two payments. Never make it anew. */
    @Test
    void aJournalOfTheFirstReleaseGoesOnWithTheLastRow() throws IOException {
        Zips.unpack("repeated-keys-v1.zip", folder);
        Path journal = folder.resolve("journal");
        Files.writeString(payments, "a\n", StandardOpenOption.APPEND);
        try (Logged logged = new Logged()) {
            assertThat(run(JOIN, "--journal", journal).out()).isEqualTo("{\"city\":\"Bern\"}\n");
            assertThat(logged.text()).contains("The journal has loaded both");
        }
        assertThat(Ran.command("replay", journal, "--verify").err()).endsWith("3 rows match the live run\n");
        assertThat(Ran.command("journal", "info", journal).out()).containsOnlyOnce("gives the outputs");
    }

    private void assertRefused(Ran ran) {
        assertThat(ran.err().toLowerCase(Locale.ROOT)).contains(":\"a\"}");
        assertThat(ran.err()).contains(cards + " line 2 and " + cards + " line 5");
        assertThat(ran.out()).isEmpty();
        assertThat(ran.exit()).isEqualTo(1);
    }

    private Ran run(String sql, Object... flags) {
        return Ran.command(Stream.concat(Stream.of("run", sql, payments, "--table", "cards=" + cards), Stream.of(flags))
                .toArray());
    }
}
