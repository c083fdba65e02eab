package io.millrace.connectors.postgres.internal.table;

import io.millrace.engine.Changes;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import io.millrace.row.internal.NameMatcher;
import io.millrace.row.internal.Suggestions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The fields that a capture gives, which stay the same for a job's life. Immutable.
 *
 * @param input the source's name in the pipeline
 * @param schema that of the changes
 * @param first the table as it was when the fields were chosen
 * @param isRead whether the pipeline may read a field. One that it doesn't is NULL wherever it can't be given.
 */
public record CapturedFields(
        CaptureAddress address, String input, Schema schema, PostgresTable first, Predicate<String> isRead) {

    /**
     * What a pipeline wants of the table.
     *
     * @param recorded the fields that its journal has; none at a first start
     * @param named the fields that it surely reads
     */
    public record Wanted(
            String input,
            List<Field> declared,
            List<Field> recorded,
            List<String> named,
            Predicate<String> isRead,
            Consumer<String> warnings) {}

    /** A journal's fields keep their places and types. A column that has come since follows them, if it is read. */
    public static CapturedFields of(CaptureAddress address, PostgresTable table, Wanted wanted) throws IOException {
        Map<String, FieldType> types = new LinkedHashMap<>();
        wanted.recorded.forEach(field -> types.put(field.name(), field.type()));
        for (PostgresColumn column : table.columns()) {
            if (column.isGenerated()) {
                leaveOut(address, column, wanted);
            } else if (wanted.recorded.isEmpty() || wanted.isRead.test(column.name())) {
                types.putIfAbsent(column.name(), column.fieldType());
            }
        }
        for (Field field : wanted.declared) {
            PostgresColumn column = NameMatcher.find(field.name(), table.columns(), PostgresColumn::name)
                    .orElseThrow(() -> CaptureChecks.refusal(
                            address,
                            "it has no column '" + field.name() + "'. "
                                    + Suggestions.hint(field.name(), types.keySet(), "columns")));
            if (!column.canBeReadAs(field.type())) {
                throw CaptureChecks.refusal(
                        address,
                        "its column '" + column.name() + "' is " + column.spelledType() + ", and can't be read as "
                                + field.type() + ": convert it in the query");
            }
            types.put(column.name(), field.type());
        }
        if (address.isLog() && types.containsKey(Changes.KIND)) {
            throw CaptureChecks.refusal(
                    address,
                    "a log adds the field '" + Changes.KIND + "', and it has a column of that name: rename the column");
        }
        Schema.Builder own = Schema.builder();
        types.forEach(own::field);
        return new CapturedFields(
                address,
                wanted.input,
                address.isLog() ? Changes.logOf(own.build()) : Changes.tableOf(own.build()),
                table,
                wanted.isRead);
    }

    /** The fields that its pipeline reads, and the other's does not. */
    public List<String> readBeyond(CapturedFields other) {
        return Changes.of(schema).orElseThrow().table().fields().stream()
                .map(Field::name)
                .filter(isRead.and(other.isRead.negate()))
                .toList();
    }

    /** Finds each field's column in the table as it is now, and refuses a change that the job can't follow. */
    public TableLayout in(PostgresTable table) throws IOException {
        if (table.id() != first.id()) {
            throw CaptureChecks.refusal(
                    address,
                    "another table has taken its name while the job ran: start the job again to read that one");
        }
        List<TableLayout.Bound> bound = new ArrayList<>();
        for (Field own : Changes.of(schema).orElseThrow().table().fields()) {
            Field field = schema.field(own.name());
            PostgresColumn column = table.column(field.name())
                    .filter(each -> !each.isGenerated())
                    .orElse(null);
            boolean reads = isRead.test(field.name());
            if (column != null && fits(column, field)) {
                bound.add(new TableLayout.Bound(field, column, reads));
            } else if (reads) {
                throw CaptureChecks.refusal(
                        address,
                        "its column '" + field.name() + "' "
                                + (column == null
                                        ? "has been dropped or renamed"
                                        : "has become " + column.spelledType() + ", and the job has it as "
                                                + field.type())
                                + ": undo that, start the job again with a query that does without the column, or start over with a new journal");
            }
        }
        return new TableLayout(input, table, bound);
    }

    /** A number that gets more digits or places still fits, and each value is checked. A column that turns into another kind of thing does not. */
    private boolean fits(PostgresColumn column, Field field) {
        return column.canBeReadAs(field.type())
                && first.column(column.name())
                        .filter(before ->
                                before.fieldType().kind() == column.fieldType().kind())
                        .isPresent();
    }

    private static void leaveOut(CaptureAddress address, PostgresColumn column, Wanted wanted) throws IOException {
        String problem = "column '" + column.name() + "' is generated, and the server sends no changes of it";
        if (Stream.concat(wanted.named.stream(), wanted.declared.stream().map(Field::name))
                .anyMatch(column.name()::equalsIgnoreCase)) {
            throw CaptureChecks.refusal(address, "its " + problem + ": compute it in the query");
        }
        if (wanted.isRead.test(column.name())) {
            wanted.warnings.accept("in " + address.table() + ", the " + problem + ", so it is left out");
        }
    }
}
