package io.millrace.engine.internal.adapt;

import io.millrace.row.BadRowException;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.internal.KindRules;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One component of a record.
 *
 * @param boxed its type, or that type's box
 */
record ComponentAccessor(String name, Method accessor, Class<?> boxed, FieldType fieldType) {
    private static final Map<Class<?>, FieldType> FIELD_TYPES = Map.ofEntries(
            Map.entry(Boolean.class, FieldType.BOOLEAN),
            Map.entry(Byte.class, FieldType.BIGINT),
            Map.entry(Short.class, FieldType.BIGINT),
            Map.entry(Integer.class, FieldType.BIGINT),
            Map.entry(Long.class, FieldType.BIGINT),
            Map.entry(Float.class, FieldType.DOUBLE),
            Map.entry(Double.class, FieldType.DOUBLE),
            Map.entry(BigDecimal.class, FieldType.decimal(FieldType.MAX_PRECISION, 9)),
            Map.entry(Instant.class, FieldType.TIMESTAMP),
            Map.entry(String.class, FieldType.STRING),
            Map.entry(byte[].class, FieldType.BYTES));

    static ComponentAccessor of(RecordComponent declared) {
        Class<?> boxed = MethodType.methodType(declared.getType()).wrap().returnType();
        FieldType fieldType = boxed.isEnum() ? FieldType.STRING : FIELD_TYPES.get(boxed);
        if (fieldType == null) {
            throw new IllegalArgumentException("the component '" + declared.getName() + "' of "
                    + declared.getDeclaringRecord().getSimpleName() + " is a "
                    + declared.getType().getSimpleName()
                    + ", which no field holds: use a boolean, number, Instant, String, enum or byte[]");
        }
        return new ComponentAccessor(declared.getName(), declared.getAccessor(), boxed, fieldType);
    }

    static BadRowException failed(String action, ReflectiveOperationException e) {
        Throwable cause = e.getCause() == null ? e : e.getCause();
        BadRowException failure = new BadRowException(action + " failed: " + cause);
        failure.initCause(cause);
        return failure;
    }

    Field fieldIn(Schema schema) {
        Field field = schema.find(name)
                .or(() -> schema.find(name.replaceAll("([a-z0-9])([A-Z])", "$1_$2")))
                .orElseGet(() -> schema.field(name));
        FieldType.Kind kind = field.type().kind();
        if (kind != fieldType.kind()
                && !KindRules.areNumbers(kind, fieldType.kind())
                && !(kind == FieldType.Kind.JSON && boxed == String.class)) {
            throw new IllegalArgumentException(
                    "the field '" + field.name() + "' is " + field.type() + " but its component is a "
                            + accessor.getReturnType().getSimpleName() + ": change the type of one");
        }
        return field;
    }

    /** As {@link RowWriter#setValue} takes it. */
    @Nullable
    Object valueIn(Record record) {
        try {
            Object value = accessor.invoke(record);
            return value instanceof Enum<?> constant ? constant.name() : value;
        } catch (ReflectiveOperationException e) {
            throw failed("reading '" + name + "'", e);
        }
    }

    /** Converts what {@link Row#value} gave. Only a double or a float rounds. */
    @Nullable
    Object argumentFor(@Nullable Object value) {
        if (value == null && accessor.getReturnType().isPrimitive()) {
            throw misfit("NULL", "declare it as " + boxed.getSimpleName());
        }
        if (value == null || boxed.isInstance(value)) {
            return value;
        }
        if (value instanceof Number number) {
            return convert(number);
        }
        return Arrays.stream(boxed.getEnumConstants())
                .filter(constant -> ((Enum<?>) constant).name().equals(value))
                .findFirst()
                .orElseThrow(
                        () -> misfit("'" + value + "'", "give one of " + Arrays.toString(boxed.getEnumConstants())));
    }

    private Object convert(Number number) {
        if (boxed == Double.class) {
            return number.doubleValue();
        }
        if (boxed == Float.class) {
            return number.floatValue();
        }
        try {
            BigDecimal exact = new BigDecimal(number.toString());
            Map<Class<?>, Supplier<Object>> conversions = Map.of(
                    Byte.class, exact::byteValueExact,
                    Short.class, exact::shortValueExact,
                    Integer.class, exact::intValueExact,
                    Long.class, exact::longValueExact);
            return conversions.getOrDefault(boxed, () -> exact).get();
        } catch (ArithmeticException | NumberFormatException e) {
            throw misfit(number.toString(), "declare it with a wider type");
        }
    }

    private BadRowException misfit(String value, String fix) {
        return new BadRowException("the " + accessor.getReturnType().getSimpleName() + " '" + name + "' of "
                + accessor.getDeclaringClass().getSimpleName() + " can't hold " + value + ": " + fix);
    }
}
