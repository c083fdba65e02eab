package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the command's candles on real trades to DuckDB's. */
class MarketCandlesTest {

    private static final String CANDLES = """
            SELECT symbol, window_start() AS start, first_value(price) AS open, max(price) AS high, min(price) AS low,
              last_value(price) AS close, sum({size}) AS volume, sum(price*{size})/sum({size}) AS vwap
            FROM trades WHERE {size} > 0 GROUP BY symbol, TumblingWindow('1m') WITH ({time})""";

    private static final String DUCKDB_CANDLES = """
            SELECT symbol, epoch_ms(time_bucket(INTERVAL 1 MINUTE, t, TIMESTAMP '1970-01-01')) AS start,
              first(price ORDER BY t, n), max(price), min(price), last(price ORDER BY t, n), sum({size}), sum(price*{size})/sum({size})
            FROM (SELECT *, {time} AS t FROM {trades})
            WHERE {size} > 0 GROUP BY 1, 2 ORDER BY start, min(n)""";

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
            coinbase-trades.csv ; amount ; TIMESTAMP='timestamp'         ; timestamp::TIMESTAMP ; symbol STRING
            ibm-trades.csv      ; size   ; TIMESTAMP='ts', TIMEUNIT='ms' ; epoch_ms(ts)         ; symbol STRING
            ibm-trades.csv      ; size   ; TIMESTAMP='ts', TIMEUNIT='ms' ; epoch_ms(ts)         ; ts BIGINT, price DECIMAL(9, 4), size BIGINT
            """)
    void candlesEqualDuckDbs(String name, String size, String time, String duckTime, String schema)
            throws SQLException {
        Path file = MarketData.file(name);
        Ran ran = Ran.command(
                "run",
                CANDLES.replace("{size}", size).replace("{time}", time),
                file,
                "--schema",
                schema,
                "--output-format",
                "csv");
        assertThat(ran.err()).endsWith("0 late, 0 bad\n");
        List<String> candles = ran.out().lines().skip(1).toList();
        List<List<Object>> expected = MarketData.duckDb(DUCKDB_CANDLES
                .replace("{size}", size)
                .replace("{time}", duckTime)
                .replace("{trades}", MarketData.numbered(name)));
        assertThat(candles).hasSameSizeAs(expected).hasSizeGreaterThanOrEqualTo(60);
        IntStream.range(0, candles.size())
                .forEach(i -> assertSameCandle(candles.get(i).split(",", -1), expected.get(i)));
    }

    private static void assertSameCandle(String[] candle, List<Object> expected) {
        assertThat(candle)
                .hasSameSizeAs(expected)
                .startsWith(
                        (String) expected.get(0),
                        Instant.ofEpochMilli((Long) expected.get(1)).toString());
        for (int column = 2; column < candle.length; column++) {
            // Prices are picked, so they are equal. Sums of DOUBLEs depend a little on their order.
            double value = ((Number) expected.get(column)).doubleValue();
            assertThat(Double.parseDouble(candle[column]))
                    .as("column %d at %s", column, candle[1])
                    .isCloseTo(value, within(column < 6 ? 0 : 1e-12 * value));
        }
    }
}
