package io.millrace.engine.internal.trace;

import io.millrace.row.Field;
import io.millrace.row.Row;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Rows' values in a form that can be compared across steps and versions, by the fields' names. */
public final class RowContent {
    private RowContent() {}

    public static Map<String, @Nullable Object> of(Row row) {
        return of(row, row.schema().fields());
    }

    public static Map<String, @Nullable Object> of(Row row, List<? extends Field> fields) {
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        fields.forEach(field -> values.put(field.name(), valueOf(row, field)));
        return values;
    }

    /** Keys that a step takes for one are equal. */
    public static List<@Nullable Object> keyOf(Row row, List<? extends Field> fields) {
        List<@Nullable Object> key = new ArrayList<>();
        fields.forEach(field -> key.add(valueOf(row, field)));
        return key;
    }

    /** Whether no field that both have differs. */
    public static boolean agree(Map<String, @Nullable Object> some, Map<String, @Nullable Object> others) {
        return some.entrySet().stream()
                .allMatch(entry -> !others.containsKey(entry.getKey())
                        || Objects.equals(entry.getValue(), others.get(entry.getKey())));
    }

    private static @Nullable Object valueOf(Row row, Field field) {
        Object value = row.value(field);
        if (value instanceof Double number) {
            return number + 0.0; // -0.0 becomes 0.0.
        }
        return value instanceof byte[] bytes
                ? ByteBuffer.wrap(bytes)
                : value instanceof BigDecimal exact ? exact.stripTrailingZeros() : value;
    }
}
