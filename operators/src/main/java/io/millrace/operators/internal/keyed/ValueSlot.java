package io.millrace.operators.internal.keyed;

import io.millrace.operators.ValueState;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.RowPool;
import io.millrace.operators.internal.StateWrites;
import io.millrace.operators.internal.descriptor.StateDescriptor;
import io.millrace.operators.internal.logical.OptionalRows;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.internal.FlatRow;
import org.jspecify.annotations.Nullable;

/** A {@link ValueState}: a cell of {@link OptionalRows}. */
final class ValueSlot extends StateSlot implements ValueState {
    private final OptionalRows cells;

    /** The stored row doesn't change during a call, so one view is enough. */
    private final FlatRow view;

    /** Holds a call's first change, which is usually its only one. */
    private final FlatRow firstWriter;

    /** Holds the latest of any further changes. */
    private FlatRow laterWriter;

    // Primitives and not references, since each store of a reference costs a collector barrier.
    private int writes;
    private boolean changed;
    private boolean holdsRow;

    ValueSlot(OperatorContext context, StateDescriptor<?> spec, int offset, int statesOfKey) {
        super(context, spec, offset);
        this.cells = OptionalRows.of(store, stored, statesOfKey);
        this.view = FlatRow.view(stored);
        this.firstWriter = context.newRow(spec.values());
        this.laterWriter = firstWriter;
    }

    @Override
    public @Nullable FlatRow get() {
        long root = root();
        if (changed) {
            return holdsRow ? pending() : null;
        }
        return isEmpty() ? null : cells.read(pointer, root, view);
    }

    @Override
    public RowWriter edit() {
        if (holdsRow) {
            return pending();
        }
        long root = root();
        boolean isKept = !changed && !isEmpty();
        FlatRow writer = nextWriter();
        if (!isKept) {
            writer.reset();
        } else if (cells.cells().inPlace()) {
            // Such a row has no variable part, so a view of it is a copy.
            cells.read(pointer, root, writer);
        } else {
            writer.load(cells.read(pointer, root, view));
        }
        return writer;
    }

    @Override
    public void set(Row row) {
        root();
        FlatRow given = RowPool.checked(row, spec.values());
        nextWriter().load(given);
    }

    @Override
    public void clear() {
        root();
        changed = true;
        holdsRow = false;
    }

    @Override
    int sizeBytes() {
        return cells.cellBytes();
    }

    @Override
    void finish(boolean commit) {
        if (commit && holdsRow) {
            cells.put(pointer, root(), pending());
        } else if (commit && changed) {
            cells.clear(root());
        }
        if (writes > 1) {
            returnRows();
        }
        writes = 0;
        changed = false;
        holdsRow = false;
    }

    @Override
    void tell(StateWrites log) {
        log.add(get());
    }

    @Override
    boolean isEmpty() {
        return !OptionalRows.isSet(pointer);
    }

    @Override
    StateStruct struct() {
        return new StateStruct(store).field("row", 0, cells.codec(stored));
    }

    private FlatRow pending() {
        return writes == 1 ? firstWriter : laterWriter;
    }

    /** Uses a fresh row for each change, so that rows that the call already holds don't change. */
    private FlatRow nextWriter() {
        if (writes++ > 0) {
            laterWriter = writers.lend();
        }
        changed = true;
        holdsRow = true;
        return pending();
    }
}
