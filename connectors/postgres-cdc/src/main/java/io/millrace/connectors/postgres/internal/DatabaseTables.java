package io.millrace.connectors.postgres.internal;

import io.millrace.connectors.api.BorrowedConnections;
import io.millrace.connectors.api.Endpoint;
import io.millrace.connectors.jdbc.internal.JdbcDatabase;
import io.millrace.connectors.postgres.internal.table.CaptureAddress;
import io.millrace.connectors.postgres.internal.table.CatalogSql;
import io.millrace.connectors.postgres.internal.table.PostgresTable;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The tables of each named database, at {@code /dev/postgres-cdc/NAME/tables/}. */
final class DatabaseTables implements BorrowedConnections {

    @Override
    public String lender() {
        return "jdbc";
    }

    @Override
    public String folder() {
        return "tables";
    }

    @Override
    public Endpoint endpointOf(Endpoint connection, String item) {
        return new Endpoint(
                CaptureAddress.of(connection.address(), item),
                databaseOf(connection).settings());
    }

    @Override
    public List<String> list(Endpoint connection, Duration timeout) throws IOException {
        JdbcDatabase database = databaseOf(connection);
        String seconds = Long.toString(Math.max(1, timeout.toSeconds()));
        try (Connection open =
                CatalogSql.connect(database, Map.of("loginTimeout", seconds, "socketTimeout", seconds))) {
            return PostgresTable.names(open).stream()
                    .map(name -> name.replace("%", "%25").replace("/", "%2F").replace("?", "%3F"))
                    .toList();
        } catch (SQLException e) {
            throw database.failure("list the tables", e);
        }
    }

    private static JdbcDatabase databaseOf(Endpoint connection) {
        return JdbcDatabase.at(connection.address()).with(connection.client());
    }
}
