package io.millrace.query.internal.embed;

import io.millrace.row.BadRowException;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.internal.convert.TimestampText;
import java.lang.invoke.MethodType;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.TemporalAccessor;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Converts between Java objects and fields, exactly or not at all. One thread at a time owns an instance. */
public final class ObjectValues {
    private static final long MAX_EXACT_DOUBLE = 1L << 53;

    /** The scale that the engine gives a record's BigDecimal too. */
    private static final int USUAL_SCALE = 9;

    private final TimestampText dateTime;

    ObjectValues(ZoneId zone) {
        dateTime = new TimestampText(zone);
    }

    public static Map<String, @Nullable Object> toMap(Row row) {
        Map<String, @Nullable Object> values = row.toMap();
        for (Field field : row.schema().fields()) {
            if (field.type().kind() == FieldType.Kind.JSON && values.get(field.name()) instanceof String json) {
                values.put(field.name(), JsonConverter.read(json));
            }
        }
        return values;
    }

    static Map<String, @Nullable Object> entriesOf(Object row) {
        if (row instanceof CharSequence json) {
            return JsonConverter.entries(json.toString());
        }
        Map<String, @Nullable Object> entries = JsonConverter.membersOf(row);
        if (entries == null) {
            throw new IllegalArgumentException("a row can't be a "
                    + row.getClass().getSimpleName() + ": give a Map, a record, or the text of a JSON object");
        }
        return entries;
    }

    /** A record's components have their declared types. Other numbers are DOUBLE, so that 25 and then 25.5 both fit. */
    static Map<String, FieldType> typesOf(Object row) {
        Map<String, FieldType> types = new LinkedHashMap<>();
        entriesOf(row).forEach((key, value) -> types.put(key, typeOf(value)));
        for (RecordComponent component :
                row instanceof Record ? row.getClass().getRecordComponents() : new RecordComponent[0]) {
            Class<?> type = MethodType.methodType(component.getType()).wrap().returnType();
            boolean whole =
                    List.of(Long.class, Integer.class, Short.class, Byte.class).contains(type);
            types.merge(
                    component.getName(),
                    whole ? FieldType.BIGINT : typeOfClass(type),
                    (own, declared) -> whole || own.equals(FieldType.JSON) ? declared : own);
        }
        return types;
    }

    /** Sets a field. A declared number or time field also accepts text, which is parsed. */
    void write(RowWriter row, Field field, @Nullable Object given, boolean declared) {
        if (given == null) {
            return;
        }
        FieldType.Kind kind = field.type().kind();
        Object value = kind == FieldType.Kind.JSON ? JsonConverter.write(given) : plain(given);
        if (value instanceof JsonConverter.Digits number) {
            value = kind == FieldType.Kind.DOUBLE && number.value().scale() > 0
                    ? (Object) number.value().doubleValue()
                    : number.value();
        } else if (value instanceof String text && declared) {
            value = parsed(text, kind);
        }
        try {
            row.setValue(field, value);
        } catch (BadRowException mismatch) {
            throw declared
                    ? mismatch
                    : new BadRowException(mismatch.getMessage()
                            + ". Its type is that of the first row; CREATE STREAM or a schema sets another.");
        }
    }

    private Object parsed(String text, FieldType.Kind kind) {
        UnsafeBuffer bytes = new UnsafeBuffer(text.getBytes(StandardCharsets.UTF_8));
        if (kind == FieldType.Kind.TIMESTAMP) {
            long timeNs = dateTime.parse(bytes, 0, bytes.capacity());
            return timeNs == TimestampText.INVALID ? text : Instant.ofEpochSecond(0, timeNs);
        }
        boolean wantsNumber =
                kind == FieldType.Kind.BIGINT || kind == FieldType.Kind.DOUBLE || kind == FieldType.Kind.DECIMAL;
        try {
            return wantsNumber && text.length() <= JsonConverter.MAX_NUMBER_CHARS ? new BigDecimal(text.strip()) : text;
        } catch (NumberFormatException notOne) {
            return text;
        }
    }

    /** Converts times to Instants, and text-like values such as enums and UUIDs to Strings. */
    @SuppressWarnings("JavaUtilDate")
    static Object plain(Object value) {
        if (value instanceof OffsetDateTime || value instanceof ZonedDateTime) {
            return Instant.from((TemporalAccessor) value);
        }
        if (value instanceof Enum<?> constant) {
            return constant.name();
        }
        if (value instanceof Date date) {
            // Of java.sql's subclasses only Timestamp has a working toInstant, and that keeps its nanoseconds.
            return date.getClass().getName().equals("java.sql.Timestamp")
                    ? date.toInstant()
                    : Instant.ofEpochMilli(date.getTime());
        }
        return typeOfClass(value.getClass()).equals(FieldType.STRING) ? value.toString() : value;
    }

    private static FieldType typeOf(@Nullable Object value) {
        if (value instanceof BigDecimal decimal) {
            return FieldType.decimal(
                    FieldType.MAX_PRECISION, Math.min(FieldType.MAX_PRECISION, Math.max(USUAL_SCALE, decimal.scale())));
        }
        BigDecimal number = value instanceof JsonConverter.Digits digits
                ? digits.value()
                : value instanceof Long || value instanceof BigInteger ? new BigDecimal(value.toString()) : null;
        if (number != null) {
            return number.scale() == 0 && number.abs().compareTo(BigDecimal.valueOf(MAX_EXACT_DOUBLE)) > 0
                    ? FieldType.BIGINT
                    : FieldType.DOUBLE;
        }
        return value == null ? FieldType.JSON : typeOfClass(value.getClass());
    }

    private static FieldType typeOfClass(Class<?> type) {
        Predicate<List<Class<?>>> isAny = kinds -> kinds.stream().anyMatch(kind -> kind.isAssignableFrom(type));
        if (type == BigDecimal.class) {
            return FieldType.decimal(FieldType.MAX_PRECISION, USUAL_SCALE);
        }
        if (isAny.test(List.of(
                CharSequence.class, Character.class, Enum.class, UUID.class, LocalDate.class, LocalDateTime.class))) {
            return FieldType.STRING;
        }
        if (isAny.test(List.of(Instant.class, OffsetDateTime.class, ZonedDateTime.class, Date.class))) {
            return FieldType.TIMESTAMP;
        }
        if (Number.class.isAssignableFrom(type)) {
            return FieldType.DOUBLE;
        }
        return type == Boolean.class ? FieldType.BOOLEAN : type == byte[].class ? FieldType.BYTES : FieldType.JSON;
    }
}
