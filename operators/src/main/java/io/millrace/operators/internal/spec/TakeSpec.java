package io.millrace.operators.internal.spec;

import io.millrace.operators.internal.descriptor.StateLayout;

/** Passes on the first rows, and then ends the job's reading. */
public record TakeSpec(long rows) implements StatefulSpec {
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
