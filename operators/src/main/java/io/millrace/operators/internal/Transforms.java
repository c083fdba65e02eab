package io.millrace.operators.internal;

import io.millrace.operators.RowMapper;
import io.millrace.operators.RowPredicate;
import io.millrace.row.Schema;
import java.lang.invoke.MethodHandles;

/** Makes the operators that look at one row at a time. */
public final class Transforms {
    private Transforms() {}

    /** Passes on the rows that a predicate accepts. */
    public static Operator filter(OperatorContext context, RowPredicate predicate, Edge next) {
        return context.specializer()
                .newInstance(
                        MethodHandles.lookup(), FilterTemplate.class, Operator.class, null, context, predicate, next);
    }

    /** Passes on what a mapper makes of each row, at that row's time. */
    public static Operator map(OperatorContext context, Schema output, RowMapper mapper, Edge next) {
        return context.specializer()
                .newInstance(
                        MethodHandles.lookup(),
                        MapTemplate.class,
                        Operator.class,
                        null,
                        context,
                        context.newRow(output),
                        mapper,
                        next);
    }
}
