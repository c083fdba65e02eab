package io.millrace.state.internal.map;

import static io.millrace.state.internal.StateStore.NONE;

import io.millrace.state.internal.KeyedHashes;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;

/** An {@link OffHeapMap} whose keys are longs, and SQL's NULL. */
public final class LongKeyMap extends OffHeapMap {
    /** HotSpot inlines a method into itself once, and then makes a plain call. */
    private static final int RECURSIONS = 2;

    /** The NULL key has an entry like any other, but is not in the index. */
    private long nullKeyEntry;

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
            nullKeyEntry = addEntry();
            store.putLong(nullKeyEntry + keyOffset, 0);
        }
        return nullKeyEntry;
    }

    public boolean isNullKey(long valueAddress) {
        return valueAddress == nullKeyEntry && valueAddress != NONE;
    }

    @Override
    public void persist(SavedFields fields) {
        super.persist(fields);
        nullKeyEntry = fields.keep(nullKeyEntry);
        fields.skip();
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
    }

    /** The fast path, which finds nearly every key that is there. After NONE, the caller searches the index in full. */
    private long quickFind(long key) {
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

    /** Recurses so that the JIT won't inline the insertion, which would make the lookup too large to inline itself. */
    private long searchOrInsertOutOfLine(long key, int recursions) {
        return recursions > 0 ? searchOrInsertOutOfLine(key, recursions - 1) : searchOrInsert(key, hash(key));
    }

    private long searchOrInsert(long key, long hash) {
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
        return KeyedHashes.ofLong(key, store.hashSeed);
    }
}
