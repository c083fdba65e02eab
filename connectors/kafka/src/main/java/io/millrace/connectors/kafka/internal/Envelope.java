package io.millrace.connectors.kafka.internal;

import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.connectors.files.internal.text.FileRemedies;
import io.millrace.connectors.files.internal.text.JsonText;
import io.millrace.row.BadRowException;
import io.millrace.row.BytesField;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.JsonField;
import io.millrace.row.LongField;
import io.millrace.row.RowWriter;
import io.millrace.row.StringField;
import io.millrace.row.TimestampField;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** What a message has beside its value, as fields. */
@SuppressWarnings("ImmutableEnumChecker") // Types are immutable.
enum Envelope {
    KAFKA_KEY(FieldType.STRING, FieldType.BYTES),
    KAFKA_HEADERS(FieldType.JSON),
    KAFKA_PARTITION(FieldType.BIGINT),
    KAFKA_OFFSET(FieldType.BIGINT),
    KAFKA_TIMESTAMP(FieldType.TIMESTAMP);

    /** The types that it can be read as, the usual one first. */
    final List<FieldType> types;

    Envelope(FieldType... types) {
        this.types = List.of(types);
    }

    static Optional<Envelope> named(String field) {
        return Arrays.stream(values())
                .filter(part -> part.name().equalsIgnoreCase(field))
                .findFirst();
    }

    void read(ConsumerRecord<byte[], byte[]> message, Field field, RowWriter row) {
        switch (this) {
            case KAFKA_KEY -> setBytes(message.key(), field, row);
            case KAFKA_HEADERS -> row.set((JsonField) field, headers(message));
            case KAFKA_PARTITION -> row.set((LongField) field, message.partition());
            case KAFKA_OFFSET -> row.set((LongField) field, message.offset());
            case KAFKA_TIMESTAMP ->
                row.set(
                        (TimestampField) field,
                        message.timestamp() < 0 ? null : Instant.ofEpochMilli(message.timestamp()));
        }
    }

    /** Sets a BYTES or a STRING field. */
    static void setBytes(byte @Nullable [] bytes, Field field, RowWriter row) {
        if (field instanceof BytesField raw) {
            row.set(raw, bytes);
        } else if (bytes != null && field.type().isMasked()) {
            row.set((StringField) field, textOrBase64(bytes));
        } else if (bytes != null) {
            row.set(
                    (StringField) field,
                    text(bytes)
                            .orElseThrow(() -> new BadRowException(
                                    FileMessages.badRow(
                                            "field '" + field.name() + "' is not UTF-8 text",
                                            FileRemedies.declaring("read it with", field.name(), FieldType.BYTES)),
                                    "")));
        }
    }

    static String textOrBase64(byte[] bytes) {
        return text(bytes).orElseGet(() -> Base64.getEncoder().encodeToString(bytes));
    }

    private static Optional<String> text(byte[] bytes) {
        try {
            return Optional.of(StandardCharsets.UTF_8
                    .newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .toString());
        } catch (CharacterCodingException e) {
            return Optional.empty();
        }
    }

    /** Of a name that comes twice the last counts, as in Kafka's own {@code lastHeader}. */
    private static String headers(ConsumerRecord<byte[], byte[]> message) {
        Map<String, String> json = new LinkedHashMap<>();
        for (Header header : message.headers()) {
            json.put(header.key(), header.value() == null ? "null" : JsonText.string(textOrBase64(header.value())));
        }
        return json.entrySet().stream()
                .map(header -> JsonText.string(header.getKey()) + ":" + header.getValue())
                .collect(Collectors.joining(",", "{", "}"));
    }
}
