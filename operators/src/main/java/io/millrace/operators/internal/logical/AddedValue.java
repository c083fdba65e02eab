package io.millrace.operators.internal.logical;

import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@link StateValues} with one more value added. */
record AddedValue(StateValues others, String name, Supplier<@Nullable Object> value, boolean isDerived)
        implements StateValues {
    @Override
    public List<String> names() {
        return isDerived
                ? others.names()
                : Stream.concat(others.names().stream(), Stream.of(name)).toList();
    }

    @Override
    public boolean has(String wanted) {
        return name.equals(wanted) || others.has(wanted);
    }

    @Override
    public @Nullable Object get(String wanted) {
        return name.equals(wanted) ? value.get() : others.get(wanted);
    }
}
