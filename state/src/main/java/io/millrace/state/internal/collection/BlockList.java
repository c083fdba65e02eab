package io.millrace.state.internal.collection;

import static io.millrace.state.internal.StateStore.NONE;

import io.millrace.state.internal.StateStore;

/**
 * A doubly linked list that lies wholly in a store. A zeroed root is an empty list.
 *
 * <pre>
 * root   0       8              node   0      8
 *        [ first ][ last ]             [ next ][ previous ]
 * </pre>
 */
public final class BlockList {
    public static final int ROOT_BYTES = 16;
    public static final int NODE_BYTES = 16;

    private static final int FIRST = 0;
    private static final int LAST = 8;
    private static final int NEXT = 0;
    private static final int PREVIOUS = 8;

    private BlockList() {}

    public static long first(StateStore store, long root) {
        return store.getLong(root + FIRST);
    }

    public static long last(StateStore store, long root) {
        return store.getLong(root + LAST);
    }

    public static long next(StateStore store, long node) {
        return store.getLong(node + NEXT);
    }

    public static void append(StateStore store, long root, long node) {
        long last = last(store, root);
        store.putLong(node + NEXT, NONE);
        store.putLong(node + PREVIOUS, last);
        store.putLong(last == NONE ? root + FIRST : last + NEXT, node);
        store.putLong(root + LAST, node);
    }

    public static void remove(StateStore store, long root, long node) {
        long next = next(store, node);
        long previous = store.getLong(node + PREVIOUS);
        store.putLong(previous == NONE ? root + FIRST : previous + NEXT, next);
        store.putLong(next == NONE ? root + LAST : next + PREVIOUS, previous);
    }

    /** Frees every node, each being the start of a block. The root is left dangling. */
    public static void freeNodes(StateStore store, long root) {
        for (long node = first(store, root); node != NONE; ) {
            long next = next(store, node);
            store.free(node);
            node = next;
        }
    }
}
