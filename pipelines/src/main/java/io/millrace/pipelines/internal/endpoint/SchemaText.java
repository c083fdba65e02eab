package io.millrace.pipelines.internal.endpoint;

import io.millrace.pipelines.internal.UsageException;
import io.millrace.query.internal.syntax.TypeName;
import io.millrace.row.FieldType;
import io.millrace.row.KeptDigits;
import io.millrace.row.Schema;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the columns of {@code --schema}, such as {@code ts TIMESTAMP, `unit price` DECIMAL(18, 4), card STRING MASKED KEEP LAST 4 AS last4}. */
public final class SchemaText {
    private static final Pattern KEEP = Pattern.compile(
            "(?i)\\s++KEEP\\s++(FIRST|LAST)\\s++(\\d{1,4})\\s++AS\\s++(?:`((?:[^`]|``)++)`|([^\\s,`]++))");
    private static final Pattern COLUMN = Pattern.compile(
            "\\G\\s*+(?:`((?:[^`]|``)++)`|([^\\s,`]++))\\s++(\\w++)\\s*+(?:\\(\\s*+(\\d{1,4})\\s*+(?:,\\s*+(\\d{1,4})\\s*+)?\\))?\\s*+"
                    + "(?i:(?<masked>MASKED)(?<kept>(?:" + KEEP + ")*+))?\\s*+(?:,\\s*+|$)");

    private SchemaText() {}

    public static Schema parse(String text) {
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
                throw new IllegalArgumentException("can't read '" + text.substring(end)
                        + "': write each column as a name and a type, like 'ts TIMESTAMP, `unit price` DECIMAL(18, 4)'"
                        + (text.substring(end).toUpperCase(Locale.ROOT).contains("MASK")
                                ? ", and a masked one like 'card STRING MASKED'"
                                : ""));
            }
            return schema.build();
        } catch (IllegalArgumentException e) {
            throw new UsageException("in the schema, " + e.getMessage());
        }
    }

    private static FieldType type(Matcher column) {
        List<Integer> sizes = Stream.of(column.group(4), column.group(5))
                .filter(Objects::nonNull)
                .map(Integer::valueOf)
                .toList();
        FieldType type = TypeName.of(column.group(3), sizes).type();
        if (column.group("masked") == null) {
            return type;
        }
        type = TypeName.masked(type);
        for (Matcher kept = KEEP.matcher(column.group("kept")); kept.find(); ) {
            String name = kept.group(3) == null ? kept.group(4) : kept.group(3).replace("``", "`");
            type = type.keeping(
                    new KeptDigits(name, kept.group(1).equalsIgnoreCase("LAST"), Integer.parseInt(kept.group(2))));
        }
        return type;
    }
}
