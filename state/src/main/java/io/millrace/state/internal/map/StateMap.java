package io.millrace.state.internal.map;

import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.StateStore;

/** Values of one size by key, apart from how a key is found. Its store's thread owns it. An empty one holds no off-heap memory. */
public interface StateMap extends Persistent {
    StateStore store();

    int size();

    default boolean isEmpty() {
        return size() == 0;
    }

    /**
     * The first value's address, or NONE. The order is that of insertion, unless a key was inserted after a removal since the map was
     * last empty. It always follows from the map's own history alone, and never from a hash.
     */
    long first();

    /** The address of the value after this one, or NONE. */
    long next(long valueAddress);

    /** A number that leads to this value until its key is removed, even if the value moves. A timer can hold it. */
    long handleOf(long valueAddress);

    long addressOf(long handle);

    /** Removes the key whose value is at this address. */
    void removeAt(long valueAddress);
}
