package io.millrace.state.internal.collection;

import static io.millrace.state.internal.StateStore.NONE;

import io.millrace.state.internal.PageView;
import io.millrace.state.internal.StateStore;
import org.agrona.DirectBuffer;

/**
 * Values of any size, for the store's thread. A holder is 8 bytes anywhere in the store that point at a blob, or are 0
 * when there is none. Clear a holder before freeing the memory that it lies in.
 *
 * <pre>
 * blob   0                   8
 *        [ length ][ unused ][ bytes ]
 * </pre>
 */
public final class Blobs {
    /** The size of a holder, which is the word that points at a blob. */
    public static final int HOLDER_BYTES = Long.BYTES;

    private static final int BYTES = 8;

    /** A block up to this size is always reused. A larger one is reused only if at least half of it would be filled. */
    private static final int SMALL_BLOCK_BYTES = 64;

    private Blobs() {}

    /** Sets the blob to a copy of these bytes, which may lie in the store, even in this blob. */
    public static void set(StateStore store, long holderAddress, DirectBuffer source, int offset, int length) {
        source.boundsCheck(offset, length);
        long old = store.getLong(holderAddress);
        long blob =
                old != NONE && fitsWell(store.blockBytes(old), length) ? old : store.allocateUnzeroed(BYTES + length);
        PageView page = store.write(blob);
        page.putBytes(StateStore.offset(blob) + BYTES, source, offset, length);
        page.putInt(StateStore.offset(blob), length);
        if (blob != old) {
            store.putLong(holderAddress, blob);
            if (old != NONE) {
                store.free(old);
            }
        }
    }

    /** Sets the blob to a copy of another, if that is there. */
    public static void copy(StateStore store, long fromHolder, long holderAddress) {
        long bytes = address(store, fromHolder);
        if (bytes != NONE) {
            set(store, holderAddress, store.read(bytes).bytes(), StateStore.offset(bytes), length(store, fromHolder));
        }
    }

    /** Makes the blob this long, with any content, and returns the address of its first byte. */
    public static long resize(StateStore store, long holderAddress, int length) {
        long blob = store.getLong(holderAddress);
        if (blob == NONE || !fitsWell(store.blockBytes(blob), length)) {
            clear(store, holderAddress);
            blob = store.allocateUnzeroed(BYTES + length);
            store.putLong(holderAddress, blob);
        }
        store.putInt(blob, length);
        return blob + BYTES;
    }

    /** Frees the blob, if there is one. */
    public static void clear(StateStore store, long holderAddress) {
        long blob = store.getLong(holderAddress);
        if (blob != NONE) {
            store.putLong(holderAddress, NONE);
            store.free(blob);
        }
    }

    /** Whether there is a blob. One of no bytes counts. */
    public static boolean isSet(StateStore store, long holderAddress) {
        return store.getLong(holderAddress) != NONE;
    }

    /** The blob's length; 0 if there is none. */
    public static int length(StateStore store, long holderAddress) {
        long blob = store.getLong(holderAddress);
        return blob == NONE ? 0 : store.getInt(blob);
    }

    /** The address of the blob's first byte, aligned to 8 and valid until it is set or cleared; NONE if there is none. */
    public static long address(StateStore store, long holderAddress) {
        long blob = store.getLong(holderAddress);
        return blob == NONE ? NONE : blob + BYTES;
    }

    private static boolean fitsWell(int blockBytes, int length) {
        return length <= blockBytes - BYTES && (blockBytes <= SMALL_BLOCK_BYTES || BYTES + length >= blockBytes / 2);
    }
}
