package io.millrace.operators.internal.aggregate;

import io.millrace.operators.internal.key.KeyBytes;
import io.millrace.operators.internal.key.KeyShare;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Fields;
import io.millrace.state.internal.NestedMaps;
import io.millrace.state.internal.StateStore;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;

/** Counts distinct values, which are told apart as keys are. State: the root of a map from each value to its copies. */
record Distinct(StateStore store, Column column, KeyBytes bytes, NestedMaps values) implements Accumulator {
    Distinct(StateStore store, Column column) {
        this(store, column, new KeyBytes(List.of(column)), new NestedMaps(store, Long.BYTES));
    }

    @Override
    public int sizeBytes() {
        return NestedMaps.ROOT_BYTES;
    }

    @Override
    public boolean add(FlatRow row, long timeNs, UnsafeBuffer page, long address) {
        change(row, address, 1);
        return true;
    }

    @Override
    public void undo(FlatRow row, UnsafeBuffer page, long address) {
        change(row, address, -1);
    }

    @Override
    public boolean merge(UnsafeBuffer page, long address, UnsafeBuffer otherPage, long other) {
        for (long from = values.first(other); from != StateStore.NONE; from = values.next(from)) {
            long key = values.keyAddress(from);
            long copies = values.findOrInsert(address, store.read(key), StateStore.offset(key), values.keyLength(from));
            store.putLong(copies, store.getLong(copies) + store.getLong(from));
        }
        return true;
    }

    @Override
    public void write(UnsafeBuffer page, long address, FlatRow out, Column target) {
        out.putSlot(target, values.size(address));
    }

    @Override
    public long weight(long address) {
        return values.size(address);
    }

    @Override
    public boolean ownsBlocks() {
        return true;
    }

    @Override
    public void release(long address) {
        values.clear(address);
    }

    @Override
    public void copyFrom(Accumulator other, long from, long to, KeyShare share) {
        Distinct old = (Distinct) other;
        values.copyFrom(old.values, from, to, (copies, target) -> store.copy(old.store, copies, target, Long.BYTES));
    }

    @Override
    public void persist(Fields fields) {
        values.persist(fields);
    }

    private void change(FlatRow row, long address, int by) {
        if (row.has(column)) {
            int length = bytes.encode(row);
            long copies = values.findOrInsert(address, bytes.buffer(), 0, length);
            store.putLong(copies, store.getLong(copies) + by);
            if (store.getLong(copies) == 0) {
                values.removeAt(address, copies);
            }
        }
    }
}
