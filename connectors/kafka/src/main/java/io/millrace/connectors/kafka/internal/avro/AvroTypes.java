package io.millrace.connectors.kafka.internal.avro;

import io.millrace.row.FieldType;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** What an Avro schema's values mean: by its logical type, or else by the name that Kafka Connect gave it. */
public final class AvroTypes {
    private static final String CONNECT = "org.apache.kafka.connect.data.";

    /** A decimal that is wider than a DECIMAL keeps room for so many whole digits, which hold any 64-bit amount. */
    private static final int KEPT_WHOLE_DIGITS = 20;

    /** What Confluent's converter writes for a decimal of no stated precision. */
    private static final int CONNECT_PRECISION = 64;

    /** Further from the point than any database goes, and near enough to print. */
    private static final int MAX_SCALE = 1000;

    /** A decimal as its schema states it, with a scale that may be negative, or larger than the precision. */
    record Decimal(int precision, int scale) {
        /** The type for its values. One that needs more digits than that has is a bad row. */
        FieldType type() {
            long whole = Math.max(0, (long) precision - scale);
            int places =
                    (int) Math.min(Math.max(0, scale), FieldType.MAX_PRECISION - Math.min(whole, KEPT_WHOLE_DIGITS));
            return FieldType.decimal((int) Math.min(FieldType.MAX_PRECISION, whole + places), places);
        }
    }

    private AvroTypes() {}

    /** The type for one of Connect's decimals, in any format. The precision is 0 where none is stated. */
    public static FieldType connectDecimal(int precision, int scale) {
        return new Decimal(precision > 0 ? precision : CONNECT_PRECISION, scale).type();
    }

    public static FieldType typeOf(Schema schema) {
        Decimal decimal = decimalOf(schema);
        if (decimal != null) {
            return decimal.type();
        }
        return switch (schema.getType()) {
            case BOOLEAN -> FieldType.BOOLEAN;
            case INT, LONG -> timeUnitOf(schema) == null ? FieldType.BIGINT : FieldType.TIMESTAMP;
            case FLOAT, DOUBLE -> FieldType.DOUBLE;
            case STRING, ENUM -> FieldType.STRING;
            case BYTES, FIXED -> FieldType.BYTES;
            case UNION -> {
                List<FieldType> types = schema.getTypes().stream()
                        .filter(branch -> branch.getType() != Schema.Type.NULL)
                        .map(AvroTypes::typeOf)
                        .distinct()
                        .toList();
                yield types.size() == 1 ? types.get(0) : FieldType.JSON;
            }
            case RECORD, ARRAY, MAP, NULL -> FieldType.JSON;
        };
    }

    /** Null unless the schema is a decimal's. Connect's may have no logical type, or one that Avro finds invalid, as for a negative scale. */
    static @Nullable Decimal decimalOf(Schema schema) {
        if (schema.getLogicalType() instanceof LogicalTypes.Decimal logical) {
            boolean fits = logical.getPrecision() <= FieldType.MAX_PRECISION;
            return new Decimal(
                    fits ? logical.getPrecision() : precisionOf(schema, logical.getPrecision()), logical.getScale());
        }
        if (schema.getType() != Schema.Type.BYTES || !nameOf(schema).equals(CONNECT + "Decimal")) {
            return null;
        }
        return parameter(schema, "scale")
                .filter(scale -> Math.abs(scale) <= MAX_SCALE)
                .map(scale -> new Decimal(precisionOf(schema, CONNECT_PRECISION), scale))
                .orElse(null);
    }

    /** Null unless the schema is that of a date or a point in time. */
    static @Nullable ChronoUnit timeUnitOf(Schema schema) {
        return switch (nameOf(schema)) {
            case "date", CONNECT + "Date" -> schema.getType() == Schema.Type.INT ? ChronoUnit.DAYS : null;
            case "timestamp-millis", "local-timestamp-millis", CONNECT + "Timestamp" -> ChronoUnit.MILLIS;
            case "timestamp-micros", "local-timestamp-micros" -> ChronoUnit.MICROS;
            case "timestamp-nanos", "local-timestamp-nanos" -> ChronoUnit.NANOS;
            default -> null;
        };
    }

    /** Whether its values are more than their underlying type says. */
    static boolean hasMeaning(Schema schema) {
        return schema.getLogicalType() != null || timeUnitOf(schema) != null || decimalOf(schema) != null;
    }

    /** In ISO 8601: a date with no time of day, and a local timestamp with no zone. */
    static String textOf(Instant time, Schema schema) {
        String text = time.toString();
        if (timeUnitOf(schema) == ChronoUnit.DAYS) {
            return text.substring(0, text.indexOf('T'));
        }
        return nameOf(schema).startsWith("local-") ? text.substring(0, text.length() - 1) : text;
    }

    private static String nameOf(Schema schema) {
        LogicalType logical = schema.getLogicalType();
        return logical != null ? logical.getName() : Objects.requireNonNullElse(schema.getProp("connect.name"), "");
    }

    private static int precisionOf(Schema schema, int otherwise) {
        return parameter(schema, "connect.decimal.precision")
                .filter(digits -> digits > 0)
                .orElse(otherwise);
    }

    private static Optional<Integer> parameter(Schema schema, String name) {
        return Optional.ofNullable(
                        schema.getObjectProp("connect.parameters") instanceof Map<?, ?> all ? all.get(name) : null)
                .map(String::valueOf)
                .filter(text -> text.matches("-?[0-9]{1,9}"))
                .map(Integer::valueOf);
    }
}
