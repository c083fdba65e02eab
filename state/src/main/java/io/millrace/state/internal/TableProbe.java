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

    /** The buffer in which to read and write what {@link #firstChoice} gives. It is always the same object. */
    public UnsafeBuffer page() {
        return page;
    }

    /** Whether {@link #firstChoice} can be asked about this map and key. If not, ask the map, and {@link #aimAt} it. */
    public boolean serves(OffHeapMap wanted, long key) {
        return map == wanted && key != 0;
    }

    /** Where the key's value lies if {@link #holds} says so. The caller gives the map's value size, a multiple of 8, so that it can be a constant. */
    public long firstChoice(long key, int valueBytes) {
        return block + ((key * multiplier) >>> shift) * (valueBytes + Long.BYTES);
    }

    /**
     * Whether that is the key's entry. It is a step of its own, to be branched on: were it folded into the address, the writes that follow would
     * wait for this read's cache miss before they even knew where to go.
     */
    public static boolean holds(UnsafeBuffer page, long entry, long key, int valueBytes) {
        return page.getLong(StateStore.offset(entry) + valueBytes) == key;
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
