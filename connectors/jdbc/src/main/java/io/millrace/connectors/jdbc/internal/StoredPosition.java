package io.millrace.connectors.jdbc.internal;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One writer's row in the table of positions, which lies beside the table that it writes. The connection's thread owns it. */
final class StoredPosition {
    private static final String TABLE = "millrace_positions";
    private static final String NONE = "";

    private final Connection connection;
    private final String table;
    private final String writer;
    private final String target;
    private String known = NONE;

    StoredPosition(Connection connection, TargetTable written, String writer) throws SQLException {
        Catalog catalog = new Catalog(connection);
        TableName wanted = new TableName(written.name().schema(), TABLE);
        Optional<TableName> found = catalog.find(wanted);
        this.connection = connection;
        this.table = catalog.quoted(found.orElse(wanted));
        this.writer = writer;
        this.target = written.name().name();
        if (found.isEmpty()) {
            JdbcDatabase.execute(
                    connection,
                    "CREATE TABLE " + table
                            + " (writer VARCHAR(500) NOT NULL, table_name VARCHAR(200) NOT NULL, reached VARCHAR(64) NOT NULL, PRIMARY KEY (writer, table_name))");
        } else if (written.isNew()) {
            run("DELETE FROM " + table + " WHERE writer = ? AND table_name = ?", writer, target);
        }
    }

    /** Its lock waits for any transaction that a dead connection has left on its way. */
    @Nullable
    String read() throws SQLException {
        try (PreparedStatement select = prepare(
                        "SELECT reached FROM " + table + " WHERE writer = ? AND table_name = ? FOR UPDATE",
                        writer,
                        target);
                ResultSet rows = select.executeQuery()) {
            if (rows.next()) {
                known = rows.getString(1);
            } else {
                run("INSERT INTO " + table + " (writer, table_name, reached) VALUES (?, ?, ?)", writer, target, NONE);
            }
        }
        return known.equals(NONE) ? null : known;
    }

    /** Only from where it was known to be, so that two writers can't both commit the same rows. After a failure, read it anew. */
    void moveTo(String position) throws SQLException {
        if (run(
                        "UPDATE " + table + " SET reached = ? WHERE writer = ? AND table_name = ? AND reached = ?",
                        position,
                        writer,
                        target,
                        known)
                != 1) {
            throw new SQLTransactionRollbackException("its row in " + TABLE + " has been changed by someone else");
        }
        known = position;
    }

    private int run(String sql, String... values) throws SQLException {
        try (PreparedStatement statement = prepare(sql, values)) {
            return statement.executeUpdate();
        }
    }

    private PreparedStatement prepare(String sql, String... values) throws SQLException {
        PreparedStatement statement = connection.prepareStatement(sql);
        for (int i = 0; i < values.length; i++) {
            statement.setString(i + 1, values[i]);
        }
        return statement;
    }
}
