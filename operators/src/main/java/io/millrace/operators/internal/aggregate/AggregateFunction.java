package io.millrace.operators.internal.aggregate;

import io.millrace.row.FieldType;
import java.util.Locale;

/** The built-in aggregates of one argument. */
public enum AggregateFunction {
    COUNT,
    SUM,
    AVG,
    MIN,
    MAX,
    FIRST_VALUE,
    LAST_VALUE,
    COUNT_DISTINCT,
    SUM_DISTINCT,
    AVG_DISTINCT,
    VAR_POP,
    VAR_SAMP,
    STDDEV_POP,
    STDDEV_SAMP,
    MEDIAN,
    COLLECT;

    /** How many more digits the sum of a NUMBER is expected to need. */
    public static final int SUM_DIGITS = 6;

    /** The name that SQL uses. */
    public String sqlName() {
        return name().toLowerCase(Locale.ROOT);
    }

    /**
     * The type of the result over an argument of this type.
     *
     * @throws IllegalArgumentException if the function doesn't take it
     */
    public FieldType resultType(FieldType argument) {
        FieldType value = wantsNumber() ? numberType(sqlName(), argument, this == MIN || this == MAX) : argument;
        return switch (this) {
            case COUNT, COUNT_DISTINCT -> FieldType.BIGINT;
            case AVG, AVG_DISTINCT, VAR_POP, VAR_SAMP, STDDEV_POP, STDDEV_SAMP, MEDIAN -> FieldType.DOUBLE;
            case SUM, SUM_DISTINCT -> sumType(value);
            case MIN, MAX, FIRST_VALUE, LAST_VALUE -> value;
            case COLLECT -> value.holdsTokens() ? FieldType.MASKED_JSON : FieldType.JSON;
        };
    }

    /** The type of an argument when it is read as a number. A function that only compares also accepts a TIMESTAMP. */
    public static FieldType numberType(String function, FieldType argument, boolean compares) {
        refuseTokens(function, argument);
        FieldType.Kind kind = argument.kind();
        if (kind == FieldType.Kind.BOOLEAN
                || kind == FieldType.Kind.BYTES
                || (kind == FieldType.Kind.TIMESTAMP && !compares)) {
            throw new IllegalArgumentException(function + " can't take a " + argument + ": give it a number"
                    + (compares ? " or a TIMESTAMP" : ""));
        }
        return isText(argument) ? FieldType.DOUBLE : argument;
    }

    /** For a function that adds up or orders its argument. */
    public static void refuseTokens(String function, FieldType argument) {
        if (argument.holdsTokens()) {
            throw new IllegalArgumentException(
                    function
                            + " can't take a masked field, whose tokens have no value and no order: count them, or take the first or the last");
        }
    }

    private static FieldType sumType(FieldType value) {
        if (value.isElastic()) {
            return FieldType.number(
                    Math.min(FieldType.MAX_PRECISION, value.expectedPrecision() + SUM_DIGITS), value.scale());
        }
        return value.kind() == FieldType.Kind.DECIMAL
                ? FieldType.decimal(FieldType.MAX_PRECISION, value.scale())
                : value;
    }

    static boolean isText(FieldType argument) {
        return argument.kind() == FieldType.Kind.STRING || argument.kind() == FieldType.Kind.JSON;
    }

    boolean wantsNumber() {
        return switch (this) {
            case COUNT, COUNT_DISTINCT, FIRST_VALUE, LAST_VALUE, COLLECT -> false;
            default -> true;
        };
    }
}
