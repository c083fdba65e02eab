package io.millrace.operators.internal.join;

import io.millrace.operators.internal.key.BlockChain;
import io.millrace.state.internal.StateStore;

/**
 * A key's stored rows in order of time, ties by arrival. Adding and seeking each have their own finger (see {@link
 * BlockChain}), since one stream may run far ahead of the other.
 */
record Timeline(BlockChain chain) {
    private static final int ADDING = 0;
    private static final int SEEKING = 1;
    private static final int FINGERS = 2;

    static final int HOLDER_BYTES = BlockChain.holderBytes(FINGERS);

    Timeline(StateStore store) {
        this(new BlockChain(store, FINGERS));
    }

    boolean isEmpty(long holder) {
        return chain.isEmpty(holder);
    }

    void add(long holder, long block, long timeNs) {
        chain.insert(holder, chain.lastBy(holder, ADDING, timeNs), block, timeNs);
    }

    /** The last row at this time or before, or NONE. */
    long lastBy(long holder, long timeNs) {
        return chain.lastBy(holder, SEEKING, timeNs);
    }

    /** The first row at this time or later, or NONE. */
    long firstFrom(long holder, long timeNs) {
        return chain.firstFrom(holder, SEEKING, timeNs);
    }

    /** Unlinks a row and frees it. */
    void remove(long holder, long block) {
        chain.remove(holder, block);
    }
}
