package io.millrace.operators.internal.aggregate;

import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.RowCells;
import io.millrace.operators.internal.RowTrimmer;
import io.millrace.operators.internal.accumulator.Accumulator;
import io.millrace.operators.internal.logical.StateCodecs;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.row.Field;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.PageView;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.Deques;
import java.util.List;

/**
 * An accumulator that keeps its rows. State: the root of their list, which a merge leaves unsorted.
 *
 * <pre>
 * element   | time | number in order of arrival | cell |
 * </pre>
 */
abstract class RowList implements Accumulator {
    private static final int NUMBER = 8;
    private static final int CELL = 16;

    private final OperatorContext context;
    private final StateStore store;
    private final RowTrimmer trimmer;
    private final RowCells cells;
    private final Deques lists;
    private final FlatRow view;
    private final PairSorter sorter = new PairSorter();

    RowList(Computation.Site site, List<String> fields) {
        this.context = site.context();
        this.store = site.store();
        this.trimmer = new RowTrimmer(site.input(), fields);
        Schema stored = site.context().stored(trimmer.schema());
        this.cells = RowCells.of(store, stored);
        this.lists = new Deques(store, CELL + cells.cellBytes());
        this.view = FlatRow.view(stored);
    }

    RowList(Computation.Site site) {
        this(site, site.input().fields().stream().map(Field::name).toList());
    }

    boolean takes(FlatRow row) {
        return true;
    }

    @Override
    public final int sizeBytes() {
        return Deques.ROOT_BYTES;
    }

    @Override
    public final boolean add(FlatRow row, long timeNs, PageView page, long address) {
        if (takes(row)) {
            append(address, timeNs, context.rowNumber(), trimmer.trim(row));
        }
        return true;
    }

    @Override
    public final void undo(FlatRow row, PageView page, long address) {
        if (takes(row)) {
            cells.release(lists.at(address, lists.size(address) - 1) + CELL);
            lists.removeLast(address);
        }
    }

    @Override
    public final boolean merge(PageView page, long address, PageView otherPage, long other) {
        for (int i = 0; i < lists.size(other); i++) {
            long from = lists.at(other, i);
            append(address, store.getLong(from), store.getLong(from + NUMBER), cells.read(from + CELL, view));
        }
        return true;
    }

    @Override
    public final long weight(long address) {
        return lists.size(address);
    }

    @Override
    public final boolean ownsBlocks() {
        return true;
    }

    @Override
    public final void release(long address) {
        for (int i = 0; !cells.inPlace() && i < lists.size(address); i++) {
            cells.release(lists.at(address, i) + CELL);
        }
        lists.clear(address);
    }

    @Override
    public final StateStruct struct(StateStore store) {
        StateStruct element = new StateStruct(store)
                .word("time", 0)
                .word("number", NUMBER)
                .field("row", CELL, StateCodecs.row(cells, view.schema()));
        return new StateStruct(store).field("rows", 0, StateCodecs.deque(lists, element));
    }

    /** Sorts a state's rows by arrival, or by time and then arrival, for {@link #row}. Returns their count. */
    final int sort(long address, boolean byTime) {
        sorter.clear();
        for (int i = 0; i < lists.size(address); i++) {
            long element = lists.at(address, i);
            sorter.add(byTime ? store.getLong(element) : 0, store.getLong(element + NUMBER), element);
        }
        sorter.sort();
        return lists.size(address);
    }

    /** A row of the last {@link #sort}, valid until the next call. */
    final FlatRow row(int index) {
        return row(index, view);
    }

    final FlatRow row(int index, FlatRow into) {
        return cells.read(sorter.value(index) + CELL, into);
    }

    final Schema keptSchema() {
        return trimmer.schema();
    }

    private void append(long list, long timeNs, long number, FlatRow row) {
        long element = lists.addLast(list);
        store.putLong(element, timeNs);
        store.putLong(element + NUMBER, number);
        cells.put(element + CELL, row);
    }
}
