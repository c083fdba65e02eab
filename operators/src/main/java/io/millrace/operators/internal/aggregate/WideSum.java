package io.millrace.operators.internal.aggregate;

import io.millrace.row.BadRowException;
import io.millrace.row.FieldType;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.Int128;
import io.millrace.state.internal.StateStore;
import org.agrona.concurrent.UnsafeBuffer;

/** Sums DECIMALs or BIGINTs in 128 bits, for their sum or their mean. State: {@code | count | low | high |}. */
record WideSum(Column column, boolean mean, Int128 sum) implements Accumulator {
    private static final int LOW = 8;
    private static final int HIGH = 16;

    WideSum(Column column, boolean mean) {
        this(column, mean, new Int128());
    }

    @Override
    public int sizeBytes() {
        return HIGH + Long.BYTES;
    }

    @Override
    public boolean add(FlatRow row, long timeNs, UnsafeBuffer page, long address) {
        if (row.has(column)) {
            int at = StateStore.offset(address);
            if (!load(page, at).add(row.highBits(column), row.slot(column))) {
                return false;
            }
            save(page, at, 1);
        }
        return true;
    }

    @Override
    public boolean merge(UnsafeBuffer page, long address, UnsafeBuffer otherPage, long other) {
        int at = StateStore.offset(address);
        int from = StateStore.offset(other);
        boolean fits = load(page, at).add(otherPage.getLong(from + HIGH), otherPage.getLong(from + LOW));
        save(page, at, otherPage.getLong(from));
        return fits;
    }

    @Override
    public void write(UnsafeBuffer page, long address, FlatRow out, Column target) {
        int at = StateStore.offset(address);
        long count = page.getLong(at);
        if (count == 0) {
            return;
        }
        load(page, at);
        if (mean) {
            out.putSlot(
                    target,
                    Double.doubleToLongBits(
                            Int128.toDouble(sum.high(), sum.low(), column.type().scale()) / count));
        } else if (target.is(FieldType.Kind.BIGINT) && sum.high() != sum.low() >> 63) {
            throw new BadRowException(
                    "'" + target.name() + "' overflows BIGINT: declare the field as DECIMAL or DOUBLE");
        } else {
            out.putDecimal(target, sum.high(), sum.low());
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
            load(page, at).subtract(row.highBits(column), row.slot(column));
            save(page, at, -1);
        }
    }

    private Int128 load(UnsafeBuffer page, int at) {
        return sum.set(page.getLong(at + HIGH), page.getLong(at + LOW));
    }

    private void save(UnsafeBuffer page, int at, long countChange) {
        page.putLong(at, page.getLong(at) + countChange);
        page.putLong(at + LOW, sum.low());
        page.putLong(at + HIGH, sum.high());
    }
}
