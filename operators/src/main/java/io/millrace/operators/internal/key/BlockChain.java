package io.millrace.operators.internal.key;

import io.millrace.operators.internal.Durations;
import io.millrace.state.internal.StateStore;

/**
 * A doubly linked list of a key's off-heap blocks, in order of start time. It uses finger search: a search starts where
 * the last one with the same finger ended, so it costs only the blocks between the two.
 *
 * <pre>
 * holder, in the key's value   | first | last | finger 0 | finger 1 | ...
 * block                        | previous | next | start time | the operator's own fields ...
 * </pre>
 */
public record BlockChain(StateStore store, int fingers) {
    public static final int HEADER_BYTES = 24;

    // In a holder, the block "before" is the first and the one "after" is the last.
    private static final int BEFORE = 0;
    private static final int AFTER = 8;
    private static final int START = 16;
    private static final int FINGERS = 16;

    public static int holderBytes(int fingers) {
        return FINGERS + fingers * Long.BYTES;
    }

    public boolean isEmpty(long holder) {
        return first(holder) == StateStore.NONE;
    }

    public long first(long holder) {
        return store.getLong(holder + BEFORE);
    }

    public long last(long holder) {
        return store.getLong(holder + AFTER);
    }

    public long previous(long block) {
        return store.getLong(block + BEFORE);
    }

    /** The block after this one; after NONE, the first. */
    public long after(long holder, long block) {
        return block == StateStore.NONE ? first(holder) : store.getLong(block + AFTER);
    }

    public long startNs(long block) {
        return store.getLong(block + START);
    }

    /** Changes a block's start time, which must keep the list in order. */
    public void moveStart(long block, long startNs) {
        store.putLong(block + START, startNs);
    }

    /** The last block that starts before this time, or NONE. */
    public long lastBefore(long holder, int finger, long timeNs) {
        long block = last(holder);
        if (block != StateStore.NONE && startNs(block) < timeNs) {
            return block; // The usual case, which leaves the finger to a stream that lags.
        }
        long fingered = store.getLong(holder + holderBytes(finger));
        // Start from the nearer of the last block and the finger, which in-order rows leave far behind. Doubles can't
        // overflow.
        if (block == StateStore.NONE
                || (double) startNs(block) - timeNs
                        > (double) timeNs - startNs(fingered == StateStore.NONE ? first(holder) : fingered)) {
            block = fingered;
        }
        while (block != StateStore.NONE && startNs(block) >= timeNs) {
            block = previous(block);
        }
        for (long next = after(holder, block);
                next != StateStore.NONE && startNs(next) < timeNs;
                next = after(holder, next)) {
            block = next;
        }
        store.putLong(holder + holderBytes(finger), block);
        return block;
    }

    /** The last block that starts at this time or before, or NONE. */
    public long lastBy(long holder, int finger, long timeNs) {
        return lastBefore(holder, finger, Durations.plus(timeNs, 1));
    }

    /** The first block that starts at this time or later, or NONE. */
    public long firstFrom(long holder, int finger, long timeNs) {
        return after(holder, lastBefore(holder, finger, timeNs));
    }

    /** Links a block in after another, or first if that is NONE. */
    public void insert(long holder, long previous, long block, long startNs) {
        long next = after(holder, previous);
        moveStart(block, startNs);
        link(holder, previous, block);
        link(holder, block, next);
    }

    /** Unlinks a block and frees it. */
    public void remove(long holder, long block) {
        for (int finger = 0; finger < fingers; finger++) {
            if (store.getLong(holder + holderBytes(finger)) == block) {
                store.putLong(holder + holderBytes(finger), previous(block));
            }
        }
        link(holder, previous(block), after(holder, block));
        store.free(block);
    }

    private void link(long holder, long left, long right) {
        store.putLong(left == StateStore.NONE ? holder + BEFORE : left + AFTER, right);
        store.putLong(right == StateStore.NONE ? holder + AFTER : right + BEFORE, left);
    }
}
