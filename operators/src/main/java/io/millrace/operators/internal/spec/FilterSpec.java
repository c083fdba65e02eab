package io.millrace.operators.internal.spec;

import io.millrace.operators.RowPredicate;
import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.FilterOperator;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import java.util.function.Supplier;

/** Passes on the rows that a predicate accepts. */
public record FilterSpec(String definition, Supplier<RowPredicate> predicates) implements OperatorSpec {
    @Override
    public Operator create(OperatorContext context, Edge next) {
        return FilterOperator.of(context, predicates.get(), next);
    }

    @Override
    public boolean isCompiled() {
        return true;
    }
}
