package io.millrace.connectors.jdbc.internal;

import io.millrace.row.BadRowException;
import io.millrace.row.Row;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The batched statement that puts rows into a table. The connection's thread owns it, and closing that closes it. */
final class Inserts {
    private final Table table;
    private final boolean isPostgres;
    private final PreparedStatement statement;
    private boolean warnedOfTimes;

    Inserts(Connection connection, boolean isPostgres, Table table) throws SQLException {
        this.table = table;
        this.isPostgres = isPostgres;
        Catalog catalog = new Catalog(connection);
        this.statement = connection.prepareStatement(sql(catalog, "VALUES (" + repeated("?") + ")"));
        if (isPostgres) {
            // This runs nothing, and finds what no list of columns shows, such as a missing right.
            Database.execute(connection, "EXPLAIN " + sql(catalog, "SELECT " + repeated("NULL") + " WHERE false"));
        }
    }

    /** It commits nothing. */
    void execute(Iterable<Row> rows) throws SQLException {
        List<Binding> bindings = table.bindings();
        for (List<@Nullable Object> values : valuesOf(rows)) {
            for (int i = 0; i < bindings.size(); i++) {
                bindings.get(i).bind(statement, i + 1, values.get(i), isPostgres);
            }
            statement.addBatch();
        }
        statement.executeBatch();
    }

    /** Of a key's rows only the last, since one statement may not change a row twice. */
    private Collection<List<@Nullable Object>> valuesOf(Iterable<Row> rows) {
        Map<Object, List<@Nullable Object>> byKey = new LinkedHashMap<>();
        for (Row row : rows) {
            List<@Nullable Object> values = new ArrayList<>();
            for (Binding binding : table.bindings()) {
                values.add(binding.valueOf(row));
                if (!warnedOfTimes && binding.cuts(row)) {
                    warnedOfTimes = true;
                    Database.LOG.log(
                            System.Logger.Level.WARNING,
                            "the times in '" + binding.column().name() + "' of " + table.name()
                                    + " are cut to microseconds: to keep nanoseconds, write them as numbers");
                }
            }
            byKey.put(table.key().isEmpty() ? byKey.size() : keyOf(values), values);
        }
        return byKey.values();
    }

    private List<Object> keyOf(List<@Nullable Object> values) {
        List<Object> key = new ArrayList<>();
        for (Binding binding : table.key()) {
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

    private String sql(Catalog catalog, String values) {
        List<String> all = names(catalog, table.bindings());
        List<String> key = names(catalog, table.key());
        List<String> others = all.stream().filter(name -> !key.contains(name)).toList();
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

    private static List<String> names(Catalog catalog, List<Binding> bindings) {
        return bindings.stream()
                .map(binding -> catalog.quoted(binding.column().name()))
                .toList();
    }

    private static String each(List<String> names, UnaryOperator<String> form, String separator) {
        return names.stream().map(form).collect(Collectors.joining(separator));
    }
}
