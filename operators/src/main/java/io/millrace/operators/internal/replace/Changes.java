package io.millrace.operators.internal.replace;

import io.millrace.operators.internal.key.Keying;
import io.millrace.row.Field;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import java.util.List;

/** The rows in which a {@link ReplacingAggregate} tells one above it what became of a group: its key, and then these bits. */
public final class Changes {
    /** The group is gone, whatever its result says. */
    static final long GONE = 1;

    /** A time to live is the cause, and no row. */
    static final long EXPIRY = 2;

    /** It has no key, and follows all the changes of one cause. */
    static final long END = 4;

    private Changes() {}

    public static Schema schemaOf(List<Column> keys) {
        Schema.Builder schema = Schema.builder();
        for (int i = 0; i < keys.size(); i++) {
            schema.field("key " + (i + 1), keys.get(i).type());
        }
        return schema.int64("change").build();
    }

    public static Keying keying(Schema changes) {
        List<String> names = changes.fields().stream().map(Field::name).toList();
        return new Keying(changes, names.subList(0, names.size() - 1));
    }

    static Column bits(Schema changes) {
        return Column.of(changes.field("change"));
    }
}
