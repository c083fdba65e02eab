package io.millrace.operators;

import io.millrace.operators.internal.descriptor.StateDescriptor;
import io.millrace.row.Schema;

/**
 * Names something that a {@link KeyedFunction} keeps for each key. Immutable. Only Millrace implements this interface.
 *
 * @param <T> what {@link KeyContext#state} gives for it
 */
public interface State<T> {
    /** One row, or none. */
    static State<ValueState> value(String name, Schema schema) {
        return new StateDescriptor<>(name, ValueState.class, schema, schema);
    }

    /** A list of rows. */
    static State<ListState> list(String name, Schema schema) {
        return new StateDescriptor<>(name, ListState.class, schema, schema);
    }

    /** A map from rows to rows. */
    static State<MapState> map(String name, Schema keys, Schema values) {
        return new StateDescriptor<>(name, MapState.class, keys, values);
    }

    /** The name, which no other state of its step has. */
    String name();
}
