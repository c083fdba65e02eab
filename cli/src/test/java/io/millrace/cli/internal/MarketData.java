package io.millrace.cli.internal;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/** The real market data, and DuckDB to say what it should give. */
final class MarketData {
    private static final Path FOLDER = Path.of(System.getProperty("millrace.data", "data"));

    private MarketData() {}

    /** A file of it. The test is skipped if that is absent. */
    static Path file(String name) {
        Path file = FOLDER.resolve(name);
        assumeTrue(Files.exists(file), "no market data at " + file + "; set -Dmillrace.data=FOLDER");
        return file;
    }

    /** A table of a CSV file's rows, with their place in the file as n. */
    static String numbered(String name) {
        return "(SELECT *, row_number() OVER () AS n FROM read_csv('"
                + file(name).toString().replace("'", "''") + "'))";
    }

    static List<List<Object>> duckDb(String sql) throws SQLException {
        Properties settings = new Properties();
        settings.putAll(
                Map.of("autoinstall_known_extensions", "false", "autoload_known_extensions", "false", "threads", "1"));
        try (Connection duck = DriverManager.getConnection("jdbc:duckdb:", settings);
                Statement statement = duck.createStatement()) {
            statement.execute("SET TimeZone = 'UTC'");
            ResultSet results = statement.executeQuery(sql);
            List<List<Object>> rows = new ArrayList<>();
            while (results.next()) {
                List<Object> row = new ArrayList<>();
                for (int column = 1; column <= results.getMetaData().getColumnCount(); column++) {
                    row.add(results.getObject(column));
                }
                rows.add(row);
            }
            return rows;
        }
    }
}
