package io.millrace.operators.internal.aggregate;

import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateStore;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Counts rows, or a column's values. State: {@code | count |}. */
record Count(@Nullable Column column) implements Accumulator {

    @Override
    public int sizeBytes() {
        return Long.BYTES;
    }

    @Override
    public boolean add(FlatRow row, long timeNs, UnsafeBuffer page, long address) {
        if (column == null || row.has(column)) {
            int at = StateStore.offset(address);
            page.putLong(at, page.getLong(at) + 1);
        }
        return true;
    }

    @Override
    public boolean merge(UnsafeBuffer page, long address, UnsafeBuffer otherPage, long other) {
        int at = StateStore.offset(address);
        page.putLong(at, page.getLong(at) + otherPage.getLong(StateStore.offset(other)));
        return true;
    }

    @Override
    public void write(UnsafeBuffer page, long address, FlatRow out, Column target) {
        out.putSlot(target, page.getLong(StateStore.offset(address)));
    }
}
