package io.millrace.state.internal.map;

import static io.millrace.state.internal.StateStore.NONE;

import io.millrace.state.internal.Page;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import java.util.Arrays;

/**
 * The ids of a {@link KeyTable}'s keys: a paged array from id to hash. Unlike an address, a hash doesn't change when its key moves. So
 * splitting a segment writes to none of these pages, and none has to be copied for an open snapshot.
 *
 * <pre>
 * live   [ hash, with its lowest bit set ]
 * free   [ (1 + the next free id) * 2 ]
 * </pre>
 */
final class KeyIds {
    private static final int PAGE_SHIFT = Integer.numberOfTrailingZeros(Page.BYTES / Long.BYTES);
    private static final int PAGE_IDS = 1 << PAGE_SHIFT;
    private static final int FIRST_IDS = 4;
    private static final int MAX_IDS = 1 << 30;
    private static final int NO_ID = -1;

    private final StateStore store;

    /** The array's blocks. The first doubles until it fills a page, and later ones are whole pages. */
    private long[] blocks = new long[1];

    private int capacity;
    private int limit;
    private int firstFree = NO_ID;

    KeyIds(StateStore store) {
        this.store = store;
    }

    static boolean isLive(long hash) {
        return (hash & 1) != 0;
    }

    int limit() {
        return limit;
    }

    long hashOf(int id) {
        return store.getLong(address(id));
    }

    /** Where in {@code Memory} to read the hashes of some ids that share a page. */
    long hashesAt(int fromId, int count) {
        return store.readPointer(address(fromId), count * Long.BYTES);
    }

    /** Does the allocation that {@link #add} needs, so that hitting the state limit leaves nothing half done. */
    void makeRoom() {
        if (limit == capacity && firstFree == NO_ID) {
            grow();
        }
    }

    int add(long hash) {
        int id = firstFree;
        if (id == NO_ID) {
            id = limit++;
        } else {
            firstFree = (int) (hashOf(id) >>> 1) - 1;
        }
        store.putLong(address(id), hash | 1);
        return id;
    }

    void remove(int id) {
        store.putLong(address(id), (firstFree + 1L) << 1);
        firstFree = id;
    }

    void clear() {
        for (int block = 0; block < blockCount(); block++) {
            store.free(blocks[block]);
            blocks[block] = NONE;
        }
        capacity = 0;
        limit = 0;
        firstFree = NO_ID;
    }

    void persist(SavedFields fields) {
        capacity = fields.keep(capacity);
        limit = fields.keep(limit);
        firstFree = fields.keep(firstFree);
        if (blocks.length < blockCount()) {
            blocks = new long[blockCount()];
        }
        for (int block = 0; block < blockCount(); block++) {
            blocks[block] = fields.keep(blocks[block]);
        }
    }

    private void grow() {
        if (capacity == MAX_IDS) {
            throw SegmentDirectory.full(store, limit);
        }
        if (capacity < PAGE_IDS) {
            int larger = Math.min(PAGE_IDS, Math.max(FIRST_IDS, 4 * capacity));
            long block = store.allocateUnzeroed(larger * Long.BYTES);
            if (capacity > 0) {
                store.copy(blocks[0], block, capacity * Long.BYTES);
                store.free(blocks[0]);
            }
            blocks[0] = block;
            capacity = larger;
            return;
        }
        if (blockCount() == blocks.length) {
            blocks = Arrays.copyOf(blocks, 2 * blocks.length);
        }
        blocks[blockCount()] = store.allocateUnzeroed(Page.BYTES);
        capacity += PAGE_IDS;
    }

    private int blockCount() {
        return (capacity + PAGE_IDS - 1) >>> PAGE_SHIFT;
    }

    private long address(int id) {
        return blocks[id >>> PAGE_SHIFT] + (long) (id & (PAGE_IDS - 1)) * Long.BYTES;
    }
}
