package io.millrace.query.internal.function;

import io.millrace.operators.internal.aggregate.AggregateFunction;
import io.millrace.operators.internal.aggregate.Computation;
import io.millrace.operators.internal.aggregate.Computations;
import io.millrace.query.internal.bind.Recipe;
import java.util.List;

/** The aggregates that take settings, or that see a condition for themselves. */
final class Recipes {
    private Recipes() {}

    record Percentile(Computations.Method method, double fraction) implements Recipe {
        @Override
        public Computation over(List<String> fields) {
            return new Computations.Percentile(method, fields.get(0), fraction);
        }
    }

    record Top(int count) implements Recipe {
        @Override
        public Computation over(List<String> fields) {
            return new Computations.Top(fields.get(0), fields.get(1), count);
        }
    }

    record Nth(int position) implements Recipe {
        @Override
        public Computation over(List<String> fields) {
            return new Computations.Nth(fields.get(0), position);
        }
    }

    record Different() implements Recipe {
        @Override
        public Computation over(List<String> fields) {
            return new Computations.Different(fields.get(0));
        }
    }

    record EdgeWhere(AggregateFunction function) implements Recipe {
        @Override
        public Computation over(List<String> fields) {
            return new Computations.EdgeWhere(function, fields.get(0), fields.get(1));
        }
    }
}
