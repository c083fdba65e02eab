package io.millrace.connectors.kafka.internal.debezium;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.millrace.connectors.files.internal.text.JsonText;
import io.millrace.connectors.kafka.internal.avro.Registry;
import io.millrace.connectors.kafka.internal.client.KafkaRemedies;
import io.millrace.row.BadRowException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Change events that are written as JSON, with or without Connect's wrapper of {@code schema} and {@code payload}. One thread at a time owns it. */
final class JsonEvents implements EventFormat {
    /** Its numbers keep all their digits. */
    static final ObjectMapper TREES = JsonMapper.builder(
                    JsonText.FACTORY.rebuild().build())
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build();

    static final ChangeEvent TOMBSTONE = new ChangeEvent(
            ChangeEvent.Op.TOMBSTONE,
            MissingNode.getInstance(),
            MissingNode.getInstance(),
            ConnectType.UNKNOWN,
            MissingNode.getInstance(),
            0);

    private static final int MAX_KEPT_SCHEMAS = 32;

    /** By its text, since each message repeats its schema, which is most of its size. */
    private final Map<ByteBuffer, ConnectType> rowTypes = new HashMap<>();

    /** What one object of a message holds. */
    private static final class Members {
        @Nullable
        String op;

        JsonNode before = MissingNode.getInstance();
        JsonNode after = MissingNode.getInstance();
        JsonNode source = MissingNode.getInstance();
        long sentAtNs;
        boolean hasNullPayload;

        @Nullable
        Members payload;

        @Nullable
        ByteBuffer schema;
    }

    @Override
    public ChangeEvent eventOf(ConsumerRecord<byte[], byte[]> message) {
        byte[] value = message.value();
        if (value != null && Registry.isWireFormat(value)) {
            throw new BadRowException(KafkaRemedies.LOOKS_LIKE_AVRO, "");
        }
        return value == null ? TOMBSTONE : eventOf(value, ConnectType.UNKNOWN);
    }

    @Override
    public byte @Nullable [] keyOf(ConsumerRecord<byte[], byte[]> message) {
        return message.key();
    }

    /** The type is that of the rows, unless a wrapper says another. */
    ChangeEvent eventOf(byte[] json, ConnectType row) {
        try (JsonParser parser = TREES.createParser(json)) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                throw noEvent("it is no JSON object");
            }
            Members outer = read(parser, json, true);
            if (parser.nextToken() != null) {
                throw noEvent("more follows the JSON object");
            }
            boolean isWrapper = outer.op == null && outer.after.isMissingNode();
            if (isWrapper && outer.payload != null) {
                return eventOf(outer.payload, outer.schema == null ? row : rowTypeOf(outer.schema));
            }
            return isWrapper && outer.schema != null && outer.hasNullPayload ? TOMBSTONE : eventOf(outer, row);
        } catch (IOException | NumberFormatException e) {
            throw noEvent("it is no valid JSON");
        }
    }

    static BadRowException noEvent(String reason) {
        return new BadRowException(
                "the value is no Debezium event, since " + reason + ": leave unwrap=debezium out of the address");
    }

    private static ChangeEvent eventOf(Members event, ConnectType row) throws IOException {
        boolean isWhole = !event.source.isMissingNode() || !event.before.isMissingNode();
        ChangeEvent.Op op = switch (Objects.requireNonNullElse(event.op, isWhole ? "u" : "")) {
            case "r" -> ChangeEvent.Op.READ;
            case "c" -> ChangeEvent.Op.CREATE;
            case "u" -> ChangeEvent.Op.UPDATE;
            case "d" -> ChangeEvent.Op.DELETE;
            case "t" -> ChangeEvent.Op.TRUNCATE;
            case "m" -> ChangeEvent.Op.MESSAGE;
            default -> throw noEvent("it has no 'op' of r, c, u, d, t or m");
        };
        JsonNode after = recordOf(event.after);
        if (op.hasRow() ? !after.isObject() : !isWhole) {
            throw noEvent(
                    op.hasRow() ? "it has no 'after' record beside an 'op'" : "it has neither 'before' nor 'source'");
        }
        // A document has no schema, and nothing in it is Connect's.
        return new ChangeEvent(
                op,
                recordOf(event.before),
                after,
                event.after.isTextual() ? ConnectType.UNKNOWN : row,
                event.source,
                event.sentAtNs);
    }

    /** The parser stands at the start of an object. */
    private static Members read(JsonParser parser, byte[] json, boolean mayWrap) throws IOException {
        Members found = new Members();
        for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
            JsonToken token = parser.nextToken();
            if (key.equals("op") && token == JsonToken.VALUE_STRING) {
                found.op = parser.getText();
            } else if (key.equals("before")) {
                found.before = TREES.readTree(parser);
            } else if (key.equals("after")) {
                found.after = TREES.readTree(parser);
            } else if (key.equals("payload") && mayWrap && token == JsonToken.START_OBJECT) {
                found.payload = read(parser, json, false);
            } else if (key.equals("source")) {
                found.source = TREES.readTree(parser);
            } else if (key.equals("ts_ns") && token == JsonToken.VALUE_NUMBER_INT) {
                found.sentAtNs = parser.getLongValue();
            } else if (key.equals("ts_ms") && token == JsonToken.VALUE_NUMBER_INT && found.sentAtNs == 0) {
                found.sentAtNs = TimeUnit.MILLISECONDS.toNanos(parser.getLongValue());
            } else if (key.equals("schema")) {
                found.schema = textAt(parser, json);
            } else {
                found.hasNullPayload |= key.equals("payload") && token == JsonToken.VALUE_NULL;

                parser.skipChildren();
            }
        }
        return found;
    }

    /** Empty for what is no object. */
    private static ByteBuffer textAt(JsonParser parser, byte[] json) throws IOException {
        boolean isObject = parser.currentToken() == JsonToken.START_OBJECT;
        int from = (int) parser.currentTokenLocation().getByteOffset();
        parser.skipChildren();
        if (from < 0) {
            throw noEvent("it is not UTF-8 text");
        }
        return ByteBuffer.wrap(
                json, from, isObject ? (int) parser.currentLocation().getByteOffset() - from : 0);
    }

    private ConnectType rowTypeOf(ByteBuffer schema) throws IOException {
        ConnectType row = rowTypes.get(schema);
        if (row == null) {
            byte[] text = new byte[schema.remaining()];
            schema.duplicate().get(text);
            row = ConnectType.ofJson(TREES.readTree(text)).member("after");
            if (rowTypes.size() == MAX_KEPT_SCHEMAS) {
                rowTypes.clear();
            }
            rowTypes.put(schema, row);
        }
        return row;
    }

    /** The connector for MongoDB writes its documents as strings. */
    private static JsonNode recordOf(JsonNode value) throws IOException {
        return value.isTextual() ? TREES.readTree(value.textValue()) : value;
    }
}
