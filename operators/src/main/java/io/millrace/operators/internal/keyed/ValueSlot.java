package io.millrace.operators.internal.keyed;

import io.millrace.operators.ValueState;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.RowCells;
import io.millrace.operators.internal.RowPool;
import io.millrace.operators.internal.logical.Codecs;
import io.millrace.operators.internal.logical.Struct;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Blobs;
import org.jspecify.annotations.Nullable;

/** A {@link ValueState}: a blob's holder. */
final class ValueSlot extends Slot implements ValueState {
    private final RowCells cells;
    private boolean changed;
    private @Nullable FlatRow pending;

    ValueSlot(OperatorContext context, StateSpec<?> spec, int offset) {
        super(context, spec, offset);
        this.cells = RowCells.blobs(store);
    }

    @Override
    public @Nullable FlatRow get() {
        if (changed) {
            return pending;
        }
        return isEmpty() ? null : cells.read(root(), views.lend());
    }

    @Override
    public RowWriter edit() {
        if (pending != null) {
            return pending;
        }
        FlatRow old = get();
        return change(old == null ? writers.lend().clear() : RowPool.copyInto(writers.lend(), old));
    }

    @Override
    public void set(Row row) {
        change(RowPool.copyInto(writers.lend(), row));
    }

    @Override
    public void clear() {
        root();
        changed = true;
        pending = null;
    }

    @Override
    int sizeBytes() {
        return cells.cellBytes();
    }

    @Override
    void settle(boolean keeps) {
        if (keeps && pending != null) {
            cells.put(root(), pending);
        } else if (keeps && changed) {
            cells.release(root());
        }
        changed = false;
        pending = null;
    }

    @Override
    boolean isEmpty() {
        return !Blobs.isSet(store, root());
    }

    @Override
    Struct struct() {
        return new Struct(store).field("row", 0, Codecs.row(cells, stored));
    }

    private FlatRow change(FlatRow row) {
        clear();
        pending = row;
        return row;
    }
}
