package io.millrace.query.internal.codegen;

import io.millrace.row.FieldType;
import io.millrace.row.internal.Column;

/**
 * Java that computes one value: statements, and then expressions that are cheap to repeat.
 *
 * @param high the high bits of a wide DECIMAL, whose low bits are {@code value}; unused for other types
 * @param taken for the branches of a CASE, whether one of them was taken; else empty
 */
record JavaCode(FieldType type, String statements, String isNull, String value, String high, String taken) {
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

    JavaCode withStatements(String newStatements) {
        return new JavaCode(type, newStatements, isNull, value, high, taken);
    }

    JavaCode then(String statement) {
        return withStatements(statements + statement);
    }

    JavaCode takenIf(String flag) {
        return new JavaCode(type, statements, isNull, value, high, flag);
    }

    /** The expression that tests whether a BOOLEAN is TRUE, and so neither FALSE nor NULL. */
    String isTrue() {
        return (isNull.equals(NEVER) ? "" : "!" + isNull + " && ") + value;
    }

    /** Statements that compute the value, and leave it in the variables of another of its type. */
    String assignedTo(JavaCode target) {
        return statements + target.isNull + " = " + isNull + "; " + target.value + " = " + value + ";"
                + (isWide(type) ? " " + target.high + " = " + high + ";\n" : "\n");
    }

    /** A block that computes the value, and writes it to a row in which the column is NULL so far. */
    String storedIn(String row, Column column, ClassSource source) {
        String store = switch (Holder.of(type)) {
            case BOOLEAN -> putSlot(row, column, 0, value + " ? 1L : 0L");
            case DOUBLE -> putSlot(row, column, 0, "Double.doubleToLongBits(" + value + ")");
            case LONG ->
                putSlot(row, column, 0, value) + (column.isWide() ? putSlot(row, column, Long.BYTES, high) : "");
            case TEXT -> value + ".copyTo(" + row + ", " + source.output(column) + ");";
        };
        return "{\n" + statements + (isNull.equals(NEVER) ? "" : "if (!" + isNull + ") ") + "{ " + store + " }\n}\n";
    }

    private static String putSlot(String row, Column column, int shiftBytes, String bits) {
        return row + ".putSlot(" + (column.offset() + shiftBytes) + ", " + column.presenceOffset() + ", "
                + ClassSource.hex(column.presenceMask()) + ", " + bits + ");";
    }
}
