package io.millrace.connectors.jdbc.internal;

import io.millrace.row.BadRowException;
import io.millrace.row.Row;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The batched statement that puts rows into a table, or changes those that it has. The connection's thread owns it, and closing that closes it. */
final class WriteStatement {
    private final TargetTable table;
    private final boolean isPostgres;
    private final List<ColumnBinding> parameters;
    private final PreparedStatement statement;
    private boolean warnedOfTimes;

    /** The values of a key's last row, and how many rows it had. */
    private record Change(List<@Nullable Object> values, int rows) {}

    WriteStatement(Connection connection, boolean isPostgres, TargetTable table) throws SQLException {
        this.table = table;
        this.isPostgres = isPostgres;
        Catalog catalog = new Catalog(connection);
        boolean updates = table.updatesOnly();
        this.parameters = updates
                ? Stream.concat(besideKey().stream(), table.key().stream()).toList()
                : table.bindings();
        this.statement = connection.prepareStatement(
                updates ? update(catalog, "?") : insert(catalog, "VALUES (" + repeated("?") + ")"));
        if (isPostgres) {
            // This runs nothing, and finds what no list of columns shows, such as a missing right.
            JdbcDatabase.execute(
                    connection,
                    "EXPLAIN "
                            + (updates
                                    ? update(catalog, "NULL")
                                    : insert(catalog, "SELECT " + repeated("NULL") + " WHERE false")));
        }
    }

    /** It commits nothing, and gives the number of rows that an update found nothing for. */
    long execute(Iterable<Row> rows) throws SQLException {
        List<Change> changes = changesOf(rows);
        for (Change change : changes) {
            for (int i = 0; i < parameters.size(); i++) {
                ColumnBinding binding = parameters.get(i);
                Object value = change.values.get(binding.field().index());
                binding.bind(statement, i + 1, table.updatesOnly() ? binding.comparable(value) : value, isPostgres);
            }
            statement.addBatch();
        }
        int[] counts = statement.executeBatch();
        return table.updatesOnly()
                ? IntStream.range(0, counts.length)
                        .mapToLong(i -> counts[i] == 0 ? changes.get(i).rows : 0)
                        .sum()
                : 0;
    }

    /** Of a key's rows only the last, since one statement may not change a row twice. */
    private List<Change> changesOf(Iterable<Row> rows) {
        Map<Object, Change> byKey = new LinkedHashMap<>();
        for (Row row : rows) {
            List<@Nullable Object> values = new ArrayList<>();
            for (ColumnBinding binding : table.bindings()) {
                values.add(binding.valueOf(row));
                if (!warnedOfTimes && binding.cuts(row)) {
                    warnedOfTimes = true;
                    JdbcDatabase.LOG.log(
                            System.Logger.Level.WARNING,
                            "the times in '" + binding.column().name() + "' of " + table.name()
                                    + " are cut to microseconds: to keep nanoseconds, write them as numbers");
                }
            }
            byKey.merge(
                    table.key().isEmpty() ? byKey.size() : keyOf(values),
                    new Change(values, 1),
                    (earlier, later) -> new Change(later.values, earlier.rows + 1));
        }
        return List.copyOf(byKey.values());
    }

    private List<Object> keyOf(List<@Nullable Object> values) {
        List<Object> key = new ArrayList<>();
        for (ColumnBinding binding : table.key()) {
            Object value = values.get(binding.field().index());
            if (value == null) {
                throw new BadRowException("its key '" + binding.column().name()
                        + "' is NULL, which matches no row: filter such rows out, or use coalesce()");
            }
            key.add(value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value);
        }
        return key;
    }

    private String repeated(String value) {
        return String.join(", ", Collections.nCopies(table.bindings().size(), value));
    }

    private List<ColumnBinding> besideKey() {
        return table.bindings().stream()
                .filter(binding -> !table.key().contains(binding))
                .toList();
    }

    private String update(Catalog catalog, String value) {
        UnaryOperator<String> equation = name -> name + " = " + value;
        return "UPDATE " + catalog.quoted(table.name()) + " SET " + each(names(catalog, besideKey()), equation, ", ")
                + " WHERE " + each(names(catalog, table.key()), equation, " AND ");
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
