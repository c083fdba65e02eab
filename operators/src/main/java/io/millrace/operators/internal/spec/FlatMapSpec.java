package io.millrace.operators.internal.spec;

import io.millrace.operators.RowFlatMapper;
import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.FlatMapOperator;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.row.Schema;
import java.util.function.Supplier;

/** Passes on the rows that a function makes of each row. */
public record FlatMapSpec(String definition, Schema output, Supplier<RowFlatMapper> mappers) implements OperatorSpec {
    @Override
    public Operator create(OperatorContext context, Edge next) {
        return FlatMapOperator.of(context, output, mappers.get(), next);
    }

    @Override
    public boolean isCompiled() {
        return true;
    }
}
