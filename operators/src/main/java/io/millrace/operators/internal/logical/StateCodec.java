package io.millrace.operators.internal.logical;

import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Turns what lies at an address of one store into a value of the kinds that {@link StateValues} has, and back. */
public interface StateCodec {
    /** Reads the value at an address; null if the bytes hold nothing. */
    @Nullable
    Object read(long address);

    /**
     * Writes a value into zeroed bytes. {@code key} is the address of the owning key's value, for blocks that point
     * back at it.
     */
    void load(Object value, long address, long key);

    /** The function form of {@link StateCodec#load}. */
    @FunctionalInterface
    interface Loader {
        void load(Object value, long address, long key);
    }

    static StateCodec of(LongFunction<@Nullable Object> reader, Loader loader) {
        return new StateCodec() {
            @Override
            public @Nullable Object read(long address) {
                return reader.apply(address);
            }

            @Override
            public void load(Object value, long address, long key) {
                loader.load(value, address, key);
            }
        };
    }
}
