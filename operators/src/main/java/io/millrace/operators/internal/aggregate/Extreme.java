package io.millrace.operators.internal.aggregate;

import io.millrace.row.FieldType;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.Int128;
import io.millrace.state.internal.StateStore;
import org.agrona.concurrent.UnsafeBuffer;

/** Keeps the least or the greatest value of a fixed-width column. State: {@code | seen | slot |}. */
record Extreme(Column column, boolean isDouble, int direction) implements Accumulator {
    private static final int LOW = 8;
    private static final int HIGH = 16;

    Extreme(Column column, boolean greatest) {
        this(column, column.is(FieldType.Kind.DOUBLE), greatest ? 1 : -1);
    }

    @Override
    public int sizeBytes() {
        return LOW + column.slotBytes();
    }

    @Override
    public boolean add(FlatRow row, long timeNs, UnsafeBuffer page, long address) {
        if (row.has(column)) {
            offer(row.highBits(column), row.slot(column), page, StateStore.offset(address));
        }
        return true;
    }

    @Override
    public boolean merge(UnsafeBuffer page, long address, UnsafeBuffer otherPage, long other) {
        int from = StateStore.offset(other);
        if (otherPage.getLong(from) != 0) {
            offer(high(otherPage, from), otherPage.getLong(from + LOW), page, StateStore.offset(address));
        }
        return true;
    }

    @Override
    public void write(UnsafeBuffer page, long address, FlatRow out, Column target) {
        int at = StateStore.offset(address);
        if (page.getLong(at) != 0) {
            out.putDecimal(target, high(page, at), page.getLong(at + LOW));
        }
    }

    private void offer(long high, long low, UnsafeBuffer page, int at) {
        if (page.getLong(at) == 0 || compareWithKept(high, low, page, at) * direction > 0) {
            page.putLong(at, 1);
            page.putLong(at + LOW, low);
            if (column.isWide()) {
                page.putLong(at + HIGH, high);
            }
        }
    }

    private int compareWithKept(long high, long low, UnsafeBuffer page, int at) {
        if (isDouble) {
            return Double.compare(Double.longBitsToDouble(low), page.getDouble(at + LOW));
        }
        return Int128.compare(high, low, high(page, at), page.getLong(at + LOW));
    }

    private long high(UnsafeBuffer page, int at) {
        return column.isWide() ? page.getLong(at + HIGH) : page.getLong(at + LOW) >> 63;
    }
}
