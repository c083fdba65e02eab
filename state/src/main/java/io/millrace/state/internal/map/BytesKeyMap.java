package io.millrace.state.internal.map;

import static io.millrace.state.internal.StateStore.NONE;

import io.millrace.state.internal.KeyedHashes;
import io.millrace.state.internal.PageView;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import org.agrona.DirectBuffer;

/**
 * An {@link OffHeapMap} whose keys are runs of bytes, the empty one included. It keeps its own copy of each key.
 *
 * <pre>
 *                  0          4          8                        32
 * up to 28 bytes   [ length ][ the key's bytes                   ]
 * longer           [ length ][ unused ][ address of the bytes ]
 * </pre>
 */
public final class BytesKeyMap extends OffHeapMap {
    private static final int INLINE_KEY = 4;
    private static final int SPILLED_KEY = 8;
    private static final int KEY_BYTES = 32;
    private static final int MAX_INLINE_BYTES = KEY_BYTES - INLINE_KEY;

    /** The root of the {@link SpilledKeys}, made for the first long key. */
    private long spilledKeys;

    /** Creates an empty map, which takes no memory from the store yet. */
    public BytesKeyMap(StateStore store, int valueBytes) {
        super(store, valueBytes, KEY_BYTES);
    }

    /** The address of the key's value, or NONE. */
    public long find(DirectBuffer key, int offset, int length) {
        long hash = hash(key, offset, length);
        long entry = index.guess(hash);
        return entry != NONE && hasKey(entry, key, offset, length) ? entry : search(key, offset, length, hash);
    }

    /** The address of the key's value, which is zeroed if the key is new. */
    public long findOrInsert(DirectBuffer key, int offset, int length) {
        long hash = hash(key, offset, length);
        long entry = index.guess(hash);
        return entry != NONE && hasKey(entry, key, offset, length) ? entry : searchOrInsert(key, offset, length, hash);
    }

    /** Removes the key, and says whether it was there. */
    public boolean remove(DirectBuffer key, int offset, int length) {
        long entry = find(key, offset, length);
        if (entry != NONE) {
            removeAt(entry);
        }
        return entry != NONE;
    }

    /** The address of the first byte of this value's key. It is as stable as the value's. */
    public long keyAddress(long valueAddress) {
        long key = valueAddress + keyOffset;
        return store.getInt(key) <= MAX_INLINE_BYTES ? key + INLINE_KEY : store.getLong(key + SPILLED_KEY);
    }

    public int keyLength(long valueAddress) {
        return store.getInt(valueAddress + keyOffset);
    }

    @Override
    public void persist(SavedFields fields) {
        super.persist(fields);
        spilledKeys = fields.keep(spilledKeys);
    }

    @Override
    boolean removeKey(long entry) {
        long key = keyAddress(entry);
        int length = keyLength(entry);
        if (!index.remove(hash(store.read(key).bytes(), StateStore.offset(key), length), entry)) {
            return false;
        }
        if (length > MAX_INLINE_BYTES) {
            SpilledKeys.free(store, spilledKeys, length, key);
        }
        return true;
    }

    @Override
    void clearKeys() {
        if (spilledKeys != NONE) {
            SpilledKeys.freeAll(store, spilledKeys);
            store.free(spilledKeys);
            spilledKeys = NONE;
        }
    }

    private long search(DirectBuffer key, int offset, int length, long hash) {
        for (int skip = 0; ; skip++) {
            long entry = index.find(hash, skip);
            if (entry == NONE || hasKey(entry, key, offset, length)) {
                return entry;
            }
        }
    }

    private long searchOrInsert(DirectBuffer key, int offset, int length, long hash) {
        long found = search(key, offset, length, hash);
        if (found != NONE) {
            return found;
        }
        key.boundsCheck(offset, length);
        index.makeRoom(hash);
        long entry = length <= MAX_INLINE_BYTES ? addEntry() : addSpilledEntry(length);
        store.putInt(entry + keyOffset, length);
        long copy = keyAddress(entry);
        store.write(copy).putBytes(StateStore.offset(copy), key, offset, length);
        index.add(hash, entry);
        return entry;
    }

    private long addSpilledEntry(int length) {
        if (spilledKeys == NONE) {
            spilledKeys = store.allocate(SpilledKeys.ROOT_BYTES);
        }
        // If adding the entry then hits the state limit, this room stays unused until the map is cleared.
        long room = SpilledKeys.allocate(store, spilledKeys, length);
        long entry = addEntry();
        store.putLong(entry + keyOffset + SPILLED_KEY, room);
        return entry;
    }

    private boolean hasKey(long entry, DirectBuffer key, int offset, int length) {
        PageView page = store.read(entry);
        int at = StateStore.offset(entry) + keyOffset;
        if (page.getInt(at) != length) {
            return false;
        }
        if (length <= MAX_INLINE_BYTES) {
            return sameBytes(page, at + INLINE_KEY, key, offset, length);
        }
        long spilled = page.getLong(at + SPILLED_KEY);
        return sameBytes(store.read(spilled), StateStore.offset(spilled), key, offset, length);
    }

    private static boolean sameBytes(PageView page, int at, DirectBuffer key, int offset, int length) {
        // The last word overlaps the one before it rather than read past the key.
        if (length >= Long.BYTES) {
            int last = length - Long.BYTES;
            for (int i = 0; i < last; i += Long.BYTES) {
                if (page.getLong(at + i) != key.getLong(offset + i)) {
                    return false;
                }
            }
            return page.getLong(at + last) == key.getLong(offset + last);
        }
        if (length >= Integer.BYTES) {
            int last = length - Integer.BYTES;
            return page.getInt(at) == key.getInt(offset) && page.getInt(at + last) == key.getInt(offset + last);
        }
        return length == 0
                || (page.getByte(at) == key.getByte(offset)
                        && page.getByte(at + length / 2) == key.getByte(offset + length / 2)
                        && page.getByte(at + length - 1) == key.getByte(offset + length - 1));
    }

    private long hash(DirectBuffer key, int offset, int length) {
        if (length < 0 || length > SpilledKeys.MAX_KEY_BYTES) {
            throw badLength(length);
        }
        return KeyedHashes.ofBytes(key, offset, length, store.hashSeed);
    }

    private IllegalArgumentException badLength(int length) {
        return new IllegalArgumentException("A map of '" + store.owner() + "' cannot have a key of " + length
                + " bytes: a key has 0 to " + SpilledKeys.MAX_KEY_BYTES);
    }
}
