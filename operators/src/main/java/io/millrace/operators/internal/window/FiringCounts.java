package io.millrace.operators.internal.window;

import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.logical.NestedKey;
import io.millrace.operators.internal.logical.StateCodec;
import io.millrace.operators.internal.logical.StateCodecs;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.map.NestedMaps;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Counts the firings of each window of a key that a late row has fired. A key's root is zeroed while there are none.
 */
final class FiringCounts implements Persistent {
    static final int ROOT_BYTES = NestedMaps.ROOT_BYTES;

    private final StateStore store;
    private final NestedMaps byWindow;
    private final UnsafeBuffer number = new UnsafeBuffer(new byte[Long.BYTES]);

    FiringCounts(StateStore store) {
        this.store = store;
        this.byWindow = new NestedMaps(store, Long.BYTES);
    }

    /**
     * Adds a late firing to the count at this address, and returns how many came before. A window that already had rows
     * has fired at least once.
     */
    static int count(StateStore store, long address, boolean hadRows) {
        long before = Math.max(store.getLong(address), hadRows ? 1 : 0);
        store.putLong(address, before + 1);
        return (int) Math.min(before, OperatorContext.MAX_REVISION);
    }

    int count(long root, long window, boolean hadRows) {
        number.putLong(0, window);
        return count(store, byWindow.findOrInsert(root, number, 0, Long.BYTES), hadRows);
    }

    /**
     * Drops the counts of earlier windows. They are listed by first firing, so one may stay until those ahead of it go.
     */
    void forgetBefore(long root, long window) {
        for (long count = byWindow.first(root);
                count != StateStore.NONE && store.getLong(byWindow.keyAddress(count)) < window;
                count = byWindow.first(root)) {
            byWindow.removeAt(root, count);
        }
    }

    /** The codec of a key's root. */
    StateCodec codec() {
        return StateCodecs.map(byWindow, "window", new NestedKey.OfNumber(), new StateStruct(store).word("count", 0));
    }

    @Override
    public void persist(SavedFields fields) {
        byWindow.persist(fields);
    }
}
