package io.millrace.operators.internal.spec;

import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.TakeOperator;

/** Passes on the first rows, and then ends the job's reading. */
public record TakeSpec(long rows) implements StatefulSpec {
    @Override
    public Operator create(OperatorContext context, Edge next) {
        return new TakeOperator(context, rows, next);
    }

    @Override
    public String definition() {
        return "take " + rows;
    }

    @Override
    public StateLayout layout() {
        return new StateLayout("take", 1);
    }

    @Override
    public String signature() {
        return definition();
    }
}
