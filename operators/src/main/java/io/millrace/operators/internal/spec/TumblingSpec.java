package io.millrace.operators.internal.spec;

import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.aggregate.Grouping;
import io.millrace.operators.internal.descriptor.GridWindow;
import io.millrace.operators.internal.descriptor.StateLayout;

/** Aggregates windows whose slide is their size. */
public record TumblingSpec(GridWindow window, Grouping grouping, boolean onEventTime, long latenessNs)
        implements GroupingSpec {
    @Override
    public boolean isCompiled() {
        return true;
    }

    @Override
    public String definition() {
        return "tumbling " + Durations.spell(window.size()) + Signatures.alignment(window)
                + Signatures.window(onEventTime, grouping, latenessNs);
    }

    @Override
    public StateLayout layout() {
        return new StateLayout("tumbling", 2);
    }
}
