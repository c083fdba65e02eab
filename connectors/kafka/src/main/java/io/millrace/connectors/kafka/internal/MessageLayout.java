package io.millrace.connectors.kafka.internal;

import io.millrace.connectors.files.internal.ReadSettings;
import io.millrace.connectors.files.internal.json.JsonMessages;
import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.connectors.kafka.KafkaFormat;
import io.millrace.connectors.kafka.internal.avro.AvroFields;
import io.millrace.connectors.kafka.internal.avro.Registry;
import io.millrace.connectors.kafka.internal.avro.SchemaId;
import io.millrace.connectors.kafka.internal.client.KafkaRemedies;
import io.millrace.connectors.kafka.internal.client.ReadPlan;
import io.millrace.connectors.kafka.internal.client.TopicAddress;
import io.millrace.connectors.kafka.internal.debezium.DebeziumTopic;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import io.millrace.row.diagnostic.DiagnosedIOException;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** The format of a topic's values, and the schema of its rows. {@code avro} and {@code debezium} are there for those formats alone. */
record MessageLayout(
        KafkaFormat format,
        Schema schema,
        DeclaredColumns columns,
        @Nullable AvroFields avro,
        @Nullable DebeziumTopic debezium) {
    static final String RAW_FIELD = "value";
    private static final Set<String> EVENT_FIELDS =
            Set.of("before", "after", "source", "op", "ts_ms", "transaction", "schema", "payload");

    static MessageLayout of(TopicAddress topic, ReadPlan reading, DeclaredColumns columns, MessageSampler sample)
            throws IOException {
        KafkaFormat given = reading.format();
        boolean unwraps = reading.isDebezium();
        if (unwraps && given == KafkaFormat.RAW) {
            throw new IOException("the raw messages of " + topic
                    + " can't be unwrapped: leave format=raw or unwrap=debezium out of the address");
        }
        AvroFields avro = given == null || given == KafkaFormat.AVRO ? avro(topic, given != null, sample) : null;
        ReadSettings read = columns.read();
        DebeziumTopic debezium = null;
        if (unwraps) {
            avro = avro == null ? null : DebeziumTopic.rowOf(avro);
            debezium = avro == null
                    ? DebeziumTopic.ofJson(topic.name(), sample.recent())
                    : DebeziumTopic.ofAvro(topic.name(), avro);
        } else if (avro != null) {
            hintAtUnwrap(DebeziumTopic.columnsIn(avro), read);
        }
        KafkaFormat format = avro != null ? KafkaFormat.AVRO : given == null ? KafkaFormat.JSON : given;
        Map<String, FieldType> offered = avro != null
                ? (debezium == null ? avro.types() : debezium.types(read))
                : format == KafkaFormat.RAW ? Map.of(RAW_FIELD, FieldType.BYTES) : Map.of();
        Map<String, FieldType> types = new LinkedHashMap<>();
        Schema known = columns.known();
        if (known != null) {
            known.fields().forEach(field -> types.put(field.name(), field.type()));
        } else {
            types.putAll(format == KafkaFormat.JSON ? inferred(topic, read, debezium, sample) : offered);
            types.keySet().removeIf(name -> isShadowed(name, read));
        }
        Map<String, Field> declared = read.declaredAmong(types.keySet());
        declared.forEach((name, field) -> types.put(name, field.type()));
        read.declared().stream()
                .filter(field -> !declared.containsValue(field))
                .forEach(field -> types.put(field.name(), field.type()));
        for (String used : read.alsoRead()) {
            if (types.keySet().stream().noneMatch(used::equalsIgnoreCase)) {
                Envelope.named(used)
                        .map(part -> part.types.get(0))
                        .or(() -> format == KafkaFormat.JSON && !isPartOfAFlatKey(used, types)
                                ? Optional.of(FieldType.JSON)
                                : Optional.empty())
                        .or(() -> Optional.ofNullable(offered.get(used)))
                        .ifPresent(type -> types.put(used, type));
            }
        }
        MaskedParts.maskKey(types, columns);
        MaskedParts.addHolders(types, read, unwraps);
        MaskedParts.checkHeaders(columns, sample);
        Schema.Builder schema = Schema.builder();
        (types.isEmpty() ? Map.of(RAW_FIELD, FieldType.JSON) : types).forEach(schema::field);
        MessageLayout layout = new MessageLayout(format, schema.build(), columns, avro, debezium);
        layout.check(topic);
        return layout;
    }

    MessageLayout withoutWarnings() {
        DeclaredColumns quiet = new DeclaredColumns(
                columns.known(), columns.read().withoutWarnings(), columns.isRead(), columns.input());
        return new MessageLayout(format, schema, quiet, avro, debezium);
    }

    /** Warns where fields are asked for that are columns in the table of Debezium's events, and none of an event's own. */
    static void hintAtUnwrap(Set<String> columns, ReadSettings read) {
        Stream.concat(read.alsoRead().stream(), read.declared().stream().map(Field::name))
                .filter(name -> !EVENT_FIELDS.contains(name) && columns.stream().anyMatch(name::equalsIgnoreCase))
                .findFirst()
                .ifPresent(
                        name -> read.warn(
                                read.name() + " holds Debezium's change events, and " + FileMessages.quote(name)
                                        + " lies inside them: to read its table, put unwrap=debezium in the address (KafkaInput.unwrapDebezium)"));
    }

    private void check(TopicAddress topic) throws IOException {
        if (avro != null) {
            for (List<String> path : columns.read().expectedPaths()) {
                avro.check(path);
            }
        }
        for (Field field : schema.fields()) {
            if (MaskedParts.isNested(field, schema)) {
                if (avro != null && !MaskedParts.isHeader(field.name())) {
                    avro.checkMasked(List.of(field.name().split("\\.", -1)));
                }
                continue;
            }
            Optional<List<FieldType>> allowed = Envelope.named(field.name()).map(part -> part.types);
            if (allowed.isEmpty() && format == KafkaFormat.RAW) {
                if (!field.name().equalsIgnoreCase(RAW_FIELD)) {
                    throw new IOException("the raw messages of " + topic + " have no field "
                            + FileMessages.quote(field.name()) + ": their bytes are in '" + RAW_FIELD + "'");
                }
                allowed = Optional.of(List.of(FieldType.BYTES, FieldType.STRING));
            }
            if (allowed.isPresent()
                    && !allowed.get().contains(field.type().isMasked() ? FieldType.STRING : field.type())) {
                throw new IOException("field '" + field.name() + "' of " + topic + " can't be " + field.type()
                        + ": declare it as "
                        + String.join(
                                " or ",
                                allowed.get().stream().map(FieldType::toString).toList()));
            }
            if (allowed.isEmpty() && avro != null) {
                // An event's values are decoded for whatever type their field has.
                avro.check(
                        debezium == null
                                ? field
                                : Schema.builder()
                                        .field(field.name(), FieldType.JSON)
                                        .build()
                                        .field(field.name()),
                        columns.read().declared().stream()
                                .noneMatch(own -> own.name().equalsIgnoreCase(field.name())));
            }
        }
    }

    /** Null where the values may be JSON instead. */
    private static @Nullable AvroFields avro(TopicAddress topic, boolean required, MessageSampler sample)
            throws IOException {
        if (!topic.settings().values().containsKey(Registry.URL)) {
            if (required) {
                throw new DiagnosedIOException(
                        "the Avro of " + topic + " needs its schemas",
                        KafkaRemedies.SCHEMA_REGISTRY.advise("give", "URL"));
            }
            return null;
        }
        Registry registry = new Registry(topic.settings());
        String subject = topic.name() + "-value";
        Optional<org.apache.avro.Schema> schema = registry.latest(subject);
        if (schema.isPresent()) {
            return new AvroFields(schema.get(), registry.under(subject));
        }
        if (required) {
            // Subjects may be named for records, and then only a message tells.
            schema = sample.first(
                    message -> registry.ofMessage(Objects.requireNonNull(SchemaId.framedValue(message))), false);
            if (schema.isEmpty()) {
                throw new IOException(registry + " has no subject '" + subject + "', nor the schema of a message in "
                        + topic + ": register it there, or name another registry");
            }
        }
        return schema.map(found -> new AvroFields(found, registry)).orElse(null);
    }

    private static Map<String, FieldType> inferred(
            TopicAddress topic, ReadSettings read, @Nullable DebeziumTopic debezium, MessageSampler sample)
            throws IOException {
        ReadSettings ofValue = read.onlyFor(name -> Envelope.named(name).isEmpty() && !MaskedParts.isHeader(name));
        return sample.first(
                        new JsonTypes(topic, ofValue, debezium),
                        ofValue.declared().isEmpty() || MaskedParts.needSample(ofValue))
                .orElse(Map.of());
    }

    private static boolean isShadowed(String name, ReadSettings read) {
        boolean shadowed = Envelope.named(name).isPresent();
        if (shadowed) {
            read.warn(read.name() + ": the values' own '" + name
                    + "' is left out, since that name stands for the message's");
        }
        return shadowed;
    }

    /** A query's {@code a.b} may be one key. */
    private static boolean isPartOfAFlatKey(String name, Map<String, FieldType> types) {
        return types.keySet().stream().anyMatch(key -> key.startsWith(name + "."));
    }

    private record JsonTypes(
            TopicAddress topic, ReadSettings read, @Nullable DebeziumTopic debezium)
            implements MessageSampler.Reader<Map<String, FieldType>> {
        @Override
        public Optional<Map<String, FieldType>> read(ConsumerRecord<byte[], byte[]> message) throws IOException {
            if (Registry.isWireFormat(message.value())) {
                throw new DiagnosedIOException(
                        KafkaRemedies.LOOKS_LIKE_AVRO.prefixed("can't read " + topic + " as JSON: "), null);
            }
            if (debezium != null) {
                return debezium.types(message, read);
            }
            hintAtUnwrap(DebeziumTopic.columnsIn(message), read);
            return JsonMessages.infer(message.value(), read).map(schema -> {
                Map<String, FieldType> types = new LinkedHashMap<>();
                schema.fields().forEach(field -> types.put(field.name(), field.type()));
                return types;
            });
        }

        @Override
        public boolean isEmpty(ConsumerRecord<byte[], byte[]> message) {
            return debezium != null && debezium.hasNoRow(message);
        }
    }
}
