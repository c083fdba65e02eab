package io.millrace.operators.internal.logical;

import io.millrace.row.internal.FlatRow;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A read-only view of named values, which reads each when it is asked for. It belongs to its operator's thread, and it and all that it
 * gives are valid until that operator's next entry.
 *
 * <p>A value is a {@code Long} (a DOUBLE's bits too), a {@link FlatRow}, a {@code byte[]}, further {@code StateValues}, a list of those, or
 * null where there is nothing. None is an address.
 */
public interface StateValues {
    /** A derived value: copies of the rows that a user is shown for a key. */
    String RESULTS = "results";

    StateValues NONE = new StateValues() {
        @Override
        public List<String> names() {
            return List.of();
        }

        @Override
        public boolean has(String name) {
            return false;
        }

        @Override
        public Object get(String name) {
            throw new IllegalArgumentException("the state has no value named '" + name + "'");
        }
    };

    /** The values that make up the state. Derived ones, which loading ignores, are left out. */
    List<String> names();

    /** Whether there is such a name, derived or not. */
    boolean has(String name);

    /** The value of this name. Throws {@link IllegalArgumentException} for an unknown one. */
    @Nullable
    Object get(String name);

    default long number(String name) {
        return (Long) Objects.requireNonNull(get(name), name);
    }

    default FlatRow row(String name) {
        return (FlatRow) Objects.requireNonNull(get(name), name);
    }

    default StateValues values(String name) {
        return (StateValues) Objects.requireNonNull(get(name), name);
    }

    default List<StateValues> list(String name) {
        return listOf(Objects.requireNonNull(get(name), name));
    }

    /** These values and one more. */
    default StateValues with(String name, @Nullable Object value) {
        return withLazy(name, () -> value);
    }

    default StateValues withLazy(String name, Supplier<@Nullable Object> value) {
        return new AddedValue(this, name, value, false);
    }

    default StateValues withDerived(String name, Supplier<@Nullable Object> value) {
        return new AddedValue(this, name, value, true);
    }

    @SuppressWarnings("unchecked") // The logical form has no other kind of list.
    static List<StateValues> listOf(Object value) {
        return (List<StateValues>) value;
    }
}
