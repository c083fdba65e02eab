package io.millrace.operators.internal.keyed;

import io.millrace.operators.ValueState;
import io.millrace.operators.internal.KeyCopy;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.RowCells;
import io.millrace.operators.internal.RowPool;
import io.millrace.operators.internal.key.KeyShare;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Blobs;
import java.util.List;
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
    void copyTo(KeyCopy copy) {
        Row value = get();
        copy.lists().put(spec.name(), value == null ? List.of() : List.of(value.copy()));
    }

    @Override
    void copyFrom(Slot other, KeyShare share) {
        cells.copyFrom(((ValueSlot) other).cells, other.root(), other.views.lend(), root(), stored, share);
    }

    private FlatRow change(FlatRow row) {
        clear();
        pending = row;
        return row;
    }
}
