package io.millrace.connectors.jdbc.internal;

import io.millrace.connectors.jdbc.internal.unfit.LossyFields;
import io.millrace.engine.Source;
import io.millrace.row.BadRowException;
import io.millrace.row.Field;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A query's rows, for a lookup table. After an outage or a crash it gives them again from the first, since a result has no order to resume in. */
public final class QuerySource implements Source {
    private static final int FETCH_ROWS = 10_000;
    private static final String CURSOR = "millrace_rows";
    private static final String DECLARE =
            "SET LOCAL cursor_tuple_fraction = 1; DECLARE " + CURSOR + " NO SCROLL CURSOR FOR ";
    private static final String FETCH = "FETCH " + FETCH_ROWS + " FROM " + CURSOR;
    private static final String READ_ONLY = "25006";

    private final JdbcDatabase database;
    private final String query;
    private final ResultFields fields;
    private final String name;
    private final LossyFields unread;
    private final TransactionGuard transactions;
    private volatile @Nullable Connection connection;
    private @Nullable ResultSet rows;
    private long rowNumber;

    private QuerySource(
            JdbcDatabase database, String query, ResultFields fields, String name, Predicate<String> isRead) {
        this.database = database;
        this.query = query;
        this.fields = fields;
        this.name = name;
        this.unread = new LossyFields(name, fields.schema(), isRead);
        this.transactions = TransactionGuard.ofReader(database);
    }

    /**
     * Asks the database for the query's columns.
     *
     * @param name the table's in the pipeline, for messages
     * @param isRead whether the pipeline may read a field
     */
    public static QuerySource of(
            JdbcDatabase database, String query, List<Field> declared, String name, Predicate<String> isRead)
            throws IOException {
        Connection connection = null;
        try {
            connection = database.connect();
            PreparedStatement select = prepare(connection, TransactionGuard.ofReader(database), database, query);
            ResultSetMetaData columns = database.isPostgres()
                    ? declare(select).executeQuery("FETCH 0 FROM " + CURSOR).getMetaData()
                    : select.getMetaData();
            return new QuerySource(database, query, ResultFields.of(columns, declared), name, isRead);
        } catch (SQLException e) {
            throw database.failure("run the table's query", e);
        } finally {
            JdbcDatabase.close(connection);
        }
    }

    @Override
    public Schema schema() {
        return fields.schema();
    }

    @Override
    public boolean resumeAfter(long journaled) throws IOException {
        unread.resumeAfter(journaled);
        return true;
    }

    @Override
    public boolean mayRepeatRecords() {
        return true;
    }

    @Override
    public boolean startsOver() {
        return true;
    }

    @Override
    public void checkStandIn(Source running) throws IOException {
        if (running instanceof QuerySource loaded) {
            unread.resumeAfter(loaded.position());
        }
    }

    @Override
    public boolean next(RowWriter row) throws IOException {
        try {
            ResultSet current = advance();
            if (current == null) {
                close();
                return false;
            }
            rowNumber++;
            read(current, row);
            return true;
        } catch (BadRowException unfit) {
            throw new BadRowException(unfit.diagnostic().prefixed(describe(rowNumber) + ": "), unfit.rowText())
                    .withPlainCause(unfit.plainCause());
        } catch (SQLException e) {
            rows = null;
            close();
            IOException failure = database.failure("run the table's query", e);
            // For a sink this state means a standby, which passes.
            throw READ_ONLY.equals(e.getSQLState())
                    ? new IOException(failure.getMessage(), failure.getCause())
                    : failure;
        }
    }

    @Override
    public long position() {
        return unread.positionOf(rowNumber);
    }

    @Override
    public String describe(long at) {
        return "row " + LossyFields.rowOf(at) + " of the query in " + database;
    }

    @Override
    public void close() {
        JdbcDatabase.close(connection);
        connection = null;
    }

    /** The result, at its next row; null after the last. */
    private @Nullable ResultSet advance() throws SQLException {
        ResultSet current = rows == null ? begin() : rows;
        if (database.isPostgres() && current.getRow() == FETCH_ROWS) {
            current = current.getStatement().executeQuery(FETCH);
        }
        rows = current;
        return current.next() ? current : null;
    }

    private ResultSet begin() throws SQLException {
        Connection open = database.connect();
        connection = open;
        rowNumber = 0;
        PreparedStatement select = prepare(open, transactions, database, query);
        if (database.isPostgres()) {
            return declare(select).executeQuery(FETCH);
        }
        select.setFetchSize(FETCH_ROWS);
        return select.executeQuery();
    }

    private void read(ResultSet current, RowWriter row) throws SQLException {
        List<Field> unfit;
        try {
            unfit = fields.read(current, row);
        } catch (BadRowException tooLarge) {
            throw new BadRowException(
                            tooLarge.getMessage() + "; or leave the column out of the table's query",
                            fields.textOf(current))
                    .withPlainCause("the row is past the size limit");
        }
        for (Field field : unfit) {
            if (!unread.excuse(field)) {
                throw fields.refusal(current, field, name);
            }
        }
    }

    /** To describe a query, PostgreSQL's driver would leave a named statement in a pooler's session, to clash with the next. So it gets a cursor. */
    private static PreparedStatement prepare(
            Connection connection, TransactionGuard transactions, JdbcDatabase database, String query)
            throws SQLException {
        connection.setReadOnly(true);
        transactions.connected(connection);
        return connection.prepareStatement(database.isPostgres() ? DECLARE + query : query);
    }

    /** Opens the cursor, and gives a statement to fetch from it with. */
    private static Statement declare(PreparedStatement cursor) throws SQLException {
        cursor.execute();
        return cursor.getConnection().createStatement();
    }
}
