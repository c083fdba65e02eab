package io.millrace.connectors.jdbc.internal;

import io.millrace.row.Field;
import io.millrace.row.Schema;
import io.millrace.row.internal.NameMatcher;
import io.millrace.row.internal.Suggestions;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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
        PostgresCatalog postgres = new PostgresCatalog(connection, catalog.quoted(name));
        List<JdbcColumn> told = catalog.columnsOf(name);
        List<TargetColumn> columns = isPostgres
                ? postgres.resolve(told)
                : told.stream().map(TargetColumn::of).toList();
        List<String> problems = new ArrayList<>();
        List<ColumnBinding> bindings = new ArrayList<>();
        columnsOf(schema, columns, updatesOnly, problems).forEach((field, column) -> {
            ColumnBinding binding = new ColumnBinding(field, column, key.contains(field), isPostgres);
            binding.mismatch().ifPresent(problems::add);
            bindings.add(binding);
        });
        List<ColumnBinding> keyed =
                bindings.stream().filter(ColumnBinding::isKey).toList();
        if (problems.isEmpty() && !updatesOnly && found.isPresent() && !key.isEmpty()) {
            Set<String> names =
                    keyed.stream().map(binding -> binding.column().name()).collect(Collectors.toSet());
            String lacking = "it has no primary key or unique index on just ("
                    + key.stream().map(Field::name).collect(Collectors.joining(", ")) + "), which an upsert needs";
            if (isPostgres) {
                postgres.obstacleToUpsert(names, lacking).ifPresent(problems::add);
            } else if (!catalog.keysOf(name).contains(names)) {
                problems.add(lacking);
            }
        }
        if (!problems.isEmpty()) {
            throw new IOException("the table " + name + " doesn't fit the rows: " + String.join("; ", problems)
                    + ". Change the table or the query, or name a new table");
        }
        return new TargetTable(name, bindings, keyed, found.isEmpty(), updatesOnly);
    }

    private static Map<Field, TargetColumn> columnsOf(
            Schema schema, List<TargetColumn> columns, boolean updatesOnly, List<String> problems) {
        Map<Field, TargetColumn> found = new LinkedHashMap<>();
        List<TargetColumn> free = new ArrayList<>(columns);
        for (Field field : schema.fields()) {
            Optional<TargetColumn> column = NameMatcher.find(field.name(), columns, TargetColumn::name)
                    .filter(each -> each.name().equals(field.name()) || !hasExactly(schema, each.name()))
                    .filter(free::remove);
            if (column.isPresent()) {
                found.put(field, column.get());
            } else {
                problems.add("it has no column '" + field.name() + "'"
                        + Suggestions.closest(
                                        field.name(),
                                        columns.stream().map(TargetColumn::name).toList())
                                .map(close -> " (but '" + close + "')")
                                .orElse(""));
            }
        }
        free.stream()
                .filter(column -> column.column().isRequired() && !updatesOnly)
                .forEach(column ->
                        problems.add("its column '" + column.name() + "' needs a value, and no field gives one"));
        return found;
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
