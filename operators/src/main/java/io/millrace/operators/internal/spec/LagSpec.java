package io.millrace.operators.internal.spec;

import io.millrace.operators.RowMapper;
import io.millrace.operators.State;
import io.millrace.operators.internal.descriptor.StateDescriptor;
import io.millrace.operators.internal.descriptor.StateLayout;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Appends to each row values from earlier rows of its key.
 *
 * @param values the schema that the fields' columns are of
 * @param arguments if not null, makes rows of that schema from the stream's own
 * @param isByTime whether "before" goes by the rows' times, and not by their arrival
 * @param statedLateness how far behind the watermark such a row may be, if the user set that
 */
public record LagSpec(
        KeySelector keying,
        Schema output,
        long ttlNs,
        String text,
        String holds,
        Schema values,
        @Nullable Supplier<RowMapper> arguments,
        List<Field> fields,
        boolean isByTime,
        @Nullable Duration statedLateness)
        implements AnalyticSpec {
    /**
     * One added field.
     *
     * @param condition a BOOLEAN that says whether a row's value is remembered; null if every one is
     * @param skipsNulls whether a NULL is passed over too
     */
    public record Field(Column value, int rows, @Nullable Column condition, boolean skipsNulls) {
        public boolean remembers(FlatRow row) {
            return (condition == null || row.slot(condition) != 0) && (!skipsNulls || row.has(value));
        }

        /** The schema of a remembered row. */
        public Schema kept() {
            return Schema.builder().field("value", value.type()).build();
        }
    }

    public static String stateName(int index) {
        return "lag " + (index + 1);
    }

    @Override
    public long latenessNs() {
        return Objects.requireNonNullElse(statedLateness, LookBackSpec.DEFAULT_LATENESS)
                .toNanos();
    }

    @Override
    public boolean statesLateness() {
        return isByTime && statedLateness != null;
    }

    @Override
    public boolean isCompiled() {
        return true;
    }

    @Override
    public List<StateDescriptor<?>> states() {
        return IntStream.range(0, fields.size())
                .<StateDescriptor<?>>mapToObj(i -> (StateDescriptor<?>)
                        State.list(stateName(i), fields.get(i).kept()))
                .toList();
    }

    @Override
    public StateLayout layout() {
        return new StateLayout(isByTime ? "timed-lag" : "lag", 2);
    }
}
