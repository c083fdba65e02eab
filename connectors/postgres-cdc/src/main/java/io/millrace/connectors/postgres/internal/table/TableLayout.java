package io.millrace.connectors.postgres.internal.table;

import io.millrace.row.Field;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.stream.Stream;

/** Which column of a table gives each field, at one time. A field with no column is NULL. Immutable. */
public record TableLayout(String input, PostgresTable table, List<Bound> fields) {

    /** A field and its column. */
    public record Bound(Field field, PostgresColumn column, boolean isRead) {
        /** Times and numbers have a range, and text can be too long for a row. */
        boolean mayNotFit() {
            return switch (field.type().kind()) {
                case BOOLEAN -> false;
                case BIGINT, DOUBLE -> !field.type().equals(column.fieldType());
                default -> true;
            };
        }
    }

    /** Those of the fields and of the key. */
    public List<String> columnNames() {
        return Stream.concat(fields.stream().map(bound -> bound.column.name()), table.key().stream())
                .distinct()
                .toList();
    }

    /**
     * A hash of all that can change the rows with no event in the WAL, so that only a new snapshot shows it. A partition is attached, detached
     * and truncated in that way. A value that does not fit its field is NULL only while nothing reads it. Journals store the hash.
     */
    public int digest() {
        StringJoiner all = new StringJoiner("\0").add(table.id() + " " + table.key());
        for (Bound bound : fields) {

            all.add(bound.column.name()).add(bound.field.type().toString()).add(bound.column.version());
            all.add(String.valueOf(bound.isRead && bound.mayNotFit()));
        }
        if (table.isPartitioned()) {
            table.members().forEach(member -> all.add(Long.toString(member.file())));
        }
        return (int) UUID.nameUUIDFromBytes(all.toString().getBytes(StandardCharsets.UTF_8))
                .getLeastSignificantBits();
    }
}
