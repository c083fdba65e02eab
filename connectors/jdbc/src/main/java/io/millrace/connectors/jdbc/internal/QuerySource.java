package io.millrace.connectors.jdbc.internal;

import io.millrace.engine.Source;
import io.millrace.row.BadRowException;
import io.millrace.row.Field;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A query's rows, for a lookup table. After an outage or a crash it gives them again from the first, since a result has no order to resume in. */
public final class QuerySource implements Source {
    private static final int FETCH_ROWS = 10_000;
    private static final String READ_ONLY = "25006";

    private final JdbcDatabase database;
    private final String query;
    private final ResultFields fields;
    private volatile @Nullable Connection connection;
    private @Nullable ResultSet rows;
    private long position;

    private QuerySource(JdbcDatabase database, String query, ResultFields fields) {
        this.database = database;
        this.query = query;
        this.fields = fields;
    }

    public static QuerySource of(JdbcDatabase database, String query, List<Field> declared) throws IOException {
        Connection connection = null;
        try {
            connection = database.connect();
            return new QuerySource(
                    database, query, ResultFields.of(prepare(connection, query).getMetaData(), declared));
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
    public boolean resumeAfter(long journaled) {
        return true;
    }

    @Override
    public boolean next(RowWriter row) throws IOException {
        try {
            if (rows == null) {
                Connection open = database.connect();
                connection = open;
                rows = prepare(open, query).executeQuery();
                position = 0;
            }
            if (!rows.next()) {
                close();
                return false;
            }
            position++;
            fields.read(rows, row);
            return true;
        } catch (BadRowException unfit) {
            throw new BadRowException(describe(position) + ": " + unfit.getMessage(), unfit.rowText());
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
        return position;
    }

    @Override
    public String describe(long at) {
        return "row " + at + " of the query in " + database;
    }

    @Override
    public void close() {
        JdbcDatabase.close(connection);
        connection = null;
    }

    private static PreparedStatement prepare(Connection connection, String query) throws SQLException {
        connection.setReadOnly(true);
        PreparedStatement statement = connection.prepareStatement(query);
        statement.setFetchSize(FETCH_ROWS);
        return statement;
    }
}
