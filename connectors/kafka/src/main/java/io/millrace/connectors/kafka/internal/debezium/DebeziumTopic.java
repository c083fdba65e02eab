package io.millrace.connectors.kafka.internal.debezium;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.connectors.files.internal.ReadSettings;
import io.millrace.connectors.files.internal.json.JsonMessages;
import io.millrace.connectors.kafka.internal.avro.AvroFields;
import io.millrace.row.BadRowException;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** A topic of change events, as it is seen before it is read: its format, and the types of its table. One thread at a time owns it. */
public final class DebeziumTopic {
    final EventFormat format;

    /** The last of each partition, where no registry has the schemas. */
    final List<ChangeEvent> recent = new ArrayList<>();

    private final JsonEvents json = new JsonEvents();
    private final @Nullable ConnectType avroRow;

    private DebeziumTopic(@Nullable AvroFields row, String topic) {
        this.format = row == null ? json : new AvroEvents(row, topic);
        this.avroRow = row == null ? null : ConnectType.ofAvro(row.schema());
    }

    /** The messages are some of the last, oldest first. */
    public static DebeziumTopic ofJson(String topic, List<ConsumerRecord<byte[], byte[]>> messages) {
        DebeziumTopic events = new DebeziumTopic(null, topic);
        messages.forEach(message ->
                events.parse(message).filter(event -> event.op().hasRow()).ifPresent(events.recent::add));
        return events;
    }

    public static DebeziumTopic ofAvro(String topic, AvroFields row) {
        return new DebeziumTopic(row, topic);
    }

    /** The fields of the rows, from those of the events. */
    public static AvroFields rowOf(AvroFields events) throws IOException {
        try {
            return new AvroFields(AvroEvents.rowOf(events.schema()), events.registry());
        } catch (BadRowException noEvent) {
            throw new IOException(noEvent.getMessage(), noEvent);
        }
    }

    /** The columns of the table whose event this is; none if it is no event. */
    public static Set<String> columnsIn(ConsumerRecord<byte[], byte[]> message) {
        Set<String> columns = new HashSet<>();
        new DebeziumTopic(null, "")
                .parse(message)
                .ifPresent(event -> event.after().fieldNames().forEachRemaining(columns::add));
        return columns;
    }

    /** The same for an Avro schema. */
    public static Set<String> columnsIn(AvroFields values) {
        try {
            return rowOf(values).types().keySet();
        } catch (IOException noEvent) {
            return Set.of();
        }
    }

    /** Whether a message of JSON is an event that has no row. */
    public boolean hasNoRow(ConsumerRecord<byte[], byte[]> message) {
        return parse(message).filter(event -> !event.op().hasRow()).isPresent();
    }

    /** The types in the latest Avro schema. */
    public Map<String, FieldType> types(ReadSettings read) {
        Map<String, FieldType> types = new LinkedHashMap<>();
        Objects.requireNonNull(avroRow).members().forEach((name, type) -> types.put(name, typeOf(name, type, read)));
        return types;
    }

    /** The types that one message of JSON gives, with what the schemas of the last ones add; empty if it has no row. */
    public Optional<Map<String, FieldType>> types(ConsumerRecord<byte[], byte[]> message, ReadSettings read)
            throws IOException {
        ChangeEvent first = parse(message).filter(event -> event.op().hasRow()).orElse(null);
        if (first == null) {
            return Optional.empty();
        }
        Map<String, FieldType> stated = new LinkedHashMap<>();
        ObjectNode plain = JsonNodeFactory.instance.objectNode();
        for (Map.Entry<String, JsonNode> column : first.after().properties()) {
            ConnectType type = first.row().member(column.getKey());
            try {
                plain.set(column.getKey(), ConnectValues.decode(column.getValue(), type));
                if (type.meaning() == ConnectType.Meaning.UNKNOWN
                        && ConnectValues.decimalOf(column.getValue(), type) != null) {
                    stated.put(column.getKey(), ConnectType.ANY_DECIMAL);
                }
            } catch (BadRowException unfit) {
                return Optional.empty();
            }
        }
        Stream.concat(Stream.of(first), recent.stream())
                .forEach(event -> event.row()
                        .members()
                        .forEach((name, type) ->
                                stated.merge(name, typeOf(name, type, read), DebeziumTopic::holdingBoth)));
        stated.keySet().forEach(name -> plain.putIfAbsent(name, plain.nullNode()));
        return JsonMessages.infer(JsonEvents.TREES.writeValueAsBytes(plain), read)
                .map(inferred -> {
                    Map<String, FieldType> types = new LinkedHashMap<>();
                    for (Field field : inferred.fields()) {
                        FieldType type = stated.getOrDefault(field.name(), field.type());
                        // As in all JSON, the sample tells whether text holds numbers or times.
                        boolean isToldBySample = type.isInferredText()
                                && plain.path(field.name()).isTextual();
                        types.put(field.name(), isToldBySample ? field.type() : type);
                    }
                    return types;
                });
    }

    private Optional<ChangeEvent> parse(ConsumerRecord<byte[], byte[]> message) {
        try {
            return Optional.of(json.eventOf(message));
        } catch (BadRowException noEvent) {
            return Optional.empty();
        }
    }

    /** An event time that is given a unit stays the number that it is written as. */
    private static FieldType typeOf(String column, ConnectType type, ReadSettings read) {
        boolean hasUnit = column.equalsIgnoreCase(read.timeField()) && !read.isDated(column);
        return hasUnit && type.meaning() == ConnectType.Meaning.INSTANT ? FieldType.BIGINT : type.type();
    }

    /** For a column whose type was altered. Old events stay in the topic, so a number keeps room for theirs. */
    private static FieldType holdingBoth(FieldType old, FieldType later) {
        if (old.equals(later) || !EventRows.isNumber(old) || !EventRows.isNumber(later)) {
            return later.isInferredText() && !old.isInferredText() ? FieldType.STRING : later;
        }
        if (old.equals(FieldType.DOUBLE) || later.equals(FieldType.DOUBLE)) {
            return FieldType.DOUBLE;
        }
        if (old.isElastic() || later.isElastic()) {
            return ConnectType.ANY_DECIMAL;
        }
        int scale = Math.max(old.scale(), later.scale());
        return FieldType.decimal(
                Math.min(FieldType.MAX_PRECISION, Math.max(wholeDigitsOf(old), wholeDigitsOf(later)) + scale), scale);
    }

    private static int wholeDigitsOf(FieldType number) {
        return number.equals(FieldType.BIGINT)
                ? Long.toString(Long.MAX_VALUE).length()
                : number.precision() - number.scale();
    }
}
