package io.millrace.state.internal;

import java.io.IOException;
import java.nio.channels.ReadableByteChannel;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongSupplier;
import org.agrona.collections.IntArrayList;
import org.jspecify.annotations.Nullable;

/**
 * One operator's off-heap memory: a paged heap with logical addresses, owned by one thread at a time.
 *
 * <pre>
 * address   63            32 31             0
 *           [ page id, >= 1 ][ offset in page ]      address + n is byte n of the block
 * </pre>
 *
 * <p>A buffer from {@link #read} shows the block's current bytes until the block is freed, even when its page is copied.
 * A buffer from {@link #write} may be written until the block is freed or the next {@link #snapshot}.
 */
public final class StateStore implements Persistent, AutoCloseable {
    /** Never a valid address, so zeroed memory reads as "no block". */
    public static final long NONE = 0;

    /** The size of the largest block. */
    public static final int MAX_BLOCK_BYTES = SizeClasses.MAX_BYTES;

    /** Page ids fit this many bits, so that an index slot has room for a hash beside an address. */
    public static final int PAGE_ID_BITS = 23;

    /** Emptied pages that stay here, so that state hovering at a page boundary does not go to the pool each time. */
    static final int MAX_SPARE_PAGES = 8;

    private static final int INITIAL_PAGE_IDS = 16;

    /** Odd and secret; it keys the hashes of this store's maps. */
    public long hashSeed;

    private final String owner;
    private final PagePool pool;
    private final BlockAllocator allocator = new BlockAllocator(this);
    private final IntArrayList freePageIds = new IntArrayList();
    private final List<LongSupplier> timerQueues = new CopyOnWriteArrayList<>();

    // By page id. A view keeps its identity when its page is copied, and is empty while its id is free.
    private @Nullable Page[] pages = new Page[INITIAL_PAGE_IDS];
    private PageView[] views = new PageView[INITIAL_PAGE_IDS];

    /**
     * Two words for each page id, since going through a view would cost one more cache miss. The first is the page's
     * address in {@link Memory}. The second has its readable length in the high half and its writable length in the
     * low. Both lengths are 0 for a free id, and the writable one is 0 while a snapshot may need the page.
     */
    private long[] pageTable = new long[2 * INITIAL_PAGE_IDS];

    private int pageIdLimit = 1;
    private @Nullable Page spare;
    private int spareCount;
    private @Nullable StateSnapshot snapshot;
    private boolean closed;

    /** The head of the list of tables that cache pointers into pages. */
    private @Nullable PointerCache tables;

    /** Creates an empty store. {@code owner} names the operator in errors. */
    public StateStore(String owner, PagePool pool) {
        this(owner, pool, ThreadLocalRandom.current().nextLong());
    }

    /** Creates an empty store with a chosen hash seed, which changes where keys lie in an index but no result. */
    public StateStore(String owner, PagePool pool, long hashSeed) {
        this.owner = owner;
        this.pool = pool;
        this.hashSeed = KeyedHashes.expandSeed(hashSeed);
        views[0] = new PageView();
    }

    public String owner() {
        return owner;
    }

    /** Returns the address of a new block of zeroed bytes, aligned to 8. */
    public long allocate(int bytes) {
        long address = allocator.allocate(bytes);
        zero(address, bytes);
        return address;
    }

    /** Frees the block that starts at {@code address}. */
    public void free(long address) {
        allocator.free(address);
    }

    /** The true size of the block around {@code address}: what was asked for, rounded up to its size class. */
    public int blockBytes(long address) {
        return BlockAllocator.blockBytes(read(address));
    }

    /** Takes in a queue of timers that lies in this store, by what gives its first time. */
    public void addTimerQueue(LongSupplier nextTimeNs) {
        timerQueues.add(nextTimeNs);
    }

    /** What gives the first time of each queue of timers here, or {@code Long.MAX_VALUE}. Any thread may ask those, and hears a moment late. */
    public List<LongSupplier> timerQueues() {
        return List.copyOf(timerQueues);
    }

    /** The sum of {@link #blockBytes} over all blocks. */
    public long liveBytes() {
        return allocator.liveBytes();
    }

    /** The buffer in which to read {@code address}, at {@link #offset}. Never write to it. */
    public PageView read(long address) {
        return views[pageId(address)];
    }

    /**
     * The buffer in which to read and write {@code address}, at {@link #offset}. It copies a page that a snapshot still
     * needs, and so may throw {@link StateLimitException}.
     */
    public PageView write(long address) {
        if ((int) pageTable[2 * pageId(address) + 1] == 0) {
            makeWritable(pageId(address));
        }
        return read(address);
    }

    /**
     * A {@link Memory} pointer for reading {@code length} bytes. It is valid until their block is freed, or their page
     * is next written after a {@link #snapshot}.
     */
    public long readPointer(long address, int length) {
        int at = 2 * pageId(address);
        int limit = (int) (pageTable[at + 1] >>> Integer.SIZE) & Integer.MAX_VALUE; // The mask saves a sign check.
        return pageTable[at] + Objects.checkIndex(offset(address) + length, limit) - length;
    }

    /**
     * A {@link Memory} pointer for reading and writing {@code length} bytes, valid as long as {@link #write}'s buffer.
     */
    public long writePointer(long address, int length) {
        int at = 2 * pageId(address);
        int end = offset(address) + length;
        if (end < 0 || end >= ((int) pageTable[at + 1] & Integer.MAX_VALUE)) {
            makeWritable(pageId(address));
            return readPointer(address, length);
        }
        return pageTable[at] + offset(address);
    }

    /** Where {@code address} lies in its buffer. */
    public static int offset(long address) {
        return (int) address;
    }

    public long getLong(long address) {
        return Memory.getLong(readPointer(address, Long.BYTES));
    }

    public void putLong(long address, long value) {
        Memory.putLong(writePointer(address, Long.BYTES), value);
    }

    /** Copies whole words from one place to another that doesn't overlap it. */
    public void copy(long from, long to, int bytes) {

        long target = writePointer(to, bytes);
        long source = readPointer(from, bytes);
        for (int i = 0; i < bytes; i += Long.BYTES) {
            Memory.putLong(target + i, Memory.getLong(source + i));
        }
    }

    public int getInt(long address) {
        return Memory.getInt(readPointer(address, Integer.BYTES));
    }

    public void putInt(long address, int value) {
        Memory.putInt(writePointer(address, Integer.BYTES), value);
    }

    /**
     * Freezes the store's content for another thread to read, copying none of it. One snapshot may be open at a time.
     * Call it between operations, while nobody holds a buffer from {@link #write}.
     */
    public StateSnapshot snapshot() {
        requireOpen();
        if (snapshot != null && snapshot.isOpen()) {
            throw new IllegalStateException("The state of '" + owner + "' has an open snapshot: close that one first");
        }
        for (int id = 1; id < pageIdLimit; id++) {
            pageTable[2 * id + 1] &= -1L << Integer.SIZE;
        }
        forgetPointers();
        snapshot = new StateSnapshot(pool, Arrays.copyOf(pages, pageIdLimit));
        return snapshot;
    }

    /**
     * Replaces all pages with those that {@link StateSnapshot#writeTo} wrote. The caller then loads the {@link
     * SavedFields} of the store and of every structure in it. Blocks keep their addresses, including those that
     * constructors allocated.
     */
    public void restore(ReadableByteChannel image) throws IOException {
        unmapAll();
        StoreImage.read(image, this);
        freePageIds.clear();
        for (int id = pageIdLimit - 1; id > 0; id--) {
            if (pages[id] == null) {
                freePageIds.pushInt(id);
            }
        }
    }

    @Override
    public void persist(SavedFields fields) {
        hashSeed = fields.keep(hashSeed);
        allocator.persist(fields);
    }

    /** Gives every page back. It reads none of them, so it works after any failure. An open snapshot stays readable. */
    @Override
    public void close() {
        closed = true;
        unmapAll();
        releaseSpares();
        allocator.reset();
    }

    public static int pageId(long address) {
        return (int) (address >>> 32);
    }

    public static long address(int pageId, int offset) {
        return (long) pageId << 32 | offset;
    }

    /** Zeroes whole words. */
    public void zero(long address, int bytes) {
        // setMemory leaves compiled code, which costs more than a few stores do.
        if (bytes > 256) {
            write(address).bytes().setMemory(offset(address), bytes, (byte) 0);
            return;
        }
        long pointer = writePointer(address, bytes);
        for (int i = 0; i < bytes; i += Long.BYTES) {
            Memory.putLong(pointer + i, 0);
        }
    }

    /** Like {@link #allocate}, for callers that fill the block themselves. */
    public long allocateUnzeroed(int bytes) {
        return allocator.allocate(bytes);
    }

    /** Adds a page with any content, and returns its id. */
    int mapPage(int roomBytes) {
        requireOpen();
        if (freePageIds.isEmpty()) {
            addPageId();
        }
        Page page = takePage(roomBytes, false);
        int id = freePageIds.popInt();
        install(id, page);
        return id;
    }

    /** Adds a page under a given free id. The caller rebuilds the list of free ids. */
    Page mapPageAt(int id, int roomBytes) {
        while (id >= pageIdLimit) {
            addPageId();
        }
        Page page = takePage(roomBytes, false);
        install(id, page);
        return page;
    }

    void unmapPage(int id) {
        Page page = mappedPage(id);
        pages[id] = null;
        views[id].detach();
        pageTable[2 * id + 1] = 0;
        freePageIds.pushInt(id);
        if (snapshot != null && snapshot.needs(id, page)) {
            snapshot.adopt(page);
        } else if (page.roomBytes == Page.BYTES && spareCount < MAX_SPARE_PAGES) {
            page.next = spare;
            spare = page;
            spareCount++;
        } else {
            pool.give(page);
        }
    }

    /** Registers a table, to be told when its pointers go stale. */
    public void register(PointerCache table) {
        table.previousInStore = null;
        table.nextInStore = tables;
        if (tables != null) {
            tables.previousInStore = table;
        }
        tables = table;
    }

    public void unregister(PointerCache table) {
        if (table.previousInStore == null) {
            tables = table.nextInStore;
        } else {
            table.previousInStore.nextInStore = table.nextInStore;
        }
        if (table.nextInStore != null) {
            table.nextInStore.previousInStore = table.previousInStore;
        }
    }

    private void forgetPointers() {
        for (; tables != null; tables = tables.nextInStore) {
            tables.forgetPointers();
        }
    }

    private void install(int id, Page page) {
        pages[id] = page;
        views[id].attach(page.buffer);
        pageTable[2 * id] = page.buffer.addressOffset();
        pageTable[2 * id + 1] = (long) page.buffer.capacity() << Integer.SIZE | page.buffer.capacity();
    }

    private void unmapAll() {
        forgetPointers();
        for (int id = 1; id < pageIdLimit; id++) {
            if (pages[id] != null) {
                unmapPage(id);
            }
        }
    }

    private void makeWritable(int id) {
        Page page = mappedPage(id);
        if (snapshot != null && snapshot.needs(id, page)) {
            Page copy = takePage(page.roomBytes, true);
            copy.buffer.putBytes(0, page.buffer, 0, page.buffer.capacity());
            install(id, copy);
            snapshot.adopt(page);
        } else {
            install(id, page);
        }
    }

    private Page takePage(int roomBytes, boolean isCopy) {
        Page page = spare;
        if (page != null && roomBytes == Page.BYTES) {
            spare = page.next;
            spareCount--;
            return page;
        }
        if (page != null && Page.footprintBytes(roomBytes) > pool.freeBytes()) {
            releaseSpares();
        }
        return isCopy ? pool.takeCopy(owner, roomBytes) : pool.take(owner, roomBytes);
    }

    private void releaseSpares() {
        pool.giveAll(spare);
        spare = null;
        spareCount = 0;
    }

    private void addPageId() {
        if (pageIdLimit == 1 << PAGE_ID_BITS) {
            throw new StateLimitException("The state of '" + owner + "' has reached the " + pageIdLimit
                    + " pages (512 GiB) that one operator can address. Split it into more partitions.");
        }
        if (pageIdLimit == pages.length) {
            pages = Arrays.copyOf(pages, 2 * pageIdLimit);
            views = Arrays.copyOf(views, 2 * pageIdLimit);
            pageTable = Arrays.copyOf(pageTable, 4 * pageIdLimit);
        }
        views[pageIdLimit] = new PageView();
        freePageIds.pushInt(pageIdLimit++);
    }

    private Page mappedPage(int id) {
        Page page = pages[id];
        if (page == null) {
            requireOpen();
            throw new IllegalArgumentException("The state of '" + owner + "' has no block in page " + id);
        }
        return page;
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException("The state of '" + owner + "' is closed");
        }
    }
}
