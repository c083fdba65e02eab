package io.millrace.connectors.kafka.internal;

import io.millrace.connectors.files.internal.ReadSettings;
import io.millrace.connectors.files.internal.json.JsonMessages;
import io.millrace.connectors.files.internal.json.NestedMasks;
import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.connectors.files.internal.text.Quoting;
import io.millrace.connectors.files.internal.text.ValueText;
import io.millrace.connectors.kafka.KafkaChanges;
import io.millrace.connectors.kafka.KafkaFormat;
import io.millrace.connectors.kafka.internal.avro.AvroFields;
import io.millrace.connectors.kafka.internal.avro.AvroMessages;
import io.millrace.connectors.kafka.internal.avro.Registry;
import io.millrace.connectors.kafka.internal.avro.SchemaId;
import io.millrace.connectors.kafka.internal.client.KafkaRemedies;
import io.millrace.connectors.kafka.internal.client.ReadPlan;
import io.millrace.connectors.kafka.internal.debezium.DebeziumTopic;
import io.millrace.connectors.kafka.internal.debezium.EventReader;
import io.millrace.engine.Changes;
import io.millrace.row.BadRowException;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.diagnostic.Remedy;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Fills a row from a message. The source's thread owns it. */
final class MessageReader {
    private final Schema schema;
    private final MessageLayout layout;
    private final List<Field> valueFields = new ArrayList<>();
    private final List<Part> parts = new ArrayList<>();
    private final Supplier<String> place;
    private final @Nullable Changes changes;
    private final @Nullable JsonMessages json;
    private final @Nullable AvroMessages avro;
    private final @Nullable EventReader events;
    private final NestedMasks nested;

    private final boolean refusesTombstone;
    private boolean looksForEvent;
    private @Nullable List<Field> distinctBy;

    private record Part(Envelope envelope, Field field) {}

    MessageReader(MessageLayout layout, TopicUse.Form form, ReadPlan reading, Supplier<String> place) {
        List<String> distinct = form.distinctBy();
        DeclaredColumns columns = layout.columns();
        ReadSettings read = columns.isExact() ? columns.read().withoutWarnings() : columns.read();
        AvroFields avroFields = layout.avro();
        DebeziumTopic debezium = layout.debezium();
        this.layout = layout;
        this.schema = switch (form.changes()) {
            case NONE -> layout.schema();
            case LOG -> Changes.logOf(layout.schema());
            case SHARED -> Changes.groupsOf(layout.schema(), String.join(TopicUse.BETWEEN_NAMES, distinct));
            case UPSERT -> debezium == null ? Changes.messagesOf(layout.schema()) : Changes.tableOf(layout.schema());
        };
        this.changes =
                form.changes() == KafkaChanges.NONE ? null : Changes.of(schema).orElseThrow();
        this.place = place;
        this.nested = new NestedMasks(schema);
        this.distinctBy = form.changes() != KafkaChanges.SHARED
                ? null
                : distinct.stream().map(schema::field).toList();
        this.refusesTombstone = form.deletes() == TopicUse.Deletes.REFUSED;
        this.looksForEvent = columns.known() != null && debezium == null && layout.format() == KafkaFormat.JSON;
        for (Field own : layout.schema().fields()) {
            Field field = schema.field(own.name());
            Envelope.named(field.name())
                    .ifPresentOrElse(part -> parts.add(new Part(part, field)), () -> valueFields.add(field));
        }
        if (layout.format() != KafkaFormat.JSON) {
            valueFields.removeIf(field -> MaskedParts.isNested(field, schema));
        }
        if (debezium == null) {
            this.json = layout.format() == KafkaFormat.JSON && !valueFields.isEmpty()
                    ? new JsonMessages(read, schema, valueFields, place)
                    : null;
            this.avro = avroFields == null
                    ? null
                    : new AvroMessages(avroFields, valueFields, columns.isRead(), read.maxRowBytes());
            this.events = null;
        } else {
            // No sample gives these types, so a schema did, and they convert as declared ones do.
            List<Field> stated = valueFields.stream()
                    .filter(field -> field.type().equals(FieldType.BYTES)
                            || (field.type().kind() == FieldType.Kind.STRING
                                    && !field.type().isInferredText())
                            || read.declared().stream()
                                    .anyMatch(own -> own.name().equals(field.name())))
                    .toList();
            this.json = new JsonMessages(read.declaring(stated), schema, valueFields, place);
            this.avro = null;
            this.events = new EventReader(
                    debezium,
                    new EventReader.Target(
                            json,
                            valueFields,
                            changes,
                            form.changes() == KafkaChanges.LOG,
                            !form.isAsRecorded(),
                            reading,
                            form.journal()),
                    columns.read(),
                    columns.isRead());
        }
    }

    Schema schema() {
        return schema;
    }

    /** Where the rows are plain, a message with no value leaves the value's fields NULL. */
    void read(ConsumerRecord<byte[], byte[]> message, EventReader.Surroundings around, RowWriter row)
            throws IOException {
        byte[] value = layout.avro() == null ? message.value() : SchemaId.framedValue(message);
        try {
            if (events == null) {
                readPlain(message, value, row);
            } else if (!events.read(message, around, row)) {
                return;
            }
            readParts(message, row);
            nested.lift(row);
            if (events == null && changes != null) {
                markChange(message, changes, row);
            }
        } catch (BadRowException unreadable) {
            Quoting quoting = layout.columns().read().quoting();
            if (quoting == Quoting.HIDDEN && !unreadable.plainCause().isEmpty()) {
                throw unreadable;
            }
            throw quoting.badRow(
                    DeclaredColumns.forInput(layout.columns().input(), unreadable.diagnostic())
                            .prefixed(place.get() + ": "),
                    value == null ? "" : textOf(value));
        }
    }

    /** Whether the last message gives a further row when it is read again. */
    boolean hasMoreOfMessage() {
        return events != null && events.hasMoreOfMessage();
    }

    /** For a sample of messages that have values, and are not Debezium's events. */
    void readAlone(ConsumerRecord<byte[], byte[]> message, RowWriter row) throws IOException {
        readPlain(message, layout.avro() == null ? message.value() : SchemaId.framedValue(message), row);
        readParts(message, row);
    }

    void onlyLastCountsBy(List<String> fields) {
        if (distinctBy != null && distinctBy.isEmpty()) {
            distinctBy = fields.stream().map(schema::field).toList();
        }
    }

    void reportSkipped() {
        if (json != null) {
            json.reportSkipped();
        }
    }

    private void readParts(ConsumerRecord<byte[], byte[]> message, RowWriter row) {
        for (int i = 0; i < parts.size(); i++) {
            parts.get(i).envelope.read(message, parts.get(i).field, row);
        }
    }

    private void readPlain(ConsumerRecord<byte[], byte[]> message, byte @Nullable [] value, RowWriter row)
            throws IOException {
        if (value != null) {
            if (looksForEvent) {
                looksForEvent = false;
                MessageLayout.hintAtUnwrap(
                        DebeziumTopic.columnsIn(message), layout.columns().read());
            }
            readValue(value, row);
        } else if (refusesTombstone && message.key() != null) {
            throw new BadRowException(
                    FileMessages.badRow(
                            "a tombstone can't delete its rows, since the job did not start with one row for each message key",
                            Remedy.of(
                                    "if a message replaces the last one with its key, put changes=upsert in the address (KafkaInput.changes), and start over with a new journal folder"),
                            Remedy.of("put changes=none there, if tombstones are to delete nothing")),
                    "");
        }
    }

    private void markChange(ConsumerRecord<byte[], byte[]> message, Changes marks, RowWriter row) {
        String key = keyOf(message);
        if (message.value() == null) {
            marks.delete(row, key);
        } else if (distinctBy == null) {
            marks.insert(row, key);
        } else {
            // No message's key has this character. A length before each value keeps them apart.
            StringBuilder own = new StringBuilder(key).append('\u2208');
            for (Field field : distinctBy) {
                String value = ValueText.of(row, field);
                own.append(value == null ? "-" : value.length() + ":" + value);
            }
            marks.insert(row, key, distinctBy.isEmpty() ? own + (message.partition() + "/" + message.offset()) : own);
        }
    }

    /** A character for each byte, since compaction goes by the bytes. A message with no key is a row of its own, under a text that no bytes give. */
    private static String keyOf(ConsumerRecord<byte[], byte[]> message) {
        return message.key() == null
                ? "\u2205" + message.partition() + "/" + message.offset()
                : new String(message.key(), StandardCharsets.ISO_8859_1);
    }

    private static String textOf(byte[] value) {
        return Registry.isWireFormat(value) ? Base64.getEncoder().encodeToString(value) : Envelope.textOrBase64(value);
    }

    private void readValue(byte[] value, RowWriter row) throws IOException {
        if (json != null) {
            if (Registry.isWireFormat(value)) {
                throw new BadRowException(KafkaRemedies.LOOKS_LIKE_AVRO, "");
            }
            json.read(value, row);
        } else if (avro != null) {
            avro.read(value, row);
        } else {
            valueFields.forEach(field -> Envelope.setBytes(value, field, row));
        }
    }
}
