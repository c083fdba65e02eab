package io.millrace.operators.internal.key;

import io.millrace.state.internal.StateStore;

/**
 * A key's off-heap blocks in order of their start time, linked both ways. Rows mostly come in order, so searches begin at the end.
 *
 * <pre>
 * holder, in the key's value   | first | last |
 * block                        | previous | next | start time | the operator's own fields ...
 * </pre>
 */
public record Chain(StateStore store) {
    public static final int HOLDER_BYTES = 16;
    public static final int HEADER_BYTES = 24;

    // In a holder, the block "before" is the first and the one "after" is the last.
    private static final int BEFORE = 0;
    private static final int AFTER = 8;
    private static final int START = 16;

    public long first(long holder) {
        return store.getLong(holder + BEFORE);
    }

    public long last(long holder) {
        return store.getLong(holder + AFTER);
    }

    public long previous(long block) {
        return store.getLong(block + BEFORE);
    }

    public long next(long block) {
        return store.getLong(block + AFTER);
    }

    public long startNs(long block) {
        return store.getLong(block + START);
    }

    /** The new start must keep the order. */
    public void moveStart(long block, long startNs) {
        store.putLong(block + START, startNs);
    }

    /** The last block that starts before this time, or NONE. */
    public long lastBefore(long holder, long timeNs) {
        long block = last(holder);
        while (block != StateStore.NONE && startNs(block) >= timeNs) {
            block = previous(block);
        }
        return block;
    }

    /** The first block that starts at this time or later, or NONE. It searches from the beginning. */
    public long firstFrom(long holder, long timeNs) {
        long block = first(holder);
        while (block != StateStore.NONE && startNs(block) < timeNs) {
            block = next(block);
        }
        return block;
    }

    /** Links a block in after another, or first if that is NONE. */
    public void insert(long holder, long previous, long block, long startNs) {
        long next = previous == StateStore.NONE ? first(holder) : next(previous);
        moveStart(block, startNs);
        link(holder, previous, block);
        link(holder, block, next);
    }

    /** Unlinks a block and frees it. */
    public void remove(long holder, long block) {
        link(holder, previous(block), next(block));
        store.free(block);
    }

    private void link(long holder, long left, long right) {
        store.putLong(left == StateStore.NONE ? holder + BEFORE : left + AFTER, right);
        store.putLong(right == StateStore.NONE ? holder + AFTER : right + BEFORE, left);
    }
}
