package io.millrace.operators.internal.keyed;

import io.millrace.operators.ListState;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.RowCells;
import io.millrace.operators.internal.RowPool;
import io.millrace.operators.internal.StateWrites;
import io.millrace.operators.internal.descriptor.StateDescriptor;
import io.millrace.operators.internal.logical.StateCodecs;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.collection.Deques;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;

/** A {@link ListState}: the root of a list of cells. During a call, the list is the stored rows and then the added ones, less those removed from its start. */
final class ListSlot extends StateSlot implements ListState {
    private final RowCells cells;
    private final Deques lists;
    private final List<FlatRow> added = new ArrayList<>();
    private int removed;

    ListSlot(OperatorContext context, StateDescriptor<?> spec, int offset) {
        super(context, spec, offset);
        this.cells = RowCells.of(store, stored);
        this.lists = new Deques(store, cells.cellBytes());
    }

    @Override
    public int size() {
        return lists.size(root()) + added.size() - removed;
    }

    @Override
    public Row get(int index) {
        int at = removed + Objects.checkIndex(index, size());
        int stored = lists.size(root());
        return at < stored ? cells.read(lists.at(root(), at), views.lend()) : added.get(at - stored);
    }

    @Override
    public RowWriter add() {
        return append(writers.lend().clear());
    }

    @Override
    public void add(Row row) {
        append(RowPool.copyInto(writers.lend(), row));
    }

    @Override
    public void removeFirst() {
        if (size() == 0) {
            throw new NoSuchElementException(
                    "the list '" + spec.name() + "' is empty: ask size() before removeFirst()");
        }
        removed++;
    }

    @Override
    public void clear() {
        removed += size();
    }

    @Override
    int sizeBytes() {
        return Deques.ROOT_BYTES;
    }

    @Override
    void finish(boolean commit) {
        for (; commit && removed > 0 && !isEmpty(); removed--) {
            cells.release(lists.at(root(), 0));
            lists.removeFirst(root());
        }
        for (int i = removed; commit && i < added.size(); i++) {
            cells.put(lists.addLast(root()), added.get(i));
        }
        added.clear();
        returnRows();
        removed = 0;
    }

    @Override
    void tell(StateWrites writes) {
        writes.add(size());
        for (int i = Math.max(0, added.size() - size()); i < added.size(); i++) {
            writes.add(added.get(i));
        }
    }

    @Override
    boolean isEmpty() {
        return lists.size(root()) == 0;
    }

    @Override
    StateStruct struct() {
        return new StateStruct(store)
                .field(
                        "list",
                        0,
                        StateCodecs.deque(
                                lists, new StateStruct(store).field("row", 0, StateCodecs.row(cells, stored))));
    }

    private FlatRow append(FlatRow row) {
        root();
        added.add(row);
        return row;
    }
}
