package io.millrace.operators.internal.spec;

import io.millrace.operators.RowFlatMapper;
import io.millrace.row.Schema;
import java.util.function.Supplier;

/** Passes on the rows that a function makes of each row. */
public record FlatMapSpec(String definition, Schema output, Supplier<RowFlatMapper> mappers) implements OperatorSpec {
    @Override
    public boolean isCompiled() {
        return true;
    }
}
