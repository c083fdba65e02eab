package io.millrace.connectors.jdbc.internal;

import io.millrace.row.Field;
import io.millrace.row.Schema;
import io.millrace.row.internal.NameMatcher;
import io.millrace.row.internal.Suggestions;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** A table that has been found to fit a stream's rows, or made for them. */
record TargetTable(
        TableName name, List<ColumnBinding> bindings, List<ColumnBinding> key, boolean isNew, boolean updatesOnly) {

    /** Finds and checks the table, or creates it. The caller commits. */
    static TargetTable prepare(
            Connection connection,
            boolean isPostgres,
            TableName given,
            Schema schema,
            List<Field> key,
            boolean updatesOnly)
            throws SQLException, IOException {
        Catalog catalog = new Catalog(connection);
        TableName placed = catalog.placed(given, isPostgres);
        Optional<TableName> found = catalog.find(placed);
        if (found.isEmpty() && updatesOnly) {
            throw new IOException(
                    "there is no table " + placed + " to update: correct its name, or insert or upsert the rows");
        }
        if (found.isEmpty()) {
            JdbcDatabase.execute(connection, definition(catalog, isPostgres, placed, schema, key));
        }
        TableName name = found.orElse(placed);
        List<JdbcColumn> columns = catalog.columnsOf(name);
        List<String> problems = new ArrayList<>();
        List<ColumnBinding> bindings = bind(schema, columns, updatesOnly, problems);
        List<ColumnBinding> keyed = bindings.stream()
                .filter(binding -> key.contains(binding.field()))
                .toList();
        Set<String> keyNames =
                keyed.stream().map(binding -> binding.column().name()).collect(Collectors.toSet());
        if (problems.isEmpty()
                && !updatesOnly
                && found.isPresent()
                && !key.isEmpty()
                && !hasKey(catalog, name, keyNames)) {
            problems.add("it has no primary key or unique index on just ("
                    + key.stream().map(Field::name).collect(Collectors.joining(", ")) + "), which an upsert needs");
        }
        if (!problems.isEmpty()) {
            throw new IOException("the table " + name + " doesn't fit the rows: " + String.join("; ", problems)
                    + ". Change the table or the query, or name a new table");
        }
        return new TargetTable(name, bindings, keyed, found.isEmpty(), updatesOnly);
    }

    /** PostgreSQL's driver gives the names in an index as SQL would write them. */
    private static boolean hasKey(Catalog catalog, TableName table, Set<String> names) throws SQLException {
        return catalog.keysOf(table).stream()
                .anyMatch(index -> index.size() == names.size()
                        && names.stream()
                                .allMatch(name -> index.contains(name) || index.contains(name.replace("\"", "\"\""))));
    }

    private static List<ColumnBinding> bind(
            Schema schema, List<JdbcColumn> columns, boolean updatesOnly, List<String> problems) {
        List<ColumnBinding> bindings = new ArrayList<>();
        List<JdbcColumn> free = new ArrayList<>(columns);
        for (Field field : schema.fields()) {
            Optional<JdbcColumn> column = NameMatcher.find(field.name(), columns, JdbcColumn::name)
                    .filter(each -> each.name().equals(field.name()) || !hasExactly(schema, each.name()))
                    .filter(free::remove);
            if (column.isPresent()) {
                ColumnBinding binding = new ColumnBinding(field, column.get());
                binding.mismatch().ifPresent(problems::add);
                bindings.add(binding);
            } else {
                problems.add("it has no column '" + field.name() + "'"
                        + Suggestions.closest(
                                        field.name(),
                                        columns.stream().map(JdbcColumn::name).toList())
                                .map(close -> " (but '" + close + "')")
                                .orElse(""));
            }
        }
        free.stream()
                .filter(column -> column.isRequired() && !updatesOnly)
                .forEach(column ->
                        problems.add("its column '" + column.name() + "' needs a value, and no field gives one"));
        return bindings;
    }

    private static boolean hasExactly(Schema schema, String name) {
        return schema.fields().stream().anyMatch(field -> field.name().equals(name));
    }

    private static String definition(
            Catalog catalog, boolean isPostgres, TableName table, Schema schema, List<Field> key) throws IOException {
        catalog.checkLength(table.name());
        List<String> parts = new ArrayList<>();
        for (Field field : schema.fields()) {
            catalog.checkLength(field.name());
            parts.add(catalog.quoted(field.name()) + " " + JdbcColumn.typeFor(field.type(), isPostgres));
        }
        if (!key.isEmpty()) {
            parts.add(key.stream()
                    .map(field -> catalog.quoted(field.name()))
                    .collect(Collectors.joining(", ", "PRIMARY KEY (", ")")));
        }
        return "CREATE TABLE " + catalog.quoted(table) + " (" + String.join(", ", parts) + ")";
    }
}
