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
public abstract sealed class OffHeapMap implements StateMap permits LongKeyMap, BytesKeyMap {
    /** The size of the largest fixed value. */
    public static final int MAX_VALUE_BYTES = Page.BYTES / 2;

    final StateStore store;
    final HashIndex index;
    final int keyOffset;

    private final int entryBytes;

    /** The root of the entries' {@link Cells}. */
    private long entries;

    private int size;
    private boolean recycled;

    OffHeapMap(StateStore store, int valueBytes, int keyBytes) {
        checkValueBytes(store, valueBytes);
        this.store = store;
        index = new HashIndex(store);
        keyOffset = BitUtil.align(valueBytes, Long.BYTES);
        entryBytes = keyOffset + keyBytes;
    }

    static void checkValueBytes(StateStore store, int valueBytes) {
        if (valueBytes < 0 || valueBytes > MAX_VALUE_BYTES) {
            throw new IllegalArgumentException("A map of '" + store.owner() + "' cannot have values of " + valueBytes
                    + " bytes: a fixed value has 0 to " + MAX_VALUE_BYTES + ". Keep larger ones as blobs.");
        }
    }

    @Override
    public final long handleOf(long valueAddress) {
        return valueAddress;
    }

    @Override
    public final long addressOf(long handle) {
        return handle;
    }

    @Override
    public final StateStore store() {
        return store;
    }

    @Override
    public void persist(Fields fields) {
        entries = fields.keep(entries);
        size = fields.keep(size);
        recycled = fields.keep(recycled);
        index.persist(fields);
    }

    @Override
    public final int size() {
        return size;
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
        recycled = false;
    }

    /**
     * Clears a map that will be filled again with about as many keys, as a window's is. Look-ups may then be faster, for
     * some more memory. No key can be removed until the next {@link #clear}.
     */
    public final void recycle() {
        int keys = size;
        clear();
        recycled = true;
        expect(keys);
    }

    @Override
    public long first() {
        return entries == NONE ? NONE : Cells.first(store, entries);
    }

    /** The address of the value after this one, or NONE. To remove while walking, ask for the next one first. */
    @Override
    public long next(long valueAddress) {
        return Cells.next(store, valueAddress);
    }

    @Override
    public final void removeAt(long valueAddress) {
        if (recycled) {
            throw new IllegalStateException(
                    "A recycled map of '" + store.owner() + "' cannot remove keys: empty it with clear() instead");
        }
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
        store.zero(entry, keyOffset);
        return counted(entry);
    }

    /** Counts a new entry, wherever it lies. */
    final long counted(long entry) {
        size++;
        return entry;
    }

    /** Tells an empty map about how many keys will come, and that none will be removed. */
    void expect(int keys) {}

    /** Takes an entry's key out of the index and frees what it holds. Says whether the key was there. */
    abstract boolean removeKey(long entry);

    /** Drops whatever the subclass keeps beside the entries and the index. */
    abstract void clearKeys();
}
