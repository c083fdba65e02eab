package io.millrace.connectors.kafka.internal.debezium;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.connectors.kafka.internal.avro.AvroTypes;
import io.millrace.row.FieldType;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * What a value of Kafka Connect's stands for, as its schema says. Immutable.
 *
 * @param type that of a row's field for it
 * @param scale of a DECIMAL
 * @param unit of an INSTANT or a TIME_OF_DAY
 * @param members of a struct
 * @param items of an array, or the values of a map
 */
record ConnectType(
        Meaning meaning,
        FieldType type,
        int scale,
        ChronoUnit unit,
        Map<String, ConnectType> members,
        @Nullable ConnectType items) {
    /** For JSON that comes with no schema. */
    static final ConnectType UNKNOWN = of(Meaning.UNKNOWN, FieldType.JSON);

    /** For decimals that have a scale of their own each. */
    static final FieldType ANY_DECIMAL = FieldType.number(28, 18);

    private static final String CONNECT = "org.apache.kafka.connect.data.";
    private static final String DEBEZIUM_TIME = "io.debezium.time.";

    /** A schema may refer to itself. What lies deeper stays as it is written. */
    private static final int MAX_DEPTH = 4;

    enum Meaning {
        UNKNOWN,
        PLAIN,
        TEXT,
        DECIMAL,
        VARIABLE_DECIMAL,
        /** So many units since 1970. */
        INSTANT,
        INSTANT_TEXT,
        TIME_OF_DAY,
        JSON_TEXT,
        BITS,
        NESTED
    }

    /** From the {@code schema} that Connect's JsonConverter puts beside a payload. */
    static ConnectType ofJson(JsonNode schema) {
        String name = schema.path("name").asText();
        if (name.equals(CONNECT + "Decimal")) {
            JsonNode parameters = schema.path("parameters");
            int scale = parameters.path("scale").asInt();
            int precision = parameters.path("connect.decimal.precision").asInt();
            return new ConnectType(
                    Meaning.DECIMAL,
                    AvroTypes.connectDecimal(precision, scale),
                    scale,
                    ChronoUnit.FOREVER,
                    Map.of(),
                    null);
        }
        return named(name).orElseGet(() -> switch (schema.path("type").asText()) {
            case "boolean" -> of(Meaning.PLAIN, FieldType.BOOLEAN);
            case "int8", "int16", "int32", "int64" -> of(Meaning.PLAIN, FieldType.BIGINT);
            case "float", "double" -> of(Meaning.PLAIN, FieldType.DOUBLE);
            case "bytes" -> of(Meaning.PLAIN, FieldType.BYTES);
            case "string" -> of(Meaning.TEXT, FieldType.INFERRED_STRING);
            case "array" -> nested(Map.of(), ofJson(schema.path("items")));
            // Other keys make it an array of pairs.
            case "map" ->
                nested(
                        Map.of(),
                        schema.path("keys").path("type").asText().equals("string")
                                ? ofJson(schema.path("values"))
                                : null);
            case "struct" -> {
                Map<String, ConnectType> members = new LinkedHashMap<>();
                schema.path("fields")
                        .forEach(member -> members.put(member.path("field").asText(), ofJson(member)));
                yield nested(members, null);
            }
            default -> UNKNOWN;
        });
    }

    /** For Avro that has been made JSON, in which Avro's own logical types are decoded already. */
    static ConnectType ofAvro(Schema schema) {
        return ofAvro(schema, 0);
    }

    ConnectType withMembers(Map<String, ConnectType> others) {
        return nested(others, items);
    }

    ConnectType member(String name) {
        return members.getOrDefault(name, items == null ? UNKNOWN : items);
    }

    private static ConnectType ofAvro(Schema given, int depth) {
        List<Schema> branches = given.isUnion()
                ? given.getTypes().stream()
                        .filter(branch -> branch.getType() != Schema.Type.NULL)
                        .toList()
                : List.of(given);
        if (branches.size() != 1 || depth > MAX_DEPTH) {
            return of(Meaning.PLAIN, AvroTypes.typeOf(given));
        }
        Schema schema = branches.get(0);
        FieldType type = AvroTypes.typeOf(schema);
        if (type.equals(FieldType.TIMESTAMP) || type.kind() == FieldType.Kind.DECIMAL) {
            return of(type.equals(FieldType.TIMESTAMP) ? Meaning.INSTANT_TEXT : Meaning.DECIMAL, type);
        }
        return named(Objects.requireNonNullElse(schema.getProp("connect.name"), schema.getFullName()))
                .orElseGet(() -> switch (schema.getType()) {
                    case ARRAY -> nested(Map.of(), ofAvro(schema.getElementType(), depth + 1));
                    case MAP -> nested(Map.of(), ofAvro(schema.getValueType(), depth + 1));
                    case RECORD -> {
                        Map<String, ConnectType> members = new LinkedHashMap<>();
                        schema.getFields()
                                .forEach(field -> members.put(field.name(), ofAvro(field.schema(), depth + 1)));
                        yield nested(members, null);
                    }
                    default -> of(Meaning.PLAIN, type);
                });
    }

    private static Optional<ConnectType> named(String name) {
        return Optional.ofNullable(
                switch (name) {
                    case "io.debezium.data.VariableScaleDecimal" -> of(Meaning.VARIABLE_DECIMAL, ANY_DECIMAL);
                    case "io.debezium.data.Bits" -> of(Meaning.BITS, FieldType.BYTES);
                    case "io.debezium.data.Json" -> of(Meaning.JSON_TEXT, FieldType.JSON);
                    case CONNECT + "Date", DEBEZIUM_TIME + "Date" -> instant(ChronoUnit.DAYS);
                    case CONNECT + "Timestamp", DEBEZIUM_TIME + "Timestamp" -> instant(ChronoUnit.MILLIS);
                    case DEBEZIUM_TIME + "MicroTimestamp" -> instant(ChronoUnit.MICROS);
                    case DEBEZIUM_TIME + "NanoTimestamp" -> instant(ChronoUnit.NANOS);
                    case DEBEZIUM_TIME + "ZonedTimestamp", DEBEZIUM_TIME + "IsoTimestamp", DEBEZIUM_TIME + "IsoDate" ->
                        of(Meaning.INSTANT_TEXT, FieldType.TIMESTAMP);
                    case CONNECT + "Time", DEBEZIUM_TIME + "Time" -> timeOfDay(ChronoUnit.MILLIS);
                    case DEBEZIUM_TIME + "MicroTime" -> timeOfDay(ChronoUnit.MICROS);
                    case DEBEZIUM_TIME + "NanoTime" -> timeOfDay(ChronoUnit.NANOS);
                    default -> null;
                });
    }

    private static ConnectType of(Meaning meaning, FieldType type) {
        return new ConnectType(meaning, type, 0, ChronoUnit.FOREVER, Map.of(), null);
    }

    private static ConnectType instant(ChronoUnit unit) {
        return new ConnectType(Meaning.INSTANT, FieldType.TIMESTAMP, 0, unit, Map.of(), null);
    }

    private static ConnectType timeOfDay(ChronoUnit unit) {
        return new ConnectType(Meaning.TIME_OF_DAY, FieldType.STRING, 0, unit, Map.of(), null);
    }

    private static ConnectType nested(Map<String, ConnectType> members, @Nullable ConnectType items) {
        return new ConnectType(Meaning.NESTED, FieldType.JSON, 0, ChronoUnit.FOREVER, members, items);
    }
}
