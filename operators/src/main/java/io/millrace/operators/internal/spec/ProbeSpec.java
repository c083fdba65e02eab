package io.millrace.operators.internal.spec;

import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import java.util.function.Supplier;

/** Hands a stream's rows and watermarks to a tool that measures them, and passes nothing on. */
public record ProbeSpec(Supplier<Operator> probes) implements OperatorSpec {
    @Override
    public Operator create(OperatorContext context, Edge next) {
        return probes.get();
    }

    @Override
    public String definition() {
        return "probe";
    }
}
