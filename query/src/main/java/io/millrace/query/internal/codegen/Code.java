package io.millrace.query.internal.codegen;

import io.millrace.row.FieldType;
import io.millrace.row.internal.Column;

/**
 * Java that computes one value: statements, and then expressions that are cheap to repeat.
 *
 * @param high the high bits of a wide DECIMAL, whose low bits are {@code value}; unused for other types
 */
record Code(FieldType type, String statements, String isNull, String value, String high) {
    static final String NEVER = "false";

    static boolean isWide(FieldType type) {
        return type.precision() > Column.MAX_NARROW_PRECISION;
    }

    /** How generated code holds a value. */
    enum Holder {
        BOOLEAN("boolean", "false", "resultBoolean"),
        LONG("long", "0L", "resultLong"),
        DOUBLE("double", "0D", "resultDouble"),
        TEXT("Text", "resultText", "resultText");

        final String javaType;
        final String placeholder;
        final String resultField;

        Holder(String javaType, String placeholder, String resultField) {
            this.javaType = javaType;
            this.placeholder = placeholder;
            this.resultField = resultField;
        }

        static Holder of(FieldType type) {
            return switch (type.kind()) {
                case BOOLEAN -> BOOLEAN;
                case BIGINT, DECIMAL, TIMESTAMP -> LONG;
                case DOUBLE -> DOUBLE;
                case STRING, BYTES, JSON -> TEXT;
            };
        }
    }

    /** A BIGINT or DECIMAL as the three arguments that exact arithmetic takes. */
    String asDecimal() {
        return (isWide(type) ? high : value + " >> 63") + ", " + value + ", " + type.scale();
    }

    String isZero() {
        return (isWide(type) ? "(" + high + " | " + value + ")" : value) + " == 0";
    }
}
