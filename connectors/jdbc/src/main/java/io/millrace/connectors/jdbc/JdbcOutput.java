package io.millrace.connectors.jdbc;

import io.millrace.connectors.jdbc.internal.JdbcDatabase;
import io.millrace.connectors.jdbc.internal.TableDestination;
import io.millrace.connectors.jdbc.internal.TableName;
import io.millrace.engine.ClientSettings;
import io.millrace.engine.Sink;
import java.util.List;

/** How to write rows to a table. Immutable: each method gives a changed copy, and any thread may use it. */
public final class JdbcOutput {
    private final JdbcDatabase database;
    private final TableName table;
    private final List<String> key;

    private JdbcOutput(JdbcDatabase database, TableName table, List<String> key) {
        this.database = database;
        this.table = table;
        this.key = key;
    }

    /**
     * Inserts into a table, which is made if it is missing.
     *
     * @param table its name, or {@code schema.name}; a part that holds a dot goes in double quotes
     */
    public static JdbcOutput of(String url, String table) {
        return new JdbcOutput(JdbcDatabase.at(url), TableName.parse(table), List.of());
    }

    /** Passes properties to the driver, such as {@code user}, {@code password} and {@code sslmode}. */
    public JdbcOutput settings(ClientSettings settings) {
        return new JdbcOutput(database.with(settings), table, key);
    }

    /** Upserts: a row replaces the one that has its values in these fields. A delete in a table's changes removes it. */
    public JdbcOutput key(String... fields) {
        return new JdbcOutput(database, table, List.of(fields));
    }

    /**
     * A sink for one stream. It connects and checks the table as the job starts. If that has a journal it writes exactly once, by a position in the
     * table {@code millrace_positions}, and else at least once.
     */
    public Sink sink() {
        return Sink.committingTo(new TableDestination(database, table, key));
    }
}
