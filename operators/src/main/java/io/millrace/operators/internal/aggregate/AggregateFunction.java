package io.millrace.operators.internal.aggregate;

import io.millrace.row.FieldType;
import java.util.Locale;

/** The built-in aggregates. */
public enum AggregateFunction {
    COUNT,
    SUM,
    AVG,
    MIN,
    MAX,
    FIRST_VALUE,
    LAST_VALUE;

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
        FieldType.Kind kind = argument.kind();
        boolean ordered = this == MIN || this == MAX;
        if (wantsNumber()
                && (kind == FieldType.Kind.BOOLEAN
                        || kind == FieldType.Kind.BYTES
                        || (kind == FieldType.Kind.TIMESTAMP && !ordered))) {
            throw new IllegalArgumentException(sqlName() + " can't take a " + argument + ": give it a number"
                    + (ordered ? " or a TIMESTAMP" : ""));
        }
        FieldType value = readsAsNumber(argument) ? FieldType.DOUBLE : argument;
        return switch (this) {
            case COUNT -> FieldType.BIGINT;
            case AVG -> FieldType.DOUBLE;
            case SUM ->
                kind == FieldType.Kind.DECIMAL ? FieldType.decimal(FieldType.MAX_PRECISION, argument.scale()) : value;
            case MIN, MAX, FIRST_VALUE, LAST_VALUE -> value;
        };
    }

    /** Whether an argument of this type is text that has to be read as a number first. */
    boolean readsAsNumber(FieldType argument) {
        return wantsNumber() && (argument.kind() == FieldType.Kind.STRING || argument.kind() == FieldType.Kind.JSON);
    }

    private boolean wantsNumber() {
        return this == SUM || this == AVG || this == MIN || this == MAX;
    }
}
