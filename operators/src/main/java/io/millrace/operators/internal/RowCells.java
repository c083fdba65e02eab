package io.millrace.operators.internal;

import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.Blobs;
import java.util.Arrays;

/**
 * Keeps rows of one schema in cells of a store. A row of fixed size lies in its cell, and the cell of any other is a {@link Blobs} holder. Cells can be moved.
 *
 * @param inPlace whether rows have a fixed size
 */
public record RowCells(StateStore store, boolean inPlace, int cellBytes) {
    private static final int MAX_IN_PLACE_BYTES = 512;

    public static RowCells of(StateStore store, Schema schema) {
        boolean small = Column.fixedBytes(schema) <= MAX_IN_PLACE_BYTES
                && Arrays.stream(Column.allOf(schema)).noneMatch(Column::isVariable);
        return small ? new RowCells(store, true, Column.fixedBytes(schema)) : blobs(store);
    }

    /** Cells that are always holders, so that {@link Blobs#isSet} tells whether one has a row. */
    public static RowCells blobs(StateStore store) {
        return new RowCells(store, false, Blobs.HOLDER_BYTES);
    }

    /** The row must not be a view of this very cell. */
    public void put(long cell, FlatRow row) {
        long address = inPlace ? cell : Blobs.resize(store, cell, row.length());
        write(store, address, row);
    }

    /** Points a view at the cell's row, and returns it. */
    public FlatRow read(long cell, FlatRow view) {
        long address = inPlace ? cell : Blobs.address(store, cell);
        return read(store, address, inPlace ? cellBytes : Blobs.length(store, cell), view);
    }

    public void release(long cell) {
        if (!inPlace) {
            Blobs.clear(store, cell);
        }
    }

    /** Writes a row at any address. */
    public static void write(StateStore store, long address, FlatRow row) {
        Memory.putWords(store.writePointer(address, row.length()), row.words(), row.fixedWords());
        if (row.hasVariablePart()) {
            row.storeVariable(store.write(address).bytes(), StateStore.offset(address));
        }
    }

    /** Points a view at the row at any address, and returns it. */
    public static FlatRow read(StateStore store, long address, int length, FlatRow view) {
        Memory.getWords(store.readPointer(address, view.fixedWords() * Long.BYTES), view.words(), view.fixedWords());
        if (view.hasVariablePart()) {
            view.point(store.read(address).bytes(), StateStore.offset(address), length);
        }
        return view;
    }
}
