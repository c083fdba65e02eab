package io.millrace.operators.internal.analytic;

import io.millrace.operators.internal.RowCells;
import io.millrace.operators.internal.logical.StateCodec;
import io.millrace.operators.internal.logical.StateCodecs;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.Deques;

/** A lag of many rows, which lie in a list whose root is in the key's slot, oldest first. One thread owns it. */
final class LongLag implements Lag {
    private final int offset;
    private final int rows;
    private final Column kept;
    private final RowCells cells;
    private final Deques lists;
    private final FlatRow view;
    private final FlatRow added;

    /** {@code schema} has the one field of a remembered row. */
    LongLag(StateStore store, int offset, int rows, Schema schema) {
        this.offset = offset;
        this.rows = rows;
        this.kept = Column.allOf(schema)[0];
        this.cells = RowCells.of(store, schema);
        this.lists = new Deques(store, cells.cellBytes());
        this.view = FlatRow.view(schema);
        this.added = FlatRow.allocate(schema, FlatRow.MAX_BYTES);
    }

    @Override
    public int sizeBytes() {
        return Deques.ROOT_BYTES;
    }

    @Override
    public boolean isInSlot() {
        return false;
    }

    @Override
    public void write(StateStore store, long key, long address, FlatRow out, Column target) {
        if (lists.size(address + offset) == rows) {
            out.putFrom(target, cells.read(lists.at(address + offset, 0), view), kept);
        }
    }

    @Override
    public void add(StateStore store, long key, long address, FlatRow values, Column source) {
        long root = address + offset;
        if (lists.size(root) == rows) {
            cells.release(lists.at(root, 0));
            lists.removeFirst(root);
        }
        added.reset();
        added.putFrom(kept, values, source);
        cells.put(lists.addLast(root), added);
    }

    @Override
    public boolean isEmpty(long key) {
        return Memory.getLong(key + offset) == StateStore.NONE;
    }

    @Override
    public void clear(StateStore store, long address) {
        for (int i = 0; !cells.inPlace() && i < lists.size(address + offset); i++) {
            cells.release(lists.at(address + offset, i));
        }
        lists.clear(address + offset);
    }

    @Override
    public StateCodec codec(StateStore store, Schema schema) {
        StateCodec list =
                StateCodecs.deque(lists, new StateStruct(store).field("row", 0, StateCodecs.row(cells, schema)));
        return StateCodec.of(
                address -> list.read(address + offset),
                (value, address, key) -> list.load(value, address + offset, key));
    }
}
