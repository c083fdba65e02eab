package io.millrace.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the command's SQL on real market data to a vendor's own bars, and to DuckDB. */
class MarketSqlTest {
    private static final String BARS = """
            SELECT epoch_ms(window_start()) AS minute,
              first_value(price) FILTER (WHERE bitand(conditions, 536870944) = 0) AS open,
              max(price) FILTER (WHERE bitand(conditions, 536870944) = 0) AS high,
              min(price) FILTER (WHERE bitand(conditions, 536870944) = 0) AS low,
              last_value(price) FILTER (WHERE bitand(conditions, 536870944) = 0) AS close,
              sum(size) AS volume
            FROM trades
            WHERE bitand(conditions, 83886080) = 0
            GROUP BY TumblingWindow('1m')
            HAVING window_start() >= TIMESTAMP '2013-10-07 13:30:00' AND window_end() <= TIMESTAMP '2013-10-07 20:00:00'
            WITH (TIMESTAMP='ts', TIMEUNIT='ms')""";

    private static final String FEED = """
            SELECT data.e AS kind, epoch_ms(window_start()) AS start, count(*) AS events, first_value(data.p) AS open, max(data.p) AS high,
              last_value(data.b) AS bid, max(data.B) AS bid_size, sum(CAST(data.q AS DECIMAL(12, 3))) AS volume, max(data.t) AS trade
            FROM feed GROUP BY data.e, TumblingWindow('%dms')
            WITH (TIMESTAMP='data.T', TIMEUNIT='ms', MAXOUTOFORDERNESS='%dms')""";

    /** The feed's rows, with their place as n, their time as ms, and the greatest time before them as seen. */
    private static final String DUCKDB_FEED = """
            (SELECT *, max(ms) OVER (ORDER BY n ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS seen FROM (
              SELECT json -> 'data' AS data, (json ->> '$.data.T')::BIGINT AS ms, row_number() OVER () AS n FROM read_ndjson_objects('%s')))""";

    @Test
    void oneQueryGivesAllButTwoOfTheVendorsBars() throws SQLException {
        long firstMs = Instant.parse("2013-10-07T13:30:00Z").toEpochMilli();
        long lastMs = Instant.parse("2013-10-07T19:59:00Z").toEpochMilli();
        List<List<String>> vendors =
                duckDb("SELECT ts, open, high, low, close, volume FROM " + MarketData.numbered("ibm-vendor-bars.csv")
                        + " WHERE ts BETWEEN " + firstMs + " AND " + lastMs + " ORDER BY ts");

        List<List<String>> bars = rows(run(BARS, MarketData.file("ibm-trades.csv")), 0);

        assertThat(bars).hasSameSizeAs(vendors).hasSize(390);
        assertThat(bars.stream().filter(vendors::contains)).hasSize(388);
        assertThat(bars.stream().filter(bar -> !vendors.contains(bar)).map(bar -> Long.valueOf(bar.get(0))))
                .containsExactly(firstMs, lastMs);
    }

    /** Windows of 1 ms leave a row no slack, so they find any that is further behind than the bound. */
    @ParameterizedTest
    @ValueSource(ints = {1, 1000})
    void theFeedHasNoLateRowsAtItsTrueDisorder(int sizeMs) throws SQLException {
        compareFeed(sizeMs, 110, 0);
    }

    @Test
    void aSmallerBoundMakesRowsLate() throws SQLException {
        int boundMs = 109;
        long late = (Long) MarketData.duckDb("SELECT count(*) FROM " + feed() + " WHERE " + isLate(1, boundMs))
                .get(0)
                .get(0);
        assertThat(late).isPositive();
        compareFeed(1, boundMs, late);
    }

    @Test
    void tradesMeetTheirPrevailingQuotes() throws SQLException {
        Ran ran = run(
                """
                SELECT t.ts, t.price, q.ts AS quoted, q.bid, q.ask FROM trades t
                ASOF LEFT JOIN quotes q ON t.exchange = q.exchange AND t.ts >= q.ts WITH (TIMESTAMP='ts', TIMEUNIT='ms')""",
                "--input",
                "trades=" + MarketData.file("ibm-trades.csv"),
                "--input",
                "quotes=" + MarketData.file("ibm-quotes.csv.gz"));

        // DuckDB picks any one of tied quotes, so it gets only the last.
        List<List<String>> expected =
                duckDb("""
                SELECT t.ts, price, q.ts, bid, ask FROM %s t
                ASOF LEFT JOIN (FROM %s QUALIFY n = max(n) OVER (PARTITION BY exchange, ts)) q ON t.exchange = q.exchange AND t.ts >= q.ts
                ORDER BY t.ts, t.n""".formatted(MarketData.numbered("ibm-trades.csv"), MarketData.numbered("ibm-quotes.csv.gz")));
        assertThat(expected).hasSize(24_293);
        assertSame(rows(ran, 0), expected);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theFeedLosesNoRowWithNoStatedBound(boolean isPiped) throws IOException, SQLException {
        String query = FEED.formatted(1000, 0).replace(", MAXOUTOFORDERNESS='0ms'", "");
        Path file = MarketData.file("binance-feed.jsonl.gz");
        try (InputStream text = new GZIPInputStream(Files.newInputStream(file))) {
            Ran ran = isPiped
                    ? Ran.withInput(new String(text.readAllBytes(), UTF_8), "run", "--output-format", "csv", query)
                    : run(query, file);
            compareFeed(ran, 1000, 110, 0);
        }
    }

    private static void compareFeed(int sizeMs, int boundMs, long late) throws SQLException {
        compareFeed(
                run(FEED.formatted(sizeMs, boundMs), MarketData.file("binance-feed.jsonl.gz")), sizeMs, boundMs, late);
    }

    private static void compareFeed(Ran ran, int sizeMs, int boundMs, long late) throws SQLException {
        List<List<String>> expected = duckDb("""
                SELECT data ->> 'e' AS kind, ms // %1$d * %1$d AS start, count(*), first(data ->> 'p' ORDER BY ms, n), max((data ->> 'p')::DOUBLE),
                  last(data ->> 'b' ORDER BY ms, n), max((data ->> 'B')::DOUBLE), sum((data ->> 'q')::DECIMAL(12, 3)), max((data ->> 't')::BIGINT)
                FROM %2$s WHERE (%3$s) IS NOT TRUE GROUP BY kind, start ORDER BY start, min(n)""".formatted(sizeMs, feed(), isLate(sizeMs, boundMs)));
        assertThat(expected.stream()
                        .mapToLong(row -> Long.parseLong(row.get(2)))
                        .sum())
                .isEqualTo(87_402 - late);
        assertSame(rows(ran, late), expected);
    }

    private static String feed() {
        return DUCKDB_FEED.formatted(
                MarketData.file("binance-feed.jsonl.gz").toString().replace("'", "''"));
    }

    /** The watermark had reached the end of the row's window. */
    private static String isLate(int sizeMs, int boundMs) {
        return "seen - %d >= (ms // %d + 1) * %d".formatted(boundMs, sizeMs, sizeMs);
    }

    private static Ran run(Object... args) {
        return Ran.command(Stream.concat(Stream.of("run", "--output-format", "csv"), Stream.of(args))
                .toArray());
    }

    private static List<List<String>> rows(Ran ran, long late) {
        assertThat(ran.exit()).as(ran.err()).isZero();
        assertThat(ran.err().replace(",", "")).contains(" " + late + " late 0 bad\n");
        return ran.out()
                .lines()
                .skip(1)
                .map(line -> plain(Arrays.asList(line.split(",", -1))))
                .toList();
    }

    private static List<List<String>> duckDb(String sql) throws SQLException {
        return MarketData.duckDb(sql).stream().map(MarketSqlTest::plain).toList();
    }

    /** Values as text, with one spelling for each number. */
    private static List<String> plain(List<?> values) {
        return values.stream()
                .map(value -> value == null ? "" : value.toString())
                .map(text -> !text.isEmpty() && Character.isDigit(text.charAt(0))
                        ? new BigDecimal(text).stripTrailingZeros().toPlainString()
                        : text)
                .toList();
    }

    private static void assertSame(List<List<String>> actual, List<List<String>> expected) {
        assertThat(actual.size()).isEqualTo(expected.size());
        IntStream.range(0, actual.size())
                .forEach(i -> assertThat(actual.get(i)).as("row %d", i).isEqualTo(expected.get(i)));
    }
}
