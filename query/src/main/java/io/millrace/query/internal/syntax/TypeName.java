package io.millrace.query.internal.syntax;

import io.millrace.row.FieldType;
import io.millrace.row.internal.Suggestions;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * A type as a query or a flag names it.
 *
 * @param isDate whether it is DATE, which is a TIMESTAMP at the start of a day
 */
public record TypeName(FieldType type, boolean isDate) {
    private static final Map<FieldType, List<String>> NAMES = Map.of(
            FieldType.BOOLEAN, List.of("BOOLEAN", "BOOL"),
            FieldType.BIGINT, List.of("BIGINT", "INT", "INTEGER", "INT32", "INT64", "LONG", "SMALLINT", "TINYINT"),
            FieldType.DOUBLE, List.of("DOUBLE", "FLOAT", "FLOAT64", "REAL"),
            FieldType.TIMESTAMP, List.of("TIMESTAMP", "TIMESTAMPTZ", "TIMESTAMP_LTZ", "DATETIME", "DATE"),
            FieldType.STRING, List.of("STRING", "VARCHAR", "TEXT", "CHAR"),
            FieldType.BYTES, List.of("BYTES", "BLOB", "VARBINARY"),
            FieldType.JSON, List.of("JSON"));

    /**
     * Reads a name in any letter case, and the numbers in its brackets. The size of a text or a time changes nothing.
     *
     * @throws IllegalArgumentException if they name no type
     */
    public static TypeName of(String written, List<Integer> sizes) {
        String name = written.toUpperCase(Locale.ROOT);
        if (name.equals("DECIMAL") || name.equals("NUMERIC") || name.equals("NUMBER")) {
            if (sizes.isEmpty()) {
                throw new IllegalArgumentException("DECIMAL needs its digits and its scale, like DECIMAL(18, 4)");
            }
            int scale = sizes.size() == 1 ? 0 : sizes.get(1);
            return new TypeName(
                    name.equals("NUMBER")
                            ? FieldType.number(sizes.get(0), scale)
                            : FieldType.decimal(sizes.get(0), scale),
                    false);
        }
        FieldType type = NAMES.entrySet().stream()
                .filter(entry -> entry.getValue().contains(name))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("there is no type " + Span.quote(written) + ". "
                        + Suggestions.hint(
                                name,
                                Arrays.stream(FieldType.Kind.values())
                                        .map(Enum::name)
                                        .toList(),
                                "types")));
        if (sizes.size() > (type.equals(FieldType.STRING) || type.equals(FieldType.TIMESTAMP) ? 1 : 0)) {
            throw new IllegalArgumentException(name + " takes no size: leave out what is in brackets");
        }
        return new TypeName(type, name.equals("DATE"));
    }

    public static TypeName of(Identifier name, List<Integer> sizes) {
        try {
            return of(name.text(), sizes);
        } catch (IllegalArgumentException e) {
            throw new ValidationException(name.span(), String.valueOf(e.getMessage()));
        }
    }

    /**
     * The type of a column that has MASKED after this one.
     *
     * @throws IllegalArgumentException unless that is STRING
     */
    public static FieldType masked(FieldType declared) {
        if (!declared.equals(FieldType.STRING)) {
            throw new IllegalArgumentException(
                    "a " + declared + " can't be MASKED, since its token is text: declare the field STRING MASKED");
        }
        return FieldType.MASKED_STRING;
    }
}
