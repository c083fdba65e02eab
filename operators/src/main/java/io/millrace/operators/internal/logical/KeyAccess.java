package io.millrace.operators.internal.logical;

import io.millrace.operators.internal.key.KeyCodec;
import io.millrace.operators.internal.key.KeyLayout;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.map.KeyTable;
import io.millrace.state.internal.map.OffHeapMap;
import java.util.function.LongPredicate;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;

/** All that the logical form needs of a map of keys. It uses a value's address only until the next key is inserted or removed. */
public interface KeyAccess {
    /** The address of the value for the row's key, or NONE. */
    long find(FlatRow row);

    /** The address of the value for the row's key; a new value is zeroed. */
    long findOrInsert(FlatRow row);

    /** The address of each value, in the map's order. */
    LongStream addresses();

    /** Writes a value's key into the first of the target columns, which are NULL so far. */
    void writeKey(long address, FlatRow out, Column[] targets);

    /** The same map without the keys whose values' addresses fail a test. */
    default KeyAccess filter(LongPredicate shows) {
        KeyAccess all = this;
        return new KeyAccess() {
            @Override
            public long find(FlatRow row) {
                long address = all.find(row);
                return address != StateStore.NONE && shows.test(address) ? address : StateStore.NONE;
            }

            @Override
            public long findOrInsert(FlatRow row) {
                return all.findOrInsert(row);
            }

            @Override
            public LongStream addresses() {
                return all.addresses().filter(shows);
            }

            @Override
            public void writeKey(long address, FlatRow out, Column[] targets) {
                all.writeKey(address, out, targets);
            }
        };
    }

    /** For a table whose generated look-ups return pointers. */
    static KeyAccess of(
            KeyLayout keys, KeyTable table, ToLongFunction<FlatRow> finder, ToLongFunction<FlatRow> inserter) {
        return new KeyAccess() {
            @Override
            public long find(FlatRow row) {
                long value = finder.applyAsLong(row);
                return value == 0 ? StateStore.NONE : table.addressAt(value);
            }

            @Override
            public long findOrInsert(FlatRow row) {
                return table.addressAt(inserter.applyAsLong(row));
            }

            @Override
            public LongStream addresses() {
                return StateCodecs.addresses(table.first(), table::next);
            }

            @Override
            public void writeKey(long address, FlatRow out, Column[] targets) {
                keys.write(table, address, out, targets);
            }
        };
    }

    static KeyAccess of(KeyCodec codec, OffHeapMap map) {
        return new KeyAccess() {
            @Override
            public long find(FlatRow row) {
                return codec.find(map, row);
            }

            @Override
            public long findOrInsert(FlatRow row) {
                return codec.findOrInsert(map, row);
            }

            @Override
            public LongStream addresses() {
                return StateCodecs.addresses(map.first(), map::next);
            }

            @Override
            public void writeKey(long address, FlatRow out, Column[] targets) {
                codec.writeKey(map.store(), map, address, out, targets);
            }
        };
    }
}
