package io.millrace.operators.internal.accumulator;

import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.map.NestedMaps;

/** An accumulator whose state is the root of a map from each distinct value to an entry of a fixed size. */
public interface ValueMap extends Accumulator {
    StateStore store();

    NestedMaps values();

    @Override
    default int sizeBytes() {
        return NestedMaps.ROOT_BYTES;
    }

    @Override
    default long weight(long address) {
        return values().size(address);
    }

    @Override
    default boolean ownsBlocks() {
        return true;
    }

    @Override
    default void release(long address) {
        values().clear(address);
    }

    @Override
    default void persist(SavedFields fields) {
        values().persist(fields);
    }

    /** Finds or adds, in the state at {@code address}, the value that {@code entry} of another state holds. */
    default long findOrInsertCopy(long address, long entry) {
        long key = values().keyAddress(entry);
        return values().findOrInsert(
                        address, store().read(key).bytes(), StateStore.offset(key), values().keyLength(entry));
    }
}
