package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.Iterator;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the command's candles on real trades to DuckDB's. */
class MarketDataTest {
    private static final Path DATA = Path.of(System.getProperty("millrace.data", "data"));

    private static final String CANDLES = """
            SELECT symbol, window_start() AS start, first_value(price) AS open, max(price) AS high, min(price) AS low,
              last_value(price) AS close, sum({size}) AS volume, sum(price*{size})/sum({size}) AS vwap
            FROM trades WHERE {size} > 0 GROUP BY symbol, TumblingWindow('1m') WITH ({time})""";

    private static final String DUCKDB_CANDLES = """
            SELECT symbol, epoch_ms(time_bucket(INTERVAL 1 MINUTE, t, TIMESTAMP '1970-01-01')) AS start,
              first(price ORDER BY t, n), max(price), min(price), last(price ORDER BY t, n), sum({size}), sum(price*{size})/sum({size})
            FROM (SELECT *, {time} AS t, row_number() OVER () AS n FROM read_csv('{file}'))
            WHERE {size} > 0 GROUP BY 1, 2 ORDER BY start, min(n)""";

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
            coinbase-trades.csv ; amount ; TIMESTAMP='timestamp'         ; timestamp::TIMESTAMP ; symbol STRING
            ibm-trades.csv      ; size   ; TIMESTAMP='ts', TIMEUNIT='ms' ; epoch_ms(ts)         ; symbol STRING
            ibm-trades.csv      ; size   ; TIMESTAMP='ts', TIMEUNIT='ms' ; epoch_ms(ts)         ; ts BIGINT, price DECIMAL(9, 4), size BIGINT
            """)
    void candlesEqualDuckDbs(String name, String size, String time, String duckTime, String schema)
            throws SQLException {
        Path file = DATA.resolve(name);
        assumeTrue(Files.exists(file), "no market data at " + file + "; set -Dmillrace.data=FOLDER");
        Ran ran = Ran.command(
                "run",
                CANDLES.replace("{size}", size).replace("{time}", time),
                file,
                "--schema",
                schema,
                "--output-format",
                "csv");
        assertThat(ran.err()).endsWith("0 late, 0 bad\n");
        Iterator<String> candles = ran.out().lines().skip(1).iterator();

        Properties settings = new Properties();
        settings.putAll(
                Map.of("autoinstall_known_extensions", "false", "autoload_known_extensions", "false", "threads", "1"));
        try (Connection duck = DriverManager.getConnection("jdbc:duckdb:", settings);
                Statement statement = duck.createStatement()) {
            statement.execute("SET TimeZone = 'UTC'");
            ResultSet expected = statement.executeQuery(DUCKDB_CANDLES
                    .replace("{size}", size)
                    .replace("{time}", duckTime)
                    .replace("{file}", file.toString().replace("'", "''")));
            int compared = 0;
            while (expected.next()) {
                assertSameCandle(candles.next().split(",", -1), expected);
                compared++;
            }
            assertThat(candles).isExhausted();
            assertThat(compared).isGreaterThanOrEqualTo(60);
        }
    }

    private static void assertSameCandle(String[] candle, ResultSet expected) throws SQLException {
        assertThat(candle[0]).isEqualTo(expected.getString(1));
        assertThat(Instant.parse(candle[1])).isEqualTo(Instant.ofEpochMilli(expected.getLong(2)));
        for (int column = 2; column < candle.length; column++) {
            // Prices are picked, so they are equal. Sums of DOUBLEs depend a little on their order.
            double value = expected.getDouble(column + 1);
            assertThat(Double.parseDouble(candle[column]))
                    .as("column %d at %s", column, candle[1])
                    .isCloseTo(value, within(column < 6 ? 0 : 1e-12 * value));
        }
    }
}
