package io.millrace.operators.internal.window;

import io.millrace.operators.RowPredicate;
import io.millrace.operators.internal.OperatorFactory;
import io.millrace.row.Schema;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Windows that a row fires: the n-th, or one that meets a condition. */
public record TriggeredSpec(long rows, @Nullable Function<Schema, RowPredicate> trigger) implements WindowSpec {
    @Override
    public OperatorFactory aggregating(Grouping grouping, long latenessNs, long ttlNs) {
        if (rows < 1) {
            throw new IllegalArgumentException("the window's count is " + rows + ": give at least 1");
        }
        if (latenessNs > 0) {
            throw new IllegalArgumentException(
                    "no row is late for a window that rows fire: leave the allowed lateness out");
        }
        RowPredicate condition = trigger == null ? null : trigger.apply(grouping.output());
        return (context, next) -> new TriggeredAggregate(context, rows, condition, grouping, ttlNs, next);
    }

    @Override
    public String toString() {
        return trigger == null ? "every " + rows + " rows" : "global, with a trigger";
    }
}
