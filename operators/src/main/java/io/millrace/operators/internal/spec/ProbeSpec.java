package io.millrace.operators.internal.spec;

import io.millrace.operators.internal.Operator;
import java.util.function.Supplier;

/** Hands a stream's rows and watermarks to a tool that measures them, and passes nothing on. */
public record ProbeSpec(Supplier<Operator> probes) implements OperatorSpec {
    @Override
    public String definition() {
        return "probe";
    }
}
