package io.millrace.connectors.kafka;

import io.millrace.testservers.RegistryStandIn;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Struct;

/**
 * Writes Connect's data as Confluent's AvroConverter does, which is not on Maven Central: what is optional is a union with null, a name and its parameters are the
 * properties {@code connect.name} and {@code connect.parameters}, and a decimal has Avro's logical type too. One thread owns it.
 */
final class ConnectAvro {
    private static final int DEFAULT_PRECISION = 64;

    private final RegistryStandIn registry;
    private final Map<List<String>, Integer> ids = new HashMap<>();
    private final Map<org.apache.kafka.connect.data.Schema, Schema> schemas = new IdentityHashMap<>();

    ConnectAvro(RegistryStandIn registry) {
        this.registry = registry;
    }

    byte[] write(String subject, org.apache.kafka.connect.data.Schema type, Object value) throws IOException {
        if (value == null) {
            return null;
        }
        Schema schema = schemas.computeIfAbsent(type, ConnectAvro::bareSchemaOf);
        int id =
                ids.computeIfAbsent(List.of(subject, schema.toString()), key -> registry.register(subject, key.get(1)));
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(ByteBuffer.allocate(5).putInt(1, id).array());
        new GenericDatumWriter<>(schema)
                .write(datumOf(type, schema, value), EncoderFactory.get().directBinaryEncoder(out, null));
        return out.toByteArray();
    }

    private static Schema schemaOf(org.apache.kafka.connect.data.Schema type) {
        return type.isOptional()
                ? Schema.createUnion(Schema.create(Schema.Type.NULL), bareSchemaOf(type))
                : bareSchemaOf(type);
    }

    private static Schema bareSchemaOf(org.apache.kafka.connect.data.Schema type) {
        Schema schema = switch (type.type()) {
            case BOOLEAN -> Schema.create(Schema.Type.BOOLEAN);
            case INT8, INT16, INT32 -> Schema.create(Schema.Type.INT);
            case INT64 -> Schema.create(Schema.Type.LONG);
            case FLOAT32 -> Schema.create(Schema.Type.FLOAT);
            case FLOAT64 -> Schema.create(Schema.Type.DOUBLE);
            case STRING -> Schema.create(Schema.Type.STRING);
            case BYTES -> Schema.create(Schema.Type.BYTES);
            case ARRAY -> Schema.createArray(schemaOf(type.valueSchema()));
            case MAP -> Schema.createMap(schemaOf(type.valueSchema()));
            case STRUCT ->
                Schema.createRecord(
                        type.name(),
                        null,
                        null,
                        false,
                        type.fields().stream()
                                .map(field -> new Schema.Field(
                                        field.name(),
                                        schemaOf(field.schema()),
                                        null,
                                        field.schema().isOptional() ? Schema.Field.NULL_DEFAULT_VALUE : null))
                                .toList());
        };
        if (type.name() != null) {
            schema.addProp("connect.name", type.name());
        }
        if (type.parameters() != null) {
            schema.addProp("connect.parameters", type.parameters());
        }
        if (Decimal.LOGICAL_NAME.equals(type.name())) {
            String precision =
                    type.parameters().getOrDefault("connect.decimal.precision", String.valueOf(DEFAULT_PRECISION));
            LogicalTypes.decimal(
                            Integer.parseInt(precision),
                            Integer.parseInt(type.parameters().get("scale")))
                    .addToSchema(schema);
        }
        return schema;
    }

    private static Object datumOf(org.apache.kafka.connect.data.Schema type, Schema given, Object value) {
        Schema schema = given.isUnion() ? given.getTypes().get(1) : given;
        if (value instanceof Struct struct) {
            GenericData.Record record = new GenericData.Record(schema);
            type.fields()
                    .forEach(field -> record.put(
                            field.name(),
                            datumOf(
                                    field.schema(),
                                    schema.getField(field.name()).schema(),
                                    struct.get(field))));
            return record;
        }
        if (value instanceof List<?> items) {
            return items.stream()
                    .map(item -> datumOf(type.valueSchema(), schema.getElementType(), item))
                    .toList();
        }
        Object plain = value instanceof BigDecimal exact ? Decimal.fromLogical(type, exact) : value;
        return plain instanceof byte[] bytes
                ? ByteBuffer.wrap(bytes)
                : plain instanceof Short small ? (Object) small.intValue() : plain;
    }
}
