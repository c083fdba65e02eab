package io.millrace.operators.internal.join;

import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.key.Chain;
import io.millrace.state.internal.StateStore;

/**
 * A key's stored rows in order of time, ties by arrival. It remembers where the last search ended, so searches that move along with time cost
 * nothing for the rows that they don't pass, however far one stream runs ahead of the other.
 *
 * <pre>
 * holder, in the key's value   | chain holder | where the last search ended |
 * </pre>
 */
record Timeline(StateStore store, Chain chain) {
    static final int HOLDER_BYTES = Chain.HOLDER_BYTES + Long.BYTES;

    private static final int CURSOR = Chain.HOLDER_BYTES;

    Timeline(StateStore store) {
        this(store, new Chain(store));
    }

    boolean isEmpty(long holder) {
        return chain.first(holder) == StateStore.NONE;
    }

    void add(long holder, long block, long timeNs) {
        chain.insert(holder, chain.lastBefore(holder, Durations.plus(timeNs, 1)), block, timeNs);
    }

    /** The last row at this time or before, or NONE. */
    long lastBy(long holder, long timeNs) {
        long block = store.getLong(holder + CURSOR);
        while (block != StateStore.NONE && chain.startNs(block) > timeNs) {
            block = chain.previous(block);
        }
        for (long next = after(holder, block);
                next != StateStore.NONE && chain.startNs(next) <= timeNs;
                next = chain.next(next)) {
            block = next;
        }
        store.putLong(holder + CURSOR, block);
        return block;
    }

    /** The row after this one; after NONE, the first. */
    long after(long holder, long block) {
        return block == StateStore.NONE ? chain.first(holder) : chain.next(block);
    }

    /** Unlinks a row and frees it. */
    void remove(long holder, long block) {
        if (store.getLong(holder + CURSOR) == block) {
            store.putLong(holder + CURSOR, chain.previous(block));
        }
        chain.remove(holder, block);
    }
}
