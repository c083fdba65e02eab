package io.millrace.state.internal.map;

import static io.millrace.state.internal.StateStore.NONE;

import io.millrace.state.internal.BlockAllocator;
import io.millrace.state.internal.Page;
import io.millrace.state.internal.PageView;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.BlockList;
import org.agrona.BitUtil;

/**
 * Cells of one size, packed into chunks that double up to a page. Cells never move, can be walked in order, and can all
 * be freed in time proportional to the chunks. A zeroed root is an empty set of cells.
 *
 * <pre>
 * root    0                     16
 *         [ list of all chunks ][ list of chunks with room ]
 * chunk   0            16             32      36           40       48
 *         [ node: all ][ node: room ][ live ][ firstFree ][ fresh ][ bitmap ][ cell ][ cell ] ...
 * </pre>
 *
 * The bitmap has a bit for each 8 bytes of the chunk, set where a live cell starts. A free cell starts with the offset
 * of the next one. A chunk's size is a power of two, to which the allocator aligns it, so a cell's address leads to it.
 */
final class CellAllocator {
    static final int ROOT_BYTES = 2 * BlockList.ROOT_BYTES;

    private static final int CHUNKS_WITH_ROOM = BlockList.ROOT_BYTES;

    private static final int ROOM_NODE = BlockList.NODE_BYTES;
    private static final int LIVE = 32;
    private static final int FIRST_FREE = 36;
    private static final int FRESH = 40;
    private static final int BITMAP = 48;

    private static final int MIN_CHUNK_BYTES = 128;
    private static final int NO_CELL = 0;

    private CellAllocator() {}

    /** Returns a cell with any content: the one after the newest, unless some were freed. */
    static long allocate(StateStore store, long root, int cellBytes) {
        long node = BlockList.first(store, root + CHUNKS_WITH_ROOM);
        long chunk = node == NONE ? addChunk(store, root, cellBytes) : node - ROOM_NODE;
        PageView page = store.write(chunk);
        int base = StateStore.offset(chunk);
        int cell = page.getInt(base + FIRST_FREE);
        if (cell == NO_CELL) {
            cell = page.getInt(base + FRESH);
            page.putInt(base + FRESH, cell + cellBytes);
        } else {
            page.putInt(base + FIRST_FREE, page.getInt(base + cell));
        }
        page.putInt(base + LIVE, page.getInt(base + LIVE) + 1);
        flip(page, base, cell);
        if (isFull(page, base, cellBytes)) {
            BlockList.remove(store, root + CHUNKS_WITH_ROOM, chunk + ROOM_NODE);
        }
        return chunk + cell;
    }

    static void free(StateStore store, long root, int cellBytes, long address) {
        PageView page = store.write(address);
        long chunk = chunkOf(page, address);
        int base = StateStore.offset(chunk);
        int cell = (int) (address - chunk);
        if (isFull(page, base, cellBytes)) {
            BlockList.append(store, root + CHUNKS_WITH_ROOM, chunk + ROOM_NODE);
        }
        int live = page.getInt(base + LIVE) - 1;
        if (live == 0) {
            BlockList.remove(store, root + CHUNKS_WITH_ROOM, chunk + ROOM_NODE);
            BlockList.remove(store, root, chunk);
            store.free(chunk);
        } else {
            page.putInt(base + LIVE, live);
            page.putInt(base + cell, page.getInt(base + FIRST_FREE));
            page.putInt(base + FIRST_FREE, cell);
            flip(page, base, cell);
        }
    }

    /** Frees every chunk. The root is left dangling. */
    static void freeAll(StateStore store, long root) {
        BlockList.freeNodes(store, root);
    }

    static long first(StateStore store, long root) {
        return firstFrom(store, BlockList.first(store, root), 0);
    }

    static long next(StateStore store, long address) {
        long chunk = chunkOf(store.read(address), address);
        return firstFrom(store, chunk, (int) (address - chunk) + Long.BYTES);
    }

    /** The first live cell at or after byte {@code from} of the chunk, or in a later chunk. */
    private static long firstFrom(StateStore store, long chunk, int from) {
        while (chunk != NONE) {
            PageView page = store.read(chunk);
            int base = StateStore.offset(chunk);
            int fresh = page.getInt(base + FRESH);
            for (int cell = from; cell < fresh; cell = (cell | 511) + 1) {
                long bits = page.getLong(bitmapWord(base, cell)) >>> (cell >>> 3);
                if (bits != 0) {
                    return chunk + cell + ((long) Long.numberOfTrailingZeros(bits) << 3);
                }
            }
            chunk = BlockList.next(store, chunk);
            from = 0;
        }
        return NONE;
    }

    private static long addChunk(StateStore store, long root, int cellBytes) {
        long last = BlockList.last(store, root);
        int chunkBytes = last == NONE ? MIN_CHUNK_BYTES : Math.min(2 * store.blockBytes(last), Page.BYTES);
        while (headerBytes(chunkBytes) + cellBytes > chunkBytes) {
            chunkBytes *= 2;
        }
        long chunk = store.allocateUnzeroed(chunkBytes);
        store.zero(chunk, headerBytes(chunkBytes));
        store.putInt(chunk + FRESH, headerBytes(chunkBytes));
        BlockList.append(store, root, chunk);
        BlockList.append(store, root + CHUNKS_WITH_ROOM, chunk + ROOM_NODE);
        return chunk;
    }

    private static int headerBytes(int chunkBytes) {
        return BitUtil.align(BITMAP + chunkBytes / 64, BitUtil.CACHE_LINE_LENGTH);
    }

    private static long chunkOf(PageView page, long address) {
        return address & -BlockAllocator.blockBytes(page);
    }

    private static boolean isFull(PageView page, int base, int cellBytes) {
        return page.getInt(base + FIRST_FREE) == NO_CELL
                && page.getInt(base + FRESH) + cellBytes > BlockAllocator.blockBytes(page);
    }

    private static void flip(PageView page, int base, int cell) {
        int word = bitmapWord(base, cell);
        page.putLong(word, page.getLong(word) ^ (1L << (cell >>> 3)));
    }

    private static int bitmapWord(int base, int cell) {
        return base + BITMAP + (cell >>> 9) * Long.BYTES;
    }
}
