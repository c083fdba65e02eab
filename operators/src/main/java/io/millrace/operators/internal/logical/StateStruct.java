package io.millrace.operators.internal.logical;

import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.TimerQueue;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Declares the fields at an address, so that one declaration both reads them as {@link StateValues} and loads them. The
 * methods that add a field return this struct.
 */
public final class StateStruct implements StateCodec {
    private final StateStore store;
    private final Map<String, LongFunction<@Nullable Object>> readers = new HashMap<>();
    private final List<String> names = new ArrayList<>();
    private final List<Loading> loadings = new ArrayList<>();

    /** One step in filling the struct at an address. */
    @FunctionalInterface
    public interface Loading {
        void load(StateValues values, long address, long key);
    }

    public StateStruct(StateStore store) {
        this.store = store;
    }

    public StateStruct word(String name, int offset) {
        return field(
                name,
                offset,
                StateCodec.of(store::getLong, (value, address, key) -> store.putLong(address, (Long) value)));
    }

    public StateStruct field(String name, int offset, StateCodec codec) {
        return readOnly(name, address -> codec.read(address + offset)).onLoad((values, address, key) -> {
            Object value = values.get(name);
            if (value != null) {
                codec.load(value, address + offset, key);
            }
        });
    }

    /** A field that a changed step may have added. It loads the first of these names that the values have, and else stays zeroed. */
    public StateStruct optionalField(String name, int offset, StateCodec codec, String... standIns) {
        List<String> sources =
                Stream.concat(Stream.of(name), Stream.of(standIns)).toList();
        return readOnly(name, address -> codec.read(address + offset)).onLoad((values, address, key) -> {
            for (String source : sources) {
                if (values.has(source)) {
                    Optional.ofNullable(values.get(source))
                            .ifPresent(value -> codec.load(value, address + offset, key));
                    return;
                }
            }
        });
    }

    /** The handle of a timer whose payload is the struct's address. */
    public StateStruct timer(String name, int offset, TimerQueue queue) {
        return readOnly(name, address -> TimerValues.read(queue, store.getLong(address + offset)))
                .onLoad((values, address, key) ->
                        store.putLong(address + offset, TimerValues.load(queue, values.values(name), address)));
    }

    /** Adds a field that is only read here, and loaded by other code. Its reader gets the struct's address. */
    public StateStruct readOnly(String name, LongFunction<@Nullable Object> reader) {
        names.add(name);
        return derived(name, reader);
    }

    /** Adds a value that is computed from the others, and is not loaded. */
    public StateStruct derived(String name, LongFunction<@Nullable Object> reader) {
        if (readers.put(name, reader) != null) {
            throw new IllegalArgumentException("two values are named '" + name + "'");
        }
        return this;
    }

    /** Runs once the fields before it have been loaded. */
    public StateStruct onLoad(Loading loading) {
        loadings.add(loading);
        return this;
    }

    public boolean has(String name) {
        return readers.containsKey(name);
    }

    @Override
    public StateValues read(long address) {
        return new StateValues() {
            @Override
            public List<String> names() {
                return Collections.unmodifiableList(names);
            }

            @Override
            public boolean has(String name) {
                return readers.containsKey(name);
            }

            @Override
            public @Nullable Object get(String name) {
                LongFunction<@Nullable Object> reader = readers.get(name);
                return reader == null ? StateValues.NONE.get(name) : reader.apply(address);
            }
        };
    }

    @Override
    public void load(Object value, long address, long key) {
        for (Loading loading : loadings) {
            loading.load((StateValues) value, address, key);
        }
    }
}
