package io.millrace.state.internal;

import java.io.IOException;
import java.nio.channels.WritableByteChannel;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A store's pages as they were at {@link StateStore#snapshot}. Hand it safely to one other thread, which reads it and
 * then closes it. Its buffers are valid until then, even if the store and the pool close first.
 */
public final class StateSnapshot implements AutoCloseable {
    private final PagePool pool;
    private final @Nullable Page[] pages;
    private final Object lock = new Object();

    /** The pages that the store has since copied or freed, which this snapshot must return to the pool. */
    private @Nullable Page adopted;

    private long adoptedBytes;

    private volatile boolean open = true;

    StateSnapshot(PagePool pool, @Nullable Page[] pages) {
        this.pool = pool;
        this.pages = pages;
    }

    /** All page ids are below this. */
    public int pageIdLimit() {
        return pages.length;
    }

    /** A whole page, with the allocator's trailer; null where the id was not in use. */
    public @Nullable DirectBuffer page(int pageId) {
        if (!open) {
            throw new IllegalStateException("The snapshot is closed");
        }
        Page page = pages[pageId];
        return page == null ? null : page.buffer;
    }

    /** The buffer in which to read {@code address}, at {@link StateStore#offset}. */
    public DirectBuffer read(long address) {
        DirectBuffer page = page(StateStore.pageId(address));
        if (page == null) {
            throw new IllegalArgumentException("The snapshot has no block at 0x" + Long.toHexString(address));
        }
        return page;
    }

    /** Writes the pages, for {@link StateStore#restore}. */
    public void writeTo(WritableByteChannel image) throws IOException {
        StoreImage.write(pages, image);
    }

    /** Releases the pages: the store stops copying, and those that only this snapshot held return to the pool. */
    @Override
    public void close() {
        Page first;
        long bytes;
        synchronized (lock) {
            open = false;
            first = adopted;
            bytes = adoptedBytes;
            adopted = null;
            adoptedBytes = 0;
        }
        pool.giveAll(first);
        pool.freeze(-bytes);
    }

    boolean isOpen() {
        return open;
    }

    /** Whether the store must leave this page as it is. */
    boolean needs(int pageId, Page page) {
        return open && pageId < pages.length && pages[pageId] == page;
    }

    /** Takes over a page that the store has let go of. The reader may have finished in the meantime. */
    void adopt(Page page) {
        synchronized (lock) {
            if (open) {
                page.next = adopted;
                adopted = page;
                adoptedBytes += page.footprintBytes();
                pool.freeze(page.footprintBytes());
                return;
            }
        }
        pool.give(page);
    }
}
