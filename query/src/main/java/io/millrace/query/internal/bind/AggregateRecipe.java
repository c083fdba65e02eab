package io.millrace.query.internal.bind;

import io.millrace.operators.internal.aggregate.AggregateFunction;
import io.millrace.operators.internal.aggregate.AggregateSpec;
import io.millrace.operators.internal.aggregate.Computation;
import java.util.List;

/**
 * Describes the aggregate that a call stands for, before its argument fields have names. Equal recipes give equal
 * aggregates.
 */
public interface AggregateRecipe {

    /** The aggregate over the fields that hold the call's arguments. */
    Computation over(List<String> fields);

    /** An aggregate of one argument or, for {@code count(*)}, of none. */
    record Plain(AggregateFunction function) implements AggregateRecipe {
        @Override
        public Computation over(List<String> fields) {
            return AggregateSpec.of(function, fields.isEmpty() ? null : fields.get(0))
                    .computation();
        }
    }
}
