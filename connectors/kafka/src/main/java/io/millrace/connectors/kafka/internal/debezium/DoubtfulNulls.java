package io.millrace.connectors.kafka.internal.debezium;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds the NULLs in an update that may be none. PostgreSQL leaves out a large value that is unchanged, and Debezium has an {@link UnavailableValue}
 * only for text, bytes and some arrays. For any other array, and for a record such as a geometry, it sends NULL. Its schemas don't tell the two
 * kinds of array apart. One thread owns it.
 */
final class DoubtfulNulls {
    /** PostgreSQL moves the largest value out of a row for as long as the row's values take more than this. */
    private static final int ROW_BYTES = 1950;

    private static final int SCALAR_BYTES = 24;

    /** The longest value that it never moves is a name. */
    private static final int NAME_BYTES = 64;

    /** Where no schema says so, the columns that have had an array or a record. */
    private final Set<String> nested = new HashSet<>();

    /** Whether the last update had the old row, as each has under REPLICA IDENTITY FULL. */
    private boolean hadOldRow;

    interface Listener {
        /** The arguments are those of {@link Changes#doubtfulNull}. */
        void onNull(Field field, int smallBytes, boolean needsEarlierRow);
    }

    void observe(ChangeEvent event) {
        hadOldRow = event.op() == ChangeEvent.Op.UPDATE ? event.before().isObject() : hadOldRow;
        if (event.isOfPostgres() && event.row().meaning() == ConnectType.Meaning.UNKNOWN) {
            for (Map.Entry<String, JsonNode> column : event.after().properties()) {
                if (column.getValue().isContainerNode()) {
                    nested.add(column.getKey());
                }
            }
        }
    }

    /** For an update, or the create that gives a row another key. {@code fields} gives null for a column that nothing reads. */
    void find(ChangeEvent event, Function<String, @Nullable Field> fields, Listener listener) {
        if (!event.isOfPostgres()) {
            return;
        }
        for (Map.Entry<String, JsonNode> column : event.after().properties()) {
            // Debezium takes an unchanged value from the old row, if that has it.
            Field field = column.getValue().isNull() && !event.before().hasNonNull(column.getKey())
                    ? fields.apply(column.getKey())
                    : null;
            ConnectType type = event.row().member(column.getKey());
            if (field != null && mayLackMark(type, field)) {
                // With no schema, a column of text may be a bit string, which only an earlier value can show.
                boolean isOfSuchType = type.meaning() != ConnectType.Meaning.UNKNOWN
                        || nested.contains(column.getKey())
                        || field.type().equals(FieldType.JSON);
                listener.onNull(field, smallBytesIn(event.after()), isOfSuchType && !hadOldRow);
            }
        }
    }

    private static boolean mayLackMark(ConnectType type, Field field) {
        return switch (type.meaning()) {
            case NESTED, BITS -> true;
            case VARIABLE_DECIMAL, UNKNOWN ->
                switch (field.type().kind()) {
                    case STRING, BYTES, JSON -> true;
                    default -> false;
                };
            default -> false;
        };
    }

    /** A value that is moved is the largest that is left, so all the others that may be long are no longer than it. */
    private static int smallBytesIn(JsonNode row) {
        int scalars = (int) row.valueStream()
                .filter(value -> value.isNumber() || value.isBoolean())
                .count();
        int share = (ROW_BYTES - scalars * SCALAR_BYTES) / (row.size() - scalars);
        return share < NAME_BYTES ? 0 : share;
    }
}
