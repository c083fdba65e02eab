package io.millrace.operators.internal.keyed;

import io.millrace.operators.ListState;
import io.millrace.operators.ValueState;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.RowPool;
import io.millrace.operators.internal.StateWrites;
import io.millrace.operators.internal.descriptor.StateDescriptor;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.row.Schema;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;

/**
 * One declared state inside each key's value. A call's changes wait on the heap until it has returned, so a failed call changes nothing, and no stored row moves
 * while the function holds it.
 */
abstract class StateSlot {
    final StateDescriptor<?> spec;
    final StateStore store;
    final Schema stored;
    final RowPool views;
    final RowPool writers;

    final int offset;

    /** The address of this state in the current key's value; NONE between calls. */
    private long root;

    /** {@link #root} as a {@link Memory} pointer. */
    long pointer;

    StateSlot(OperatorContext context, StateDescriptor<?> spec, int offset) {
        this.spec = spec;
        this.store = context.store();
        this.offset = offset;
        this.stored = context.stored(spec.values());
        this.views = RowPool.ofViews(stored);
        this.writers = new RowPool(() -> context.newRow(spec.values()));
    }

    abstract int sizeBytes();

    /** Commits the call's changes, or discards them. */
    abstract void finish(boolean commit);

    /** Tells the call's changes, before they are committed. */
    abstract void tell(StateWrites writes);

    abstract boolean isEmpty();

    public abstract void clear();

    /** Describes this state for the logical form. */
    abstract StateStruct struct();

    void persist(SavedFields fields) {}

    /** Starts a call for a key's value, given as a store address and as a {@link Memory} pointer. */
    final void begin(long key, long keyPointer) {
        root = key + offset;
        pointer = keyPointer + offset;
    }

    /** Returns the rows that the call borrowed to their pools. {@link #finish} calls it last. */
    final void returnRows() {
        views.takeAllBack();
        writers.takeAllBack();
    }

    final void end() {
        root = StateStore.NONE;
    }

    final long root() {
        if (root == StateStore.NONE) {
            throw new IllegalStateException("the state '" + spec.name()
                    + "' was used after its call returned: take it from the KeyContext in each call");
        }
        return root;
    }

    /** The slot of a state whose place in a key's value starts at this offset. */
    static StateSlot of(StateDescriptor<?> state, OperatorContext context, int offset, int statesOfKey) {
        if (state.access() == ValueState.class) {
            return new ValueSlot(context, state, offset, statesOfKey);
        }
        return state.access() == ListState.class
                ? new ListSlot(context, state, offset)
                : new MapSlot(context, state, offset);
    }
}
