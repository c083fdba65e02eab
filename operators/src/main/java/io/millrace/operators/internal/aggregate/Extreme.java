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
        int at = StateStore.offset(address);
        if (row.has(column) && (page.getLong(at) == 0 || compareWithKept(row, page, at) * direction > 0)) {
            page.putLong(at, 1);
            page.putLong(at + LOW, row.slot(column));
            if (column.isWide()) {
                page.putLong(at + HIGH, row.highBits(column));
            }
        }
        return true;
    }

    @Override
    public void write(UnsafeBuffer page, long address, FlatRow out, Column target) {
        int at = StateStore.offset(address);
        if (page.getLong(at) != 0) {
            out.putDecimal(target, column.isWide() ? page.getLong(at + HIGH) : 0, page.getLong(at + LOW));
        }
    }

    private int compareWithKept(FlatRow row, UnsafeBuffer page, int at) {
        if (isDouble) {
            return Double.compare(row.doubleAt(column.offset()), page.getDouble(at + LOW));
        }
        if (column.isWide()) {
            return Int128.compare(
                    row.highBits(column), row.slot(column), page.getLong(at + HIGH), page.getLong(at + LOW));
        }
        return Long.compare(row.slot(column), page.getLong(at + LOW));
    }
}
