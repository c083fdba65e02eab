package io.millrace.operators.internal.key;

import io.millrace.row.FieldType;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.map.LongKeyMap;
import io.millrace.state.internal.map.OffHeapMap;
import org.jspecify.annotations.Nullable;

/** A key of one 8-byte field, or of none. */
record SlotKey(@Nullable Column column, boolean isDouble) implements KeyCodec {
    SlotKey(@Nullable Column column) {
        this(column, column != null && column.is(FieldType.Kind.DOUBLE));
    }

    @Override
    public OffHeapMap newMap(StateStore store, int valueBytes) {
        return new LongKeyMap(store, valueBytes);
    }

    @Override
    public long findOrInsert(OffHeapMap map, FlatRow row) {
        if (column == null || !row.has(column)) {
            return ((LongKeyMap) map).findOrInsertNullKey();
        }
        return ((LongKeyMap) map).findOrInsert(key(row.slot(column)));
    }

    @Override
    public long find(OffHeapMap map, FlatRow row) {
        return column == null || !row.has(column)
                ? ((LongKeyMap) map).findNullKey()
                : ((LongKeyMap) map).find(key(row.slot(column)));
    }

    @Override
    public void writeKey(StateStore store, OffHeapMap map, long valueAddress, FlatRow out, Column[] targets) {
        if (!((LongKeyMap) map).isNullKey(valueAddress)) {
            out.putSlot(targets[0], ((LongKeyMap) map).keyAt(valueAddress));
        }
    }

    private long key(long bits) {
        return isDouble ? KeyCodec.canonical(bits) : bits;
    }
}
