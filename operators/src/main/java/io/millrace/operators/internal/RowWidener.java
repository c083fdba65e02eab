package io.millrace.operators.internal;

import io.millrace.row.Field;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** Turns rows that were stored under one schema into rows of a later one, field by field by name. One thread owns it. */
public final class RowWidener {
    private final Column[] sources;
    private final Column[] targets;
    private final FlatRow widened;
    private final boolean changesNothing;

    /** A field that only {@code to} has is NULL. The schemas have no {@link #clash}. */
    public RowWidener(Schema from, Schema to) {
        Map<String, Field> byName = byName(to);
        this.sources = Arrays.stream(Column.allOf(from))
                .filter(column -> byName.containsKey(column.name()))
                .toArray(Column[]::new);
        this.targets = Arrays.stream(sources)
                .map(column -> Column.of(to.field(column.name())))
                .toArray(Column[]::new);
        this.widened = FlatRow.allocate(to, FlatRow.MAX_BYTES);
        this.changesNothing = from.equals(to);
    }

    /** Widens rows of any earlier schema. Each is valid until the next call. */
    public static UnaryOperator<FlatRow> to(Schema schema) {
        Map<Schema, RowWidener> bySchema = new HashMap<>();
        return row -> row.schema().equals(schema)
                ? row
                : bySchema.computeIfAbsent(row.schema(), from -> new RowWidener(from, schema))
                        .widen(row);
    }

    /** Describes the first field that has another type in {@code to} or, if {@code allMustStay}, is missing there. */
    public static Optional<String> clash(Schema from, Schema to, boolean allMustStay) {
        Map<String, Field> byName = byName(to);
        for (Field old : from.fields()) {
            Field now = byName.get(old.name());
            if (now == null ? allMustStay : !now.type().equals(old.type())) {
                return Optional.of("the field '" + old.name() + "' was " + old.type() + " and is now "
                        + (now == null ? "gone" : now.type()));
            }
        }
        return Optional.empty();
    }

    /** The widened row, valid until the next call and only while {@code row} is. */
    public FlatRow widen(FlatRow row) {
        if (changesNothing) {
            return row;
        }
        widened.reset();
        for (int i = 0; i < sources.length; i++) {
            widened.putFrom(targets[i], row, sources[i]);
        }
        return widened;
    }

    private static Map<String, Field> byName(Schema schema) {
        return schema.fields().stream().collect(Collectors.toMap(Field::name, field -> field));
    }
}
