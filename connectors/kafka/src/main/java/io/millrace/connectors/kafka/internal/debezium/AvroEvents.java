package io.millrace.connectors.kafka.internal.debezium;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.connectors.kafka.internal.avro.AvroFields;
import io.millrace.connectors.kafka.internal.avro.AvroJson;
import io.millrace.connectors.kafka.internal.avro.Registry;
import io.millrace.connectors.kafka.internal.avro.SchemaId;
import java.io.IOException;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Change events that are written as Avro, each under the schema that it names. One thread at a time owns it. */
final class AvroEvents implements EventFormat {
    private final JsonEvents json = new JsonEvents();
    private final AvroJson values;
    private final AvroJson keys;
    private final Schema latestRow;
    private final IdentityHashMap<Schema, Version> versions = new IdentityHashMap<>();

    /** The type of one schema's rows, and the defaults of the columns that were added after it. */
    private record Version(ConnectType row, Map<String, JsonNode> added) {}

    AvroEvents(AvroFields latestRow, String topic) {
        this.values = new AvroJson(latestRow.registry());
        this.keys = new AvroJson(latestRow.registry().under(topic + "-key"));
        this.latestRow = latestRow.schema();
    }

    /** The record that is a row in an event's schema. Throws {@link BadRowException} for any other schema. */
    static Schema rowOf(Schema event) {
        boolean isEvent = event.getType() == Schema.Type.RECORD
                && (event.getField("op") != null || event.getField("before") != null);
        Schema.Field after = isEvent ? event.getField("after") : null;
        List<Schema> rows = after == null
                ? List.of()
                : (after.schema().isUnion() ? after.schema().getTypes() : List.of(after.schema()))
                        .stream()
                                .filter(branch -> branch.getType() != Schema.Type.NULL)
                                .toList();
        if (rows.size() != 1 || rows.get(0).getType() != Schema.Type.RECORD) {
            throw JsonEvents.noEvent(
                    "its Avro schema " + event.getFullName() + " has no 'after' record beside an 'op'");
        }
        return rows.get(0);
    }

    @Override
    public ChangeEvent eventOf(ConsumerRecord<byte[], byte[]> message) throws IOException {
        byte[] value = SchemaId.framedValue(message);
        if (value == null) {
            return JsonEvents.TOMBSTONE;
        }
        Schema schema = values.schemaOf(value);
        // A logical message has a schema of its own, with no rows.
        boolean isMessage = schema.getType() == Schema.Type.RECORD
                && schema.getField("op") != null
                && schema.getField("message") != null;
        Version version = isMessage ? new Version(ConnectType.UNKNOWN, Map.of()) : versionOf(schema);
        ChangeEvent event = json.eventOf(values.read(value), version.row);
        if (event.after() instanceof ObjectNode after) {
            after.setAll(version.added);
        }
        return event;
    }

    @Override
    public byte @Nullable [] keyOf(ConsumerRecord<byte[], byte[]> message) throws IOException {
        byte[] key = SchemaId.framedKey(message);
        return key != null && Registry.isWireFormat(key) ? keys.read(key) : key;
    }

    private Version versionOf(Schema event) throws IOException {
        Version version = versions.get(event);
        if (version == null) {
            Schema row = rowOf(event);
            ConnectType own = ConnectType.ofAvro(row);
            Map<String, ConnectType> members = new LinkedHashMap<>(own.members());
            Map<String, JsonNode> added = new LinkedHashMap<>();
            for (Schema.Field column : latestRow.getFields()) {
                if (row.getField(column.name()) == null && column.hasDefaultValue()) {
                    members.put(column.name(), ConnectType.ofAvro(column.schema()));
                    added.put(column.name(), JsonEvents.TREES.readTree(values.defaultOf(column)));
                }
            }
            version = new Version(own.withMembers(members), added);
            versions.put(event, version);
        }
        return version;
    }
}
