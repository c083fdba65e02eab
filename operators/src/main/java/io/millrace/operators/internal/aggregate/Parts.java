package io.millrace.operators.internal.aggregate;

import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What an {@link Aggregator} does to each of its accumulators in turn, with the loop unrolled. Each method is that of the same name there, and gets each state both by its place in {@link Memory} and by its address. */
public interface Parts {
    void add(FlatRow values, long timeNs, long pointer, long group);

    void write(long pointer, long group, FlatRow out);

    void merge(long pointer, long target, long sourcePointer, long source);

    /**
     * Where one accumulator's state and result lie.
     *
     * @param pure the accumulator, if it can be a constant
     */
    record Place(int offset, Column target, Accumulator.@Nullable Pure pure) {}

    /** The accumulators from one index on, and whether still more follow. */
    record Shape(int firstIndex, List<Place> places, boolean hasRest) {
        static Shape of(List<Aggregator.Part> parts, Schema output, int firstIndex, boolean hasRest) {
            return new Shape(
                    firstIndex,
                    parts.stream()
                            .map(part -> new Place(
                                    part.offset(),
                                    Column.of(output.field(part.target().name())),
                                    part.accumulator() instanceof Accumulator.Pure pure ? pure : null))
                            .toList(),
                    hasRest);
        }

        @Nullable
        Place place(int index) {
            return index < places.size() ? places.get(index) : null;
        }
    }
}
