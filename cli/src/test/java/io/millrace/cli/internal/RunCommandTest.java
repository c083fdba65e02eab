package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RunCommandTest {
    private static final String COUNTS =
            "SELECT k, count(*) AS n FROM t GROUP BY k, TumblingWindow('10s') WITH (TIMESTAMP='ts', TIMEUNIT='s')";

    @TempDir
    Path folder;

    @Test
    void showsTheReadmesTableOnATerminal() throws IOException {
        Ran ran = Ran.on(true, "", "run", "-f", "../examples/candles.sql", "../examples/trades.csv");
        assertThat(ran.out()).isEqualTo("""
                symbol  start                   open    high    low   close  volume     vwap
                ------  --------------------  ------  ------  -----  ------  ------  -------
                ACME    2025-03-03T14:30:00Z  101.25  101.75  100.5     101    1000  100.925
                BOLT    2025-03-03T14:30:00Z    47.5    47.5  47.25   47.25     400  47.3125
                ACME    2025-03-03T14:31:00Z   101.5     102  101.5  101.75    1000    101.7
                BOLT    2025-03-03T14:31:00Z   47.75   48.25  47.75   48.25    1000       48
                """);
        assertThat(Files.readString(Path.of("../README.md"))).contains(ran.out() + ran.err());
    }

    @Test
    void partitionsAndARateChangeThePlanAndNotTheOutput() {
        String tuned = " -f ../examples/candles.sql ../examples/trades.csv --partitions 8 --rate 1e6";

        assertThat(Ran.withInput("", (Object[]) ("run" + tuned).split(" ")))
                .isEqualTo(Ran.withInput("", "run", "-f", "../examples/candles.sql", "../examples/trades.csv"));
        assertThat(Ran.withInput("", (Object[]) ("explain" + tuned).split(" ")).out())
                .contains("8 partitions", "at most 1000000 rows a second");
        assertThat(Ran.withInput("", (Object[]) ("run" + tuned.replace("1e6", "0")).split(" "))
                        .err())
                .contains("the rate is 0.0 rows a second");
    }

    @Test
    void readsStandardInputAndWritesJsonLines() {
        Ran ran = Ran.withInput(
                "{\"ts\":1,\"k\":\"a\"}\n{\"ts\":2,\"k\":\"a\"}\n{\"ts\":11,\"k\":\"b\"}\n",
                "run",
                "-- counts\n" + COUNTS);
        assertThat(ran)
                .isEqualTo(new Ran(
                        0, "{\"k\":\"a\",\"n\":2}\n{\"k\":\"b\",\"n\":1}\n", "3 rows in, 2 out, 0 late, 0 bad\n"));
    }

    @Test
    void aQueryErrorShowsThePlaceAndExitsWith2BeforeTouchingTheOutput() throws IOException {
        Path output = Files.writeString(folder.resolve("out.csv"), "precious");
        Ran ran =
                Ran.command("run", "SELECT symbol,\n  pirce FROM trades", "../examples/trades.csv", "--output", output);
        assertThat(ran.exit()).isEqualTo(2);
        assertThat(ran.err()).contains("line 2, column 3", "'price'", "^").doesNotContain("Exception");
        assertThat(output).hasContent("precious");
    }

    @Test
    void aBadRowNamesItsPlaceAndExitsWith1AfterTheResultsBeforeIt() throws IOException {
        Path input = Files.writeString(folder.resolve("in.csv"), "ts,k\n1,a\n12,a\nsoon,a\n25,a\n");
        Ran ran = Ran.command("run", COUNTS, input, "--schema", "ts BIGINT");
        assertThat(ran.exit()).isEqualTo(1);
        assertThat(ran.out()).isEqualTo("{\"k\":\"a\",\"n\":1}\n");
        assertThat(ran.err())
                .contains("in.csv line 4", "column", "ts", "soon", "3 rows in, 1 out, 0 late, 1 bad")
                .doesNotContain("Exception");
    }

    @Test
    void aWarningNamesTheFirstEarlyRow() throws IOException {
        Path input = Files.writeString(folder.resolve("in.csv"), "ts,k\n1,a\n2,a\n1742,fast\n3,a\n");
        Ran ran = Ran.command("run", COUNTS, input, "--output", folder.resolve("out.csv"));
        assertThat(ran.err())
                .contains("1 row of 't' came early", "sequence 3 (" + input + " line 4), dated 1970-01-01T00:29:02Z")
                .endsWith("4 rows in, 2 out, 0 late, 0 bad, 1 early\n");
    }

    @Test
    void sendsResultsLateRowsAndBadRowsToTheirFiles() throws IOException {
        Path input = Files.writeString(folder.resolve("in.csv"), "ts,k\n1,a\n12,=b\nsoon,a\n2,c\n");
        Ran ran = Ran.command(
                "run",
                COUNTS,
                "--input",
                "t=" + input,
                "--schema",
                "t=ts BIGINT",
                "--output",
                folder.resolve("out.csv"),
                "--late",
                folder.resolve("late.jsonl"),
                "--dead-letter",
                folder.resolve("bad.jsonl"));
        assertThat(ran).isEqualTo(new Ran(0, "", "4 rows in, 2 out, 1 late, 1 bad\n"));
        assertThat(Files.readAllLines(folder.resolve("out.csv"))).containsExactly("k,n", "a,1", "\"'=b\",1");
        assertThat(folder.resolve("late.jsonl")).hasContent("{\"ts\":2,\"k\":\"c\"}");
        assertThat(Files.readString(folder.resolve("bad.jsonl")))
                .hasLineCount(1)
                .contains("\"sequence\":3", "\"row\":\"soon,a\"");
    }

    @Test
    void declaredDecimalsAreExact() {
        Ran ran = Ran.withInput(
                "a,unit price\n0.1,0.20\n",
                "run",
                "SELECT a + `unit price` AS total FROM t",
                "--schema",
                "a decimal(9,1), `unit price` DECIMAL(18, 2)");
        assertThat(ran.out()).isEqualTo("{\"total\":0.30}\n");
    }

    @Test
    void noControlSequenceReachesTheTerminal() {
        assertThat(Ran.on(true, "{\"a\":\"x\\u001b[2Jy\"}\n", "run", "SELECT a FROM t")
                        .out())
                .contains("x\\u001b[2Jy")
                .doesNotContain("\u001b");
        assertThat(Ran.withInput("a\n1\n\u001b[2J\n", "run", "SELECT a FROM t").err())
                .contains("[2J")
                .doesNotContain("\u001b");
    }

    @Test
    void neverOverwritesItsInput() throws IOException {
        Path input = Files.writeString(folder.resolve("in.csv"), "a\n1\n");
        Ran ran = Ran.command(
                "run",
                "SELECT * FROM t",
                input,
                "--output",
                Files.createSymbolicLink(folder.resolve("link.csv"), input));
        assertThat(ran.exit()).isEqualTo(2);
        assertThat(input).hasContent("a\n1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
            --pin           ; 1000       ; CPU 1000
            --pin           ; 3-1        ; --pin can't be '3-1'
            --output-format ; xml        ; give one of csv, jsonl, table
            --schema        ; size BIGNT ; Did you mean 'BIGINT'?
            --schema        ; size       ; can't read 'size'
            --input         ; u=x.csv    ; reads FROM t
            --state-limit   ; lots       ; give a size such as
            --output        ; out.xlsx   ; names no format
            --dead-letter   ; -          ; standard output is for the results
            --ouptut        ; x          ; --output
            """)
    void aBadOptionExitsWith2(String option, String value, String message) {
        Ran ran = Ran.command("run", "SELECT * FROM t", "../examples/trades.csv", option, value);
        assertThat(ran.exit()).isEqualTo(2);
        assertThat(ran.out()).isEmpty();
        assertThat(ran.err()).contains(message);
    }

    @Test
    void showsAStackTraceOnlyWhenAsked() {
        assertThat(Ran.command("run", "SELECT * FROM t", "missing.csv")).satisfies(ran -> {
            assertThat(ran.exit()).isEqualTo(1);
            assertThat(ran.err()).contains("missing.csv").hasLineCount(1);
        });
        assertThat(Ran.command("run", "SELECT * FROM t", "missing.csv", "--debug")
                        .err())
                .contains("\tat io.millrace");
    }

    @Test
    void explainShowsStagesThreadsAndSchemas() {
        Ran ran = Ran.command("explain", COUNTS, "--schema", "ts BIGINT, k STRING", "--pin", "1");
        assertThat(ran.exit()).isZero();
        assertThat(ran.out())
                .containsSubsequence(
                        "stage 1: thread millrace-query-1, pinned to CPU 1",
                        "(ts BIGINT, k STRING)",
                        "tumbling 10s by k",
                        "stage 2",
                        "(k STRING, n BIGINT)");
    }

    @Test
    void oneOddCellSpoilsOnlyItsOwnRowInAnyNotation() throws IOException {
        Path input = Files.writeString(
                folder.resolve("in.csv"),
                "ts;p\n13.01.2024 10:00;1.234\n13.01.2024 10:00;2.500,5\n#VALUE!;1\n13.01.2024 10:00;k.A.\n13.01.2024 10:00;750\n");
        Ran ran = Ran.command(
                "run",
                "SELECT window_start() t, sum(p) s FROM t GROUP BY TumblingWindow('1m') WITH (TIMESTAMP='ts')",
                input,
                "--on-error",
                "drop");
        assertThat(ran.out()).isEqualTo("{\"t\":\"2024-01-13T10:00:00Z\",\"s\":4484.5}\n");
        assertThat(ran.err())
                .contains("The first: the time field 'ts' holds \"#VALUE!\"")
                .endsWith("5 rows in, 1 out, 0 late, 2 bad\n");
    }

    @Test
    void aColumnThatStartsEmptyKeepsItsNotationAndGetsAWarning() {
        Ran ran = Ran.withInput("s;p\nA;\nB;1.234\n", "run", "SELECT p + 0 AS v FROM t", "--decimal", ",");
        assertThat(ran.out()).isEqualTo("{\"v\":null}\n{\"v\":1234}\n");
        assertThat(ran.err()).contains("has no value in the first 1 row", "--schema 'p NUMBER(18, 9)'");
    }

    @Test
    void columnsThatTheQueryLeavesAloneDoNotStopIt() throws IOException {
        Path input =
                Files.writeString(folder.resolve("in.csv"), "price,id,born\n1,12345678901234567890123,03/04/1990\n");
        assertThat(Ran.command("run", "SELECT price, id FROM t", input).out())
                .isEqualTo("{\"price\":1,\"id\":12345678901234567890123}\n");
        assertThat(Ran.command("run", "SELECT born FROM t", input).exit()).isEqualTo(1);
    }

    @Test
    void aHeaderWithAnUnnamedColumnIsNoTitle() throws IOException {
        Path input = Files.writeString(folder.resolve("in.csv"), ",bid,ask\nIBM,NA,NA\nMSFT,1,2\nX,3,4\n");
        assertThat(Ran.command("run", "SELECT column1, bid FROM t", input, "--output-format", "csv")
                        .out())
                .isEqualTo("column1,bid\nIBM,\nMSFT,1\nX,3\n");
    }

    @Test
    void lateRowsThatNobodyKeepsGetAWarning() {
        assertThat(Ran.withInput(
                                "ts,k\n30,a\n20,a\n10,a\n",
                                "run",
                                "--newest first\n" + COUNTS.replace("WITH (", "WITH (MAXOUTOFORDERNESS = 0, "))
                        .err())
                .contains("sort the input by time", "1 late");
    }

    @Test
    void refusesAQueryThatIsAFileOrThatTheLocaleGarbled() {
        assertThat(Ran.command("run", "../examples/candles.sql").err()).contains("-f ../examples/candles.sql");
        assertThat(Ran.command("run", "SELECT * FROM t WHERE city = 'Z\uFFFDrich'")
                        .err())
                .contains("set a UTF-8 one");
    }
}
