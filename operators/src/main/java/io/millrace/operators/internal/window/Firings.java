package io.millrace.operators.internal.window;

import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.logical.Codec;
import io.millrace.operators.internal.logical.Codecs;
import io.millrace.operators.internal.logical.NestedKey;
import io.millrace.operators.internal.logical.Struct;
import io.millrace.state.internal.Fields;
import io.millrace.state.internal.NestedMaps;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.StateStore;
import org.agrona.concurrent.UnsafeBuffer;

/** Counts how often a key's windows have fired, for those that a late row has fired. A key's root is zeroed while there are none. */
final class Firings implements Persistent {
    static final int ROOT_BYTES = NestedMaps.ROOT_BYTES;

    private final StateStore store;
    private final NestedMaps byWindow;
    private final UnsafeBuffer number = new UnsafeBuffer(new byte[Long.BYTES]);

    Firings(StateStore store) {
        this.store = store;
        this.byWindow = new NestedMaps(store, Long.BYTES);
    }

    /** Adds a late firing to the count at this address, and returns how many came before. A window with earlier rows has fired. */
    static int count(StateStore store, long address, boolean hadRows) {
        long before = Math.max(store.getLong(address), hadRows ? 1 : 0);
        store.putLong(address, before + 1);
        return (int) Math.min(before, OperatorContext.MAX_REVISION);
    }

    int count(long root, long window, boolean hadRows) {
        number.putLong(0, window);
        return count(store, byWindow.findOrInsert(root, number, 0, Long.BYTES), hadRows);
    }

    /** It goes by order of first firing, so a count may stay until those ahead of it have gone. */
    void forgetBefore(long root, long window) {
        for (long count = byWindow.first(root);
                count != StateStore.NONE && store.getLong(byWindow.keyAddress(count)) < window;
                count = byWindow.first(root)) {
            byWindow.removeAt(root, count);
        }
    }

    /** For a key's root. */
    Codec codec() {
        return Codecs.map(byWindow, "window", new NestedKey.OfNumber(), new Struct(store).word("count", 0));
    }

    @Override
    public void persist(Fields fields) {
        byWindow.persist(fields);
    }
}
