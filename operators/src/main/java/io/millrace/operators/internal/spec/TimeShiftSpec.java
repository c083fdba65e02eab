package io.millrace.operators.internal.spec;

/** Moves a stream in time, by a length that may be negative. */
public record TimeShiftSpec(long byNs) implements OperatorSpec {
    @Override
    public String definition() {
        return "later by " + Signatures.length(byNs);
    }
}
