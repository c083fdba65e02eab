package io.millrace.operators.internal.spec;

/** A checked step, as data. It is immutable, and holds compiled code as suppliers, since each thread needs an instance of its own. */
public sealed interface OperatorSpec permits FilterSpec, MapSpec, FlatMapSpec, TimeShiftSpec, ProbeSpec, StatefulSpec {
    /** Whether a class that is generated for the step does all its work on a row. */
    default boolean isCompiled() {
        return false;
    }

    /** What it computes. Journals store this text to know the step again, so it is never reworded. A plan has wording of its own. */
    String definition();
}
