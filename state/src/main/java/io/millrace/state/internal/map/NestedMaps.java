package io.millrace.state.internal.map;

import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.BlockList;
import org.agrona.BitUtil;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Any number of small maps from bytes to fixed-size values, which share one index, for the store's thread. Each is known by a root, which may lie anywhere
 * in the store and be moved; a zeroed root is an empty map. A map is walked in order of insertion. A value's address is stable until its key is removed.
 *
 * <pre>
 * root    | first | last | size | id |
 * entry   | next | previous | value |      under the shared key   | id | the map's own key |
 * </pre>
 */
public final class NestedMaps implements Persistent {
    public static final int ROOT_BYTES = 32;

    private static final int SIZE = BlockList.ROOT_BYTES;
    private static final int ID = SIZE + Long.BYTES;
    private static final int VALUE = BlockList.NODE_BYTES;

    private final StateStore store;
    private final BytesKeyMap entries;
    private UnsafeBuffer sharedKey = new UnsafeBuffer(new byte[2 * Long.BYTES]);
    private long lastId;

    public NestedMaps(StateStore store, int valueBytes) {
        this.store = store;
        this.entries = new BytesKeyMap(store, VALUE + valueBytes);
    }

    public StateStore store() {
        return store;
    }

    public long size(long root) {
        return store.getLong(root + SIZE);
    }

    /** The address of the key's value, or NONE. */
    public long find(long root, DirectBuffer key, int offset, int length) {
        if (size(root) == 0) {
            return StateStore.NONE;
        }
        share(root, key, offset, length);
        return valueOf(entries.find(sharedKey, 0, Long.BYTES + length));
    }

    /** The address of the key's value, which is zeroed if the key is new. The key may lie in the store. */
    public long findOrInsert(long root, DirectBuffer key, int offset, int length) {
        if (size(root) == 0) {
            store.putLong(root + ID, ++lastId);
        }
        share(root, key, offset, length);
        int before = entries.size();
        long entry = entries.findOrInsert(sharedKey, 0, Long.BYTES + length);
        if (entries.size() > before) {
            BlockList.append(store, root, entry);
            store.putLong(root + SIZE, size(root) + 1);
        }
        return entry + VALUE;
    }

    public void removeAt(long root, long value) {
        BlockList.remove(store, root, value - VALUE);
        store.putLong(root + SIZE, size(root) - 1);
        entries.removeAt(value - VALUE);
    }

    /** Empties a map. Free what its values point at first. */
    public void clear(long root) {
        while (size(root) > 0) {
            removeAt(root, first(root));
        }
    }

    /** The first value's address, or NONE. */
    public long first(long root) {
        return valueOf(BlockList.first(store, root));
    }

    /** The address of the value after this one, or NONE. */
    public long next(long value) {
        return valueOf(BlockList.next(store, value - VALUE));
    }

    public long keyAddress(long value) {
        return entries.keyAddress(value - VALUE) + Long.BYTES;
    }

    public int keyLength(long value) {
        return entries.keyLength(value - VALUE) - Long.BYTES;
    }

    @Override
    public void persist(SavedFields fields) {
        entries.persist(fields);
        lastId = fields.keep(lastId);
    }

    private void share(long root, DirectBuffer key, int offset, int length) {
        if (Long.BYTES + length > sharedKey.capacity()) {
            sharedKey = new UnsafeBuffer(new byte[BitUtil.findNextPositivePowerOfTwo(Long.BYTES + length)]);
        }
        sharedKey.putLong(0, store.getLong(root + ID));
        sharedKey.putBytes(Long.BYTES, key, offset, length);
    }

    private static long valueOf(long entry) {
        return entry == StateStore.NONE ? StateStore.NONE : entry + VALUE;
    }
}
