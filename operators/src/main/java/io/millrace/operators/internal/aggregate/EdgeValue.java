package io.millrace.operators.internal.aggregate;

import io.millrace.operators.internal.key.KeyShare;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Blobs;
import io.millrace.state.internal.StateStore;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Keeps the value of the first or the last row by event time, ties by arrival. State: {@code | status | time | slot |}, where a
 * variable-length value's slot holds a blob.
 */
record EdgeValue(StateStore store, Column column, boolean last) implements Accumulator {
    private static final int TIME = 8;
    private static final int LOW = 16;
    private static final int HIGH = 24;
    private static final long EMPTY = 0;
    private static final long HOLDS_NULL = 1;
    private static final long HOLDS_VALUE = 2;

    @Override
    public int sizeBytes() {
        return LOW + column.slotBytes();
    }

    @Override
    public boolean add(FlatRow row, long timeNs, UnsafeBuffer page, long address) {
        int at = StateStore.offset(address);
        if (!isReplacedAt(timeNs, page, at)) {
            return true;
        }
        page.putLong(at, row.has(column) ? HOLDS_VALUE : HOLDS_NULL);
        page.putLong(at + TIME, timeNs);
        if (!row.has(column)) {
            return true;
        }
        if (column.isVariable()) {
            Blobs.set(
                    store,
                    address + LOW,
                    row.buffer(),
                    row.bytesStart(column.offset()),
                    row.bytesLength(column.offset()));
        } else {
            page.putLong(at + LOW, row.slot(column));
            if (column.isWide()) {
                page.putLong(at + HIGH, row.highBits(column));
            }
        }
        return true;
    }

    @Override
    public boolean merge(UnsafeBuffer page, long address, UnsafeBuffer otherPage, long other) {
        int at = StateStore.offset(address);
        int from = StateStore.offset(other);
        long status = otherPage.getLong(from);
        if (status == EMPTY || !isReplacedAt(otherPage.getLong(from + TIME), page, at)) {
            return true;
        }
        page.putBytes(at, otherPage, from, column.isVariable() ? LOW : sizeBytes());
        if (column.isVariable() && status == HOLDS_VALUE) {
            long bytes = Blobs.address(store, other + LOW);
            Blobs.set(
                    store,
                    address + LOW,
                    store.read(bytes),
                    StateStore.offset(bytes),
                    Blobs.length(store, other + LOW));
        }
        return true;
    }

    @Override
    public void write(UnsafeBuffer page, long address, FlatRow out, Column target) {
        int at = StateStore.offset(address);
        if (page.getLong(at) != HOLDS_VALUE) {
            return;
        }
        if (column.isVariable()) {
            long bytes = Blobs.address(store, address + LOW);
            out.putBytes(target, store.read(bytes), StateStore.offset(bytes), Blobs.length(store, address + LOW));
        } else {
            out.putDecimal(target, column.isWide() ? page.getLong(at + HIGH) : 0, page.getLong(at + LOW));
        }
    }

    @Override
    public boolean ownsBlocks() {
        return column.isVariable();
    }

    @Override
    public void release(long address) {
        Blobs.clear(store, address + LOW);
    }

    @Override
    public void copyFrom(Accumulator other, long from, long to, KeyShare share) {
        StateStore old = ((EdgeValue) other).store;
        store.copy(old, from, to, LOW);
        Blobs.copy(old, from + LOW, store, to + LOW);
    }

    /** Where a tie lies across two states, the one that arrived later is merged into the other. */
    private boolean isReplacedAt(long timeNs, UnsafeBuffer page, int at) {
        return page.getLong(at) == EMPTY || (timeNs >= page.getLong(at + TIME)) == last;
    }
}
