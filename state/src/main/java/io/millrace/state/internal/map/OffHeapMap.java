package io.millrace.state.internal.map;

import static io.millrace.state.internal.StateStore.NONE;

import io.millrace.state.internal.Page;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import org.agrona.BitUtil;

/**
 * A map from keys to values of a fixed size, owned by its store's thread. A value is known by its address, which is
 * stable until its key is removed. An empty map holds no off-heap memory.
 *
 * <p>The map does not look into values: free their {@code Blobs} and other blocks before removing or clearing them.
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

    /** The root of the entries' {@link CellAllocator}. */
    private long entries;

    private int size;

    OffHeapMap(StateStore store, int valueBytes, int keyBytes) {
        checkValueBytes(store, valueBytes);
        this.store = store;
        index = new HashIndex(store);
        keyOffset = BitUtil.align(valueBytes, Long.BYTES);
        entryBytes = keyOffset + keyBytes;
    }

    private static void checkValueBytes(StateStore store, int valueBytes) {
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
    public void persist(SavedFields fields) {
        entries = fields.keep(entries);
        size = fields.keep(size);
        fields.skip();
        index.persist(fields);
    }

    @Override
    public final int size() {
        return size;
    }

    /** Removes every key and frees all memory, in time proportional to the blocks. The map stays usable. */
    public final void clear() {
        index.clear();
        clearKeys();
        if (entries != NONE) {
            CellAllocator.freeAll(store, entries);
            store.free(entries);
            entries = NONE;
        }
        size = 0;
    }

    @Override
    public final long first() {
        return entries == NONE ? NONE : CellAllocator.first(store, entries);
    }

    /** The address of the value after this one, or NONE. To remove while walking, ask for the next one first. */
    @Override
    public final long next(long valueAddress) {
        return CellAllocator.next(store, valueAddress);
    }

    @Override
    public final void removeAt(long valueAddress) {
        if (!removeKey(valueAddress)) {
            throw new IllegalArgumentException(
                    "A map of '" + store.owner() + "' has no value at 0x" + Long.toHexString(valueAddress));
        }
        if (--size == 0) {
            clear();
        } else {
            CellAllocator.free(store, entries, entryBytes, valueAddress);
        }
    }

    /** Adds an entry with a zeroed value. The caller writes its key and indexes it. */
    final long addEntry() {
        if (entries == NONE) {
            entries = store.allocate(CellAllocator.ROOT_BYTES);
        }
        long entry = CellAllocator.allocate(store, entries, entryBytes);
        store.zero(entry, keyOffset);
        size++;
        return entry;
    }

    /** Takes an entry's key out of the index and frees what it holds. Says whether the key was there. */
    abstract boolean removeKey(long entry);

    /** Drops whatever the subclass keeps beside the entries and the index. */
    abstract void clearKeys();
}
