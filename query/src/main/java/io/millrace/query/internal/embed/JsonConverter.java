package io.millrace.query.internal.embed;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import io.millrace.query.internal.runtime.JsonValues;
import io.millrace.row.BadRowException;
import io.millrace.row.internal.RowText;
import io.millrace.row.internal.TextBuffer;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.lang.reflect.Array;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Converts between JSON text and nested Java objects. */
final class JsonConverter {
    static final int MAX_NUMBER_CHARS = 1000;

    /** A number from JSON text, with all its digits. */
    record Digits(BigDecimal value) {
        @Override
        public String toString() {
            return value.toString();
        }
    }

    private JsonConverter() {}

    /** An object's members, whose numbers are {@link Digits}. */
    static Map<String, @Nullable Object> entries(String json) {
        try (JsonParser parser = JsonValues.FACTORY.createParser(json)) {
            Object value = parser.nextToken() == JsonToken.START_OBJECT ? read(parser, true) : null;
            if (value == null || parser.nextToken() != null) {
                throw new BadRowException(
                        "the text is not one JSON object: write a row as {\"name\": value, ...}", json);
            }
            return Objects.requireNonNull(membersOf(value));
        } catch (IOException | NumberFormatException e) {
            String reason =
                    e instanceof JsonProcessingException failure ? failure.getOriginalMessage() : e.getMessage();
            throw new BadRowException("the row is not valid JSON: " + RowText.printable(String.valueOf(reason)), json);
        }
    }

    /** Parses JSON into Java objects. Text that is not JSON is returned as it is. */
    static @Nullable Object read(String json) {
        try (JsonParser parser = JsonValues.FACTORY.createParser(json)) {
            return parser.nextToken() == null ? json : read(parser, false);
        } catch (IOException notJson) {
            return json;
        }
    }

    static String write(Object value) {
        StringWriter json = new StringWriter();
        try (JsonGenerator generator = JsonValues.FACTORY.createGenerator(json)) {
            write(value, generator, 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return json.toString();
    }

    /** The members of a Map or a record; null for anything else. */
    static @Nullable Map<String, @Nullable Object> membersOf(Object value) {
        Map<String, @Nullable Object> members = new LinkedHashMap<>();
        if (value instanceof Map<?, ?> map) {
            map.forEach((key, member) -> members.put(String.valueOf(key), unwrapped(member)));
            return members;
        }
        if (!(value instanceof Record)) {
            return null;
        }
        for (RecordComponent component : value.getClass().getRecordComponents()) {
            try {
                Method accessor = component.getAccessor();
                accessor.setAccessible(true);
                members.put(component.getName(), unwrapped(accessor.invoke(value)));
            } catch (ReflectiveOperationException | InaccessibleObjectException e) {
                throw new IllegalArgumentException(
                        "can't read '" + component.getName() + "' of "
                                + value.getClass().getName() + ": open its package to io.millrace.query",
                        e);
            }
        }
        return members;
    }

    private static @Nullable Object unwrapped(@Nullable Object value) {
        return value instanceof Optional<?> optional ? optional.orElse(null) : value;
    }

    private static @Nullable Object read(JsonParser parser, boolean keepsDigits) throws IOException {
        JsonToken token = parser.currentToken();
        if (token == JsonToken.START_OBJECT) {
            Map<String, @Nullable Object> members = new LinkedHashMap<>();
            for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
                parser.nextToken();
                members.put(key, read(parser, keepsDigits));
            }
            return members;
        }
        if (token == JsonToken.START_ARRAY) {
            List<@Nullable Object> elements = new ArrayList<>();
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                elements.add(read(parser, keepsDigits));
            }
            return elements;
        }
        if (token.isNumeric() && keepsDigits) {
            return new Digits(parser.getDecimalValue());
        }
        if (token == JsonToken.VALUE_NUMBER_INT) {
            return parser.getNumberType() == JsonParser.NumberType.BIG_INTEGER
                    ? parser.getBigIntegerValue()
                    : (Object) parser.getLongValue();
        }
        if (token.isNumeric()) {
            return parser.getDoubleValue();
        }
        return token == JsonToken.VALUE_NULL
                ? null
                : token.isBoolean() ? (Object) parser.getBooleanValue() : parser.getText();
    }

    private static void write(@Nullable Object given, JsonGenerator json, int depth) throws IOException {
        if (depth > JsonValues.MAX_DEPTH) {
            throw new BadRowException(
                    "a value is nested more than " + JsonValues.MAX_DEPTH + " deep, or holds itself: flatten it");
        }
        Object value = given == null ? null : ObjectValues.plain(given);
        Map<String, @Nullable Object> members = value == null || value instanceof Digits ? null : membersOf(value);
        if (members != null) {
            json.writeStartObject();
            for (Map.Entry<String, @Nullable Object> member : members.entrySet()) {
                json.writeFieldName(member.getKey());
                write(member.getValue(), json, depth + 1);
            }
            json.writeEndObject();
        } else if (value instanceof Collection<?>
                || (value != null && value.getClass().isArray() && !(value instanceof byte[]))) {
            Object array = value instanceof Collection<?> elements ? elements.toArray() : value;
            json.writeStartArray();
            for (int i = 0; i < Array.getLength(array); i++) {
                write(Array.get(array, i), json, depth + 1);
            }
            json.writeEndArray();
        } else {
            writeScalar(value, json);
        }
    }

    private static void writeScalar(@Nullable Object value, JsonGenerator json) throws IOException {
        if (value == null) {
            json.writeNull();
        } else if (value instanceof Boolean truth) {
            json.writeBoolean(truth);
        } else if (value instanceof Double || value instanceof Float) {
            // Formatted by Millrace, since JDKs differ.
            TextBuffer text = new TextBuffer(true);
            text.putJsonDouble(((Number) value).doubleValue());
            json.writeRawValue(text.toString());
        } else if (value instanceof Number || value instanceof Digits) {
            json.writeNumber(value.toString());
        } else if (value instanceof byte[] bytes) {
            json.writeBinary(bytes);
        } else if (value instanceof String || value instanceof Instant) {
            json.writeString(value.toString());
        } else {
            throw new BadRowException("a " + value.getClass().getName()
                    + " has no JSON form: give a Map, a record, a list or a plain value");
        }
    }
}
