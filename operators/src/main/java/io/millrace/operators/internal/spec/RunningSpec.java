package io.millrace.operators.internal.spec;

import io.millrace.operators.internal.aggregate.Grouping;
import io.millrace.operators.internal.descriptor.StateLayout;
import io.millrace.row.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Gives a key's result so far for every row.
 *
 * @param kept the stream's schema if each row is emitted with the aggregates appended; else null
 */
public record RunningSpec(Grouping grouping, @Nullable Schema kept, long ttlNs) implements GroupingSpec {
    @Override
    public boolean isCompiled() {
        return true;
    }

    @Override
    public String definition() {
        return "running result" + Signatures.grouping(grouping, ttlNs);
    }

    @Override
    public StateLayout layout() {
        return new StateLayout("running", 2);
    }
}
