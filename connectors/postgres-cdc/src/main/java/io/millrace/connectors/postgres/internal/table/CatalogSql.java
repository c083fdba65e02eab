package io.millrace.connectors.postgres.internal.table;

import io.millrace.connectors.jdbc.internal.JdbcDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Short statements on a connection that commits each by itself. */
public final class CatalogSql {

    /** Makes a value of the row that a result stands at. */
    public interface Reader<T> {
        T read(ResultSet row) throws SQLException;
    }

    private CatalogSql() {}

    public static Connection connect(JdbcDatabase database, Map<String, String> fixedSettings) throws SQLException {
        Connection connection = database.connect(fixedSettings);
        connection.setAutoCommit(true);
        return connection;
    }

    public static <T> List<T> query(Connection connection, String sql, Reader<T> reader, Object... values)
            throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < values.length; i++) {
                statement.setObject(i + 1, values[i]);
            }
            try (ResultSet rows = statement.executeQuery()) {
                List<T> all = new ArrayList<>();
                while (rows.next()) {
                    all.add(reader.read(rows));
                }
                return all;
            }
        }
    }

    public static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    public static void close(@Nullable Connection connection) {
        try {
            if (connection != null) {
                connection.close();
            }
        } catch (SQLException e) {
            System.getLogger("io.millrace.connectors.postgres")
                    .log(System.Logger.Level.DEBUG, "a connection was broken before its close: " + e.getSQLState());
        }
    }

    public static String quoted(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    static List<String> texts(ResultSet row, int column) throws SQLException {
        return List.of((String[]) row.getArray(column).getArray());
    }
}
