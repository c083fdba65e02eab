package io.millrace.operators.internal.accumulator;

import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.PageView;
import io.millrace.state.internal.StateStore;

/** An accumulator that only decides what its inner accumulator is fed. It has no state of its own. */
interface AccumulatorDecorator extends Accumulator {
    Accumulator inner();

    @Override
    default int sizeBytes() {
        return inner().sizeBytes();
    }

    @Override
    default boolean merge(PageView page, long address, PageView otherPage, long other) {
        return inner().merge(page, address, otherPage, other);
    }

    @Override
    default void write(PageView page, long address, FlatRow out, Column target) {
        inner().write(page, address, out, target);
    }

    @Override
    default long weight(long address) {
        return inner().weight(address);
    }

    @Override
    default boolean ownsBlocks() {
        return inner().ownsBlocks();
    }

    @Override
    default void release(long address) {
        inner().release(address);
    }

    @Override
    default StateStruct struct(StateStore store) {
        return inner().struct(store);
    }
}
