package io.millrace.row;

import org.jspecify.annotations.Nullable;

/** The type of a field. A value of any type may be NULL. Immutable. */
public final class FieldType {
    /** The most digits that a DECIMAL holds. */
    public static final int MAX_PRECISION = 38;

    /** True or false. */
    public static final FieldType BOOLEAN = new FieldType(Kind.BOOLEAN, 0, 0);
    /** A signed 64-bit integer. */
    public static final FieldType BIGINT = new FieldType(Kind.BIGINT, 0, 0);
    /** An IEEE 754 double. */
    public static final FieldType DOUBLE = new FieldType(Kind.DOUBLE, 0, 0);
    /** Nanoseconds since 1970-01-01T00:00Z, which reach from 1677 to 2262. */
    public static final FieldType TIMESTAMP = new FieldType(Kind.TIMESTAMP, 0, 0);
    /** Text, held as UTF-8. */
    public static final FieldType STRING = new FieldType(Kind.STRING, 0, 0);
    /** Raw bytes. */
    public static final FieldType BYTES = new FieldType(Kind.BYTES, 0, 0);
    /** Any nested or untyped value, held as JSON text and converted where it is used. */
    public static final FieldType JSON = new FieldType(Kind.JSON, 0, 0);

    /** A type without its precision and scale. */
    public enum Kind {
        BOOLEAN,
        BIGINT,
        DOUBLE,
        DECIMAL,
        TIMESTAMP,
        STRING,
        BYTES,
        JSON
    }

    private final Kind kind;
    private final int precision;
    private final int scale;

    private FieldType(Kind kind, int precision, int scale) {
        this.kind = kind;
        this.precision = precision;
        this.scale = scale;
    }

    /** An exact number of {@code precision} digits, {@code scale} of them after the point. */
    public static FieldType decimal(int precision, int scale) {
        if (precision < 1 || precision > MAX_PRECISION || scale < 0 || scale > precision) {
            throw new IllegalArgumentException("DECIMAL(" + precision + ", " + scale
                    + ") is not a type: give a precision from 1 to 38, and a scale from 0 to the precision");
        }
        return new FieldType(Kind.DECIMAL, precision, scale);
    }

    /** The type without its precision and scale. */
    public Kind kind() {
        return kind;
    }

    /** A DECIMAL's digits; 0 for other types. */
    public int precision() {
        return precision;
    }

    /** A DECIMAL's digits after the point; 0 for other types. */
    public int scale() {
        return scale;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof FieldType type
                        && kind == type.kind
                        && precision == type.precision
                        && scale == type.scale);
    }

    @Override
    public int hashCode() {
        return toString().hashCode();
    }

    /** The type's name in SQL. */
    @Override
    public String toString() {
        return kind == Kind.DECIMAL ? "DECIMAL(" + precision + ", " + scale + ")" : kind.name();
    }
}
