package io.millrace.operators.internal.descriptor;

import io.millrace.operators.RowPredicate;
import io.millrace.row.Schema;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Windows that a row fires: the n-th, or one that meets a condition.
 *
 * @param trigger a user's condition
 * @param compiled a front end's condition, with an instance for each thread
 * @param text the source text of {@code compiled}
 */
public record TriggeredWindow(
        long rows,
        @Nullable Function<Schema, RowPredicate> trigger,
        @Nullable Supplier<RowPredicate> compiled,
        String text)
        implements WindowDescriptor {

    public TriggeredWindow(long rows, @Nullable Function<Schema, RowPredicate> trigger) {
        this(rows, trigger, null, "");
    }

    @Override
    public String toString() {
        if (compiled != null) {
            return "global, firing when " + text;
        }
        return trigger == null ? "every " + rows + " rows" : "global, with a trigger";
    }
}
