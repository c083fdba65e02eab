package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WhyCommandTest {
    private static final String PAYMENTS = """
            ts,card,amount
            2025-03-03T14:30:01Z,a,20
            2025-03-03T14:30:04Z,b,900
            2025-03-03T14:30:12Z,a,35
            2025-03-03T14:30:29Z,a,60
            """;

    @TempDir
    Path folder;

    private Path run(String query, String rows, Object... more) throws IOException {
        Path journal = folder.resolve("journal");
        Path input = Files.writeString(folder.resolve("payments.csv"), rows);
        Ran ran = Ran.command(Stream.concat(Stream.of("run", query, input, "--journal", journal), Stream.of(more))
                .toArray());
        assertThat(ran.exit()).as(ran.err()).isZero();
        return journal;
    }

    private static Ran why(Path journal, Object... more) {
        return Ran.command(Stream.concat(Stream.of("journal", "why", journal), Stream.of(more))
                .toArray());
    }

    @Test
    void theManualsExampleGivesWhatItShows() throws IOException {
        String page = Files.readString(Path.of("../docs/why.md"));
        String[] blocks = page.split("```\\w*\n", -1);
        Path limits = Files.writeString(folder.resolve("limits.csv"), "card,most\na,100\n");
        Path journal = run(blocks[1], PAYMENTS, "--table", "limits=" + limits);
        String anyTime = "journaled \\S+";
        assertThat(why(journal, "--at", 6).out().replaceFirst(anyTime, ""))
                .isEqualTo(blocks[3].replaceFirst(anyTime, ""));
        assertThat(why(journal, "--at", 6, "--json", "--rows", 1).out()).contains("""
                        {"kind":"LOOK_BACK","names":["n","spent"],"count":3,"unlisted":2,"missing":0,"rows":[{"sequence":6,"origin":"payments",\
                        "row":{"ts":"2025-03-03T14:30:29Z","card":"a","amount":60}}]}""", """
                        {"name":"over_limit","condition":"spent > most","holds":true,"error":""}""");
        assertThat(why(journal, "--at", 4).out())
                .contains("'limits' had no row for its key")
                .containsPattern("over_limit +NULL");
        assertThat(why(journal, "--at", 1).out()).contains("It went into 'lookup-join': it changed the table.");
        assertThat(why(journal, "--at", 2).err()).contains("sequence 2 is the end of 'limits', and not a row");
        assertThat(why(journal, "--at", 99).err()).contains("there is no sequence 99", "holds sequences 1 to 7");
        assertThat(why(journal, "--request", "r").err()).contains("had the request id 'r'");
        assertThat(why(journal).exit()).isEqualTo(2);
    }

    @Test
    void stateGoesByTheUsersAliases() throws IOException {
        Path journal = run(
                "SELECT count(*) OVER (PARTITION BY card) AS n, count(*) OVER (PARTITION BY amount) AS alike, lag(amount) AS before,"
                        + " sum(amount * 2) OVER (PARTITION BY card ROWS 1 PRECEDING) AS twice, acc_sum(amount) AS total FROM payments",
                PAYMENTS);
        assertThat(Ran.command("journal", "state", journal).out())
                .contains(
                        "{\"card\":\"a\",\"n\":3}",
                        "{\"amount\":60,\"alike\":1}",
                        "\"state\":\"before\"",
                        "\"twice\":190}",
                        "\"total\":1015")
                .doesNotContain("#", "count(*)");
    }

    @Test
    void aRowThatGaveNoOutputNamesTheStepThatDecided() throws IOException {
        Path journal = run(
                "SELECT card, sum(amount) AS total FROM payments WHERE amount < 500 GROUP BY card, TumblingWindow('10s') WITH (TIMESTAMP = 'ts', MAXOUTOFORDERNESS = '0s')",
                PAYMENTS + "2025-03-03T14:30:02Z,a,1\n2025-03-03T14:30:30Z,a,much\n,a,3\n",
                "--on-error",
                "drop",
                "--schema",
                "ts TIMESTAMP, card STRING, amount BIGINT");
        assertThat(why(journal, "--at", 2).out()).contains("It was stopped by 'where' (WHERE amount < 500)");
        assertThat(why(journal, "--at", 3).out())
                .contains("It went into 'window'", "Outputs of 'window' also have this sequence");
        assertThat(why(journal, "--at", 3, "--id", 1).out())
                .contains("from 'window'", "It reached 'output'")
                .containsPattern("total += 20");
        assertThat(why(journal, "--at", 5).out()).contains("It was late for 'window': its time, 2025-03-03T14:30:02Z,");
        assertThat(why(journal, "--at", 6).out()).contains("It was bad at 'payments'", "much");
        assertThat(why(journal, "--at", 7).out()).contains("It was bad at 'payments'", "'ts'");
    }

    @Test
    void aPipeIsExplainedByItsNodes() throws IOException {
        Path input = Files.writeString(folder.resolve("payments.csv"), PAYMENTS);
        Path journal = folder.resolve("journal");
        assertThat(Ran.command("run", "cat " + input + " | grep [.amount > 30] | cut .card", "--journal", journal)
                        .exit())
                .isZero();
        assertThat(why(journal, "--at", 1).out()).contains("It was stopped by", "amount");
        assertThat(why(journal, "--at", 2).out()).contains("It reached", "card = b");
    }
}
