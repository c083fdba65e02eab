package io.millrace.operators.internal.aggregate;

import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateStore;
import org.agrona.concurrent.UnsafeBuffer;

/** Sums BIGINTs. State: {@code | count | sum |}. */
final class LongSum extends Accumulator {
    private static final int SUM = 8;

    private final Column column;

    LongSum(Column column) {
        this.column = column;
    }

    @Override
    int sizeBytes() {
        return SUM + Long.BYTES;
    }

    @Override
    boolean add(FlatRow row, long timeNs, UnsafeBuffer page, long address) {
        if (row.has(column)) {
            int at = StateStore.offset(address);
            long value = row.slot(column);
            long before = page.getLong(at + SUM);
            long sum = before + value;
            if (((before ^ sum) & (value ^ sum)) < 0) {
                return false;
            }
            page.putLong(at + SUM, sum);
            page.putLong(at, page.getLong(at) + 1);
        }
        return true;
    }

    @Override
    void write(UnsafeBuffer page, long address, FlatRow out, Column target) {
        int at = StateStore.offset(address);
        if (page.getLong(at) > 0) {
            out.putSlot(target, page.getLong(at + SUM));
        }
    }

    @Override
    boolean canOverflow() {
        return true;
    }

    @Override
    void undo(FlatRow row, UnsafeBuffer page, long address) {
        if (row.has(column)) {
            int at = StateStore.offset(address);
            page.putLong(at + SUM, page.getLong(at + SUM) - row.slot(column));
            page.putLong(at, page.getLong(at) - 1);
        }
    }
}
