package io.millrace.operators;

import io.millrace.operators.internal.aggregate.AggregateFunction;
import io.millrace.operators.internal.aggregate.AggregateSpec;

/**
 * The built-in aggregates. All but {@link #firstValue} and {@link #lastValue} skip NULLs, and all but the counts give NULL
 * where there is no value. Where a number is wanted, STRING and JSON values that spell one count as DOUBLEs, and others
 * make a bad row.
 */
public final class Aggregates {
    private Aggregates() {}

    /** The number of rows, as a BIGINT. */
    public static Aggregate count() {
        return AggregateSpec.of(AggregateFunction.COUNT, null);
    }

    /** The number of values that are not NULL, as a BIGINT. */
    public static Aggregate count(String field) {
        return AggregateSpec.of(AggregateFunction.COUNT, field);
    }

    /**
     * The sum: a BIGINT, a DOUBLE, or a DECIMAL of 38 digits at the field's scale. A row that would overflow an exact sum is a
     * bad row.
     */
    public static Aggregate sum(String field) {
        return AggregateSpec.of(AggregateFunction.SUM, field);
    }

    /** The mean, as a DOUBLE. Exact types are summed exactly first. */
    public static Aggregate avg(String field) {
        return AggregateSpec.of(AggregateFunction.AVG, field);
    }

    /** The least number or TIMESTAMP. NaN counts as greater than every number. */
    public static Aggregate min(String field) {
        return AggregateSpec.of(AggregateFunction.MIN, field);
    }

    /** The greatest number or TIMESTAMP. NaN counts as greater than every number. */
    public static Aggregate max(String field) {
        return AggregateSpec.of(AggregateFunction.MAX, field);
    }

    /** The value, NULL included, of the earliest row by event time; of tied rows, the first to arrive. */
    public static Aggregate firstValue(String field) {
        return AggregateSpec.of(AggregateFunction.FIRST_VALUE, field);
    }

    /** The value, NULL included, of the latest row by event time; of tied rows, the last to arrive. */
    public static Aggregate lastValue(String field) {
        return AggregateSpec.of(AggregateFunction.LAST_VALUE, field);
    }
}
