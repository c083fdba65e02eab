package io.millrace.operators.internal.spec;

import io.millrace.operators.RowPredicate;
import java.util.function.Supplier;

/** Passes every row on, and lets the earlier steps that it guards keep only those that a predicate accepts. */
public record CommitSpec(String definition, Supplier<RowPredicate> predicates) implements OperatorSpec {
    @Override
    public boolean isCompiled() {
        return true;
    }
}
