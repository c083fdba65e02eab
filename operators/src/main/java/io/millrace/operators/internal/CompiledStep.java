package io.millrace.operators.internal;

/** An operator whose hot path is a class generated for its step. It calls its readers itself, so that each call meets only them. */
public abstract class CompiledStep implements Operator {
    protected final OperatorContext context;

    /** Counts the rows that go to {@link #next}. */
    protected final Counter passed;

    protected final Operator next;
    protected final boolean passesWatermarks;

    protected CompiledStep(OperatorContext context, Edge next) {
        this.context = context;
        this.passed = next.rows();
        this.next = next.readers();
        this.passesWatermarks = next.needsWatermarks();
    }
}
