package io.millrace.connectors.kafka.internal;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.millrace.connectors.files.internal.text.JsonText;
import io.millrace.row.BadRowException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the row in a change event of Debezium's that is written as JSON. */
final class JsonEvents {
    /** A delete, a truncation, and a message that was put into the database's log. */
    private static final Set<String> OPS_WITH_NO_ROW = Set.of("d", "t", "m");

    /** What one object of a message holds. {@code isWhole} says that it has {@code before} or {@code source}. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record Event(@Nullable String op, byte @Nullable [] after, boolean isWhole) {}

    private JsonEvents() {}

    /** The JSON of the {@code after} record; null for an event that has no row. Any other message is a {@link BadRowException}. */
    static byte @Nullable [] afterOf(byte[] message) {
        Event event;
        try (JsonParser parser = JsonText.FACTORY.createParser(message)) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                throw noEvent("it is no JSON object");
            }
            event = read(parser, message, true);
            if (parser.nextToken() != null) {
                throw noEvent("more follows the JSON object");
            }
        } catch (IOException e) {
            throw noEvent("it is no valid JSON");
        }
        if (event.op != null && OPS_WITH_NO_ROW.contains(event.op) && event.isWhole) {
            return null;
        }
        if (event.after == null || (event.op == null && !event.isWhole)) {
            throw noEvent("it has no 'after' record beside an 'op'");
        }
        return event.after;
    }

    /** Whether it is an event that has no row. */
    static boolean isEmpty(byte[] message) {
        try {
            return afterOf(message) == null;
        } catch (BadRowException noEvent) {
            return false;
        }
    }

    /** The parser stands at the start of an object. The outermost may be Kafka Connect's wrapper, with the event as its payload. */
    private static Event read(JsonParser parser, byte[] message, boolean isOutermost) throws IOException {
        String op = null;
        byte[] after = null;
        boolean isWhole = false;
        boolean hasSchema = false;
        boolean hasNullPayload = false;
        Event payload = null;
        for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
            JsonToken token = parser.nextToken();
            if (key.equals("op") && token == JsonToken.VALUE_STRING) {
                op = parser.getText();
            } else if (key.equals("after")) {
                after = recordAt(parser, message);
            } else if (key.equals("payload") && isOutermost && token == JsonToken.START_OBJECT) {
                payload = read(parser, message, false);
            } else {
                hasNullPayload |= key.equals("payload") && token == JsonToken.VALUE_NULL;
                isWhole |= key.equals("before") || key.equals("source");
                hasSchema |= key.equals("schema");
                parser.skipChildren();
            }
        }
        if (op == null && after == null && (payload != null || (hasSchema && hasNullPayload))) {
            return payload != null ? payload : new Event("d", null, true);
        }
        return new Event(op, after, isWhole);
    }

    /** The connector for MongoDB writes its document as a string. */
    private static byte @Nullable [] recordAt(JsonParser parser, byte[] message) throws IOException {
        JsonToken token = parser.currentToken();
        if (token == JsonToken.VALUE_STRING) {
            return parser.getText().getBytes(StandardCharsets.UTF_8);
        }
        int from = (int) parser.currentTokenLocation().getByteOffset();
        parser.skipChildren();
        if (from < 0) {
            throw noEvent("it is not UTF-8 text");
        }
        return token == JsonToken.START_OBJECT
                ? Arrays.copyOfRange(
                        message, from, (int) parser.currentLocation().getByteOffset())
                : null;
    }

    private static BadRowException noEvent(String reason) {
        return new BadRowException(
                "the value is no Debezium event, since " + reason + ": leave unwrap=debezium out of the address");
    }
}
