package io.millrace.state.internal.map;

import io.millrace.state.internal.SizeClasses;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.BlockList;

/**
 * Room for the keys of one map that are too long for their entries, kept together so that clearing the map need not
 * visit each. A zeroed root holds no keys.
 *
 * <pre>
 * root   [ cells of 48 bytes ][ of 64 ][ 96 ][ 128 ] ... [ 512 ][ list of longer keys, each a block: node, bytes ]
 * </pre>
 */
final class SpilledKeys {
    private static final int MIN_CELL_BYTES = 48;
    private static final int MAX_CELL_BYTES = 512;
    private static final int FIRST_CLASS = SizeClasses.classOf(MIN_CELL_BYTES);
    private static final int LONG_KEYS = cellsOffset(cellClass(MAX_CELL_BYTES)) + CellAllocator.ROOT_BYTES;

    static final int ROOT_BYTES = LONG_KEYS + BlockList.ROOT_BYTES;
    static final int MAX_KEY_BYTES = StateStore.MAX_BLOCK_BYTES - BlockList.NODE_BYTES;

    private SpilledKeys() {}

    static long allocate(StateStore store, long root, int length) {
        if (length <= MAX_CELL_BYTES) {
            int cellClass = cellClass(length);
            return CellAllocator.allocate(store, root + cellsOffset(cellClass), SizeClasses.bytesOf(cellClass));
        }
        long node = store.allocateUnzeroed(BlockList.NODE_BYTES + length);
        BlockList.append(store, root + LONG_KEYS, node);
        return node + BlockList.NODE_BYTES;
    }

    static void free(StateStore store, long root, int length, long address) {
        if (length <= MAX_CELL_BYTES) {
            int cellClass = cellClass(length);
            CellAllocator.free(store, root + cellsOffset(cellClass), SizeClasses.bytesOf(cellClass), address);
        } else {
            BlockList.remove(store, root + LONG_KEYS, address - BlockList.NODE_BYTES);
            store.free(address - BlockList.NODE_BYTES);
        }
    }

    /** Frees every key. The root is left dangling. */
    static void freeAll(StateStore store, long root) {
        for (int offset = 0; offset < LONG_KEYS; offset += CellAllocator.ROOT_BYTES) {
            CellAllocator.freeAll(store, root + offset);
        }
        BlockList.freeNodes(store, root + LONG_KEYS);
    }

    /** Only every other size class is used, which keeps the root small. */
    private static int cellClass(int length) {
        return SizeClasses.classOf(Math.max(length, MIN_CELL_BYTES)) | 1;
    }

    private static int cellsOffset(int cellClass) {
        return (cellClass - FIRST_CLASS) / 2 * CellAllocator.ROOT_BYTES;
    }
}
