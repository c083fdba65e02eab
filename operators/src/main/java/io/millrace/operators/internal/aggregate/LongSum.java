package io.millrace.operators.internal.aggregate;

import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateStore;
import org.agrona.collections.MutableLong;
import org.agrona.concurrent.UnsafeBuffer;

/** Sums BIGINTs. State: {@code | seen | sum |}. */
record LongSum(Column column, MutableLong seenBefore) implements Accumulator {
    private static final int SUM = 8;

    LongSum(Column column) {
        this(column, new MutableLong());
    }

    @Override
    public int sizeBytes() {
        return SUM + Long.BYTES;
    }

    @Override
    public boolean add(FlatRow row, long timeNs, UnsafeBuffer page, long address) {
        if (row.has(column)) {
            int at = StateStore.offset(address);
            long value = row.slot(column);
            long before = page.getLong(at + SUM);
            if (overflows(before, value)) {
                return false;
            }
            page.putLong(at + SUM, before + value);
            if (before == 0) { // Any other sum has seen a value.
                seenBefore.set(page.getLong(at));
                page.putLong(at, 1);
            }
        }
        return true;
    }

    @Override
    public boolean merge(UnsafeBuffer page, long address, UnsafeBuffer otherPage, long other) {
        int at = StateStore.offset(address);
        int from = StateStore.offset(other);
        long before = page.getLong(at + SUM);
        long value = otherPage.getLong(from + SUM);
        page.putLong(at, page.getLong(at) | otherPage.getLong(from));
        page.putLong(at + SUM, before + value);
        return !overflows(before, value);
    }

    @Override
    public void write(UnsafeBuffer page, long address, FlatRow out, Column target) {
        int at = StateStore.offset(address);
        if (page.getLong(at) > 0) {
            out.putSlot(target, page.getLong(at + SUM));
        }
    }

    @Override
    public boolean canRefuse() {
        return true;
    }

    @Override
    public void undo(FlatRow row, UnsafeBuffer page, long address) {
        if (row.has(column)) {
            int at = StateStore.offset(address);
            page.putLong(at + SUM, page.getLong(at + SUM) - row.slot(column));
            if (page.getLong(at + SUM) == 0) {
                page.putLong(at, seenBefore.get());
            }
        }
    }

    private static boolean overflows(long a, long b) {
        return ((a ^ (a + b)) & (b ^ (a + b))) < 0;
    }
}
