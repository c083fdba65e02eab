package io.millrace.operators.internal.accumulator;

import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.StateStore;
import org.jspecify.annotations.Nullable;

/** Counts rows, or a column's values. State: {@code | count |}. */
public record Count(@Nullable Column column) implements Accumulator.Pure {

    @Override
    public StateStruct struct(StateStore store) {
        return new StateStruct(store).word("count", 0);
    }

    @Override
    public int sizeBytes() {
        return Long.BYTES;
    }

    @Override
    public boolean addAt(FlatRow row, long timeNs, long at) {
        if (column == null || row.has(column)) {
            Memory.putLong(at, Memory.getLong(at) + 1);
        }
        return true;
    }

    @Override
    public boolean canRemove() {
        return true;
    }

    @Override
    public boolean removeAt(FlatRow row, long at, Rest rest) {
        if (column == null || row.has(column)) {
            Memory.putLong(at, Memory.getLong(at) - 1);
        }
        return true;
    }

    @Override
    public boolean mergeAt(long at, long from) {
        Memory.putLong(at, Memory.getLong(at) + Memory.getLong(from));
        return true;
    }

    @Override
    public boolean mergesExactly() {
        return true;
    }

    @Override
    public void writeAt(long at, FlatRow out, Column target) {
        out.putSlot(target, Memory.getLong(at));
    }
}
