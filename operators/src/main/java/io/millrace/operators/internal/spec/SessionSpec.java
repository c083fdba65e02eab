package io.millrace.operators.internal.spec;

import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.window.Grouping;
import io.millrace.operators.internal.window.SessionAggregate;

/** Aggregates sessions. */
public record SessionSpec(long gapNs, Grouping grouping, boolean onEventTime, long latenessNs) implements GroupingSpec {
    @Override
    public Operator create(OperatorContext context, Edge next) {
        return new SessionAggregate(context, gapNs, latenessNs, grouping, next);
    }

    @Override
    public String definition() {
        return "session with a gap of " + Signatures.length(gapNs)
                + Signatures.window(onEventTime, grouping, latenessNs);
    }

    @Override
    public StateLayout layout() {
        return new StateLayout("session", 1);
    }
}
