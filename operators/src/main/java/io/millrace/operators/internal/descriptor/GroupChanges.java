package io.millrace.operators.internal.descriptor;

import io.millrace.operators.internal.key.KeySelector;
import io.millrace.row.Field;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import java.util.List;

/**
 * The rows by which a {@code ReplacingAggregate} reports its groups' changes to an aggregate over its results. Each has
 * the group's key, and then these bits.
 */
public final class GroupChanges {
    /** The group is gone, whatever its result says. */
    public static final long GONE = 1;

    /** The cause is a time to live, not a row. */
    public static final long EXPIRY = 2;

    /** Marks the end of the changes from one cause. Such a row has no key. */
    public static final long END = 4;

    private GroupChanges() {}

    public static Schema schemaOf(List<Column> keys) {
        Schema.Builder schema = Schema.builder();
        for (int i = 0; i < keys.size(); i++) {
            schema.field("key " + (i + 1), keys.get(i).type());
        }
        return schema.int64("change").build();
    }

    public static KeySelector keying(Schema changes) {
        List<String> names = changes.fields().stream().map(Field::name).toList();
        return new KeySelector(changes, names.subList(0, names.size() - 1));
    }

    public static Column bits(Schema changes) {
        return Column.of(changes.field("change"));
    }
}
