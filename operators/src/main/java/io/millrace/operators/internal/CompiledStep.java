package io.millrace.operators.internal;

/**
 * An operator whose hot path is a class generated for its step. It calls the next operator from that class, so that
 * each call site stays monomorphic.
 */
public abstract class CompiledStep implements Operator {
    public final OperatorContext context;

    /** Counts the rows that go to {@link #next}. */
    public final Counter passed;

    public final Operator next;
    public final boolean passesWatermarks;

    public CompiledStep(OperatorContext context, Edge next) {
        this.context = context;
        this.passed = next.rows();
        this.next = next.readers();
        this.passesWatermarks = next.needsWatermarks();
    }
}
