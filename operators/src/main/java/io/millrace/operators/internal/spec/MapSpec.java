package io.millrace.operators.internal.spec;

import io.millrace.operators.RowMapper;
import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.MapOperator;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.row.Schema;
import java.util.function.Supplier;

/** Passes on what a mapper makes of each row. */
public record MapSpec(String definition, Schema output, Supplier<RowMapper> mappers) implements OperatorSpec {
    @Override
    public Operator create(OperatorContext context, Edge next) {
        return MapOperator.of(context, output, mappers.get(), next);
    }

    @Override
    public boolean isCompiled() {
        return true;
    }
}
