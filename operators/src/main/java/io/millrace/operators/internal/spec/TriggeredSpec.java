package io.millrace.operators.internal.spec;

import io.millrace.operators.RowPredicate;
import io.millrace.operators.internal.aggregate.Grouping;
import io.millrace.operators.internal.descriptor.StateLayout;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Aggregates windows that a row fires: a key's n-th, or the one with which its result meets a condition.
 *
 * @param triggerText the condition as a front end writes it; null for a user's function
 */
public record TriggeredSpec(
        long rows,
        @Nullable Supplier<RowPredicate> triggers,
        @Nullable String triggerText,
        Grouping grouping,
        boolean onEventTime,
        long ttlNs)
        implements GroupingSpec {
    @Override
    public boolean isCompiled() {
        return true;
    }

    @Override
    public String definition() {
        return firing() + Signatures.time(onEventTime) + Signatures.grouping(grouping, ttlNs);
    }

    @Override
    public StateLayout layout() {
        return new StateLayout("triggered", 2);
    }

    private String firing() {
        if (triggerText != null) {
            return "global, firing when " + triggerText;
        }
        return triggers == null ? "every " + rows + " rows" : "global, with a trigger";
    }
}
