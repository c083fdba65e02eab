package io.millrace.row.internal;

import io.millrace.row.BadRowException;
import io.millrace.row.BooleanField;
import io.millrace.row.BytesField;
import io.millrace.row.DecimalField;
import io.millrace.row.DoubleField;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.JsonField;
import io.millrace.row.LongField;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.StringField;
import io.millrace.row.TimestampField;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Converts between fields and boxed Java values, exactly or not at all. */
final class JavaValues {
    private static final long NS_PER_SECOND = 1_000_000_000L;
    private static final Instant EARLIEST = Instant.ofEpochSecond(0, Long.MIN_VALUE);
    private static final Instant LATEST = Instant.ofEpochSecond(0, Long.MAX_VALUE);

    private JavaValues() {}

    static @Nullable Object read(Row row, Field field) {
        if (row.isNull(field)) {
            return null;
        }
        return switch (field.type().kind()) {
            case BOOLEAN -> row.get((BooleanField) field);
            case BIGINT -> row.get((LongField) field);
            case DOUBLE -> row.get((DoubleField) field);
            case DECIMAL -> row.get((DecimalField) field);
            case TIMESTAMP -> Instant.ofEpochSecond(0, row.get((TimestampField) field));
            case STRING -> row.get((StringField) field);
            case BYTES -> row.get((BytesField) field);
            case JSON -> row.get((JsonField) field);
        };
    }

    static void write(RowWriter row, Field field, @Nullable Object value) {
        if (value == null) {
            row.setNull(field);
            return;
        }
        switch (field.type().kind()) {
            case BOOLEAN -> row.set((BooleanField) field, as(Boolean.class, field, value));
            case BIGINT -> row.set((LongField) field, exactLong(field, value));
            case DOUBLE -> row.set((DoubleField) field, exactDouble(field, value));
            case DECIMAL -> row.set((DecimalField) field, number(field, value));
            case TIMESTAMP -> row.set((TimestampField) field, as(Instant.class, field, value));
            case STRING -> row.set((StringField) field, as(CharSequence.class, field, value));
            case BYTES -> row.set((BytesField) field, as(byte[].class, field, value));
            case JSON -> row.set((JsonField) field, as(CharSequence.class, field, value));
        }
    }

    static long epochNs(Field field, Instant time) {
        if (time.isBefore(EARLIEST) || time.isAfter(LATEST)) {
            throw mismatch(field, time, "give a time in the years 1678 to 2261");
        }
        // The product wraps in the earliest second, and the sum wraps back.
        return time.getEpochSecond() * NS_PER_SECOND + time.getNano();
    }

    static BigInteger unscaled(Field field, BigDecimal value) {
        if (value.signum() == 0) {
            return BigInteger.ZERO;
        }
        // Sizes are checked before rescaling, which would take minutes for 1E+99999999.
        FieldType type = field.type();
        if ((long) value.precision() - value.scale() > type.precision() - type.scale()) {
            throw tooLarge(field, value);
        }
        if (value.scale() > type.scale() && value.stripTrailingZeros().scale() > type.scale()) {
            throw mismatch(field, value, "round it first, or declare a larger scale");
        }
        return value.setScale(type.scale(), RoundingMode.UNNECESSARY).unscaledValue();
    }

    /** A NUMBER as a long. */
    static long whole(Column column, long high, long low) {
        long whole = Int128.dropZeros(high, low, column.type().scale());
        if (whole != Int128.INEXACT) {
            return whole;
        }
        BigDecimal value = Int128.toTrimmed(high, low, column.type().scale());
        if (value.scale() > 0 || value.unscaledValue().bitLength() >= Long.SIZE) {
            throw new BadRowException("field '" + column.name() + "' holds " + value.toPlainString()
                    + ", which is no long: take its handle with decimalField()");
        }
        return value.longValue();
    }

    static BadRowException tooLarge(Field field, BigDecimal value) {
        return mismatch(field, value, "declare a larger precision");
    }

    private static long exactLong(Field field, Object value) {
        try {
            return number(field, value).longValueExact();
        } catch (ArithmeticException e) {
            throw mismatch(field, value, "declare the field as DECIMAL or DOUBLE");
        }
    }

    private static double exactDouble(Field field, Object value) {
        if (value instanceof Double || value instanceof Float) {
            return ((Number) value).doubleValue();
        }
        BigDecimal number = number(field, value);
        double nearest = number.doubleValue();
        if (Double.isInfinite(nearest)
                || (BigDecimal.valueOf(nearest).compareTo(number) != 0
                        && new BigDecimal(nearest).compareTo(number) != 0)) {
            throw mismatch(field, value, "declare the field as BIGINT or DECIMAL");
        }
        return nearest;
    }

    private static BigDecimal number(Field field, Object value) {
        try {
            return new BigDecimal(as(Number.class, field, value).toString());
        } catch (NumberFormatException e) {
            throw mismatch(field, value, "give a finite number");
        }
    }

    private static <T> T as(Class<T> wanted, Field field, Object value) {
        if (!wanted.isInstance(value)) {
            throw mismatch(
                    field,
                    "the " + value.getClass().getSimpleName()
                            + (field.type().isMasked() ? " that it was given" : " '" + value + "'"),
                    "give a value of type " + wanted.getSimpleName());
        }
        return wanted.cast(value);
    }

    private static BadRowException mismatch(Field field, Object value, String fix) {
        String cause = "field '" + field.name() + "' is " + field.type() + " and can't hold ";
        return new BadRowException(cause + value + ": " + fix).withPlainCause(cause + "its value: " + fix);
    }
}
