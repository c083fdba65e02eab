package io.millrace.operators.internal.key;

import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.map.BytesKeyMap;
import io.millrace.state.internal.map.OffHeapMap;

/** A key of any fields. */
record CompositeKey(KeyBytes bytes) implements KeyCodec {
    @Override
    public OffHeapMap newMap(StateStore store, int valueBytes) {
        return new BytesKeyMap(store, valueBytes);
    }

    @Override
    public long findOrInsert(OffHeapMap map, FlatRow row) {
        int length = bytes.encode(row);
        return ((BytesKeyMap) map).findOrInsert(bytes.buffer(), 0, length);
    }

    @Override
    public long find(OffHeapMap map, FlatRow row) {
        int length = bytes.encode(row);
        return ((BytesKeyMap) map).find(bytes.buffer(), 0, length);
    }

    @Override
    public void writeKey(StateStore store, OffHeapMap map, long valueAddress, FlatRow out, Column[] targets) {
        BytesKeyMap keys = (BytesKeyMap) map;
        bytes.decode(store, keys.keyAddress(valueAddress), keys.keyLength(valueAddress), out, targets);
    }
}
