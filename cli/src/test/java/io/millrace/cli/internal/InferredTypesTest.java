package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What queries give over the types that a file's values get. */
class InferredTypesTest {
    private static final int PAST_SAMPLE = 10_000;

    @TempDir
    Path folder;

    @Test
    void moneyAddsMultipliesAndComparesExactly() throws IOException {
        assertThat(last("SELECT sum(x) > 0.30, sum(x), sum(x * n), sum(x * n * 1.1) FROM t", "x,n\n0.10,3\n0.20,3\n"))
                .isEqualTo("false,0.3,0.9,0.99");
        assertThat(last("SELECT x * p, x + p, x || '' FROM t", "{\"x\":3.844E-5,\"p\":25741.30}\n"))
                .isEqualTo("0.989495572,25741.30003844,0.00003844");
    }

    @Test
    void sumsOfProductsEqualThoseOfBigDecimal() throws IOException {
        Random random = new Random(19);
        StringBuilder file = new StringBuilder("price,size\n");
        BigDecimal total = BigDecimal.ZERO;
        for (int i = 0; i < 500; i++) {
            BigDecimal price = BigDecimal.valueOf(random.nextInt(10_000_000), 2);
            BigDecimal size = BigDecimal.valueOf(random.nextInt(), 8);
            file.append(price).append(',').append(size).append('\n');
            total = total.add(price.multiply(size));
        }
        assertThat(last("SELECT sum(price * size) FROM t", file.toString()))
                .isEqualTo(total.stripTrailingZeros().toPlainString());
    }

    @Test
    void quotientsAndMeansAreDoubles() throws IOException {
        assertThat(last(
                        "SELECT a / b, avg(ts), median(ts), a % b, round(a / 3, 2), round(c, 1) FROM t",
                        "a,b,c,ts\n7,2,2.95,1710943509123\n"))
                .isEqualTo("3.5,1710943509123,1710943509123,1,2.33,3");
    }

    @Test
    void aProductThatMayNotFitIsADouble() throws IOException {
        assertThat(last("SELECT a * a * a * a, b * b * b, a * a - b FROM t", "a,b\n1000000000000,0.1\n"))
                .isEqualTo("1e48,0.001,1e24");
    }

    @Test
    void valuesAfterTheSampleMayHaveMorePlacesAndDigits() throws IOException {
        String late = "0.123456789,18446744073709551615,9792030000000000001";
        String file = "n,id,card\n" + "1,2,4000000000000000001\n".repeat(PAST_SAMPLE) + late + "\n";
        assertThat(last("SELECT * FROM t WHERE n < 1", file)).isEqualTo(late);
    }

    @Test
    void aValueThatItsColumnCantHoldIsABadRowWhoseAdviceWorks() throws IOException {
        for (String late : List.of("0.1234567891", "NaN", "1e-30", "+4420", "12E3")) {
            String file = "n\n" + "1\n".repeat(PAST_SAMPLE) + late + "\n";
            String sql = "SELECT n FROM t WHERE n || '' != '1'";
            String advice = run(sql, file).err().replaceFirst("(?s).*?--schema '(.*?)'.*", "$1");
            assertThat(last(sql, file, "--schema", advice)).isEqualTo(late);
        }
    }

    @Test
    void whatDoublesComputedStaysDouble() throws IOException {
        assertThat(last("SELECT x + 0.2, y FROM t", "x,y\n0.30000000000000004,1\n0.1,-inf\n"))
                .isEqualTo("0.30000000000000004,-Infinity");
    }

    @Test
    void aPipesFirstRowLeavesRoomForLaterNumbers() {
        String rows = "x,card\n1,4000000000000001\n0.30000000000000004,9792030000000001\n18446744073709551615,1\n";

        assertThat(piped("SELECT * FROM t", rows).out()).isEqualTo(rows);
        for (String late : List.of("NaN", "1e-30")) {
            String text = "x\n1\n" + late + "\n";
            assertThat(piped("SELECT * FROM t", text).err()).contains("line 3", "--schema 'x DOUBLE'");
            assertThat(Ran.withInput(text, "run", "SELECT * FROM t", "--output-format", "csv", "--schema", "x DOUBLE")
                            .out())
                    .isEqualTo(text);
        }
    }

    @Test
    void pipedMoneyGivesWhatAFilesDoes() throws IOException {
        String sql =
                "SELECT sum(x) > 0.30, sum(x), sum(x * n), sum(x * n * 1.1 - x), p * n, p * n - x, sum(p * p) FROM t";
        String rows = "x,n,p\n0.10,3,1000.1\n0.20,3,1000.7\n";
        String right = "false,0.3,0.9,0.69,3002.1,3001.9,2001600.5";

        assertThat(last(sql, rows)).isEqualTo(right);
        assertThat(piped(sql, rows).out()).endsWith("\n" + right + "\n");
    }

    private static Ran piped(String sql, String rows) {
        return Ran.withInput(rows, "run", sql, "--output-format", "csv");
    }

    @Test
    void codesStayAsTypedUnlessTheirColumnShowsNumbers() throws IOException {
        assertThat(run("SELECT * FROM t", "phone,id,change,size\n+14155550100,12E3,+5,1e3\n+44,12000,-3,2.5\n")
                        .out())
                .isEqualTo("phone,id,change,size\n+14155550100,12E3,5,1000\n+44,12000,-3,2.5\n");
    }

    @Test
    void inferredTextJoinsNoNumber() throws IOException {
        String table = "r=" + Files.writeString(folder.resolve("r.csv"), "id,name\n7,seven\n");
        String sql = "SELECT name FROM (SELECT id FROM t) s LEFT JOIN r ON s.id = r.id";
        assertThat(run(sql, "id\n007\n", "--table", table).err()).contains("types differ", "--schema");
        assertThat(last(sql, "id\n007\n", "--table", table, "--schema", "t=id BIGINT"))
                .isEqualTo("seven");
        assertThat(run(sql, "id\n007\n", "--table", table, "--schema", "t=id STRING")
                        .err())
                .contains("types differ");
        assertThat(run(sql, "id\n7\nNaN\n", "--table", table, "--schema", "r=id STRING")
                        .err())
                .contains("types differ");
        assertThat(last(sql, "id\n007\n7\n", "--table", table, "--schema", "t=id STRING", "--schema", "r=id STRING"))
                .isEqualTo("seven");
        assertThat(run(sql, "id\n", "--table", table).exit()).isZero();
        String nested = "SELECT name FROM t LEFT JOIN r ON d.id = r.id";
        assertThat(run(nested, "{\"d\":{\"id\":\"007\"}}\n", "--table", table).err())
                .contains("007", "a plain number");
        assertThat(last(nested, "{\"d\":{\"id\":\"7\"}}\n", "--table", table)).isEqualTo("seven");
        assertThat(last(sql, "id\n7.00\n", "--table", table)).isEqualTo("seven");
    }

    @Test
    void pricesInJsonStringsOrderAsNumbers() throws IOException {
        String quotes = """
                {"ts":1,"bid":"10.50","ask":"10.5","d":{"b":"100","a":"20"}}
                {"ts":1,"bid":"9.99","ask":"10.01","d":{"b":"9.99","a":"10.01"}}
                """;
        assertThat(last("SELECT bid > ask, d.b > d.a, bid < '10', ask - bid, bid FROM t", quotes))
                .isEqualTo("false,false,true,0.02,9.99");
        for (String key : List.of("bid", "d.b")) {
            assertThat(last(
                            "SELECT bid FROM t GROUP BY bid, d.b, TumblingWindow('1s') ORDER BY " + key
                                    + " WITH (TIMESTAMP='ts', TIMEUNIT='s')",
                            quotes))
                    .isEqualTo("10.50");
        }
    }

    @Test
    void wholeNumbersInJsonKeepTheirDigits() throws IOException {
        String row = "{\"id\":9223372036854775808,\"d\":{\"a\":18446744073709551615,\"b\":18446744073709551526}}\n";
        assertThat(last("SELECT id + 1, d.a - d.b, d.a % 1000, d.a + d.b FROM t", row))
                .isEqualTo("9223372036854775809,89,615,36893488147419103141");
        assertThat(run("SELECT d.a - 1 FROM t", row).err()).contains("18446744073709551614", "AS DECIMAL(38, 0)");
        assertThat(last("SELECT CAST(d.a AS DECIMAL(38, 0)) - 1 FROM t", row)).isEqualTo("18446744073709551614");
    }

    @Test
    void aJournalKeepsTheTypesThatItRecorded() throws IOException {
        Path journal = folder.resolve("journal");
        String sql = "SELECT sum(x) AS total, bid > ask AS crossed FROM t";
        String first = "{\"x\":0.10,\"bid\":\"9.99\",\"ask\":\"10.01\"}\n";
        assertThat(last(sql, first, "--journal", journal)).isEqualTo("0.1,false");
        Ran replay = Ran.command("replay", journal, "--output-format", "csv");
        assertThat(replay.out()).as(replay.err()).isEqualTo("total,crossed\n0.1,false\n");
    }

    @Test
    void aTwoDigitYearComesFirstOnlyWhereThatIsProvedOrStated() throws IOException {
        String sql = "SELECT d FROM t";
        for (String date : List.of("24-07-25 00:00", "24/07/25", "24.07.25 00:00")) {
            assertThat(run(sql, "d,n\n" + date + ",1\n").err()).contains("--date-order dmy", "--date-order ymd");
            assertThat(last(sql, "d,n\n" + date + ",1\n", "--date-order", "ymd"))
                    .isEqualTo("2024-07-25T00:00:00Z");
        }
        assertThat(last(sql, "d,n\n24-07-25,1\n", "--date-order", "ymd")).isEqualTo("2024-07-25T00:00:00Z");
        assertThat(last(sql, "d,n\n99/12/31,1\n00/01/02,2\n")).isEqualTo("2000-01-02T00:00:00Z");
        assertThat(last(sql, "d,n\n5/07/25,1\n24/07/25,2\n")).isEqualTo("2025-07-24T00:00:00Z");
    }

    @Test
    void eightDigitsAreADateOnlyWhereATimeIsWanted() throws IOException {
        String days = "SELECT window_start() FROM t GROUP BY TumblingWindow('1d') WITH (TIMESTAMP='d'";
        for (String file : List.of("d,n\n19970102,1\n", "{\"d\":19970102}\n", "{\"d\":\"19970102\"}\n")) {
            assertThat(last(days + ")", file)).isEqualTo("1997-01-02T00:00:00Z");
            assertThat(last("SELECT d FROM t", file, "--schema", "d TIMESTAMP")).isEqualTo("1997-01-02T00:00:00Z");
            assertThat(last(days + ", TIMEUNIT='ms')", file)).isEqualTo("1970-01-01T00:00:00Z");
            assertThat(last("SELECT d FROM t", file)).isEqualTo("19970102");
        }
    }

    @Test
    void anEpochTimeKeepsItsNanoseconds() throws IOException {
        assertThat(last(
                        "SELECT ts, to_timestamp(ts) FROM t WITH (TIMESTAMP='ts', TIMEUNIT='s')",
                        "ts\n1710943509.123456789\n"))
                .isEqualTo("1710943509.123456789,2024-03-20T14:05:09.123456789Z");
    }

    /** The last row of the result. */
    private String last(String sql, String content, Object... flags) throws IOException {
        Ran ran = run(sql, content, flags);
        assertThat(ran.exit()).as(ran.err()).isZero();
        return ran.out().lines().reduce("", (earlier, later) -> later);
    }

    private Ran run(String sql, String content, Object... flags) throws IOException {
        Path file = Files.writeString(folder.resolve(content.startsWith("{") ? "t.jsonl" : "t.csv"), content);
        return Ran.command(Stream.concat(Stream.of("run", sql, file, "--output-format", "csv"), Stream.of(flags))
                .toArray());
    }
}
