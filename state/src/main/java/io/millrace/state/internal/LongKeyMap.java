package io.millrace.state.internal;

import static io.millrace.state.internal.StateStore.NONE;

import org.jspecify.annotations.Nullable;

/** An {@link OffHeapMap} whose keys are longs, and SQL's NULL. */
public final class LongKeyMap extends OffHeapMap {
    /** HotSpot inlines a method into itself once, and then makes a plain call. */
    private static final int RECURSIONS = 2;

    /** The NULL key has an entry like any other, but is not in the index. */
    private long nullKeyEntry;

    /** Made at the first {@link #recycle} that calls for one. Its entries come before all others. */
    private @Nullable InPlaceTable table;

    /** Creates an empty map, which takes no memory from the store yet. */
    public LongKeyMap(StateStore store, int valueBytes) {
        super(store, valueBytes, Long.BYTES);
    }

    /** The address of the key's value, or NONE. */
    public long find(long key) {
        long entry = quickFind(key);
        return entry != NONE ? entry : search(key, hash(key));
    }

    /** The address of the key's value, which is zeroed if the key is new. */
    public long findOrInsert(long key) {
        long entry = quickFind(key);
        return entry != NONE ? entry : searchOrInsertOutOfLine(key, RECURSIONS);
    }

    /** Removes the key, and says whether it was there. */
    public boolean remove(long key) {
        long entry = find(key);
        if (entry != NONE) {
            removeAt(entry);
        }
        return entry != NONE;
    }

    /** The key of the value at this address; 0 for the NULL key. */
    public long keyAt(long valueAddress) {
        return store.getLong(valueAddress + keyOffset);
    }

    /** The address of the NULL key's value, or NONE. */
    public long findNullKey() {
        return nullKeyEntry;
    }

    /** The address of the NULL key's value, which is zeroed if the key is new. */
    public long findOrInsertNullKey() {
        if (nullKeyEntry == NONE) {
            nullKeyEntry = table != null && table.hasRoom() ? counted(table.addNullKey()) : addEntry();
            store.putLong(nullKeyEntry + keyOffset, 0);
        }
        return nullKeyEntry;
    }

    public boolean isNullKey(long valueAddress) {
        return valueAddress == nullKeyEntry && valueAddress != NONE;
    }

    @Override
    public long first() {
        return table == null || table.isEmpty() ? super.first() : table.first();
    }

    @Override
    public long next(long valueAddress) {
        if (table == null || !table.contains(valueAddress)) {
            return super.next(valueAddress);
        }
        long next = table.next(valueAddress);
        return next != NONE ? next : super.first();
    }

    /** The end of a stretch of entries that lie side by side from this one on, in the order of {@link #next}. It may be this one. */
    public long lastNeighbour(long valueAddress) {
        return table != null && table.contains(valueAddress)
                ? valueAddress
                : Cells.lastNeighbour(store, keyOffset + Long.BYTES, valueAddress);
    }

    @Override
    public void persist(Fields fields) {
        super.persist(fields);
        nullKeyEntry = fields.keep(nullKeyEntry);
        if (fields.keep(table != null)) {
            table = table == null ? new InPlaceTable(store, keyOffset) : table;
            table.persist(fields);
        }
    }

    @Nullable
    InPlaceTable table() {
        return table;
    }

    @Override
    void expect(int keys) {
        int slots = InPlaceTable.slotsFor(keys, keyOffset);
        if (slots > 0) {
            if (table == null) {
                table = new InPlaceTable(store, keyOffset);
            }
            table.reset(slots);
        }
    }

    @Override
    boolean removeKey(long entry) {
        if (isNullKey(entry)) {
            nullKeyEntry = NONE;
            return true;
        }
        return index.remove(hash(keyAt(entry)), entry);
    }

    @Override
    void clearKeys() {
        nullKeyEntry = NONE;
        if (table != null) {
            table.reset(0);
        }
    }

    /** Finds nearly every key that is there. Where it finds none, only the index is left to search. */
    private long quickFind(long key) {
        if (table != null && !table.isEmpty()) {
            return table.find(key);
        }
        long entry = index.guess(hash(key));
        return entry != NONE && keyAt(entry) == key ? entry : NONE;
    }

    private long search(long key, long hash) {
        for (int skip = 0; ; skip++) {
            long entry = index.find(hash, skip);
            if (entry == NONE || keyAt(entry) == key) {
                return entry;
            }
        }
    }

    /** Inlined, all of inserting would make the look-up too large to inline into its callers, and every hit would pay for that. */
    private long searchOrInsertOutOfLine(long key, int recursions) {
        return recursions > 0 ? searchOrInsertOutOfLine(key, recursions - 1) : searchOrInsert(key, hash(key));
    }

    private long searchOrInsert(long key, long hash) {
        long inPlace = table != null && table.hasRoom() ? table.add(key) : NONE;
        if (inPlace != NONE) {
            return counted(inPlace);
        }
        long entry = search(key, hash);
        if (entry == NONE) {
            index.makeRoom(hash);
            entry = addEntry();
            store.putLong(entry + keyOffset, key);
            index.add(hash, entry);
        }
        return entry;
    }

    private long hash(long key) {
        return Hashes.ofLong(key, store.hashSeed);
    }
}
