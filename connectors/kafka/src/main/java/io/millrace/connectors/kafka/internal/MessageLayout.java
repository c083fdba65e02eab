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
import io.millrace.row.BadRowException;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import io.millrace.row.diagnostic.DiagnosedIOException;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** The format of a topic's values, and the schema of its rows. {@code avro} is there for that format alone. */
record MessageLayout(
        KafkaFormat format,
        Schema schema,
        DeclaredColumns columns,
        @Nullable AvroFields avro,
        boolean takesAfterImages) {
    static final String RAW_FIELD = "value";

    static MessageLayout of(TopicAddress topic, ReadPlan reading, DeclaredColumns columns, MessageSampler sample)
            throws IOException {
        KafkaFormat given = reading.format();
        boolean unwraps = reading.takesAfterImages();
        if (unwraps && given == KafkaFormat.RAW) {
            throw new IOException("the raw messages of " + topic
                    + " can't be unwrapped: leave format=raw or unwrap=debezium out of the address");
        }
        AvroFields avro = given == null || given == KafkaFormat.AVRO ? avro(topic, given != null, sample) : null;
        avro = avro != null && unwraps ? avro.ofAfterImages() : avro;
        KafkaFormat format = avro != null ? KafkaFormat.AVRO : given == null ? KafkaFormat.JSON : given;
        Map<String, FieldType> offered =
                avro != null ? avro.types() : format == KafkaFormat.RAW ? Map.of(RAW_FIELD, FieldType.BYTES) : Map.of();
        Map<String, FieldType> types = new LinkedHashMap<>();
        ReadSettings read = columns.read();
        Schema known = columns.known();
        if (known != null) {
            known.fields().forEach(field -> types.put(field.name(), field.type()));
        } else {
            types.putAll(format == KafkaFormat.JSON ? inferred(topic, read, unwraps, sample) : offered);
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
        Schema.Builder schema = Schema.builder();
        (types.isEmpty() ? Map.of(RAW_FIELD, FieldType.JSON) : types).forEach(schema::field);
        MessageLayout layout = new MessageLayout(format, schema.build(), columns, avro, unwraps);
        layout.check(topic);
        return layout;
    }

    /** The fields that come from a message's value. */
    List<Field> valueFields() {
        return schema.fields().stream()
                .filter(field -> Envelope.named(field.name()).isEmpty())
                .toList();
    }

    private void check(TopicAddress topic) throws IOException {
        if (avro != null) {
            for (List<String> path : columns.read().expectedPaths()) {
                avro.check(path);
            }
        }
        for (Field field : schema.fields()) {
            Optional<List<FieldType>> allowed = Envelope.named(field.name()).map(part -> part.types);
            if (allowed.isEmpty() && format == KafkaFormat.RAW) {
                if (!field.name().equalsIgnoreCase(RAW_FIELD)) {
                    throw new IOException("the raw messages of " + topic + " have no field "
                            + FileMessages.quote(field.name()) + ": their bytes are in '" + RAW_FIELD + "'");
                }
                allowed = Optional.of(List.of(FieldType.BYTES, FieldType.STRING));
            }
            if (allowed.isPresent() && !allowed.get().contains(field.type())) {
                throw new IOException("field '" + field.name() + "' of " + topic + " can't be " + field.type()
                        + ": declare it as "
                        + String.join(
                                " or ",
                                allowed.get().stream().map(FieldType::toString).toList()));
            }
            if (allowed.isEmpty() && avro != null) {
                avro.check(
                        field,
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
            schema = sample.first(new AvroSchemas(registry), false);
            if (schema.isEmpty()) {
                throw new IOException(registry + " has no subject '" + subject + "', nor the schema of a message in "
                        + topic + ": register it there, or name another registry");
            }
        }
        return schema.map(found -> new AvroFields(found, registry)).orElse(null);
    }

    private static Map<String, FieldType> inferred(
            TopicAddress topic, ReadSettings read, boolean unwraps, MessageSampler sample) throws IOException {
        ReadSettings ofValue = read.onlyFor(name -> Envelope.named(name).isEmpty());
        Optional<Schema> found = sample.first(
                new JsonTypes(topic, ofValue, unwraps), ofValue.declared().isEmpty());
        Map<String, FieldType> types = new LinkedHashMap<>();
        found.map(schema -> schema.fields().stream())
                .orElse(Stream.empty())
                .forEach(field -> types.put(field.name(), field.type()));
        return types;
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

    private record AvroSchemas(Registry registry) implements MessageSampler.Reader<org.apache.avro.Schema> {
        @Override
        public byte @Nullable [] valueOf(ConsumerRecord<byte[], byte[]> message) {
            return SchemaId.framedValue(message);
        }

        @Override
        public Optional<org.apache.avro.Schema> read(byte[] value) throws IOException {
            return registry.ofMessage(value);
        }
    }

    private record JsonTypes(TopicAddress topic, ReadSettings read, boolean unwraps)
            implements MessageSampler.Reader<Schema> {
        @Override
        public Optional<Schema> read(byte[] value) throws IOException {
            if (Registry.isWireFormat(value)) {
                throw new DiagnosedIOException(
                        MessageReader.LOOKS_LIKE_AVRO.prefixed("can't read " + topic + " as JSON: "), null);
            }
            try {
                byte[] object = unwraps ? JsonEvents.afterOf(value) : value;
                return object == null ? Optional.empty() : JsonMessages.infer(object, read);
            } catch (BadRowException noEvent) {
                return Optional.empty();
            }
        }

        @Override
        public boolean isEmpty(byte[] value) {
            return unwraps && JsonEvents.isEmpty(value);
        }
    }
}
