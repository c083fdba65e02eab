package io.millrace.operators.internal.logical;

import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Turns what lies at an address of one store into a value of the kinds that {@link StateValues} has, and back. */
public interface StateCodec {
    /** Null for bytes that hold nothing. */
    @Nullable
    Object read(long address);

    /** Fills zeroed bytes. {@code key} is the address of the value of the key that they belong to, for blocks that point back at it. */
    void load(Object value, long address, long key);

    /** What {@link #load} does. */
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
