package io.millrace.state.internal.map;

import static io.millrace.state.internal.StateStore.NONE;

import io.millrace.state.internal.Page;
import io.millrace.state.internal.PageView;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateLimitException;
import io.millrace.state.internal.StateStore;

/**
 * Maps hashes to entries, by extendible hashing. A small map has one {@link IndexSegment}, which doubles up to four
 * pages. Past that a directory picks among page-sized segments, which split when full and merge when nearly empty.
 *
 * <pre>
 * directory row   0           4        6
 *                 [ page id ][ keys ][ depth ]
 * </pre>
 *
 * A segment of depth d serves every row that agrees with it in the low d bits. Its first row holds its count of keys.
 */
final class HashIndex {
    private static final int ROW_BYTES = 8;
    private static final int KEYS = 4;
    private static final int DEPTH = 6;

    private static final int MAX_ONLY_MASK = IndexSegment.MAX_BUCKETS - 1;
    private static final int PAGE_MASK = Page.BYTES / IndexSegment.BUCKET_BYTES - 1;
    private static final int FIRST_DEPTH = 2;

    // Of a bucket's 7 slots, a small index fills at most 3 on average, so that few keys miss their own bucket. A large
    // one
    // fills 5, to save memory.
    private static final int SMALL_KEYS_PER_BUCKET = 3;
    private static final int SPLIT_KEYS = (PAGE_MASK + 1) * 5;
    private static final int MERGE_KEYS = SPLIT_KEYS / 4;
    private static final int MAX_DEPTH = IndexSegment.BUCKET_SHIFT - IndexSegment.DIRECTORY_SHIFT;

    private final StateStore store;

    /** The only segment while {@link #rowMask} is 0, and then the directory. */
    private long root;

    private int rowMask;
    private int bucketMask;
    private int size;

    HashIndex(StateStore store) {
        this.store = store;
    }

    void persist(SavedFields fields) {
        root = fields.keep(root);
        rowMask = fields.keep(rowMask);
        bucketMask = fields.keep(bucketMask);
        size = fields.keep(size);
    }

    /** The entry that most likely has this hash, or NONE. Either answer may be wrong. */
    long guess(long hash) {
        return root == NONE ? NONE : IndexSegment.guess(store, segment(hash), bucketMask, hash);
    }

    /** The entry that has this hash, after skipping {@code skip} of them, or NONE. */
    long find(long hash, int skip) {
        long segment = segment(hash);
        return segment == NONE
                ? NONE
                : IndexSegment.find(store.read(segment), StateStore.offset(segment), bucketMask, hash, skip);
    }

    /**
     * Does all the allocation that adding this hash needs, so that hitting the state limit leaves nothing half done.
     */
    void makeRoom(long hash) {
        if (root == NONE) {
            root = store.allocate(IndexSegment.BUCKET_BYTES);
        } else if (rowMask == 0 && size == (bucketMask + 1) * SMALL_KEYS_PER_BUCKET) {
            if (bucketMask == MAX_ONLY_MASK) {
                startDirectory();
            } else {
                doubleOnlySegment();
            }
        }
        while (rowMask != 0 && keys(firstRow(hash)) == SPLIT_KEYS) {
            split(firstRow(hash));
        }
    }

    /** Adds an entry, after {@link #makeRoom}. */
    void add(long hash, long entry) {
        long segment = segment(hash);
        IndexSegment.add(store.write(segment), StateStore.offset(segment), bucketMask, hash, entry);
        size++;
        if (rowMask != 0) {
            addKeys(firstRow(hash), 1);
        }
    }

    /** Removes an entry, and says whether it was there. */
    boolean remove(long hash, long entry) {
        long segment = segment(hash);
        if (segment == NONE
                || !IndexSegment.remove(store.write(segment), StateStore.offset(segment), bucketMask, hash, entry)) {
            return false;
        }
        size--;
        if (rowMask != 0) {
            int row = firstRow(hash);
            addKeys(row, -1);
            mergeIfSparse(row);
        }
        return true;
    }

    void clear() {
        if (rowMask != 0) {
            for (int row = 0; row <= rowMask; row++) {
                if (row >>> depth(row) == 0 && segmentAt(row) != NONE) {
                    store.free(segmentAt(row));
                }
            }
        }
        if (root != NONE) {
            store.free(root);
        }
        root = NONE;
        rowMask = 0;
        bucketMask = 0;
        size = 0;
    }

    /** Adds an entry from a segment that is being replaced. */
    void addMoved(long hash, long entry) {
        makeRoom(hash);
        add(hash, entry);
    }

    /** Moves the entries of a segment that the index no longer points at, and frees it. */
    private void drain(long segment, int mask, int keys) {
        size -= keys;
        IndexSegment.moveAll(store.read(segment), StateStore.offset(segment), mask, this);
        store.free(segment);
    }

    private void doubleOnlySegment() {
        long old = root;
        root = store.allocate(2 * (bucketMask + 1) * IndexSegment.BUCKET_BYTES);
        bucketMask = 2 * bucketMask + 1;
        drain(old, bucketMask / 2, size);
    }

    private void startDirectory() {
        long old = root;
        int keys = size;
        root = store.allocate(ROW_BYTES << FIRST_DEPTH);
        rowMask = (1 << FIRST_DEPTH) - 1;
        bucketMask = PAGE_MASK;
        try {
            for (int row = 0; row <= rowMask; row++) {
                assign(row, FIRST_DEPTH, store.allocate(Page.BYTES), 0);
            }
            drain(old, MAX_ONLY_MASK, keys);
        } catch (StateLimitException e) {
            clear();
            root = old;
            bucketMask = MAX_ONLY_MASK;
            size = keys;
            throw e;
        }
    }

    private void doubleDirectory() {
        int bytes = (rowMask + 1) * ROW_BYTES;
        long directory = store.allocateUnzeroed(2 * bytes);
        PageView page = store.write(directory);
        page.putBytes(StateStore.offset(directory), store.read(root), StateStore.offset(root), bytes);
        page.putBytes(StateStore.offset(directory) + bytes, store.read(root), StateStore.offset(root), bytes);
        store.free(root);
        root = directory;
        rowMask = 2 * rowMask + 1;
    }

    private void split(int row) {
        int depth = depth(row);
        if (depth == MAX_DEPTH) {
            throw new StateLimitException("A map of '" + store.owner() + "' is full at " + size
                    + " keys. Split the operator into more partitions.");
        }
        if (1 << depth > rowMask) {
            doubleDirectory();
        }
        long low = store.allocate(Page.BYTES);
        long high;
        try {
            high = store.allocate(Page.BYTES);
        } catch (StateLimitException e) {
            store.free(low);
            throw e;
        }
        long old = segmentAt(row);
        assign(row, depth + 1, low, 0);
        assign(row | (1 << depth), depth + 1, high, 0);
        drain(old, PAGE_MASK, SPLIT_KEYS);
    }

    private void mergeIfSparse(int row) {
        int depth = depth(row);
        if (depth == 0 || keys(row) > MERGE_KEYS) {
            return;
        }
        int sibling = row ^ (1 << (depth - 1));
        int keys = keys(row);
        if (depth(sibling) == depth && keys + keys(sibling) <= MERGE_KEYS) {
            long dropped = segmentAt(row);
            assign(Math.min(row, sibling), depth - 1, segmentAt(sibling), keys(sibling));
            drain(dropped, PAGE_MASK, keys);
        }
    }

    private void assign(int firstRow, int depth, long segment, int keys) {
        PageView page = store.write(root);
        for (int row = firstRow; row <= rowMask; row += 1 << depth) {
            page.putInt(rowOffset(row), StateStore.pageId(segment));
            page.putShort(rowOffset(row) + DEPTH, (short) depth);
        }
        page.putShort(rowOffset(firstRow) + KEYS, (short) keys);
    }

    private long segment(long hash) {
        return rowMask == 0 ? root : segmentAt(row(hash));
    }

    private long segmentAt(int row) {
        return StateStore.address(store.getInt(root + (long) row * ROW_BYTES), 0);
    }

    private int row(long hash) {
        return (int) (hash >>> IndexSegment.DIRECTORY_SHIFT) & rowMask;
    }

    private int firstRow(long hash) {
        int row = row(hash);
        return row & ((1 << depth(row)) - 1);
    }

    private int depth(int row) {
        return store.read(root).getShort(rowOffset(row) + DEPTH);
    }

    private int keys(int firstRow) {
        return store.read(root).getShort(rowOffset(firstRow) + KEYS);
    }

    private void addKeys(int firstRow, int change) {
        store.write(root).putShort(rowOffset(firstRow) + KEYS, (short) (keys(firstRow) + change));
    }

    private int rowOffset(int row) {
        return StateStore.offset(root) + row * ROW_BYTES;
    }
}
