package io.millrace.operators.internal.key;

import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.map.OffHeapMap;
import java.util.List;

/**
 * Looks rows up by their key fields, in maps from {@link #newMap}. NULL is a key like any other, and so is NaN; 0.0 and
 * -0.0 are one key. One thread owns it.
 */
public interface KeyCodec {
    /** A codec for these key columns, which may be none. */
    static KeyCodec of(List<Column> columns) {
        if (columns.isEmpty()) {
            return new SlotKey(null);
        }
        Column first = columns.get(0);
        return columns.size() == 1 && !first.isVariable() && !first.isWide()
                ? new SlotKey(first)
                : new CompositeKey(new KeyBytes(columns));
    }

    OffHeapMap newMap(StateStore store, int valueBytes);

    /** The address of the value for the row's key; a new value is zeroed. */
    long findOrInsert(OffHeapMap map, FlatRow row);

    /** The address of the value for the row's key, or NONE. */
    long find(OffHeapMap map, FlatRow row);

    /** Writes the key of the value at this address into the first of the target columns, which are NULL so far. */
    void writeKey(StateStore store, OffHeapMap map, long valueAddress, FlatRow out, Column[] targets);

    /** Normalizes a DOUBLE's bits, so that all NaNs are one key, and so are 0.0 and -0.0. */
    static long canonical(long doubleBits) {
        return Double.doubleToLongBits(Double.longBitsToDouble(doubleBits) + 0.0);
    }
}
