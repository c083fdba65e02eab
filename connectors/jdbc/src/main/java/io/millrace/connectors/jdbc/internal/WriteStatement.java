package io.millrace.connectors.jdbc.internal;

import io.millrace.row.Row;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The statements that put rows into a table, change them and delete them. The connection's thread owns it, and closing that closes it. */
final class WriteStatement {
    /** The most statements and parameters for one text. PostgreSQL's driver takes 65,535 parameters. */
    private static final int SCRIPT_STATEMENTS = 256;

    private static final int SCRIPT_PARAMETERS = 30_000;

    private final Connection connection;
    private final TargetTable table;
    private final boolean isPostgres;
    private final RowChanges changes;
    private final List<ColumnBinding> parameters;
    private final String writeSql;
    private final String deleteSql;

    WriteStatement(Connection connection, boolean isPostgres, TargetTable table) throws SQLException {
        this.connection = connection;
        this.table = table;
        this.isPostgres = isPostgres;
        this.changes = new RowChanges(connection, table);
        Catalog catalog = new Catalog(connection);
        boolean updates = table.updatesOnly();
        this.parameters = updates
                ? Stream.concat(besideKey().stream(), table.key().stream()).toList()
                : table.bindings();
        this.writeSql = updates ? update(catalog, "?", "?") : insert(catalog, "VALUES (" + repeated("?") + ")");
        // The rows of a table that is only updated are not ours, so a delete takes back just the values that were set.
        this.deleteSql = updates
                ? update(catalog, "NULL", "?")
                : "DELETE FROM " + catalog.quoted(table.name()) + whereKey(catalog, "?");
        if (isPostgres) {
            // This runs nothing, and finds what no list of columns shows, such as a missing right.
            JdbcDatabase.execute(
                    connection,
                    "EXPLAIN "
                            + (updates
                                    ? update(catalog, "NULL", "NULL")
                                    : insert(catalog, "SELECT " + repeated("NULL") + " WHERE false")));
        }
    }

    /** It commits nothing, and gives the number of rows that an update found nothing for. */
    long execute(Iterable<Row> rows) throws SQLException {
        List<RowChange> all = changes.of(rows);
        int scriptSize = Math.max(1, Math.min(SCRIPT_STATEMENTS, SCRIPT_PARAMETERS / parameters.size()));
        long unmatched = 0;
        for (int from = 0; from < all.size(); ) {
            int to = from + 1;
            while (to < all.size() && all.get(to).isDelete() == all.get(from).isDelete()) {
                to++;
            }
            // A batch has one statement, so each short run of deletes or of other rows would cost a round trip.
            boolean isScript = isPostgres && to < all.size() && to - from < scriptSize;
            List<RowChange> part = all.subList(from, isScript ? Math.min(from + scriptSize, all.size()) : to);
            int[] counts = isScript ? runScript(part) : runBatch(part);
            for (int i = 0; table.updatesOnly() && i < counts.length; i++) {
                unmatched +=
                        counts[i] == 0 && !part.get(i).isDelete() ? part.get(i).rows() : 0;
            }
            from += part.size();
        }
        return unmatched;
    }

    private int[] runBatch(List<RowChange> alike) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sqlOf(alike.get(0)))) {
            for (RowChange change : alike) {
                bind(statement, 1, change);
                statement.addBatch();
            }
            return statement.executeBatch();
        }
    }

    private int[] runScript(List<RowChange> mixed) throws SQLException {
        try (PreparedStatement script =
                connection.prepareStatement(mixed.stream().map(this::sqlOf).collect(Collectors.joining(";")))) {
            int index = 1;
            for (RowChange change : mixed) {
                index = bind(script, index, change);
            }
            script.execute();
            int[] counts = new int[mixed.size()];
            for (int i = 0; i < counts.length; i++) {
                counts[i] = script.getUpdateCount();
                script.getMoreResults();
            }
            return counts;
        }
    }

    private String sqlOf(RowChange change) {
        return change.isDelete() ? deleteSql : writeSql;
    }

    /** Gives the index of the next parameter. */
    private int bind(PreparedStatement statement, int first, RowChange change) throws SQLException {
        int index = first;
        for (ColumnBinding binding : change.isDelete() ? table.key() : parameters) {
            Object value = change.valueOf(binding);
            binding.bind(statement, index++, binding.isKey() ? binding.comparable(value) : value);
        }
        return index;
    }

    private String repeated(String value) {
        return String.join(", ", Collections.nCopies(table.bindings().size(), value));
    }

    private List<ColumnBinding> besideKey() {
        return table.bindings().stream().filter(binding -> !binding.isKey()).toList();
    }

    private String update(Catalog catalog, String value, String keyValue) {
        return "UPDATE " + catalog.quoted(table.name()) + " SET "
                + each(names(catalog, besideKey()), name -> name + " = " + value, ", ") + whereKey(catalog, keyValue);
    }

    /** PostgreSQL has no equality for a domain over an enum, but for the enum. The index still serves. */
    private String whereKey(Catalog catalog, String value) {
        return table.key().stream()
                .map(binding -> {
                    String name = catalog.quoted(binding.column().name());
                    String base = binding.target().domainBase();
                    return (base == null ? name : "CAST(" + name + " AS " + base + ")") + " = " + value;
                })
                .collect(Collectors.joining(" AND ", " WHERE ", ""));
    }

    private String insert(Catalog catalog, String values) {
        List<String> all = names(catalog, table.bindings());
        List<String> key = names(catalog, table.key());
        List<String> others = names(catalog, besideKey());
        String target = catalog.quoted(table.name());
        String columns = " (" + String.join(", ", all) + ")";
        if (key.isEmpty()) {
            return "INSERT INTO " + target + columns + " " + values;
        }
        if (isPostgres) {
            return "INSERT INTO " + target + columns + " " + values + " ON CONFLICT (" + String.join(", ", key)
                    + ") DO "
                    + (others.isEmpty()
                            ? "NOTHING"
                            : "UPDATE SET " + each(others, name -> name + " = EXCLUDED." + name, ", "));
        }
        return "MERGE INTO " + target + " t USING (" + values + ") s" + columns + " ON ("
                + each(key, name -> "t." + name + " = s." + name, " AND ") + ")"
                + (others.isEmpty()
                        ? ""
                        : " WHEN MATCHED THEN UPDATE SET " + each(others, name -> name + " = s." + name, ", "))
                + " WHEN NOT MATCHED THEN INSERT" + columns + " VALUES (" + each(all, name -> "s." + name, ", ") + ")";
    }

    private static List<String> names(Catalog catalog, List<ColumnBinding> bindings) {
        return bindings.stream()
                .map(binding -> catalog.quoted(binding.column().name()))
                .toList();
    }

    private static String each(List<String> names, UnaryOperator<String> form, String separator) {
        return names.stream().map(form).collect(Collectors.joining(separator));
    }
}
