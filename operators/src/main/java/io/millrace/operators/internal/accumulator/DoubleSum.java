package io.millrace.operators.internal.accumulator;

import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.StateStore;

/** Sums DOUBLEs in order of arrival, for their sum or their mean. State: {@code | count | sum |}. */
public record DoubleSum(Column column, boolean mean) implements Accumulator.Pure {
    private static final int SUM = 8;

    @Override
    public StateStruct struct(StateStore store) {
        return new StateStruct(store).word("count", 0).word("sum", SUM);
    }

    @Override
    public int sizeBytes() {
        return SUM + Double.BYTES;
    }

    @Override
    public boolean addAt(FlatRow row, long timeNs, long at) {
        if (row.has(column)) {
            Memory.putDouble(at + SUM, Memory.getDouble(at + SUM) + row.doubleAt(column.offset()));
            Memory.putLong(at, Memory.getLong(at) + 1);
        }
        return true;
    }

    @Override
    public boolean mergeAt(long at, long from) {
        Memory.putLong(at, Memory.getLong(at) + Memory.getLong(from));
        Memory.putDouble(at + SUM, Memory.getDouble(at + SUM) + Memory.getDouble(from + SUM));
        return true;
    }

    @Override
    public void writeAt(long at, FlatRow out, Column target) {
        long count = Memory.getLong(at);
        if (count > 0) {
            double sum = Memory.getDouble(at + SUM);
            out.putSlot(target, Double.doubleToLongBits(mean ? sum / count : sum));
        }
    }
}
