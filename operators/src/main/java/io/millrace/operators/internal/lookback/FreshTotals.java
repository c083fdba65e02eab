package io.millrace.operators.internal.lookback;

import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.accumulator.DistinctCount;
import io.millrace.operators.internal.aggregate.Aggregator;
import io.millrace.operators.internal.codegen.MethodCode;
import io.millrace.operators.internal.codegen.MethodCode.Value;
import io.millrace.operators.internal.codegen.Subclass;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateStore;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The states in which a short history's rows are added up afresh: one for each {@link SpanGroup}, side by side in a block. They are
 * zeros between rows. Its public methods are for generated code.
 */
final class FreshTotals {
    private final StateStore store;
    private final SpanGroup[] groups;
    private final Aggregator[] aggregators;
    private final @Nullable FewDistinct[] distinct;
    private final Layout layout;
    private final long block;

    /** How far back from a row's own time, or its own index, a span's rows may lie. */
    record Reach(long distance) {
        public boolean covers(long place, long ownPlace) {
            return place >= Durations.plus(ownPlace, -distance);
        }
    }

    /** @param isPure whether generated code can run it on a pointer alone */
    record Part(Reach reach, int offset, boolean isPure) {}

    /** All that the generated code depends on. */
    record Layout(List<Part> parts, int sizeBytes, boolean isPure) {
        /** Implements {@code void method(FreshTotals, long pointer, FlatRow row, long timeNs, long place, long ownPlace)}, which adds a row to the spans that cover it. */
        void implementAdd(Subclass subclass, String method) {
            subclass.implement(method, forEachPart((code, index) -> {
                Part part = parts.get(index);
                Value row = code.argument(2);
                Value timeNs = code.argument(3);
                Value add = part.isPure
                        ? code.call(
                                codeOf(code, index),
                                "add",
                                aggregatorOf(code, index),
                                row,
                                timeNs,
                                code.plus(code.argument(1), part.offset),
                                code.number(StateStore.NONE))
                        : code.call(code.argument(0), "add", code.number(index), row, timeNs);
                code.when(
                        code.call(code.constant(part.reach, Reach.class), "covers", code.argument(4), code.argument(5)),
                        () -> code.run(add));
            }));
        }

        /** Implements {@code void method(FreshTotals, long pointer, FlatRow out)}. */
        void implementWrite(Subclass subclass, String method) {
            subclass.implement(
                    method,
                    forEachPart((code, index) -> code.run(
                            parts.get(index).isPure
                                    ? code.call(
                                            codeOf(code, index),
                                            "write",
                                            aggregatorOf(code, index),
                                            code.plus(code.argument(1), parts.get(index).offset),
                                            code.number(StateStore.NONE),
                                            code.argument(2))
                                    : code.call(code.argument(0), "write", code.number(index), code.argument(2)))));
        }

        private List<Consumer<MethodCode>> forEachPart(ObjIntConsumer<MethodCode> statement) {
            return IntStream.range(0, parts.size())
                    .<Consumer<MethodCode>>mapToObj(index -> code -> statement.accept(code, index))
                    .toList();
        }

        private static Value aggregatorOf(MethodCode code, int index) {
            return code.call(code.argument(0), "aggregator", code.number(index));
        }

        private static Value codeOf(MethodCode code, int index) {
            return code.call(aggregatorOf(code, index), "code");
        }
    }

    FreshTotals(StateStore store, List<SpanGroup> groups, boolean byTime) {
        this.store = store;
        this.groups = groups.toArray(SpanGroup[]::new);
        this.aggregators = groups.stream().map(SpanGroup::aggregator).toArray(Aggregator[]::new);
        this.distinct = new FewDistinct[groups.size()];
        List<Part> parts = new ArrayList<>();
        int offset = 0;
        for (SpanGroup group : groups) {
            if (group.firstAccumulator() instanceof DistinctCount count) {
                distinct[parts.size()] = new FewDistinct(count.column());
            }
            parts.add(new Part(
                    new Reach(byTime ? group.length() : group.length() - 1),
                    offset,
                    group.aggregator().layout().isPure()));
            offset += group.aggregator().sizeBytes();
        }
        this.layout = new Layout(List.copyOf(parts), offset, parts.stream().allMatch(Part::isPure));
        this.block = store.allocate(offset);
    }

    Layout layout() {
        return layout;
    }

    /** Where in {@link Memory} the states lie. */
    long pointer() {
        return store.writePointer(block, layout.sizeBytes);
    }

    public Aggregator aggregator(int index) {
        return aggregators[index];
    }

    public void add(int index, FlatRow row, long timeNs) {
        FewDistinct few = distinct[index];
        if (few == null || !few.add(row)) {
            aggregators[index].prepare(row);
            aggregators[index].add(row, timeNs, state(index));
        }
    }

    public void write(int index, FlatRow out) {
        aggregators[index].write(state(index), out);
        FewDistinct few = distinct[index];
        if (few != null) {
            Column target = groups[index].firstTarget();
            out.putSlot(target, out.slot(target) + few.count());
        }
    }

    /** Frees what the states point at. The caller zeroes them. */
    void release() {
        for (int index = 0; index < aggregators.length; index++) {
            aggregators[index].release(state(index));
            FewDistinct few = distinct[index];
            if (few != null) {
                few.clear();
            }
        }
    }

    private long state(int index) {
        return block + layout.parts.get(index).offset;
    }
}
