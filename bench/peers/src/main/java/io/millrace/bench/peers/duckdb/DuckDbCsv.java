package io.millrace.bench.peers.duckdb;

import static java.util.Objects.requireNonNullElse;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Properties;

/** Times one query over a file in DuckDB, on one thread. */
public final class DuckDbCsv {
    private DuckDbCsv() {}

    /**
     * The arguments are a file and a query. The file is bound to the query's one {@code ?}, as in {@code FROM read_csv(?)}.
     * Prints the nanoseconds from preparing the query to reading its last value, the number of rows, and the sum of the last
     * column, rounded to a whole number. A NULL adds nothing.
     */
    public static void main(String[] args) throws SQLException {
        if (args.length != 2) {
            throw new IllegalArgumentException(
                    "got " + args.length + " arguments: give FILE and SQL, with ? for the file");
        }
        Properties settings = new Properties();
        settings.setProperty("threads", "1");
        settings.setProperty("autoinstall_known_extensions", "false");
        settings.setProperty("autoload_known_extensions", "false");
        try (Connection connection = DriverManager.getConnection("jdbc:duckdb:", settings)) {
            long startNs = System.nanoTime();
            try (PreparedStatement query = connection.prepareStatement(args[1])) {
                query.setString(1, args[0]);
                try (ResultSet result = query.executeQuery()) {
                    int columns = result.getMetaData().getColumnCount();
                    long rows = 0;
                    BigDecimal sum = BigDecimal.ZERO;
                    while (result.next()) {
                        for (int column = 1; column < columns; column++) {
                            result.getObject(column);
                        }
                        sum = sum.add(requireNonNullElse(result.getBigDecimal(columns), BigDecimal.ZERO));
                        rows++;
                    }
                    long tookNs = System.nanoTime() - startNs;
                    System.out.println(tookNs + " " + rows + " " + sum.setScale(0, RoundingMode.HALF_UP));
                }
            }
        }
    }
}
