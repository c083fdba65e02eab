package io.millrace.operators.internal.spec;

import io.millrace.operators.RowPredicate;
import java.util.function.Supplier;

/** Passes on the rows that a predicate accepts. */
public record FilterSpec(String definition, Supplier<RowPredicate> predicates) implements OperatorSpec {
    @Override
    public boolean isCompiled() {
        return true;
    }
}
