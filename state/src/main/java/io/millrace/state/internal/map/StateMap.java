package io.millrace.state.internal.map;

import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.StateStore;

/**
 * What the off-heap maps share apart from lookup: fixed-size values, iteration and removal. Its store's thread owns it.
 * An empty map holds no off-heap memory.
 */
public interface StateMap extends Persistent {
    StateStore store();

    int size();

    default boolean isEmpty() {
        return size() == 0;
    }

    /**
     * The first value's address, or NONE. Iteration is in insertion order, unless a key was inserted after a removal
     * since the map was last empty. The order depends only on the map's history, never on a hash.
     */
    long first();

    /** The address of the value after this one, or NONE. */
    long next(long valueAddress);

    /** A handle that finds this value until its key is removed, even if the value moves. A timer can hold it. */
    long handleOf(long valueAddress);

    long addressOf(long handle);

    /** Removes the key whose value is at this address. */
    void removeAt(long valueAddress);
}
