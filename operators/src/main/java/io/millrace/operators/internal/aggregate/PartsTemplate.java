package io.millrace.operators.internal.aggregate;

import io.millrace.operators.internal.Specializer;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateStore;
import java.lang.invoke.MethodHandles;
import java.util.List;

/**
 * {@link Parts} as a {@link Specializer} template. One copy runs four accumulators, and calls another for the rest.
 */
@SuppressWarnings("NullAway") // A field is null exactly where its constant says so.
final class PartsTemplate implements Parts {
    static final int WIDTH = 4;

    private static final Shape SHAPE = Specializer.shape(MethodHandles.lookup(), Shape.class);
    private static final Place FIRST = SHAPE.place(0);
    private static final Place SECOND = SHAPE.place(1);
    private static final Place THIRD = SHAPE.place(2);
    private static final Place FOURTH = SHAPE.place(3);

    private final Aggregator aggregator;
    private final StateStore store;
    private final Accumulator first;
    private final Accumulator second;
    private final Accumulator third;
    private final Accumulator fourth;
    private final Parts rest;

    PartsTemplate(Aggregator aggregator, StateStore store, List<Aggregator.Part> parts, Parts rest) {
        this.aggregator = aggregator;
        this.store = store;
        this.first = FIRST == null ? null : parts.get(0).accumulator();
        this.second = SECOND == null ? null : parts.get(1).accumulator();
        this.third = THIRD == null ? null : parts.get(2).accumulator();
        this.fourth = FOURTH == null ? null : parts.get(3).accumulator();
        this.rest = rest;
    }

    @Override
    public void add(FlatRow values, long timeNs, long pointer, long group) {
        if (FIRST != null && !add(FIRST, first, values, timeNs, pointer, group)) {
            throw aggregator.refusal(SHAPE.firstIndex(), values, group);
        }
        if (SECOND != null && !add(SECOND, second, values, timeNs, pointer, group)) {
            throw aggregator.refusal(SHAPE.firstIndex() + 1, values, group);
        }
        if (THIRD != null && !add(THIRD, third, values, timeNs, pointer, group)) {
            throw aggregator.refusal(SHAPE.firstIndex() + 2, values, group);
        }
        if (FOURTH != null && !add(FOURTH, fourth, values, timeNs, pointer, group)) {
            throw aggregator.refusal(SHAPE.firstIndex() + 3, values, group);
        }
        if (SHAPE.hasRest()) {
            rest.add(values, timeNs, pointer, group);
        }
    }

    @Override
    public void write(long pointer, long group, FlatRow out) {
        if (FIRST != null) {
            write(FIRST, first, pointer, group, out);
        }
        if (SECOND != null) {
            write(SECOND, second, pointer, group, out);
        }
        if (THIRD != null) {
            write(THIRD, third, pointer, group, out);
        }
        if (FOURTH != null) {
            write(FOURTH, fourth, pointer, group, out);
        }
        if (SHAPE.hasRest()) {
            rest.write(pointer, group, out);
        }
    }

    @Override
    public void merge(long pointer, long target, long sourcePointer, long source) {
        if (FIRST != null && !merge(FIRST, first, pointer, target, sourcePointer, source)) {
            throw aggregator.overflow(SHAPE.firstIndex());
        }
        if (SECOND != null && !merge(SECOND, second, pointer, target, sourcePointer, source)) {
            throw aggregator.overflow(SHAPE.firstIndex() + 1);
        }
        if (THIRD != null && !merge(THIRD, third, pointer, target, sourcePointer, source)) {
            throw aggregator.overflow(SHAPE.firstIndex() + 2);
        }
        if (FOURTH != null && !merge(FOURTH, fourth, pointer, target, sourcePointer, source)) {
            throw aggregator.overflow(SHAPE.firstIndex() + 3);
        }
        if (SHAPE.hasRest()) {
            rest.merge(pointer, target, sourcePointer, source);
        }
    }

    private boolean add(Place place, Accumulator own, FlatRow values, long timeNs, long pointer, long group) {
        return place.pure() != null
                ? place.pure().addAt(values, timeNs, pointer + place.offset())
                : own.add(values, timeNs, store.write(group), group + place.offset());
    }

    private void write(Place place, Accumulator own, long pointer, long group, FlatRow out) {
        if (place.pure() != null) {
            place.pure().writeAt(pointer + place.offset(), out, place.target());
        } else {
            own.write(store.read(group), group + place.offset(), out, place.target());
        }
    }

    private boolean merge(Place place, Accumulator own, long pointer, long target, long sourcePointer, long source) {
        return place.pure() != null
                ? place.pure().mergeAt(pointer + place.offset(), sourcePointer + place.offset())
                : own.merge(store.write(target), target + place.offset(), store.read(source), source + place.offset());
    }
}
