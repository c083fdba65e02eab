package io.millrace.state.internal;

import java.util.Arrays;

/**
 * Divides a store's pages into blocks. A page holds blocks of one size class, and is released with its last block.
 *
 * <pre>
 * page      [ block ][ block ] ... [ never used ][ trailer ]      a free block starts with the next one's offset
 * trailer   0            4      8           12      16          20
 *           [ blockBytes ][ live ][ firstFree ][ fresh ][ nextPage ][ previousPage ]
 * </pre>
 *
 * The two page ids link the pages of a class that have room.
 */
public final class BlockAllocator {
    private static final int BLOCK_BYTES = 0;
    private static final int LIVE = 4;
    private static final int FIRST_FREE = 8;
    private static final int FRESH = 12;
    private static final int NEXT_PAGE = 16;
    private static final int PREVIOUS_PAGE = 20;

    private static final int NO_BLOCK = -1;
    private static final int NO_PAGE = 0;

    private final StateStore store;
    private final int[] pageWithRoom = new int[SizeClasses.COUNT];
    private long liveBytes;

    BlockAllocator(StateStore store) {
        this.store = store;
    }

    public static int blockBytes(PageView page) {
        return page.getInt(trailer(page) + BLOCK_BYTES);
    }

    /** How far into a page blocks have ever been handed out. */
    static int usedBytes(Page page) {
        return page.buffer.getInt(page.roomBytes + FRESH);
    }

    void persist(SavedFields fields) {
        liveBytes = fields.keep(liveBytes);
        for (int sizeClass = 0; sizeClass < pageWithRoom.length; sizeClass++) {
            pageWithRoom[sizeClass] = fields.keep(pageWithRoom[sizeClass]);
        }
    }

    long liveBytes() {
        return liveBytes;
    }

    void reset() {
        Arrays.fill(pageWithRoom, NO_PAGE);
        liveBytes = 0;
    }

    long allocate(int bytes) {
        if (bytes < 0 || bytes > SizeClasses.MAX_BYTES) {
            throw new IllegalArgumentException("The state of '" + store.owner() + "' cannot hold a block of " + bytes
                    + " bytes: a block has 0 to " + SizeClasses.MAX_BYTES);
        }
        int sizeClass = SizeClasses.classOf(bytes);
        int blockBytes = SizeClasses.bytesOf(sizeClass);
        if (pageWithRoom[sizeClass] == NO_PAGE) {
            link(sizeClass, newPage(blockBytes));
        }
        int id = pageWithRoom[sizeClass];
        PageView page = writePage(id);
        int trailer = trailer(page);
        int offset = page.getInt(trailer + FIRST_FREE);
        if (offset == NO_BLOCK) {
            offset = page.getInt(trailer + FRESH);
            page.putInt(trailer + FRESH, offset + blockBytes);
        } else {
            page.putInt(trailer + FIRST_FREE, page.getInt(offset));
        }
        page.putInt(trailer + LIVE, page.getInt(trailer + LIVE) + 1);
        if (isFull(page)) {
            unlink(sizeClass, page);
        }
        liveBytes += blockBytes;
        return StateStore.address(id, offset);
    }

    void free(long address) {
        int id = StateStore.pageId(address);
        PageView page = store.read(address);
        int trailer = trailer(page);
        int blockBytes = blockBytes(page);
        int sizeClass = SizeClasses.classOf(blockBytes);
        int live = page.getInt(trailer + LIVE);
        boolean wasFull = isFull(page);
        if (live == 1) {
            // Nothing is written, so a frozen page is not copied just to be dropped.
            if (!wasFull) {
                unlink(sizeClass, page);
            }
            store.unmapPage(id);
        } else {
            page = writePage(id);
            page.putInt(StateStore.offset(address), page.getInt(trailer + FIRST_FREE));
            page.putInt(trailer + FIRST_FREE, StateStore.offset(address));
            page.putInt(trailer + LIVE, live - 1);
            if (wasFull) {
                link(sizeClass, id);
            }
        }
        liveBytes -= blockBytes;
    }

    private int newPage(int blockBytes) {
        int id = store.mapPage(Math.max(blockBytes, Page.BYTES));
        PageView page = writePage(id);
        int trailer = trailer(page);
        page.putInt(trailer + BLOCK_BYTES, blockBytes);
        page.putInt(trailer + LIVE, 0);
        page.putInt(trailer + FIRST_FREE, NO_BLOCK);
        page.putInt(trailer + FRESH, 0);
        return id;
    }

    private void link(int sizeClass, int id) {
        int next = pageWithRoom[sizeClass];
        setLink(id, NEXT_PAGE, next);
        setLink(id, PREVIOUS_PAGE, NO_PAGE);
        setLink(next, PREVIOUS_PAGE, id);
        pageWithRoom[sizeClass] = id;
    }

    private void unlink(int sizeClass, PageView page) {
        int next = page.getInt(trailer(page) + NEXT_PAGE);
        int previous = page.getInt(trailer(page) + PREVIOUS_PAGE);
        setLink(next, PREVIOUS_PAGE, previous);
        setLink(previous, NEXT_PAGE, next);
        if (previous == NO_PAGE) {
            pageWithRoom[sizeClass] = next;
        }
    }

    private void setLink(int id, int field, int target) {
        if (id != NO_PAGE) {
            PageView page = writePage(id);
            page.putInt(trailer(page) + field, target);
        }
    }

    private PageView writePage(int id) {
        return store.write(StateStore.address(id, 0));
    }

    private static boolean isFull(PageView page) {
        int trailer = trailer(page);
        return page.getInt(trailer + FIRST_FREE) == NO_BLOCK
                && blockBytes(page) > trailer - page.getInt(trailer + FRESH);
    }

    private static int trailer(PageView page) {
        return page.capacity() - Page.TRAILER_BYTES;
    }
}
