package io.millrace.operators.internal.spec;

import io.millrace.operators.RowMapper;
import io.millrace.row.Schema;
import java.util.function.Supplier;

/** Passes on what a mapper makes of each row. */
public record MapSpec(String definition, Schema output, Supplier<RowMapper> mappers) implements OperatorSpec {
    @Override
    public boolean isCompiled() {
        return true;
    }
}
