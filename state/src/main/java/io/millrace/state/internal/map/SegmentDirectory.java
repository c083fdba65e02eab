package io.millrace.state.internal.map;

import static io.millrace.state.internal.StateStore.NONE;

import io.millrace.state.internal.Page;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateLimitException;
import io.millrace.state.internal.StateStore;
import java.util.Arrays;
import org.agrona.BitUtil;

/**
 * The segments of a {@link KeyTable}, by extendible hashing. A small table has one, which doubles up to a page. Past that the
 * further bits of a hash pick a row here, and a segment splits when it is full and merges when it is nearly empty. One of
 * depth d serves all the rows that agree in their first d bits, and the first of those has its count of keys.
 */
final class SegmentDirectory {
    private static final long DEPTH_BITS = Long.SIZE - 1;
    private static final int MAX_DEPTH = 24;
    private static final int MIN_SLOTS = 2;

    // A smaller table has a lower load factor: in cache, a collision costs as much as the rest of a lookup.
    private static final int SMALL_TABLE_BYTES = 2 << 20;
    private static final int LARGE_TABLE_BYTES = 16 << 20;

    /** By row: a {@code Memory} pointer for writing the segment; 0 until one is asked for. */
    long[] pointers = new long[1];

    private final StateStore store;
    private final int slotBytes;
    private final int minSegmentBytes;

    /** By row: the segment's address, with its depth in the low bits. The address is NONE until the segment's first key. */
    private long[] segments = new long[1];

    private int[] counts = new int[1];
    private int depth;
    private int segmentBytes;
    private int maxKeys;

    SegmentDirectory(StateStore store, int slotBytes) {
        this.store = store;
        this.slotBytes = slotBytes;
        // Blocks of these sizes start on a cache line, which leaves an address's low bits free.
        this.minSegmentBytes =
                BitUtil.findNextPositivePowerOfTwo(Math.max(BitUtil.CACHE_LINE_LENGTH, MIN_SLOTS * slotBytes));
        resize(0, minSegmentBytes);
    }

    private static long start(long segment) {
        return segment & ~DEPTH_BITS;
    }

    static StateLimitException full(StateStore store, int keys) {
        return new StateLimitException("A map of '" + store.owner() + "' is full at " + keys
                + " keys. Split the operator into more partitions.");
    }

    int depth() {
        return depth;
    }

    int slots() {
        return segmentBytes / slotBytes;
    }

    long addressOf(int row) {
        return start(segments[row]);
    }

    long toWrite(int row) {
        if (addressOf(row) == NONE) {
            assign(firstRow(row), depthOf(row), store.allocate(segmentBytes), 0);
        }
        pointers[row] = store.writePointer(addressOf(row), segmentBytes);
        return pointers[row];
    }

    long toRead(int row) {
        long address = addressOf(row);
        return address == NONE ? 0 : store.readPointer(address, segmentBytes);
    }

    /** Counts one more key in a row's segment, unless that is full. */
    boolean tryAdd(int row) {
        int first = firstRow(row);
        if (counts[first] >= maxKeys) {
            return false;
        }
        counts[first]++;
        return true;
    }

    void count(int row, int change) {
        counts[firstRow(row)] += change;
    }

    /**
     * Replaces a row's segment with a larger one, or with two. Returns the old one's address, for the caller to drain.
     */
    long enlarge(int row) {
        long old = addressOf(row);
        if (segmentBytes < Page.BYTES) {
            long larger = store.allocate(2 * segmentBytes);
            resize(0, 2 * segmentBytes);
            assign(0, 0, larger, 0);
            return old;
        }
        int halves = depthOf(row) + 1;
        if (halves > MAX_DEPTH) {
            throw full(store, Arrays.stream(counts).sum());
        }
        long low = store.allocate(segmentBytes);
        long high;
        try {
            high = store.allocate(segmentBytes);
        } catch (StateLimitException full) {
            store.free(low);
            throw full;
        }
        int first = firstRow(row);
        if (halves > depth) {
            doubleRows();
            first *= 2;
        }
        assign(first, halves, low, 0);
        assign(first + span(halves), halves, high, 0);
        return old;
    }

    boolean canShrink(int row) {
        int first = firstRow(row);
        if (counts[first] > maxKeys / 4) {
            return false;
        }
        if (depthOf(row) == 0) {
            return counts[first] < maxKeys / 8 && segmentBytes > minSegmentBytes;
        }
        int sibling = first ^ span(depthOf(row));
        return depthOf(sibling) == depthOf(row) && counts[first] + counts[sibling] <= maxKeys / 4;
    }

    /** The address of the segment that a row's would merge with, or NONE. */
    long siblingOf(int row) {
        return depthOf(row) == 0 ? NONE : addressOf(firstRow(row) ^ span(depthOf(row)));
    }

    /**
     * Merges a row's segment with its sibling, or halves the only segment. The caller drains the old ones. Returns
     * false, and changes nothing, if there is no memory for that.
     */
    boolean shrink(int row) {
        int merged = depthOf(row) - 1;
        long address;
        try {
            address = store.allocate(merged < 0 ? segmentBytes / 2 : segmentBytes);
        } catch (StateLimitException full) {
            return false;
        }
        if (merged < 0) {
            resize(0, segmentBytes / 2);
            assign(0, 0, address, 0);
        } else {
            assign(row & -span(merged), merged, address, 0);
        }
        return true;
    }

    /** Frees every segment, and sizes the directory for this many keys. */
    void clearFor(int keys) {
        for (int row = 0; row < rows(); row += span(depthOf(row))) {
            if (addressOf(row) != NONE) {
                store.free(addressOf(row));
            }
        }
        forgetPointers();
        resize(0, minSegmentBytes);
        while (segmentBytes < Page.BYTES && keys > maxKeys) {
            resize(0, 2 * segmentBytes);
        }
        // Several segments get some slack, since keys don't fall evenly on them.
        while (keys > maxKeys && keys >>> depth > maxKeys - maxKeys / 8) {
            resize(depth + 1, segmentBytes);
        }
        for (int row = 0; row < rows(); row++) {
            assign(row, depth, NONE, 0);
        }
    }

    void forgetPointers() {
        Arrays.fill(pointers, 0, rows(), 0);
    }

    void persist(SavedFields fields) {
        resize(fields.keep(depth), fields.keep(segmentBytes));
        for (int row = 0; row < rows(); row += span(depthOf(row))) {
            long segment = fields.keep(segments[row]);
            int keys = fields.keep(counts[row]);
            if (fields.isLoading()) {
                assign(row, (int) (segment & DEPTH_BITS), start(segment), keys);
            }
        }
    }

    private void resize(int newDepth, int newSegmentBytes) {
        depth = newDepth;
        segmentBytes = newSegmentBytes;
        long tableBytes = (long) segmentBytes << depth;
        int sixteenths = tableBytes <= SMALL_TABLE_BYTES ? 6 : tableBytes <= LARGE_TABLE_BYTES ? 10 : 13;
        maxKeys = Math.max(1, slots() * sixteenths / 16);
        if (rows() > segments.length) {
            segments = Arrays.copyOf(segments, rows());
            pointers = Arrays.copyOf(pointers, rows());
            counts = Arrays.copyOf(counts, rows());
        }
    }

    private void doubleRows() {
        resize(depth + 1, segmentBytes);
        for (int row = rows() - 1; row > 0; row--) {
            segments[row] = segments[row / 2];
            pointers[row] = pointers[row / 2];
            counts[row] = row % 2 == 0 ? counts[row / 2] : 0;
        }
    }

    private void assign(int firstRow, int segmentDepth, long address, int keys) {
        for (int row = firstRow; row < firstRow + span(segmentDepth); row++) {
            segments[row] = address | segmentDepth;
            pointers[row] = 0;
            counts[row] = 0;
        }
        counts[firstRow] = keys;
    }

    private int rows() {
        return 1 << depth;
    }

    private int depthOf(int row) {
        return (int) (segments[row] & DEPTH_BITS);
    }

    private int span(int segmentDepth) {
        return 1 << (depth - segmentDepth);
    }

    private int firstRow(int row) {
        return row & -span(depthOf(row));
    }
}
