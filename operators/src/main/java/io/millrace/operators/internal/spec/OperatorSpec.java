package io.millrace.operators.internal.spec;

/** A checked step, as data. It is immutable, and holds compiled code as suppliers, since each thread needs an instance of its own. */
public sealed interface OperatorSpec
        permits FilterSpec,
                CommitSpec,
                MapSpec,
                RulesSpec,
                FlatMapSpec,
                TimeShiftSpec,
                RetimeSpec,
                ProbeSpec,
                PeersSpec,
                WindowRowsSpec,
                StatefulSpec {
    /** Whether a class generated for the step does all its per-row work. */
    default boolean isCompiled() {
        return false;
    }

    /**
     * What the step computes. Journals store this text to recognize the step, so never reword it. {@code explain} has
     * its own wording.
     */
    String definition();
}
