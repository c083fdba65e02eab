package io.millrace.operators.internal.spec;

import io.millrace.operators.internal.aggregate.Grouping;
import io.millrace.operators.internal.descriptor.StateLayout;

/** Aggregates sessions. */
public record SessionSpec(long gapNs, Grouping grouping, boolean onEventTime, long latenessNs) implements GroupingSpec {
    @Override
    public boolean isCompiled() {
        return true;
    }

    @Override
    public String definition() {
        return "session with a gap of " + Signatures.length(gapNs)
                + Signatures.window(onEventTime, grouping, latenessNs);
    }

    @Override
    public StateLayout layout() {
        return new StateLayout("session", 2);
    }
}
