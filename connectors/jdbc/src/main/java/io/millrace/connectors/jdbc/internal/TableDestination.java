package io.millrace.connectors.jdbc.internal;

import io.millrace.engine.Destination;
import io.millrace.row.BadRowException;
import io.millrace.row.Field;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Writes rows or a table's changes to a table, and their position in the same transaction. */
public final class TableDestination implements Destination {
    /** What PostgreSQL says to the loser where two make one table at once, as jobs that start together do. */
    private static final Set<String> MADE_MEANWHILE = Set.of("23505", "42P07", "42710");

    /** Two different keys may be one to the database, as where a column ignores letter case. Halving then writes them in turn. */
    private static final String ROW_CHANGED_TWICE = "21000";

    private static final String NOT_PERMITTED = "42501";
    private static final int WARNING_FACTOR = 10;

    private final JdbcDatabase database;
    private final TableName table;
    private final List<String> key;
    private final boolean updatesOnly;
    private final TransactionGuard transactions;
    private final AtomicLong unmatchedRows = new AtomicLong();
    private long warnedRows;
    private @Nullable Connection connection;
    private @Nullable WriteStatement writes;
    private @Nullable StoredPosition stored;

    public TableDestination(JdbcDatabase database, TableName table, List<String> key) {
        this(database, table, key, false);
    }

    /** With {@code updatesOnly}, it changes or deletes the rows that the key finds, and inserts none. */
    public TableDestination(JdbcDatabase database, TableName table, List<String> key, boolean updatesOnly) {
        this.database = database.onPrimary();
        this.transactions = TransactionGuard.ofWriter(database);
        this.table = table;
        this.key = key;
        this.updatesOnly = updatesOnly;
    }

    /** The rows that had nothing to update, since this start. Any thread may ask. */
    public long unmatchedRows() {
        return unmatchedRows.get();
    }

    @Override
    public List<String> key(Schema schema) {
        return key;
    }

    @Override
    public @Nullable String connect(Schema schema, @Nullable String writer) throws IOException {
        List<Field> keyFields;
        try {
            keyFields = key.stream().map(schema::field).distinct().toList();
        } catch (IllegalArgumentException e) {
            throw new IOException("can't key the table " + table + ": " + e.getMessage(), e);
        }
        if (updatesOnly
                && (keyFields.isEmpty() || keyFields.size() == schema.fields().size())) {
            throw new IOException("can't update the table " + table
                    + (keyFields.isEmpty()
                            ? " with no key: name the fields that find a row"
                            : ": every field is in the key, so select one to set too"));
        }
        for (int attempt = 1; ; attempt++) {
            try {
                return prepare(schema, keyFields, writer);
            } catch (SQLException e) {
                disconnect();
                if (attempt == 3 || !MADE_MEANWHILE.contains(String.valueOf(e.getSQLState()))) {
                    throw database.failure("open the table " + table, e);
                }
            }
        }
    }

    @Override
    public void write(Iterable<Row> rows, @Nullable String position) throws IOException {
        try {
            Connection open = Objects.requireNonNull(connection);
            transactions.begin(open);
            if (position != null) {
                Objects.requireNonNull(stored).moveTo(position);
            }
            long unmatched = Objects.requireNonNull(writes).execute(rows);
            transactions.commit(open);
            if (unmatchedRows.addAndGet(unmatched) >= WARNING_FACTOR * warnedRows) {
                warnOfUnmatched();
            }
        } catch (BadRowException unfit) {
            throw refusal(String.valueOf(unfit.getMessage()));
        } catch (SQLException e) {
            if (JdbcDatabase.isOfARow(e) || ROW_CHANGED_TWICE.equals(e.getSQLState())) {
                throw refusal(database.reason(e));
            }
            throw database.failure("write the table " + table, e);
        }
    }

    @Override
    public void mark(Set<String> marks) throws IOException {
        try {
            transactions.begin(Objects.requireNonNull(connection));
            Objects.requireNonNull(stored).mark(marks);
        } catch (SQLException e) {
            throw database.failure("write the table " + table, e);
        }
    }

    /** With a key, a row that comes again only takes its own place. */
    @Override
    public Optional<String> findMarked(Set<String> marks) throws IOException {
        return key.isEmpty() ? findRows(marks) : Optional.empty();
    }

    /** The rows that it only updates are another writer's. */
    @Override
    public Optional<String> findRows() throws IOException {
        return updatesOnly ? Optional.empty() : findRows(null);
    }

    /** With no marks, any rows count. */
    private Optional<String> findRows(@Nullable Set<String> marks) throws IOException {
        try (Connection open = database.connect()) {
            transactions.connected(open);
            Catalog catalog = new Catalog(open);
            Optional<TableName> found = catalog.find(catalog.placed(table, database.isPostgres()));
            return found.isPresent()
                            && (marks == null || StoredPosition.hasMark(open, found.get(), marks))
                            && !isEmpty(open, catalog.quoted(found.get()))
                    ? Optional.of("the table " + table)
                    : Optional.empty();
        } catch (SQLException e) {
            throw database.failure("open the table " + table, e);
        }
    }

    @Override
    public void disconnect() {
        warnOfUnmatched();
        JdbcDatabase.close(connection);
        connection = null;
    }

    private @Nullable String prepare(Schema schema, List<Field> keyFields, @Nullable String writer)
            throws SQLException, IOException {
        Connection open = database.connect();
        connection = open;
        transactions.connected(open);
        TargetTable prepared = TargetTable.prepare(open, database.isPostgres(), table, schema, keyFields, updatesOnly);
        writes = new WriteStatement(open, database.isPostgres(), prepared);
        stored = writer == null ? null : new StoredPosition(open, prepared, writer);
        String position = stored == null ? null : stored.read();
        transactions.commit(open);
        return position;
    }

    /** A table that the job may only add to is taken to have its rows still. */
    private static boolean isEmpty(Connection open, String quoted) throws SQLException {
        try (Statement select = open.createStatement()) {
            select.setMaxRows(1);
            try (ResultSet rows = select.executeQuery("SELECT 1 FROM " + quoted)) {
                return !rows.next();
            }
        } catch (SQLException e) {
            if (NOT_PERMITTED.equals(e.getSQLState())) {
                return false;
            }
            throw e;
        }
    }

    private void warnOfUnmatched() {
        if (unmatchedRows() > warnedRows) {
            warnedRows = unmatchedRows();
            JdbcDatabase.LOG.log(
                    System.Logger.Level.WARNING,
                    "the table " + table + " had nothing to update for " + warnedRows
                            + (warnedRows == 1 ? " row" : " rows") + " so far, by the key (" + String.join(", ", key)
                            + "): an upsert would insert such rows");
        }
    }

    private BadRowException refusal(String reason) {
        return new BadRowException("the table " + table + " won't take the row: " + reason);
    }
}
