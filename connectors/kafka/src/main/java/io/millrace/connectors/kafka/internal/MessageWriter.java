package io.millrace.connectors.kafka.internal;

import io.millrace.connectors.files.internal.json.JsonFormatter;
import io.millrace.connectors.files.internal.text.ValueText;
import io.millrace.connectors.kafka.internal.client.TopicAddress;
import io.millrace.engine.Changes;
import io.millrace.engine.OutputRow;
import io.millrace.row.BytesField;
import io.millrace.row.Field;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Makes a message of a row. One thread owns it. */
final class MessageWriter {
    private final String topic;
    private final StringBuilder text = new StringBuilder();
    private final Part key;
    private final Part value;

    private interface Part {
        byte @Nullable [] of(Row row);
    }

    MessageWriter(TopicAddress topic, Schema schema, List<String> keyNames, boolean raw) throws IOException {
        List<Field> keys = new ArrayList<>();
        for (String name : keyOf(schema, keyNames, raw)) {
            try {
                keys.add(schema.field(name));
            } catch (IllegalArgumentException e) {
                throw new IOException("can't key the messages of " + topic + ": " + e.getMessage(), e);
            }
        }
        // Reading would shadow the field in a value anyway.
        List<Field> inValue = new ArrayList<>(schema.fields());
        carriedKey(schema).filter(keys::contains).ifPresent(inValue::remove);
        List<Field> others =
                schema.fields().stream().filter(field -> !keys.contains(field)).toList();
        if (raw && others.size() != 1) {
            throw new IOException(
                    "a raw message of " + topic + " is one field, and beside its key a row has " + others.size()
                            + (keys.isEmpty()
                                            && others.size() == 2
                                            && others.get(1).name().equals(Changes.KIND)
                                    ? ", with its " + Changes.KIND
                                            + ": give it a key, so that a delete is a tombstone, or write json"
                                    : ": select one, or write json"));
        }
        this.topic = topic.name();
        this.key = keys.isEmpty()
                ? row -> null
                : keys.size() == 1
                        ? plain(keys.get(0))
                        : json(keys.stream().distinct().toList());
        this.value = raw ? plain(others.get(0)) : json(inValue);
    }

    /** The fields that make a message's key: those that a user named, or else the key that the row came with. */
    static List<String> keyOf(Schema schema, List<String> named, boolean raw) {
        return !named.isEmpty() || (raw && schema.fields().size() == 1)
                ? named
                : carriedKey(schema).map(Field::name).stream().toList();
    }

    /** A delete is a tombstone. With no timestamp, the producer gives its own time. */
    ProducerRecord<byte[], byte[]> write(OutputRow output, @Nullable Long timestampMs) {
        Row row = output.row();
        return new ProducerRecord<>(topic, null, timestampMs, key.of(row), output.isDelete() ? null : value.of(row));
    }

    private static Optional<Field> carriedKey(Schema schema) {
        return schema.fields().stream()
                .filter(field -> Envelope.named(field.name()).equals(Optional.of(Envelope.KAFKA_KEY))
                        && Envelope.KAFKA_KEY.types.contains(field.type()))
                .findFirst();
    }

    private static Part plain(Field field) {
        return row -> {
            if (field instanceof BytesField bytes && !row.isNull(field)) {
                return row.get(bytes);
            }
            String written = ValueText.of(row, field);
            return written == null ? null : written.getBytes(StandardCharsets.UTF_8);
        };
    }

    private Part json(List<Field> fields) {
        if (fields.isEmpty()) {
            return row -> new byte[] {'{', '}'};
        }
        JsonFormatter formatter = new JsonFormatter(fields, text);
        return row -> {
            text.setLength(0);
            formatter.append(row);
            return text.substring(0, text.length() - 1).getBytes(StandardCharsets.UTF_8);
        };
    }
}
