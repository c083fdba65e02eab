package io.millrace.state.internal.collection;

import io.millrace.state.internal.Memory;
import io.millrace.state.internal.Page;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.PointerCache;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import java.util.Arrays;
import java.util.Objects;

/**
 * An array of fixed-size records in whole pages, for the store's thread. It caches a pointer to each page, so that reaching a record costs one
 * load. A record's pointer and address are valid until the array is cut short of it; the pointer also ends with the next snapshot.
 */
public final class RecordArray extends PointerCache implements Persistent {
    private final StateStore store;
    private final int recordBytes;
    private final int pageShift;
    private final int pageMask;

    private long[] blocks = new long[1];

    /** Where to write each block, or 0 until it is next used. */
    private long[] pointers = new long[1];

    private int blockCount;
    private boolean registered;

    /** Creates an array with no room, which takes no memory from the store yet. A record is no larger than a page. */
    public RecordArray(StateStore store, int recordBytes) {
        this.store = store;
        this.recordBytes = recordBytes;
        this.pageMask = Integer.highestOneBit(Page.BYTES / recordBytes) - 1;
        this.pageShift = Integer.bitCount(pageMask);
    }

    /** Where in {@link Memory} to read and write a record. */
    public long pointer(int index) {
        long page = pointers[index >>> pageShift];
        return (page != 0 ? page : open(index >>> pageShift)) + (long) (index & pageMask) * recordBytes;
    }

    public long address(int index) {
        return blocks[index >>> pageShift] + (long) (index & pageMask) * recordBytes;
    }

    public boolean hasRoom() {
        return blockCount > 0;
    }

    /** Makes room for so many records. New ones have any content. */
    public void reserve(int length) {
        while ((long) blockCount << pageShift < length) {
            listUpTo(blockCount + 1);
            blocks[blockCount] = store.allocateUnzeroed(Page.BYTES);
            blockCount++;
        }
    }

    /** Frees the pages that so many records don't need. */
    public void truncate(int length) {
        while ((long) (blockCount - 1) << pageShift >= length) {
            store.free(blocks[--blockCount]);
            pointers[blockCount] = 0;
        }
    }

    @Override
    public void persist(SavedFields fields) {
        blockCount = fields.keep(blockCount);
        listUpTo(blockCount);
        for (int block = 0; block < blockCount; block++) {
            blocks[block] = fields.keep(blocks[block]);
        }
    }

    @Override
    protected void forgetPointers() {
        Arrays.fill(pointers, 0);
        registered = false;
    }

    private void listUpTo(int count) {
        if (count > blocks.length) {
            blocks = Arrays.copyOf(blocks, 2 * count);
            pointers = Arrays.copyOf(pointers, 2 * count);
        }
    }

    private long open(int block) {
        if (!registered) {
            store.register(this);
            registered = true;
        }
        pointers[block] = store.writePointer(blocks[Objects.checkIndex(block, blockCount)], Page.BYTES);
        return pointers[block];
    }
}
