package io.millrace.operators.internal.aggregate;

import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateStore;
import org.agrona.concurrent.UnsafeBuffer;

/** Sums DOUBLEs in order of arrival, for their sum or their mean. State: {@code | count | sum |}. */
record DoubleSum(Column column, boolean mean) implements Accumulator {
    private static final int SUM = 8;

    @Override
    public int sizeBytes() {
        return SUM + Double.BYTES;
    }

    @Override
    public boolean add(FlatRow row, long timeNs, UnsafeBuffer page, long address) {
        if (row.has(column)) {
            int at = StateStore.offset(address);
            page.putDouble(at + SUM, page.getDouble(at + SUM) + row.doubleAt(column.offset()));
            page.putLong(at, page.getLong(at) + 1);
        }
        return true;
    }

    @Override
    public boolean merge(UnsafeBuffer page, long address, UnsafeBuffer otherPage, long other) {
        int at = StateStore.offset(address);
        int from = StateStore.offset(other);
        page.putLong(at, page.getLong(at) + otherPage.getLong(from));
        page.putDouble(at + SUM, page.getDouble(at + SUM) + otherPage.getDouble(from + SUM));
        return true;
    }

    @Override
    public void write(UnsafeBuffer page, long address, FlatRow out, Column target) {
        int at = StateStore.offset(address);
        long count = page.getLong(at);
        if (count > 0) {
            double sum = page.getDouble(at + SUM);
            out.putSlot(target, Double.doubleToLongBits(mean ? sum / count : sum));
        }
    }
}
