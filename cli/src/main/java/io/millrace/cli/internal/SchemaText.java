package io.millrace.cli.internal;

import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import io.millrace.row.internal.Suggestions;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the columns of {@code --schema}, such as {@code ts TIMESTAMP, `unit price` DECIMAL(18, 4)}. */
final class SchemaText {
    private static final Pattern COLUMN = Pattern.compile(
            "\\G\\s*+(?:`((?:[^`]|``)++)`|([^\\s,`]++))\\s++(\\w++)\\s*+(?:\\(\\s*+(\\d{1,4})\\s*+(?:,\\s*+(\\d{1,4})\\s*+)?\\))?\\s*+(?:,\\s*+|$)");
    private static final Map<String, FieldType> TYPES = Map.ofEntries(
            Map.entry("BOOLEAN", FieldType.BOOLEAN),
            Map.entry("BIGINT", FieldType.BIGINT),
            Map.entry("INT", FieldType.BIGINT),
            Map.entry("INTEGER", FieldType.BIGINT),
            Map.entry("DOUBLE", FieldType.DOUBLE),
            Map.entry("TIMESTAMP", FieldType.TIMESTAMP),
            Map.entry("STRING", FieldType.STRING),
            Map.entry("VARCHAR", FieldType.STRING),
            Map.entry("TEXT", FieldType.STRING),
            Map.entry("BYTES", FieldType.BYTES),
            Map.entry("JSON", FieldType.JSON));

    private SchemaText() {}

    static Schema parse(String text) {
        try {
            Schema.Builder schema = Schema.builder();
            Matcher column = COLUMN.matcher(text);
            int end = 0;
            while (column.find()) {
                schema.field(
                        column.group(1) == null
                                ? column.group(2)
                                : column.group(1).replace("``", "`"),
                        type(column));
                end = column.end();
            }
            if (end < text.length()) {
                throw new IllegalArgumentException(
                        "can't read '" + text.substring(end)
                                + "': write each column as a name and a type, like 'ts TIMESTAMP, `unit price` DECIMAL(18, 4)'");
            }
            return schema.build();
        } catch (IllegalArgumentException e) {
            throw new UsageException("--schema: " + e.getMessage());
        }
    }

    private static FieldType type(Matcher column) {
        String name = column.group(3).toUpperCase(Locale.ROOT);
        boolean sized = column.group(4) != null;
        if (name.equals("DECIMAL")) {
            if (!sized) {
                throw new IllegalArgumentException("DECIMAL needs its digits and its scale, like DECIMAL(18, 4)");
            }
            return FieldType.decimal(
                    Integer.parseInt(column.group(4)), column.group(5) == null ? 0 : Integer.parseInt(column.group(5)));
        }
        FieldType type = TYPES.get(name);
        if (type == null) {
            throw new IllegalArgumentException("there is no type '" + column.group(3) + "'. "
                    + Suggestions.hint(
                            name,
                            Arrays.stream(FieldType.Kind.values())
                                    .map(Enum::name)
                                    .toList(),
                            "types"));
        }
        if (sized) {
            throw new IllegalArgumentException(name + " takes no size: leave out what is in brackets");
        }
        return type;
    }
}
