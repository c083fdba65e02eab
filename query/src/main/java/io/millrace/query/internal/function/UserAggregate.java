package io.millrace.query.internal.function;

import io.millrace.operators.CustomAggregate;
import io.millrace.operators.internal.accumulator.Accumulator;
import io.millrace.operators.internal.aggregate.Computation;
import io.millrace.operators.internal.aggregate.UserComputations;
import io.millrace.row.Field;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import java.util.List;
import java.util.Optional;

/**
 * A user's aggregate, which sees a row of its own arguments.
 *
 * @param sources the fields that hold the arguments, and then the one that says whether a row counts
 */
record UserAggregate(String name, Schema arguments, CustomAggregate function, List<String> sources)
        implements Computation {

    @Override
    public void declare(Schema input, String resultName, Schema.Builder output) {
        new UserComputations.Custom(function).declare(input, resultName, output);
    }

    @Override
    public List<String> fields(Schema input) {
        return sources;
    }

    @Override
    public boolean counts(Row row) {
        return Boolean.TRUE.equals(row.value(row.schema().field(sources.get(sources.size() - 1))));
    }

    @Override
    public Optional<CustomAggregate> custom() {
        return Optional.of(function);
    }

    @Override
    public Accumulator accumulator(Computation.Site site) {
        return new UserComputations.Custom(new Feeder(site)).accumulator(site);
    }

    @Override
    public String toString() {
        return name + "(" + String.join(", ", sources.subList(0, sources.size() - 1)) + ")";
    }

    /** One thread's copy of the arguments. */
    private final class Feeder implements CustomAggregate {
        private final FlatRow values;
        private final Column[] from;
        private final Column[] to = Column.allOf(arguments);

        Feeder(Computation.Site site) {
            values = site.context().newRow(arguments);
            from = sources.stream().map(site::column).toArray(Column[]::new);
        }

        @Override
        public Schema stateSchema() {
            return function.stateSchema();
        }

        @Override
        public Schema resultSchema() {
            return function.resultSchema();
        }

        @Override
        public void add(RowWriter state, Row row) {
            if (FlatRow.of(row).slot(from[to.length]) != 0) {
                values.reset();
                for (int i = 0; i < to.length; i++) {
                    values.putFrom(to[i], FlatRow.of(row), from[i]);
                }
                function.add(state, values);
            }
        }

        @Override
        public void merge(RowWriter state, Row other) {
            if (isBlank(other)) {
                return;
            }
            if (isBlank(state)) {
                FlatRow.of(state).load(FlatRow.of(other));
            } else {
                function.merge(state, other);
            }
        }

        @Override
        public void finish(Row state, RowWriter result) {
            function.finish(state, result);
        }

        /**
         * FILTER can leave a state that has had no row, and {@link CustomAggregate#merge} promises never to pass one.
         */
        private boolean isBlank(Row state) {
            List<Field> fields = state.schema().fields();
            for (int i = 0; i < fields.size(); i++) {
                if (!state.isNull(fields.get(i))) {
                    return false;
                }
            }
            return true;
        }
    }
}
