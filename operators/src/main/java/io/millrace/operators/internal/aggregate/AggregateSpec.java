package io.millrace.operators.internal.aggregate;

import io.millrace.operators.Aggregate;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import org.jspecify.annotations.Nullable;

/** An aggregate as the user asked for it. Only {@code count(*)} has no field. */
public record AggregateSpec(
        AggregateFunction function, @Nullable String field, String name) implements Aggregate {
    public static AggregateSpec of(AggregateFunction function, @Nullable String field) {
        return new AggregateSpec(function, field, call(function, field));
    }

    @Override
    public AggregateSpec as(String newName) {
        return new AggregateSpec(function, field, newName);
    }

    /** The result's type over rows of this schema. */
    public FieldType resultType(Schema input) {
        if (field == null) {
            return FieldType.BIGINT;
        }
        FieldType argument = input.field(field).type();
        try {
            return function.resultType(argument);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("in " + this + ", " + e.getMessage(), e);
        }
    }

    @Override
    public String toString() {
        return call(function, field);
    }

    private static String call(AggregateFunction function, @Nullable String field) {
        return function.sqlName() + "(" + (field == null ? "*" : field) + ")";
    }
}
