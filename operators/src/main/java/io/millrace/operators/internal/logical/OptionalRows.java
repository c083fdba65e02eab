package io.millrace.operators.internal.logical;

import io.millrace.operators.internal.RowCells;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.StateStore;

/**
 * Keeps a row of one schema, or none, in a cell of a key's value. A zeroed cell has none, and cells can be moved. Each
 * method gets the cell both as a {@link Memory} pointer and as an address.
 *
 * <pre>
 * a small row of fixed size   | 1 | the row |
 * any other                   | a blob's holder |
 * </pre>
 */
public record OptionalRows(RowCells cells) {
    /** The budget for all of a key's cells together, since an in-place cell takes its room even while it is empty. */
    private static final int MAX_IN_PLACE_BYTES = 128;

    private static final int ROW = Long.BYTES;

    /** Chooses the layout for one of the {@code cellsOfKey} cells in each key's value. */
    public static OptionalRows of(StateStore store, Schema schema, int cellsOfKey) {
        return Column.fixedBytes(schema) <= MAX_IN_PLACE_BYTES / cellsOfKey
                ? new OptionalRows(RowCells.of(store, schema))
                : apart(store);
    }

    public static OptionalRows apart(StateStore store) {
        return new OptionalRows(RowCells.blobs(store));
    }

    public static boolean isSet(long pointer) {
        return Memory.getLong(pointer) != 0;
    }

    public int cellBytes() {
        return cells.inPlace() ? ROW + cells.cellBytes() : cells.cellBytes();
    }

    /** Points a view at the row of a cell that is set, and returns it. */
    public FlatRow read(long pointer, long address, FlatRow view) {
        if (!cells.inPlace()) {
            return cells.read(address, view);
        }
        Memory.getWords(pointer + ROW, view.words(), view.fixedWords());
        return view;
    }

    /** The row must not be a view of this very cell. */
    public void put(long pointer, long address, FlatRow row) {
        if (cells.inPlace()) {
            Memory.putLong(pointer, 1);
            Memory.putWords(pointer + ROW, row.words(), row.fixedWords());
        } else {
            cells.put(address, row);
        }
    }

    public void clear(long address) {
        if (cells.inPlace()) {
            cells.store().putLong(address, 0);
        } else {
            cells.release(address);
        }
    }

    /** The row in the logical form, or null. */
    public StateCodec codec(Schema schema) {
        StateCodec row = StateCodecs.row(cells, schema);
        StateStore store = cells.store();
        return !cells.inPlace()
                ? row
                : StateCodec.of(cell -> store.getLong(cell) == 0 ? null : row.read(cell + ROW), (value, cell, key) -> {
                    store.putLong(cell, 1);
                    row.load(value, cell + ROW, key);
                });
    }
}
