package io.millrace.connectors.jdbc;

import io.millrace.connectors.jdbc.internal.JdbcDatabase;
import io.millrace.connectors.jdbc.internal.QuerySource;
import io.millrace.engine.ClientSettings;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Source;
import io.millrace.row.Field;
import io.millrace.row.Schema;
import java.io.IOException;
import java.util.List;

/**
 * How to load a {@linkplain Pipeline#table lookup table} from a query. A load that is cut off starts again from its first row, which a table
 * takes no harm from, and a stream would. Immutable: each method gives a changed copy, and any thread may use it.
 */
public final class JdbcLookup {
    private final JdbcDatabase database;
    private final String query;
    private final List<Field> declared;

    private JdbcLookup(JdbcDatabase database, String query, List<Field> declared) {
        this.database = database;
        this.query = query;
        this.declared = declared;
    }

    /** The rows of a query in the database's own SQL, which runs in a read-only transaction. */
    public static JdbcLookup of(String url, String query) {
        return new JdbcLookup(JdbcDatabase.at(url), query, List.of());
    }

    /** Passes properties to the driver, such as {@code user}, {@code password} and {@code sslmode}. */
    public JdbcLookup settings(ClientSettings settings) {
        return new JdbcLookup(database.with(settings), query, declared);
    }

    /** The types of some or all columns. The others follow from the database's. */
    public JdbcLookup schema(Schema schema) {
        return new JdbcLookup(database, query, schema.fields());
    }

    /**
     * Asks the database for the query's columns, and gives a source for one job. It holds no connection until that reads it.
     *
     * @throws IOException if the database can't be reached or refuses the query; the message is fit to show to a user
     */
    public Source open() throws IOException {
        return QuerySource.of(database, query, declared, "", field -> true);
    }
}
