package io.millrace.operators.internal.join;

import io.millrace.state.internal.Memory;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.DequeView;
import io.millrace.state.internal.collection.Deques;

/**
 * For each key, one stream's entries of a {@link RowQueue}, in order of time with ties by arrival. A few are linked from the newest back,
 * which takes no memory of the key's own. More have an index, in which a search or an insertion costs a logarithm. Methods take a {@link
 * Memory} pointer to the key's holder, which is zero for no entries. Its store's thread owns it.
 *
 * <pre>
 * holder    | entries: 8 bits | the newest: 56 bits |    or    | INDEXED | the root of the index |
 * entry     | the queue's header | the one before | row |
 * index     a list of | time | entry |
 * </pre>
 */
final class Timelines implements Persistent {
    static final int HOLDER_BYTES = Long.BYTES;
    static final int ROW = RowQueue.HEADER_BYTES + Long.BYTES;

    private static final int BEFORE = RowQueue.HEADER_BYTES;
    private static final int COUNT_SHIFT = 56;
    private static final long ADDRESS = (1L << COUNT_SHIFT) - 1;
    private static final int INDEXED = 0x7F;
    private static final int MAX_LINKED = 16;
    private static final int MIN_INDEXED = 4;
    private static final int INDEXED_ENTRY = Long.BYTES;

    private final StateStore store;
    private final Deques indexes;
    private final DequeView index;
    private long[] found = new long[MAX_LINKED];
    private int indexCount;

    Timelines(StateStore store) {
        this.store = store;
        this.indexes = new Deques(store, 2 * Long.BYTES);
        this.index = new DequeView(indexes);
    }

    /** Finds the entries from one time to another, and returns how many there are. */
    int find(long holder, long fromNs, long toNs) {
        long word = Memory.getLong(holder);
        int count = countIn(word);
        if (count == INDEXED) {
            return findInIndex(word & ADDRESS, fromNs, toNs);
        }
        int taken = 0;
        for (long entry = word & ADDRESS; count > 0; count--) {
            long at = store.readPointer(entry, ROW);
            long timeNs = Memory.getLong(at + RowQueue.TIME);
            found[taken] = entry;
            taken += timeNs >= fromNs && timeNs <= toNs ? 1 : 0;
            entry = Memory.getLong(at + BEFORE);
        }
        return taken;
    }

    /** The address of an entry that the last {@link #find} found, counted from the newest. */
    long found(int back) {
        return found[back];
    }

    /** Makes {@link #found} give NONE for an entry. */
    void forget(int back) {
        found[back] = StateStore.NONE;
    }

    /** Adds an entry, given by address and by pointer. With {@code isLatest}, the caller knows that no other is later. */
    void add(long holder, long entry, long pointer, long timeNs, boolean isLatest) {
        long word = Memory.getLong(holder);
        if (isLatest && countIn(word) < MAX_LINKED) {
            Memory.putLong(pointer + BEFORE, word & ADDRESS);
            Memory.putLong(holder, holderOf(countIn(word) + 1, entry));
        } else {
            Memory.putLong(holder, insert(word, entry, timeNs));
        }
    }

    void removeOldest(long holder) {
        long word = Memory.getLong(holder);
        int count = countIn(word);
        // The link to it stays, but the count ends every walk before that.
        Memory.putLong(holder, count == INDEXED ? removeFromIndex(word) : count == 1 ? 0 : word - (1L << COUNT_SHIFT));
    }

    /** If it has none, holders own no memory, and can simply be forgotten. */
    boolean hasIndexes() {
        return indexCount > 0;
    }

    @Override
    public void persist(SavedFields fields) {
        indexCount = fields.keep(indexCount);
    }

    private int findInIndex(long root, long fromNs, long toNs) {
        index.pointAt(root);
        int end = index.seekAfter(toNs);
        int count = end - index.seek(end, fromNs);
        if (count > found.length) {
            found = new long[Math.max(count, 2 * found.length)];
        }
        for (int back = 0; back < count; back++) {
            found[back] = store.getLong(index.at(end - 1 - back) + INDEXED_ENTRY);
        }
        return count;
    }

    /** Returns the new holder. */
    private long insert(long word, long entry, long timeNs) {
        int count = countIn(word);
        if (count < MAX_LINKED) {
            long later = StateStore.NONE;
            long earlier = word & ADDRESS;
            for (int left = count; left > 0 && store.getLong(earlier + RowQueue.TIME) > timeNs; left--) {
                later = earlier;
                earlier = store.getLong(earlier + BEFORE);
            }
            store.putLong(entry + BEFORE, earlier);
            if (later == StateStore.NONE) {
                return holderOf(count + 1, entry);
            }
            store.putLong(later + BEFORE, entry);
            return holderOf(count + 1, word & ADDRESS);
        }
        long root = count == INDEXED ? word & ADDRESS : indexOf(word & ADDRESS);
        index.pointAt(root);
        fill(indexes.insert(root, index.seekAfter(timeNs)), entry);
        return holderOf(INDEXED, root);
    }

    private long indexOf(long newest) {
        long root = store.allocate(Deques.ROOT_BYTES);
        indexCount++;
        for (int i = 0; i < MAX_LINKED; i++) {
            indexes.addLast(root);
        }
        long entry = newest;
        for (int i = MAX_LINKED - 1; i >= 0; i--) {
            fill(indexes.at(root, i), entry);
            entry = store.getLong(entry + BEFORE);
        }
        return root;
    }

    private void fill(long element, long entry) {
        store.putLong(element, store.getLong(entry + RowQueue.TIME));
        store.putLong(element + INDEXED_ENTRY, entry);
    }

    /** Returns the new holder. */
    private long removeFromIndex(long word) {
        long root = word & ADDRESS;
        indexes.removeFirst(root);
        int count = indexes.size(root);
        if (count >= MIN_INDEXED) {
            return word;
        }
        long newest = StateStore.NONE;
        for (int i = 0; i < count; i++) {
            long entry = store.getLong(indexes.at(root, i) + INDEXED_ENTRY);
            store.putLong(entry + BEFORE, newest);
            newest = entry;
        }
        indexes.clear(root);
        store.free(root);
        indexCount--;
        return holderOf(count, newest);
    }

    private static int countIn(long word) {
        return (int) (word >>> COUNT_SHIFT);
    }

    private static long holderOf(int count, long address) {
        return (long) count << COUNT_SHIFT | address;
    }
}
