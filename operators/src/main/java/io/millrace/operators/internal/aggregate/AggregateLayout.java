package io.millrace.operators.internal.aggregate;

import io.millrace.operators.internal.accumulator.Accumulator;
import io.millrace.operators.internal.codegen.MethodCode;
import io.millrace.operators.internal.codegen.MethodCode.Value;
import io.millrace.operators.internal.codegen.Subclass;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.state.internal.Memory;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The offset of each of an {@link Aggregator}'s accumulators, and the generator of the straight-line code that runs
 * them all. That code gets a state both as a {@link Memory} pointer and as an address, which may be NONE where all are
 * {@linkplain Accumulator.Pure pure}. Immutable, and the same in every job of a step.
 *
 * @param readsText whether {@link Aggregator#prepare} has anything to do
 * @param runsUserCode whether even a group's first row can be refused
 */
public record AggregateLayout(
        List<PartLayout> parts,
        int sizeBytes,
        boolean isPure,
        boolean ownsBlocks,
        boolean readsText,
        boolean runsUserCode) {
    /**
     * One accumulator's part of the state. Parts are listed in the order in which they add a row.
     *
     * @param pure the accumulator, if it can be a constant; null if each job has its own
     */
    record PartLayout(String name, int offset, Accumulator.@Nullable Pure pure) {}

    /** Whether all its parts {@linkplain Accumulator.Pure#mergesExactly merge exactly}. */
    public boolean mergesExactly() {
        return parts.stream().allMatch(part -> part.pure != null && part.pure.mergesExactly());
    }

    /**
     * Implements {@code void method(Aggregator, FlatRow values, long timeNs, long pointer, long address)}, which adds a row to all
     * parts of a state, or throws and adds it to none.
     */
    public void implementAdd(Subclass subclass, String method) {
        subclass.implement(method, forEachPart((code, index, part) -> {
            Value values = code.argument(1);
            Value pointer = code.argument(3);
            Value address = code.argument(4);
            Value accumulator = accumulator(code, index);
            Value added = part.pure != null
                    ? code.call(accumulator, "addAt", values, code.argument(2), code.plus(pointer, part.offset))
                    : code.call(
                            accumulator,
                            "add",
                            values,
                            code.argument(2),
                            page(code, "write", address),
                            code.plus(address, part.offset));
            code.unless(
                    added,
                    () -> code.fail(
                            code.call(code.argument(0), "refusal", code.number(index), values, pointer, address)));
        }));
    }

    /**
     * Implements {@code void method(Aggregator, long pointer, long address, FlatRow out)}, which writes the results to the fields of
     * their names, where those are NULL so far.
     */
    public void implementWrite(Subclass subclass, String method, Schema output) {
        subclass.implement(method, forEachPart((code, index, part) -> {
            Value target = code.constant(Column.of(output.field(part.name)), Column.class);
            Value address = code.argument(2);
            Value out = code.argument(3);
            Value accumulator = accumulator(code, index);
            code.run(
                    part.pure != null
                            ? code.call(accumulator, "writeAt", code.plus(code.argument(1), part.offset), out, target)
                            : code.call(
                                    accumulator,
                                    "write",
                                    page(code, "read", address),
                                    code.plus(address, part.offset),
                                    out,
                                    target));
        }));
    }

    /** Implements {@code void method(Aggregator, long pointer, long target, long sourcePointer, long source)}. */
    public void implementMerge(Subclass subclass, String method) {
        subclass.implement(method, forEachPart((code, index, part) -> {
            Value accumulator = accumulator(code, index);
            Value merged = part.pure != null
                    ? code.call(
                            accumulator,
                            "mergeAt",
                            code.plus(code.argument(1), part.offset),
                            code.plus(code.argument(3), part.offset))
                    : code.call(
                            accumulator,
                            "merge",
                            page(code, "write", code.argument(2)),
                            code.plus(code.argument(2), part.offset),
                            page(code, "read", code.argument(4)),
                            code.plus(code.argument(4), part.offset));
            code.unless(merged, () -> code.fail(code.call(code.argument(0), "overflow", code.number(index))));
        }));
    }

    /** The number of aggregates. */
    public int size() {
        return parts.size();
    }

    /** Whether all its parts {@linkplain Accumulator.Pure#canRemove can remove a row}. */
    public boolean canRemove() {
        return parts.stream().allMatch(part -> part.pure != null && part.pure.canRemove());
    }

    /** Implements {@code void method(Aggregator, FlatRow values, long pointer, Accumulator.Rest)}, which does nothing unless it {@link #canRemove}. */
    void implementRemove(Subclass subclass, String method) {
        subclass.implement(
                method,
                !canRemove()
                        ? List.<Consumer<MethodCode>>of()
                        : forEachPart((code, index, part) -> code.unless(
                                code.call(
                                        accumulator(code, index),
                                        "removeAt",
                                        code.argument(1),
                                        code.plus(code.argument(2), part.offset),
                                        code.argument(3)),
                                () -> code.fail(code.call(code.argument(0), "overflow", code.number(index))))));
    }

    private interface Statement {
        void write(MethodCode code, int index, PartLayout part);
    }

    private List<Consumer<MethodCode>> forEachPart(Statement statement) {
        return IntStream.range(0, parts.size())
                .<Consumer<MethodCode>>mapToObj(index -> code -> statement.write(code, index, parts.get(index)))
                .toList();
    }

    private Value accumulator(MethodCode code, int index) {
        Accumulator.Pure pure = parts.get(index).pure;
        return pure != null
                ? code.constant(pure, Accumulator.Pure.class)
                : code.call(code.argument(0), "accumulator", code.number(index));
    }

    private static Value page(MethodCode code, String access, Value address) {
        return code.call(code.call(code.argument(0), "store"), access, address);
    }
}
