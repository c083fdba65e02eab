package io.millrace.operators.internal.accumulator;

import io.millrace.operators.internal.logical.StateCodecs;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.PageView;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.Blobs;

/** {@link FirstLastSlot} for a value of variable length, whose slot holds a blob. */
record FirstLastBlob(StateStore store, Column column, boolean last) implements Accumulator {
    private static final int BLOB = FirstLastSlot.LOW;

    @Override
    public int sizeBytes() {
        return BLOB + Blobs.HOLDER_BYTES;
    }

    @Override
    public boolean add(FlatRow row, long timeNs, PageView page, long address) {
        if (replaces(page, address, row.has(column) ? FirstLastSlot.HOLDS_VALUE : FirstLastSlot.HOLDS_NULL, timeNs)) {
            Blobs.set(
                    store,
                    address + BLOB,
                    row.buffer(),
                    row.bytesStart(column.offset()),
                    row.bytesLength(column.offset()));
        }
        return true;
    }

    @Override
    public boolean merge(PageView page, long address, PageView otherPage, long other) {
        int from = StateStore.offset(other);
        long status = otherPage.getLong(from);
        if (status != FirstLastSlot.EMPTY
                && replaces(page, address, status, otherPage.getLong(from + FirstLastSlot.TIME))) {
            Blobs.copy(store, other + BLOB, address + BLOB);
        }
        return true;
    }

    @Override
    public void write(PageView page, long address, FlatRow out, Column target) {
        if (page.getLong(StateStore.offset(address)) == FirstLastSlot.HOLDS_VALUE) {
            long bytes = Blobs.address(store, address + BLOB);
            out.putBytes(
                    target, store.read(bytes).bytes(), StateStore.offset(bytes), Blobs.length(store, address + BLOB));
        }
    }

    @Override
    public boolean ownsBlocks() {
        return true;
    }

    @Override
    public void release(long address) {
        Blobs.clear(store, address + BLOB);
    }

    @Override
    public StateStruct struct(StateStore store) {
        return new StateStruct(store)
                .word("status", 0)
                .word("time", FirstLastSlot.TIME)
                .field("bytes", BLOB, StateCodecs.blob(store));
    }

    /** Stores the new value's status and time if it wins, and returns whether the caller must store its bytes too. */
    private boolean replaces(PageView page, long address, long status, long timeNs) {
        long at = page.pointer(address, sizeBytes());
        if (!FirstLastSlot.isReplaced(at, timeNs, last)) {
            return false;
        }
        Memory.putLong(at, status);
        Memory.putLong(at + FirstLastSlot.TIME, timeNs);
        return status == FirstLastSlot.HOLDS_VALUE;
    }
}
