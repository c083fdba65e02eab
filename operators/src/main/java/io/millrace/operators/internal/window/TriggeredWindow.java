package io.millrace.operators.internal.window;

import io.millrace.operators.RowPredicate;
import io.millrace.operators.internal.spec.GroupingSpec;
import io.millrace.operators.internal.spec.TriggeredSpec;
import io.millrace.row.Schema;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Windows that a row fires: the n-th, or one that meets a condition.
 *
 * @param trigger a user's condition
 * @param compiled the same from a front end, with an instance for each thread, and its text
 */
public record TriggeredWindow(
        long rows,
        @Nullable Function<Schema, RowPredicate> trigger,
        @Nullable Supplier<RowPredicate> compiled,
        String text)
        implements WindowSpec {

    public TriggeredWindow(long rows, @Nullable Function<Schema, RowPredicate> trigger) {
        this(rows, trigger, null, "");
    }

    @Override
    public GroupingSpec aggregating(Grouping grouping, boolean onEventTime, long latenessNs, long ttlNs) {
        if (rows < 1) {
            throw new IllegalArgumentException("the window's count is " + rows + ": give at least 1");
        }
        if (latenessNs > 0) {
            throw new IllegalArgumentException(
                    "no row is late for a window that rows fire: leave the allowed lateness out");
        }
        if (compiled != null) {
            return new TriggeredSpec(rows, compiled, text, grouping, onEventTime, ttlNs);
        }
        RowPredicate condition = trigger == null ? null : trigger.apply(grouping.output());
        return new TriggeredSpec(rows, condition == null ? null : () -> condition, null, grouping, onEventTime, ttlNs);
    }

    @Override
    public String toString() {
        if (compiled != null) {
            return "global, firing when " + text;
        }
        return trigger == null ? "every " + rows + " rows" : "global, with a trigger";
    }
}
