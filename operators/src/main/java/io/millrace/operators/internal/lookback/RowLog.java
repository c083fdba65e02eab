package io.millrace.operators.internal.lookback;

import io.millrace.operators.internal.RowCells;
import io.millrace.operators.internal.logical.StateCodecs;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.DequeView;
import io.millrace.state.internal.collection.Deques;

/**
 * The rows that one key keeps, at positions that stay the same when earlier rows leave. It is pointed at one key at a time.
 *
 * <pre>
 * key       | list root | position of the first row |
 * element   | time | cell |
 * </pre>
 */
final class RowLog {
    static final int KEY_BYTES = Deques.ROOT_BYTES + Long.BYTES;

    // Names in the logical form.
    static final String FIRST_POSITION = "firstPosition";
    static final String ROWS = "rows";
    static final String TIME = "time";
    static final String ROW = "row";

    private static final int FIRST = Deques.ROOT_BYTES;
    private static final int CELL = 8;

    private final StateStore store;
    private final RowCells cells;
    private final Deques lists;
    private final DequeView list;
    private final FlatRow view;
    private long key;
    private long first;

    RowLog(StateStore store, Schema schema) {
        this.store = store;
        this.cells = RowCells.of(store, schema);
        this.lists = new Deques(store, CELL + cells.cellBytes());
        this.list = new DequeView(lists);
        this.view = FlatRow.view(schema);
    }

    void pointAt(long newKey) {
        key = newKey;
        first = store.getLong(key + FIRST);
        list.pointAt(key);
    }

    long key() {
        return key;
    }

    long first() {
        return first;
    }

    int size() {
        return list.size();
    }

    /** The position after the last row. */
    long end() {
        return first + list.size();
    }

    long timeNs(long position) {
        return store.getLong(at(position));
    }

    /** The row at a position, valid until the next call. */
    FlatRow row(long position) {
        return cells.read(at(position) + CELL, view);
    }

    /** The position of the first row at this time or later, sought from a position near it. The rows are in order of time. */
    long seek(long near, long timeNs) {
        return first + list.seek(indexNear(near), timeNs);
    }

    /** Like {@link #seek}, for the first row that is later than this time. */
    long seekAfter(long near, long timeNs) {
        return first + list.seekAfter(indexNear(near), timeNs);
    }

    /** Inserts a row, which moves those from this position on up by one. */
    void insert(long position, long timeNs, FlatRow row) {
        long element = lists.insert(key, (int) (position - first));
        list.pointAt(key);
        store.putLong(element, timeNs);
        cells.put(element + CELL, row);
    }

    void remove(long position) {
        cells.release(at(position) + CELL);
        lists.remove(key, (int) (position - first));
        list.pointAt(key);
    }

    void dropBefore(long position) {
        for (; first < position; first++) {
            cells.release(at(first) + CELL);
            lists.removeFirst(key);
            list.pointAt(key);
        }
        store.putLong(key + FIRST, first);
    }

    /** Describes its part of a key's value for the logical form. */
    StateStruct struct() {
        StateStruct element =
                new StateStruct(store).word(TIME, 0).field(ROW, CELL, StateCodecs.row(cells, view.schema()));
        return new StateStruct(store).word(FIRST_POSITION, FIRST).field(ROWS, 0, StateCodecs.deque(lists, element));
    }

    private int indexNear(long position) {
        return (int) Math.max(0, Math.min(position - first, list.size()));
    }

    private long at(long position) {
        return list.at((int) (position - first));
    }
}
