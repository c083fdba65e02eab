package io.millrace.connectors.jdbc.internal;

import io.millrace.connectors.api.ConnectionType;
import io.millrace.connectors.api.ConnectorFactory;
import io.millrace.connectors.api.ConnectorFactory.Ability;
import io.millrace.connectors.api.ConnectorOption;
import io.millrace.connectors.api.Endpoint;
import io.millrace.connectors.api.SourceRequest;
import io.millrace.engine.Sink;
import io.millrace.engine.Source;
import io.millrace.row.Schema;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** Databases, at a JDBC address or a named connection. */
public final class JdbcConnector implements ConnectorFactory {
    private static final String NOT_A_TABLE =
            "'table' and 'mode' are for a database's connection, and 'key' for that or a topic: leave them out for %s";

    private static final ConnectorOption<String> QUERY = ConnectorOption.text(
                    "query", "The database's query for that table.")
            .example("SELECT symbol, venue FROM listings")
            .flag(
                    "--table-query",
                    "NAME=SQL",
                    "The query for a --table of jdbc:... Default: all of the database's table NAME.")
            .ifMisused("a 'query' is for a database's connection: leave it out");

    private static final ConnectorOption<String> TABLE = ConnectorOption.text("table", "The database's table.")
            .example("candles")
            .flag("--output-table", "NAME", "The table for an --output of jdbc:...")
            .required("the results need a table in the database")
            .ifMisused(NOT_A_TABLE);

    private static final ConnectorOption<String> MODE = ConnectorOption.choice(
                    "mode", "Default: upsert with a key, and else insert.", "insert", "upsert", "update")
            .ifMisused(NOT_A_TABLE);

    @Override
    public String scheme() {
        return "jdbc";
    }

    @Override
    public String noun() {
        return "database";
    }

    @Override
    public String addressForm() {
        return "jdbc:postgresql://HOST/DATABASE";
    }

    @Override
    public Set<Ability> abilities() {
        return Set.of(Ability.TABLE, Ability.SINK);
    }

    @Override
    public int order() {
        return 2;
    }

    @Override
    public List<ConnectorOption<?>> sourceOptions() {
        return List.of(
                ConnectorOption.text("connection", "In place of a path, the database connection to read a table from."),
                QUERY);
    }

    @Override
    public List<ConnectorOption<?>> sinkOptions() {
        return List.of(
                ConnectorOption.text("connection", "In place of a path, the database connection to write to."),
                TABLE,
                MODE,
                ConnectorOption.KEY.ifMisused(NOT_A_TABLE));
    }

    @Override
    public Optional<ConnectionType> connectionType() {
        return Optional.of(new JdbcConnections());
    }

    /** An address names a whole database, which a job may both read and write. */
    @Override
    public Optional<String> identity(String address) {
        return Optional.empty();
    }

    @Override
    public Source source(Endpoint endpoint, SourceRequest request) throws IOException {
        String query = endpoint.get(QUERY)
                .orElse("SELECT * FROM \""
                        + request.name().toLowerCase(Locale.ROOT).replace("\"", "\"\"") + '"');
        return QuerySource.of(
                databaseOf(endpoint),
                query,
                request.declared().map(Schema::fields).orElse(List.of()),
                request.name(),
                request::reads);
    }

    @Override
    public Sink sink(Endpoint endpoint) {
        List<String> key = endpoint.get(ConnectorOption.KEY).orElse(List.of());
        String mode = endpoint.get(MODE).orElse(key.isEmpty() ? "insert" : "upsert");
        if (key.isEmpty() != mode.equals("insert")) {
            throw new IllegalArgumentException(
                    key.isEmpty()
                            ? "an " + mode + " finds rows by a key: name its fields"
                            : "an insert has no key: leave it out, or upsert");
        }
        return Sink.committingTo(new TableDestination(
                databaseOf(endpoint), TableName.parse(endpoint.get(TABLE).orElseThrow()), key, mode.equals("update")));
    }

    static JdbcDatabase databaseOf(Endpoint endpoint) {
        return JdbcDatabase.at(endpoint.address()).with(endpoint.client());
    }
}
