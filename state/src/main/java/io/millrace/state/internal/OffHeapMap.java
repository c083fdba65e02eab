package io.millrace.state.internal;

import static io.millrace.state.internal.StateStore.NONE;

import org.agrona.BitUtil;

/**
 * A map from keys to values of a fixed size, owned by its store's thread. A value is known by its address, which is
 * stable until its key is removed. An empty map holds no off-heap memory.
 *
 * <p>The map does not look into values: free their {@link Blobs} and other blocks before removing or clearing them.
 *
 * <pre>
 * entry   0                          keyOffset
 *         [ value, padded to 8 bytes ][ key ]
 * </pre>
 */
public abstract sealed class OffHeapMap permits LongKeyMap, BytesKeyMap {
    /** The size of the largest fixed value. */
    public static final int MAX_VALUE_BYTES = Page.BYTES / 2;

    final StateStore store;
    final HashIndex index;
    final int keyOffset;

    private final int entryBytes;

    /** The root of the entries' {@link Cells}. */
    private long entries;

    private int size;

    OffHeapMap(StateStore store, int valueBytes, int keyBytes) {
        if (valueBytes < 0 || valueBytes > MAX_VALUE_BYTES) {
            throw new IllegalArgumentException("A map of '" + store.owner() + "' cannot have values of " + valueBytes
                    + " bytes: a fixed value has 0 to " + MAX_VALUE_BYTES + ". Keep larger ones as blobs.");
        }
        this.store = store;
        index = new HashIndex(store);
        keyOffset = BitUtil.align(valueBytes, Long.BYTES);
        entryBytes = keyOffset + keyBytes;
    }

    public final int size() {
        return size;
    }

    public final boolean isEmpty() {
        return size == 0;
    }

    /** Removes every key and gives all memory back to the store, in time per block. The map stays usable. */
    public final void clear() {
        index.clear();
        clearKeys();
        if (entries != NONE) {
            Cells.freeAll(store, entries);
            store.free(entries);
            entries = NONE;
        }
        size = 0;
    }

    /**
     * The first value's address, or NONE. The order is that of insertion, unless a key was inserted after a removal since
     * the map was last empty. It always follows from the map's own history alone, and never from a hash.
     */
    public final long first() {
        return size == 0 ? NONE : Cells.first(store, entries);
    }

    /** The address of the value after this one, or NONE. To remove while walking, ask for the next one first. */
    public final long next(long valueAddress) {
        return Cells.next(store, valueAddress);
    }

    /** Removes the key whose value is at this address. */
    public final void removeAt(long valueAddress) {
        if (!removeKey(valueAddress)) {
            throw new IllegalArgumentException(
                    "A map of '" + store.owner() + "' has no value at 0x" + Long.toHexString(valueAddress));
        }
        if (--size == 0) {
            clear();
        } else {
            Cells.free(store, entries, entryBytes, valueAddress);
        }
    }

    /** Adds an entry with a zeroed value. The caller writes its key and indexes it. */
    final long addEntry() {
        if (entries == NONE) {
            entries = store.allocate(Cells.ROOT_BYTES);
        }
        long entry = Cells.allocate(store, entries, entryBytes);
        StateStore.zero(store.write(entry), StateStore.offset(entry), keyOffset);
        size++;
        return entry;
    }

    /** Takes an entry's key out of the index and frees what it holds. Says whether the key was there. */
    abstract boolean removeKey(long entry);

    /** Drops whatever the subclass keeps beside the entries and the index. */
    abstract void clearKeys();
}
