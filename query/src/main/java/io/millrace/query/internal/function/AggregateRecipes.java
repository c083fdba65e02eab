package io.millrace.query.internal.function;

import io.millrace.operators.internal.aggregate.AggregateFunction;
import io.millrace.operators.internal.aggregate.Computation;
import io.millrace.operators.internal.aggregate.Computations;
import io.millrace.query.internal.bind.AggregateRecipe;
import java.util.List;

/** The recipes of aggregates that take settings, or that apply a condition themselves. */
final class AggregateRecipes {
    private AggregateRecipes() {}

    record Percentile(Computations.Method method, double fraction) implements AggregateRecipe {
        @Override
        public Computation over(List<String> fields) {
            return new Computations.Percentile(method, fields.get(0), fraction);
        }
    }

    record Top(int count) implements AggregateRecipe {
        @Override
        public Computation over(List<String> fields) {
            return new Computations.Top(fields.get(0), fields.get(1), count);
        }
    }

    record Nth(int position) implements AggregateRecipe {
        @Override
        public Computation over(List<String> fields) {
            return new Computations.Nth(fields.get(0), position);
        }
    }

    record DistinctValues() implements AggregateRecipe {
        @Override
        public Computation over(List<String> fields) {
            return new Computations.DistinctValues(fields.get(0));
        }
    }

    record FirstLastWhere(AggregateFunction function) implements AggregateRecipe {
        @Override
        public Computation over(List<String> fields) {
            return new Computations.FirstLastWhere(function, fields.get(0), fields.get(1));
        }
    }
}
