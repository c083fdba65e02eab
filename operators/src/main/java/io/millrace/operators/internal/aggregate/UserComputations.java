package io.millrace.operators.internal.aggregate;

import io.millrace.operators.CustomAggregate;
import io.millrace.operators.Reducer;
import io.millrace.operators.WindowFunction;
import io.millrace.operators.internal.accumulator.Accumulator;
import io.millrace.row.BadRowException;
import io.millrace.row.Field;
import io.millrace.row.Schema;
import java.util.List;
import java.util.Optional;

/** The aggregates that run a user's code. */
public final class UserComputations {
    private UserComputations() {}

    /** A {@link CustomAggregate}. */
    public record Custom(CustomAggregate function) implements Computation {
        @Override
        public void declare(Schema input, String name, Schema.Builder output) {
            List<Field> result = function.resultSchema().fields();
            if (result.size() != 1) {
                throw new IllegalArgumentException(
                        "the result has " + result.size() + " fields: give it one, or use reduce");
            }
            output.field(name, result.get(0).type());
        }

        @Override
        public Optional<CustomAggregate> custom() {
            return Optional.of(function);
        }

        @Override
        public Accumulator accumulator(Site site) {
            return new UserState.OfCustom(site, function);
        }

        @Override
        public String toString() {
            return function.resultSchema().fields().get(0).name();
        }
    }

    /**
     * A {@link Reducer}, whose result is its whole accumulator.
     *
     * @param buffers whether it keeps the rows and folds them at the end, as it must where states are merged
     */
    public record Reduce(Schema schema, Reducer reducer, boolean buffers) implements Computation {
        public AggregateSpec spec() {
            return AggregateSpec.of(this).as(schema.fields().get(0).name());
        }

        @Override
        public void declare(Schema input, String name, Schema.Builder output) {
            schema.fields().forEach(field -> output.field(field.name(), field.type()));
        }

        @Override
        public Footprint footprint() {
            return buffers ? Footprint.LIST : Footprint.BOUNDED;
        }

        @Override
        public Accumulator accumulator(Site site) {
            return buffers ? new DeferredReduce(site, schema, reducer) : new UserState.OfReducer(site, schema, reducer);
        }

        @Override
        public String toString() {
            return "reduce";
        }
    }

    /** Keeps the rows for a {@link WindowFunction}. Its own result, which a trigger sees, is their number. */
    public record Apply(Schema schema, WindowFunction function) implements Computation {
        public AggregateSpec spec() {
            return AggregateSpec.of(this).as("window_rows");
        }

        @Override
        public void declare(Schema input, String name, Schema.Builder output) {
            output.int64(name);
        }

        @Override
        public Footprint footprint() {
            return Footprint.LIST;
        }

        @Override
        public Accumulator accumulator(Site site) {
            return new WindowRows(site, this);
        }

        @Override
        public String toString() {
            return "a function of the rows";
        }
    }

    public static boolean isOne(Computation computation) {
        return computation instanceof Custom || computation instanceof Reduce || computation instanceof Apply;
    }

    /**
     * Wraps a checked exception, which other JVM languages throw undeclared. Operators undo a row only for unchecked
     * ones.
     */
    static RuntimeException unchecked(String name, Exception cause) {
        return cause instanceof RuntimeException unchecked ? unchecked : failed(name, cause);
    }

    /** Wraps what a user's code threw while computing a result. */
    static BadRowException failed(String name, Exception cause) {
        BadRowException failure = new BadRowException(
                "'" + name + "' failed: " + (cause instanceof BadRowException ? cause.getMessage() : cause));
        failure.initCause(cause);
        return failure;
    }
}
