package io.millrace.operators.internal.spec;

import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.TimeShift;

/** Moves a stream in time, by a length that may be negative. */
public record TimeShiftSpec(long byNs) implements OperatorSpec {
    @Override
    public Operator create(OperatorContext context, Edge next) {
        return new TimeShift(byNs, next);
    }

    @Override
    public String definition() {
        return "later by " + Signatures.length(byNs);
    }
}
