package io.millrace.state.internal;

/**
 * A short cut to the values of one {@link LongKeyMap}: it finds a key that lies in its first-choice slot of an {@link InPlaceTable}, ready
 * to be written, in one multiplication and one read. Each store has one, which forgets its map whenever that could go stale.
 */
public final class TableProbe {
    private final StateStore store;

    /** Odd, or a power of two; 0 while it has no map. */
    private long multiplier;

    private int shift;
    private long tablePointer;
    private long addressLessPointer;

    TableProbe(StateStore store) {
        this.store = store;
    }

    /**
     * Where in {@link Memory} the key's value lies, if {@link #holds} says so. The caller gives the map's value size, a multiple of 8, so
     * that it can be a constant.
     */
    public long firstChoice(long key, int valueBytes) {
        return tablePointer + ((key * multiplier) >>> shift) * (valueBytes + Long.BYTES);
    }

    /**
     * Whether that is the key's entry. If not, ask the map, and {@link #aimAt} it. It is a step of its own, to be branched on: were it
     * folded into the pointer, the writes that follow would wait for this read's cache miss before they even knew where to go.
     */
    public boolean holds(long pointer, long key, int valueBytes) {
        return multiplier != 0 && key != 0 && Memory.getLong(pointer + valueBytes) == key;
    }

    /** The same entry's address in the store. */
    public long addressOf(long pointer) {
        return pointer + addressLessPointer;
    }

    /** Serves this map from now on, if it has a table. To turn to another, {@link #forget} first. */
    public void aimAt(LongKeyMap target) {
        InPlaceTable table = target.table();
        if (multiplier == 0 && table != null && !table.isEmpty()) {
            tablePointer = store.writePointer(table.block(), store.blockBytes(table.block()));
            addressLessPointer = table.block() - tablePointer;
            shift = table.shift();
            multiplier = table.multiplier();
        }
    }

    public void forget() {
        multiplier = 0;
    }
}
