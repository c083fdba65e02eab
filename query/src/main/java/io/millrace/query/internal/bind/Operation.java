package io.millrace.query.internal.bind;

import io.millrace.operators.internal.aggregate.AggregateFunction;
import io.millrace.row.Field;
import org.jspecify.annotations.Nullable;

/** What a {@link Term} does with its arguments. Equal operations on the same arguments give the same value. */
public sealed interface Operation {
    /** Reads a field of the input. */
    record Input(Field field) implements Operation {}

    /** A Boolean, Long (a TIMESTAMP's too), Double, BigDecimal or String; null for NULL. */
    record Constant(@Nullable Object value) implements Operation {}

    /**
     * A Java expression over the arguments, and NULL if any of them is. It holds none of the user's text.
     *
     * <pre>
     * $0   the first argument: a boolean, long, double or Text
     * #0   the first argument, a BIGINT or DECIMAL, as "high bits, low bits, scale"
     * ?0   whether the first argument, a number, is zero
     * &#64;    the index of this term's SQL, for an error message
     * </pre>
     *
     * A wide DECIMAL's formula gives its low bits, and leaves the rest in {@code exact.high()}.
     *
     * @param nullIf a further condition under which it is NULL, or an empty string
     */
    record Formula(String java, String nullIf) implements Operation {}

    /** AND or OR of two arguments. The second is not evaluated if the first is {@code decisive}: false for AND. */
    record Logic(boolean decisive) implements Operation {}

    /** Whether the argument is NULL. */
    record IsNull() implements Operation {}

    /** An aggregate of the argument over a group; {@code count(*)} has none. */
    record Aggregation(AggregateFunction function) implements Operation {}

    /** The start or the end of the window, by its field in the window's result. */
    record WindowBound(String field) implements Operation {}
}
