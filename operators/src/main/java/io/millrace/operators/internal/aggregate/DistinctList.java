package io.millrace.operators.internal.aggregate;

import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.key.KeyShare;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.JsonArray;
import io.millrace.state.internal.Fields;
import io.millrace.state.internal.NestedMaps;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.TimerQueue;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Lists the different values of a JSON column, in the order in which they first arrived. State: the root of a map from each value's
 * text to {@code | copies | number of its first row |}.
 */
final class DistinctList implements Accumulator {
    private static final int FIRST = 8;
    private static final int ENTRY_BYTES = 16;

    private final OperatorContext context;
    private final StateStore store;
    private final Column column;
    private final NestedMaps values;
    private final TimerQueue sorter;
    private final JsonArray json = new JsonArray();

    DistinctList(Computation.Site site, Column column) {
        this.context = site.context();
        this.store = site.store();
        this.column = column;
        this.values = new NestedMaps(store, ENTRY_BYTES);
        this.sorter = new TimerQueue(store);
    }

    @Override
    public int sizeBytes() {
        return NestedMaps.ROOT_BYTES;
    }

    @Override
    public boolean add(FlatRow row, long timeNs, UnsafeBuffer page, long address) {
        if (row.has(column)) {
            count(entryOf(row, address), 1, context.rowNumber());
        }
        return true;
    }

    @Override
    public void undo(FlatRow row, UnsafeBuffer page, long address) {
        if (row.has(column)) {
            long entry = entryOf(row, address);
            store.putLong(entry, store.getLong(entry) - 1);
            if (store.getLong(entry) == 0) {
                values.removeAt(address, entry);
            }
        }
    }

    @Override
    public boolean merge(UnsafeBuffer page, long address, UnsafeBuffer otherPage, long other) {
        for (long from = values.first(other); from != StateStore.NONE; from = values.next(from)) {
            long key = values.keyAddress(from);
            long entry = values.findOrInsert(address, store.read(key), StateStore.offset(key), values.keyLength(from));
            count(entry, store.getLong(from), store.getLong(from + FIRST));
        }
        return true;
    }

    @Override
    public void write(UnsafeBuffer page, long address, FlatRow out, Column target) {
        // A list that grew too long for its row has left some.
        while (!sorter.isEmpty()) {
            sorter.removeNext();
        }
        if (values.size(address) == 0) {
            return;
        }
        for (long entry = values.first(address); entry != StateStore.NONE; entry = values.next(entry)) {
            sorter.add(0, store.getLong(entry + FIRST), entry);
        }
        json.begin();
        for (; !sorter.isEmpty(); sorter.removeNext()) {
            long key = values.keyAddress(sorter.nextPayload());
            json.addJson(store.read(key), StateStore.offset(key), values.keyLength(sorter.nextPayload()));
        }
        json.endInto(out, target);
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
        DistinctList old = (DistinctList) other;
        values.copyFrom(old.values, from, to, (entry, target) -> store.copy(old.store, entry, target, ENTRY_BYTES));
    }

    @Override
    public void persist(Fields fields) {
        values.persist(fields);
    }

    private long entryOf(FlatRow row, long address) {
        return values.findOrInsert(
                address, row.buffer(), row.bytesStart(column.offset()), row.bytesLength(column.offset()));
    }

    private void count(long entry, long copies, long firstRow) {
        boolean isNew = store.getLong(entry) == 0;
        store.putLong(entry + FIRST, isNew ? firstRow : Math.min(firstRow, store.getLong(entry + FIRST)));
        store.putLong(entry, store.getLong(entry) + copies);
    }
}
