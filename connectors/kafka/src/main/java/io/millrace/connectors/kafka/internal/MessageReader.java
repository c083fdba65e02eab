package io.millrace.connectors.kafka.internal;

import io.millrace.connectors.files.internal.ReadSettings;
import io.millrace.connectors.files.internal.json.JsonMessages;
import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.connectors.kafka.KafkaFormat;
import io.millrace.connectors.kafka.internal.avro.AvroFields;
import io.millrace.connectors.kafka.internal.avro.AvroMessages;
import io.millrace.connectors.kafka.internal.avro.Registry;
import io.millrace.connectors.kafka.internal.avro.SchemaId;
import io.millrace.connectors.kafka.internal.client.KafkaRemedies;
import io.millrace.row.BadRowException;
import io.millrace.row.Field;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.diagnostic.Diagnostic;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Fills a row from a message. The source's thread owns it. */
final class MessageReader {
    static final Diagnostic LOOKS_LIKE_AVRO = FileMessages.badRow(
            "the value starts like Avro in the Confluent wire format",
            KafkaRemedies.SCHEMA_REGISTRY.advise("put format=avro in the address, and give", "URL"));

    private final Schema schema;
    private final List<Field> valueFields;
    private final List<Part> parts = new ArrayList<>();
    private final Supplier<String> place;
    private final boolean takesAfterImages;
    private final @Nullable JsonMessages json;
    private final @Nullable AvroMessages avro;

    private record Part(Envelope envelope, Field field) {}

    MessageReader(MessageLayout layout, Supplier<String> place) {
        ReadSettings read = layout.columns().read();
        AvroFields avroFields = layout.avro();
        this.schema = layout.schema();
        this.valueFields = layout.valueFields();
        this.place = place;
        this.takesAfterImages = layout.takesAfterImages();
        this.json = layout.format() == KafkaFormat.JSON && !valueFields.isEmpty()
                ? new JsonMessages(
                        layout.columns().isExact() ? read.withoutWarnings() : read, schema, valueFields, place)
                : null;
        this.avro = avroFields == null
                ? null
                : new AvroMessages(
                        avroFields, valueFields, layout.columns().isRead(), read.maxRowBytes(), takesAfterImages);
        schema.fields()
                .forEach(field -> Envelope.named(field.name()).ifPresent(part -> parts.add(new Part(part, field))));
    }

    Schema schema() {
        return schema;
    }

    /** A message with no value leaves the value's fields NULL. */
    void read(ConsumerRecord<byte[], byte[]> message, RowWriter row) throws IOException {
        byte[] value = valueOf(message);
        try {
            if (value != null) {
                readValue(value, row);
            }
            for (int i = 0; i < parts.size(); i++) {
                parts.get(i).envelope.read(message, parts.get(i).field, row);
            }
        } catch (BadRowException unreadable) {
            throw new BadRowException(
                    unreadable.diagnostic().prefixed(place.get() + ": "), value == null ? "" : textOf(value));
        }
    }

    /** Whether it is a tombstone, or a change event that has no row. */
    boolean isDelete(ConsumerRecord<byte[], byte[]> message) throws IOException {
        byte[] value = valueOf(message);
        return value == null || (takesAfterImages && (avro != null ? avro.isEmpty(value) : JsonEvents.isEmpty(value)));
    }

    /** For a table, which would else keep the rows that a truncation or a delete with no key removes. */
    void requireKeyOfDelete(ConsumerRecord<byte[], byte[]> message) throws IOException {
        if (message.key() == null && message.value() != null && isDelete(message)) {
            throw new BadRowException(
                    place.get() + ": the event removes rows from the table, but has no key to tell which:"
                            + " fill a new topic from a snapshot, with a key for each row",
                    textOf(message.value()));
        }
    }

    void reportSkipped() {
        if (json != null) {
            json.reportSkipped();
        }
    }

    private byte @Nullable [] valueOf(ConsumerRecord<byte[], byte[]> message) {
        return avro == null ? message.value() : SchemaId.framedValue(message);
    }

    private static String textOf(byte[] value) {
        return Registry.isWireFormat(value) ? Base64.getEncoder().encodeToString(value) : Envelope.textOrBase64(value);
    }

    private void readValue(byte[] value, RowWriter row) throws IOException {
        if (json != null) {
            if (Registry.isWireFormat(value)) {
                throw new BadRowException(LOOKS_LIKE_AVRO, "");
            }
            byte[] object = takesAfterImages ? JsonEvents.afterOf(value) : value;
            if (object != null) {
                json.read(object, row);
            }
        } else if (avro != null) {
            avro.read(value, row);
        } else {
            valueFields.forEach(field -> Envelope.setBytes(value, field, row));
        }
    }
}
