package io.millrace.connectors.jdbc.internal;

import io.millrace.row.internal.NameMatcher;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a database says of its tables, and how it quotes their names. The connection's thread owns it. */
final class Catalog {
    private static final Set<String> NO_TABLES = Set.of("INDEX", "PARTITIONED INDEX", "SEQUENCE", "TYPE");

    private final Connection connection;
    private final DatabaseMetaData meta;
    private final String quote;
    private final int maxNameBytes;

    Catalog(Connection connection) throws SQLException {
        this.connection = connection;
        this.meta = connection.getMetaData();
        this.quote = meta.getIdentifierQuoteString();
        this.maxNameBytes = meta.getMaxColumnNameLength();
    }

    String quoted(String name) {
        return quote + name.replace(quote, quote + quote) + quote;
    }

    String quoted(TableName table) {
        String schema = table.schema();
        return (schema == null ? "" : quoted(schema) + ".") + quoted(table.name());
    }

    /** PostgreSQL would cut a long name short, and then not find it. */
    void checkLength(String name) throws IOException {
        if (maxNameBytes > 0 && name.getBytes(StandardCharsets.UTF_8).length > maxNameBytes) {
            throw new IOException("the name '" + name + "' is past the database's limit of " + maxNameBytes
                    + " bytes: give a shorter one, for a column with AS");
        }
    }

    /** The name with its schema, as the database writes that. PostgreSQL looks along a path of them. */
    TableName placed(TableName table, boolean isPostgres) throws SQLException {
        String given = table.schema();
        if (given == null) {
            for (String schema : isPostgres ? searchPath() : List.<String>of()) {
                if (find(new TableName(schema, table.name())).isPresent()) {
                    return new TableName(schema, table.name());
                }
            }
            return new TableName(connection.getSchema(), table.name());
        }
        List<String> schemas = new ArrayList<>();
        try (ResultSet rows = meta.getSchemas()) {
            while (rows.next()) {
                schemas.add(rows.getString("TABLE_SCHEM"));
            }
        }
        return new TableName(NameMatcher.find(given, schemas, name -> name).orElse(given), table.name());
    }

    /** A {@link #placed} table as the database writes it, if it is there. */
    Optional<TableName> find(TableName table) throws SQLException {
        List<TableName> tables = new ArrayList<>();
        try (ResultSet rows = meta.getTables(connection.getCatalog(), pattern(table.schema()), "%", null)) {
            while (rows.next()) {
                if (!NO_TABLES.contains(String.valueOf(rows.getString("TABLE_TYPE")))) {
                    tables.add(new TableName(table.schema(), rows.getString("TABLE_NAME")));
                }
            }
        }
        return NameMatcher.find(table.name(), tables, TableName::name);
    }

    List<JdbcColumn> columnsOf(TableName table) throws SQLException {
        List<JdbcColumn> columns = new ArrayList<>();
        try (ResultSet rows =
                meta.getColumns(connection.getCatalog(), pattern(table.schema()), pattern(table.name()), "%")) {
            while (rows.next()) {
                boolean isGenerated = "YES".equals(rows.getString("IS_GENERATEDCOLUMN"));
                boolean isFilled = isGenerated
                        || "YES".equals(rows.getString("IS_AUTOINCREMENT"))
                        || rows.getString("COLUMN_DEF") != null;
                columns.add(new JdbcColumn(
                        rows.getString("COLUMN_NAME"),
                        rows.getInt(rows.getInt("DATA_TYPE") == Types.DISTINCT ? "SOURCE_DATA_TYPE" : "DATA_TYPE"),
                        rows.getString("TYPE_NAME"),
                        rows.getInt("COLUMN_SIZE"),
                        rows.getInt("DECIMAL_DIGITS"),
                        rows.getInt("NULLABLE") == DatabaseMetaData.columnNoNulls && !isFilled,
                        isGenerated));
            }
        }
        return columns;
    }

    /** The columns of each unique index that covers all rows. */
    Collection<Set<String>> keysOf(TableName table) throws SQLException {
        Map<String, Set<String>> keys = new HashMap<>();
        try (ResultSet rows = meta.getIndexInfo(connection.getCatalog(), table.schema(), table.name(), true, true)) {
            while (rows.next()) {
                if (rows.getString("COLUMN_NAME") != null && rows.getString("FILTER_CONDITION") == null) {
                    keys.computeIfAbsent(rows.getString("INDEX_NAME"), name -> new HashSet<>())
                            .add(rows.getString("COLUMN_NAME"));
                }
            }
        }
        return keys.values();
    }

    private List<String> searchPath() throws SQLException {
        List<String> schemas = new ArrayList<>();
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("SELECT unnest(current_schemas(false))")) {
            while (rows.next()) {
                schemas.add(rows.getString(1));
            }
        }
        return schemas;
    }

    private @Nullable String pattern(@Nullable String name) throws SQLException {
        String escape = meta.getSearchStringEscape();
        return name == null
                ? null
                : name.replace(escape, escape + escape)
                        .replace("_", escape + "_")
                        .replace("%", escape + "%");
    }
}
