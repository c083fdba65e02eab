package io.millrace.connectors.jdbc.internal;

import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One writer's row in the table of positions, which lies beside the table that it writes. The connection's thread owns it. */
final class StoredPosition {
    private static final String TABLE = "millrace_positions";
    private static final String NONE = "";

    /** In place of a position, in the row of a mark. */
    private static final String MARK = "mark";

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
            // All that is recorded is of a table that has been dropped.
            run("DELETE FROM " + table + " WHERE table_name = ? AND (writer = ? OR reached = ?)", target, writer, MARK);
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

    /** Each writer has rows of its own, so that none waits for another's transaction. */
    void mark(Set<String> marks) throws SQLException {
        for (String mark : marks) {
            String own = mark + " " + UUID.nameUUIDFromBytes(writer.getBytes(StandardCharsets.UTF_8));
            run("DELETE FROM " + table + " WHERE writer = ? AND table_name = ?", own, target);
            run("INSERT INTO " + table + " (writer, table_name, reached) VALUES (?, ?, ?)", own, target, MARK);
        }
    }

    /** Whether any writer has left one of these marks for a table. */
    static boolean hasMark(Connection connection, TableName written, Set<String> marks) throws SQLException {
        Catalog catalog = new Catalog(connection);
        Optional<TableName> positions = catalog.find(new TableName(written.schema(), TABLE));
        if (positions.isEmpty()) {
            return false;
        }
        try (PreparedStatement select = connection.prepareStatement(
                "SELECT 1 FROM " + catalog.quoted(positions.get()) + " WHERE table_name = ? AND writer LIKE ?")) {
            select.setString(1, written.name());
            for (String mark : marks) {
                select.setString(2, mark + " %");
                try (ResultSet rows = select.executeQuery()) {
                    if (rows.next()) {
                        return true;
                    }
                }
            }
            return false;
        }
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
