package io.millrace.query.internal.runtime.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.millrace.query.internal.runtime.JsonValues;
import io.millrace.row.BadRowException;
import io.millrace.row.internal.Text;
import io.millrace.row.internal.TextBuffer;
import io.millrace.row.internal.convert.JsonStrings;
import java.io.IOException;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.BiFunction;

/**
 * Writes JSON values in a canonical form, so that equal ones get the same text: 7 and 7.0, strings with different
 * escapes, and objects with their keys in another order. One thread owns it. It allocates for arrays and objects.
 */
final class CanonicalJson {
    private static final long MAX_EXPONENT = 100_000_000_000_000_000L;

    private final BiFunction<String, Object, BadRowException> mismatch;
    private final JsonStrings strings = new JsonStrings();
    private final TextBuffer sought = new TextBuffer(false);
    private final TextBuffer key = new TextBuffer(false);
    private JsonType soughtType = JsonType.NULL;

    CanonicalJson(BiFunction<String, Object, BadRowException> mismatch) {
        this.mismatch = mismatch;
    }

    /** Sets the value that {@link #isSought} looks for. An empty text stands for null. */
    void seek(Text json) {
        soughtType = JsonType.of(json);
        put(json, sought.clear());
    }

    boolean isSought(Text json) {
        return JsonType.of(json) == soughtType && put(json, key.clear()).sameBytes(sought);
    }

    /** The canonical form as a String, which allocates. */
    String keyOf(Text json) {
        return put(json, key.clear()).toString();
    }

    private TextBuffer put(Text json, TextBuffer out) {
        return switch (JsonType.of(json)) {
            case NULL -> out;
            case BOOLEAN -> out.put(json);
            case NUMBER -> putNumber(json, out);
            case STRING -> {
                Text content = json.isJsonString() ? strings.content(json) : null;
                if (content == null) {
                    throw mismatch.apply(JsonSyntax.WANTED, json);
                }
                yield out.put('"').put(content);
            }
            case OBJECT, ARRAY -> {
                try (JsonParser parser = JsonValues.FACTORY.createParser(json.toString())) {
                    yield out.put(nested(parser, parser.nextToken()));
                } catch (IOException e) {
                    throw mismatch.apply(JsonSyntax.WANTED, json);
                }
            }
        };
    }

    private static String nested(JsonParser parser, JsonToken token) throws IOException {
        if (token == JsonToken.START_ARRAY) {
            StringJoiner elements = new StringJoiner(",", "[", "]");
            for (JsonToken next = parser.nextToken(); next != JsonToken.END_ARRAY; next = parser.nextToken()) {
                elements.add(nested(parser, next));
            }
            return elements.toString();
        }
        if (token == JsonToken.START_OBJECT) {
            Map<String, String> members = new TreeMap<>();
            while (parser.nextToken() != JsonToken.END_OBJECT) {
                members.putIfAbsent(counted(parser.getText()), nested(parser, parser.nextToken()));
            }
            return members.toString();
        }
        if (token.isNumeric()) {
            return putNumber(Text.of(parser.getText()), new TextBuffer(false)).toString();
        }
        return token == JsonToken.VALUE_STRING ? counted(parser.getText()) : parser.getText();
    }

    /** Prefixes a string with its length, which keeps it apart from what follows. */
    private static String counted(String text) {
        return text.length() + "\"" + text;
    }

    /** The digits with no zeros at either end, and the power of ten that they are multiplied by. */
    private static TextBuffer putNumber(Text number, TextBuffer out) {
        boolean negative = number.byteAt(0) == '-';
        long exponent = 0;
        int zeros = 0;
        boolean afterPoint = false;
        int at = negative ? 1 : 0;
        for (; at < number.length() && Character.toLowerCase(number.byteAt(at)) != 'e'; at++) {
            int unit = number.byteAt(at);
            exponent -= afterPoint ? 1 : 0;
            if (unit == '.') {
                afterPoint = true;
            } else if (unit == '0') {
                zeros += out.length() > 0 ? 1 : 0;
            } else {
                for (; zeros > 0; zeros--) {
                    out.put('0');
                }
                out.put(unit);
            }
        }
        if (out.length() == 0) {
            return out.put('0');
        }
        exponent += zeros + writtenExponent(number, at + 1);
        out.put(negative ? 'm' : 'p').putDecimal(exponent >> 63, exponent, 0);
        return out;
    }

    private static long writtenExponent(Text number, int from) {
        long size = 0;
        boolean negative = false;
        for (int at = from; at < number.length(); at++) {
            int unit = number.byteAt(at);
            negative |= unit == '-';
            size = unit < '0' ? size : Math.min(MAX_EXPONENT, size * 10 + unit - '0');
        }
        return negative ? -size : size;
    }
}
