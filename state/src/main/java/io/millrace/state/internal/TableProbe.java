package io.millrace.state.internal;

import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A short cut to the values of one {@link LongKeyMap}: it finds a key that lies in its first-choice slot of an {@link InPlaceTable}, ready
 * to be written, in one multiplication and one read. Each store has one, which forgets its map whenever that could go stale.
 */
public final class TableProbe {
    private final StateStore store;
    private final UnsafeBuffer page = new UnsafeBuffer(new byte[0]);
    private @Nullable OffHeapMap map;
    private long block;
    private long multiplier;
    private int shift;

    TableProbe(StateStore store) {
        this.store = store;
    }

    /** The buffer in which to read and write what {@link #find} gives. It is always the same object. */
    public UnsafeBuffer page() {
        return page;
    }

    /**
     * The address of the key's value, or NONE, which says nothing: ask the map then, and {@link #aimAt} it. The caller gives the map's
     * value size, a multiple of 8, and {@link #page}, so that they can be constants.
     */
    public long find(OffHeapMap wanted, long key, int valueBytes, UnsafeBuffer samePage) {
        if (map != wanted || key == 0) {
            return StateStore.NONE;
        }
        long entry = block + ((key * multiplier) >>> shift) * (valueBytes + Long.BYTES);
        return samePage.getLong(StateStore.offset(entry) + valueBytes) == key ? entry : StateStore.NONE;
    }

    /** Serves this map from now on, if it has a table. */
    public void aimAt(LongKeyMap target) {
        InPlaceTable table = target.table();
        if (map != target && table != null && !table.isEmpty()) {
            page.wrap(store.write(table.block()));
            block = table.block();
            multiplier = table.multiplier();
            shift = table.shift();
            map = target;
        }
    }

    void forget() {
        map = null;
    }
}
