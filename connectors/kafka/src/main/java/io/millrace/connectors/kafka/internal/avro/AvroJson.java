package io.millrace.connectors.kafka.internal.avro;

import io.millrace.row.BadRowException;
import io.millrace.row.internal.RowBytes;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;

/** Gives Avro values as JSON, each just as its own schema has it. Its methods throw {@link BadRowException} for a bad value. One thread at a time owns it. */
public final class AvroJson {
    private final Registry registry;

    /** Not the row's limit, since a value may hold more than the row that is taken from it. */
    private final AvroValues values = new AvroValues(RowBytes.MAX_BYTES);

    private final Map<SchemaId, Schema> schemas = new HashMap<>();

    public AvroJson(Registry registry) {
        this.registry = registry;
    }

    public Schema schemaOf(byte[] value) throws IOException {
        SchemaId id = AvroMessages.idOf(value);
        Schema schema = schemas.get(id);
        if (schema == null) {
            schema = registry.byId(id);
            schemas.put(id, schema);
        }
        return schema;
    }

    /** In UTF-8. */
    public byte[] read(byte[] value) throws IOException {
        Schema schema = schemaOf(value);
        SchemaId id = AvroMessages.idOf(value);
        try {
            values.start(value, id, schema);
            String json = values.readJson(schema, schema);
            values.requireEnd();
            return json.getBytes(StandardCharsets.UTF_8);
        } catch (IOException | AvroRuntimeException e) {
            throw AvroMessages.misfit(id, e);
        }
    }

    public String defaultOf(Schema.Field field) throws IOException {
        try {
            return values.ofDefault(field).readJson(field.schema(), field.schema());
        } catch (AvroRuntimeException e) {
            throw new BadRowException("the default of '" + field.name()
                    + "' doesn't fit its Avro type: register a schema in which it does");
        }
    }
}
