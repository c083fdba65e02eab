package io.millrace.row.internal;

import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.Row;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Formats rows and values as JSON, for error messages and dead letters. It allocates. */
public final class RowText {
    private RowText() {}

    /** The given fields of a row, as one JSON object. */
    public static String of(Row row, List<? extends Field> fields) {
        return fields.stream()
                .map(field -> quote(field.name()) + ":" + value(row, field))
                .collect(Collectors.joining(",", "{", "}"));
    }

    /** Values as {@link Row#value} gives them, as one JSON object. */
    public static String of(Map<String, @Nullable Object> values) {
        return values.entrySet().stream()
                .map(entry -> quote(entry.getKey()) + ":" + value(entry.getValue(), false))
                .collect(Collectors.joining(",", "{", "}"));
    }

    public static String value(Row row, Field field) {
        return value(row.value(field), field.type().kind() == FieldType.Kind.JSON);
    }

    private static String value(@Nullable Object value, boolean isJson) {
        if (value instanceof BigDecimal decimal) {
            return decimal.toPlainString();
        }
        if (value instanceof byte[] bytes) {
            return quote(Base64.getEncoder().encodeToString(bytes));
        }
        boolean isText = value instanceof Instant
                || (value instanceof String && !isJson)
                || (value instanceof Double number && !Double.isFinite(number));
        return isText ? quote(String.valueOf(value)) : String.valueOf(value);
    }

    /** The start of a text that may be long, cut between whole characters. */
    public static String shorten(String text, int maxChars) {
        if (text.length() <= maxChars) {
            return text;
        }
        return text.substring(0, Character.isHighSurrogate(text.charAt(maxChars - 1)) ? maxChars - 1 : maxChars)
                + "...";
    }

    private static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == '"' || c == '\\') {
                quoted.append('\\').append(c);
            } else if (Character.isISOControl(c)) {
                quoted.append("\\u").append(HexFormat.of().toHexDigits(c));
            } else {
                quoted.append(c);
            }
        }
        return quoted.append('"').toString();
    }

    /** The text with a space for each character that a terminal would act on or could not show. */
    public static String printable(String text) {
        StringBuilder shown = new StringBuilder();
        for (int i = 0; i < text.length(); i = text.offsetByCodePoints(i, 1)) {
            int codePoint = text.codePointAt(i);
            int type = Character.getType(codePoint);
            boolean hidden = type == Character.CONTROL || type == Character.FORMAT || type == Character.SURROGATE;
            shown.appendCodePoint(hidden ? ' ' : codePoint);
        }
        return shown.toString();
    }
}
