package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.row.MaskKey;
import io.millrace.testservers.ClearValues;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Masked fields through the command. Whatever a run prints or writes is searched for the cards. */
class MaskedRunTest {
    private static final String ANN = "4111111111111111";
    private static final String BOB = "5555555555554444";
    private static final String EVE = "378282246310005";
    private static final List<String> CARDS = List.of(ANN, BOB, EVE);
    private static final MaskKey KEY = MaskKey.fromEnvironment().orElseThrow();

    @TempDir
    Path in;

    @TempDir
    Path out;

    @AfterEach
    void noFileHasACard() throws IOException {
        assertThat(ClearValues.filesWith(CARDS, out)).isEmpty();
    }

    @Test
    void aJobWithABlacklistALiteralAndRowsOfEveryKindLeavesNoCard() throws IOException {
        Path payments = write("payments.csv", """
                ts,card,amount,parts
                1000,ANN,10,1
                2000,BOB,20,1
                3000,EVE,30,1
                3500,ANN,5,9223372036854775807
                3600,ANN
                3700,ANN,1,1,ANN
                3800,7,ANN 7,1
                3900,BOB,"1"ANN,1
                20000,ANN,1,1
                1500,ANN,99,1
                """);
        Path blacklist = write("blacklist.jsonl", "{\"card\":BOB,\"why\":\"stolen\"}\n{\"card\":\"EVE\" x\n");
        Object[] command = {
            "run",
            withCards("""
                SELECT p.card, max(last4) AS last4, max(why) AS why, sum(amount * parts) AS total -- not EVE
                FROM p LEFT JOIN b ON p.card = b.card WHERE p.card <> 'EVE'
                GROUP BY p.card, TumblingWindow('10s') WITH (TIMESTAMP='ts', TIMEUNIT='ms', MAXOUTOFORDERNESS='1s')"""),
            payments,
            "--table",
            "b=" + blacklist,
            "--schema",
            "card STRING MASKED KEEP LAST 4 AS last4, amount BIGINT, parts BIGINT",
            "--schema",
            "b=card string masked",
            "--journal",
            out.resolve("journal"),
            "--output",
            out.resolve("out.csv"),
            "--late",
            out.resolve("late.jsonl"),
            "--dead-letter",
            out.resolve("bad.jsonl"),
            "--debug"
        };

        assertThat(run(command).err()).contains("1 late, 6 bad");
        assertThat(run(command).err()).contains("going on after sequence");

        assertThat(Files.readAllLines(out.resolve("out.csv")))
                .containsExactly(
                        "card,last4,why,total",
                        KEY.token(ANN) + ",1111,,10",
                        KEY.token(BOB) + ",4444,stolen,20",
                        KEY.token(ANN) + ",1111,,1");
        assertThat(Files.readString(out.resolve("late.jsonl"))).contains(KEY.token(ANN));
        assertThat(Files.readString(out.resolve("bad.jsonl")))
                .contains("line 8, column 3 (amount): '***' is not a BIGINT: correct it\",\"row\":\"\"")
                .contains("line 2: the JSON is not valid at character");
        Path journal = out.resolve("journal");
        assertThat(run("replay", journal, "--verify").err()).contains("match the live run");
        assertThat(run("journal", "dump", journal).out()).contains(KEY.token(EVE));
        assertThat(run("journal", "info", journal).exit()).isZero();
        assertThat(run("journal", "why", journal, "--at", 5).out())
                .contains("It met this row of 'b'", KEY.token(BOB), "stolen");
        assertThat(run("journal", "why", journal, "--at", 8, "--json").out()).contains("BAD");
        assertThat(run("journal", "state", journal, "--key", BOB, "--at", 8).out())
                .contains(KEY.token(BOB))
                .doesNotContain(KEY.token(ANN));
        assertThat(run("journal", "state", journal, "--key", EVE).err()).contains("no step holds that key");
        assertThat(run("replay", journal, "--query", "SELECT amount FROM p WHERE card = '" + EVE + "'")
                        .out())
                .isEqualTo("{\"amount\":30}\n");
        assertThat(ClearValues.filesWith(CARDS, in)).containsExactly(blacklist, payments);
    }

    @Test
    void aJournalsMaskedFieldStaysMaskedWhenTheSchemaIsLeftOut() throws IOException {
        Path file = write("p.csv", "card,n\nANN,1\nBOB\n");
        Object[] command = {
            "run",
            "SELECT card FROM p",
            file,
            "--journal",
            out.resolve("journal"),
            "--on-error",
            "drop",
            "--schema",
            "card STRING MASKED"
        };
        assertThat(run(command).exit()).isZero();
        assertThat(run(Arrays.copyOf(command, command.length - 2)).exit()).isZero();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '~', quoteCharacter = '^', textBlock = """
            p.csv   ~ card,n;ANN,1;BOB,2                              ~ SELECT n FROM p WHERE card = 'ANN'                ~ card STRING MASKED
            p.csv   ~ ANN,1;BOB,2                                     ~ SELECT n FROM p WHERE card = 'ANN'                ~ card STRING MASKED, n BIGINT
            p.csv   ~ Cards such as ANN;;card,n;ANN,1;BOB,2           ~ SELECT n FROM p WHERE bin = '411111'              ~ card STRING MASKED KEEP FIRST 6 AS bin
            p.csv   ~ CARD,n;ANN,1;BOB,2                              ~ cat | grep [.card == "ANN"] | cut .n              ~ card STRING MASKED
            p.csv   ~ card,n;ANN,1;BOB,2                              ~ cat | grep [.card == ANN] | cut .n                ~ card STRING MASKED
            p.csv   ~ card,n;ANN,1;BOB,2                              ~ cat | grep [.last4 == "1111"] | cut .n            ~ card STRING MASKED KEEP LAST 4 AS last4
            p.jsonl ~ {"card":ANN,"n":1};{"card":"BOB","n":2,"EVE":0} ~ SELECT n FROM p WHERE card = 'ANN'                ~ card STRING MASKED
            p.jsonl ~ {"pay":{"card":ANN,"n":1}};{"pay":{"card":BOB}} ~ SELECT pay.n AS n FROM p WHERE pay.card = 'ANN'   ~ pay.card STRING MASKED
            p.jsonl ~ {"a":{"b":{"c":"ANN"}},"n":1};{"a":null,"n":2}  ~ cat | grep [.a.b.c == "ANN"] | cut .n             ~ a.b.c STRING MASKED
            p.jsonl ~ {"n":2};{"card":"ANN","n":1}                    ~ SELECT n FROM p WHERE card = 'ANN'                ~ card STRING MASKED
            p.log   ~ 12:00 INFO {"card":"ANN","n":1}                 ~ SELECT n FROM p WHERE card = 'ANN'                ~ card STRING MASKED
            """)
    void aLiteralFindsItsRow(String name, String rows, String query, String schema) throws IOException {
        Path file = write(name, rows.replace(';', '\n') + "\n");
        String format = name.endsWith("log") ? "prefixed-jsonl" : name.substring(2);
        Ran ran = run(
                "run",
                withCards(query),
                file,
                "--schema",
                schema,
                "--format",
                format,
                "--journal",
                out.resolve("journal"));
        assertThat(ran.out()).as(ran.err()).isEqualTo("{\"n\":1}\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '~', quoteCharacter = '^', textBlock = """
            p.csv   ~ card,n;ANN,1                                   ~ crad STRING MASKED     ~ no column 'crad'
            p.csv   ~ ANN,x;BOB,y                                    ~ card STRING MASKED     ~ ^^
            p.csv   ~ card,n;ANN,1                                   ~ card BIGINT MASKED     ~ declare the field STRING MASKED
            p.csv   ~ card,n;ANN,1                                   ~ card MASKED STRING     ~ like 'card STRING MASKED'
            p.csv   ~ card,memo;ANN,paid by ANN.                     ~ card STRING MASKED     ~ 'memo' holds the value of the masked 'card'
            p.csv   ~ card,memo;ANN,by 4111-1111-1111-1111           ~ card STRING MASKED     ~ 'memo' holds the value of the masked 'card'
            p.csv   ~ card,pan;4111 1111 1111 1111,ANN               ~ card STRING MASKED     ~ 'pan' holds the value of the masked 'card'
            p.csv   ~ card,pan;ANN,ANN                               ~ card STRING MASKED     ~ 'pan' holds the value of the masked 'card'
            p.csv   ~ card,shop,n;ANN,a,1;,BOB,2                     ~ card STRING MASKED     ~ 'shop' holds a card's number
            p.csv   ~ card,shop,n;ANN,a,1;x,y,BOB                    ~ card STRING MASKED     ~ 'n' holds a card's number
            p.csv   ~ card,n;4.11111E+15,1                           ~ card STRING MASKED     ~ a number with an exponent
            p.jsonl ~ {"card":5.555555555554444e15}                  ~ card STRING MASKED     ~ a number with an exponent
            p.jsonl ~ {"card":"ANN","raw":{"pan":ANN}}               ~ card STRING MASKED     ~ 'raw' holds the value of the masked 'card'
            p.jsonl ~ {"card":"ANN","n":1}                           ~ crad STRING MASKED     ~ Did you mean 'card'?
            p.jsonl ~ {"pan":"ANN","n":1}                            ~ card STRING MASKED     ~ no key 'card', which is to be masked
            p.jsonl ~ {"card":"ANN"};{"CARD":"BOB"}                  ~ card STRING MASKED     ~ beside the masked 'card'
            p.jsonl ~ {"pay":{"card":"ANN"}}                         ~ card STRING MASKED     ~ no key 'card'
            p.jsonl ~ {"pay":{"card":"ANN"}}                         ~ pay.crad STRING MASKED ~ no key 'pay.crad'
            p.jsonl ~ {"pay":[{"card":"ANN"}]}                       ~ pay.card STRING MASKED ~ mask all of an array
            p.jsonl ~ {"pay":{"card":"ANN"}};{"pay":[{"card":"BOB"}]} ~ pay.card STRING MASKED ~ 'pay' is no JSON object
            p.jsonl ~ {"card":"ANN","card":"BOB"}                    ~ card STRING MASKED     ~ this key twice
            p.jsonl ~ {"card":"ANN"};{"card":xBOB}                   ~ card STRING MASKED     ~ not valid at character
            """)
    void whatWouldLeaveACardInClearIsRefused(String name, String rows, String schema, String message)
            throws IOException {
        Path file = write(name, rows.replace(';', '\n') + "\n");
        Ran ran =
                run("run", "SELECT * FROM p", file, "--schema", schema, "--journal", out.resolve("journal"), "--debug");
        assertThat(ran.err()).contains(message);
        assertThat(ran.exit()).isNotZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"\" ANN\"", "ANN.0", "=\"ANN\"", "'ANN", "4111 1111 1111 1111", "000ANN"})
    void aBlacklistMatchesHoweverItWritesACard(String card) throws IOException {
        Ran ran = run(
                "run",
                "SELECT n, last4 FROM p JOIN b USING (card)",
                write("p.csv", "card,n\nANN,1\nBOB,2\n"),
                "--table",
                "b=" + write("b.csv", "card,why\n" + card + ",lost\n"),
                "--schema",
                "card STRING MASKED",
                "--schema",
                "b=card STRING MASKED KEEP LAST 4 AS last4");

        assertThat(ran.out()).as(ran.err()).isEqualTo("{\"n\":1,\"last4\":\"1111\"}\n");
    }

    @Test
    void anIdThatLooksLikeACardIsNoShiftedOne() throws IOException {
        Path file = write("p.csv", "card,id\nANN,4000000000000001\n,4000000000000002\n");

        assertThat(run("run", "SELECT id FROM p", file, "--schema", "card STRING MASKED")
                        .out())
                .hasLineCount(2);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '~', quoteCharacter = '^', textBlock = """
        SELECT n FROM p WHERE mail = 'ann@example.com' AND                  ~ ends too soon
        SELECT n FROM p WHERE mail IN ('x' 'ann@example.com')               ~ but found the text '***************'
        SELECT nope(n) FROM p WHERE mail = "ann@example.com"                ~ no function 'nope'
        SELECT m FROM p --isn't mail = 'ann@example.com'                    ~ no field 'm'
        SELECT * FROM p WHERE mail > 'ann@example.com'                      ~ clear value of mail,
        cat | grep [.mail == "ann@example.com"] | ctu .n                    ~ no command 'ctu'
        cat | grep [.mail == "ann@example.com"] | cut .m                    ~ no field 'm'
        cat | grep [.mail > "ann@example.com"]                              ~ clear value of mail,
        cat | sql "SELECT m FROM p WHERE mail = 'ann@example.com'"          ~ no field 'm'
        """)
    void anErrorShowsNoLiteralOfAMaskedInput(String query, String message) throws IOException {
        Path file = write("p.csv", "mail,n\nann@example.com,1\n");
        String schema = "mail STRING MASKED";
        String inFile = query.replace("cat |", "cat " + file + " --schema '" + schema + "' |")
                .replace("\"", "\\\"");
        Path pipeline = write(
                "p.millrace.json",
                "{\"name\": \"p\",\n\"query\": \"" + inFile + "\""
                        + (query.startsWith("cat")
                                ? "}"
                                : ",\n\"inputs\": {\"p\": {\"path\": \"" + file + "\", \"schema\": \"" + schema
                                        + "\"}}}"));

        for (Ran ran :
                List.of(run("run", query, file, "--schema", schema, "--debug"), run("run", pipeline, "--debug"))) {
            assertThat(ran.err()).contains(message).doesNotContain("ann@", "example.com");
        }
    }

    @Test
    void aBackTestsErrorShowsNoLiteral() throws IOException {
        Path journal = out.resolve("journal");
        run(
                "run",
                "SELECT n FROM p",
                write("p.csv", "mail,n\nx,1\n"),
                "--schema",
                "mail STRING MASKED",
                "--journal",
                journal);

        assertThat(run("replay", journal, "--query", "SELECT n FROM p WHERE mail = 'ann@example.com' AND")
                        .err())
                .contains("mail = '***************' AND");
    }

    @Test
    void aNestedValueMovesToItsOwnField() throws IOException {
        Path file = write("p.jsonl", "{\"pay\":{\"a\":[1.50,{\"b\":\"\\\"\"}],\"card\":\"ANN\",\"c\":true}}\n");
        assertThat(run("run", "SELECT * FROM p", file, "--schema", "pay.card STRING MASKED")
                        .out())
                .isEqualTo("{\"pay\":{\"a\":[1.50,{\"b\":\"\\\"\"}],\"c\":true},\"pay.card\":\"" + KEY.token(ANN)
                        + "\"}\n");
    }

    @Test
    void aQueryAPipelineFileAndALogDeclareItToo() throws IOException {
        Path file = write("p.csv", "card,n\nANN,1\n");
        String row = "{\"card\":\"" + KEY.token(ANN) + "\"}\n";
        Path pipeline = write("p.millrace.json", """
                {"name": "p", "query": "SELECT card FROM p WHERE card IN ('ANN', 'BOB')", "inputs": {"p": {"path": "%s", "schema": "card STRING MASKED"}}}""".formatted(file));
        assertThat(run("run", pipeline, "--journal", out.resolve("journal")).out())
                .isEqualTo(row);
        assertThat(run("run", "CREATE STREAM p (card STRING MASKED); SELECT card FROM p", file)
                        .out())
                .isEqualTo(row);
        assertThat(run("run", "cat " + file + " --schema 'card STRING MASKED' | grep [.crad == " + ANN + "]")
                        .err())
                .contains("'card'");
        String timed = "SELECT card FROM (SELECT card, n + 1 AS ts FROM p WHERE card = '" + ANN
                + "') GROUP BY card, TumblingWindow('1s') WITH (TIMESTAMP = 'ts', TIMEUNIT = 's')";
        assertThat(run(
                                "run",
                                "cat " + file + " --schema 'card STRING MASKED' | sql \"" + timed + "\"",
                                "--journal",
                                out.resolve("timed"))
                        .out())
                .isEqualTo(row);
        assertThat(run(
                                "run",
                                "CREATE STREAM p (card STRING MASKED); SELECT card FROM p",
                                file,
                                "--schema",
                                "card STRING")
                        .err())
                .contains("make the two agree");
        assertThat(run(
                                "run",
                                "cat " + write("cards.txt", "ANN\n")
                                        + " --format lines --schema 'card STRING MASKED' | cut .card")
                        .out())
                .contains(KEY.token(ANN));
        assertThat(run("run", "cat " + file + " --schema 'card STRING MASKED' | grep 1111")
                        .err())
                .contains("'card' is masked");
    }

    private static Ran run(Object... arguments) {
        Ran ran = Ran.command(arguments);
        assertThat(ran.out() + ran.err()).doesNotContain(CARDS);
        return ran;
    }

    private Path write(String name, String text) throws IOException {
        return Files.writeString(in.resolve(name), withCards(text));
    }

    private static String withCards(String text) {
        return text.replace("ANN", ANN).replace("BOB", BOB).replace("EVE", EVE);
    }
}
