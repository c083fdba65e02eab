package io.millrace.engine.internal.label;

import io.millrace.row.Field;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * What users call the fields that a front end has named for itself. Labels are only shown, and are no part of a signature. Immutable.
 *
 * @param labels by the fields' own names
 * @param hidden the fields that mean nothing to a user
 */
public record FieldLabels(Map<String, String> labels, Set<String> hidden) {
    public static final FieldLabels NONE = new FieldLabels(Map.of(), Set.of());

    public String of(String field) {
        return labels.getOrDefault(field, field);
    }

    /** A row as a user is shown it; empty if all its fields are hidden. It may be the row itself. */
    public Optional<Row> show(Row row) {
        return equals(NONE) ? Optional.of(row) : copyOf(row, field -> true);
    }

    /** A copy of some of a row's fields under their labels; empty if there are none to show. */
    public Optional<Row> copyOf(Row row, Predicate<Field> isWanted) {
        List<Field> fields = row.schema().fields().stream()
                .filter(field -> !hidden.contains(field.name()) && isWanted.test(field))
                .toList();
        if (fields.isEmpty()) {
            return Optional.empty();
        }
        // An alias may be the name of one of the stream's own fields, which then gives way.
        Set<String> aliases = fields.stream()
                .filter(this::isRenamed)
                .map(field -> of(field.name()))
                .collect(Collectors.toSet());
        Map<String, Field> byLabel = new LinkedHashMap<>();
        for (Field field : fields) {
            String label = of(field.name());
            boolean givesWay = !isRenamed(field) && aliases.contains(label);
            if (!givesWay || !row.isNull(field)) {
                String free = label;
                for (int number = 2; byLabel.containsKey(free) || (givesWay && aliases.contains(free)); number++) {
                    free = label + " (" + number + ")";
                }
                byLabel.put(free, field);
            }
        }
        Schema.Builder schema = Schema.builder();
        byLabel.forEach((label, field) -> schema.field(label, field.type()));
        FlatRow copy = FlatRow.allocate(schema.build(), FlatRow.MAX_BYTES);
        byLabel.forEach((label, field) ->
                copy.putFrom(Column.of(copy.schema().field(label)), FlatRow.of(row), Column.of(field)));
        return Optional.of(copy.copy());
    }

    private boolean isRenamed(Field field) {
        return !of(field.name()).equals(field.name());
    }
}
