package io.millrace.state.internal;

import io.millrace.state.internal.collection.Blobs;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.AfterEach;

/** A pool and a store for each test, closed after it. */
public abstract class StoreFixture {
    public static final long PAGE_FOOTPRINT = Page.footprintBytes(Page.BYTES);
    public static final long SPARE_BYTES = StateStore.MAX_SPARE_PAGES * PAGE_FOOTPRINT;

    public final PagePool pool = new PagePool(1L << 30);
    public final StateStore store = new StateStore("test", pool, 1);

    @AfterEach
    void closeStore() {
        store.close();
        pool.close();
    }

    public byte[] bytesAt(long address, int length) {
        byte[] bytes = new byte[length];
        store.read(address).bytes().getBytes(StateStore.offset(address), bytes);
        return bytes;
    }

    public byte[] blob(long holder) {
        return bytesAt(Blobs.address(store, holder), Blobs.length(store, holder));
    }

    public void setBlob(long holder, byte[] bytes) {
        Blobs.set(store, holder, new UnsafeBuffer(bytes), 0, bytes.length);
    }
}
