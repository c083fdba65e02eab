package io.millrace.operators.internal.analytic;

import io.millrace.operators.internal.logical.StateCodec;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.Blobs;
import java.util.ArrayList;
import java.util.List;

/**
 * A lag of a few rows, stored in the key's slot, newest first. Generated code holds it as a constant.
 *
 * <pre>
 * | marks | cell | cell | ...     the marks have two bits for each cell: it is in use, and it is not NULL
 * </pre>
 *
 * @param kept the one field of a remembered row. The cell of a variable one is a blob's holder.
 */
record ShortLag(int offset, int rows, Column kept) implements Lag {
    static final int MAX_ROWS = 8;

    /** A step with more lags than this uses {@link LongLag}s, since a key's value has a size limit. */
    static final int MAX_LAGS = 32;

    private static final long IN_USE = 1;
    private static final long PRESENT = 2;

    @Override
    public int sizeBytes() {
        return Long.BYTES + rows * kept.slotBytes();
    }

    @Override
    public boolean isInSlot() {
        return !kept.isVariable();
    }

    @Override
    public void write(StateStore store, long key, long address, FlatRow out, Column target) {
        writeCell(store, key, address, rows - 1, out, target);
    }

    @Override
    public void add(StateStore store, long key, long address, FlatRow values, Column source) {
        long oldest = Memory.getLong(key + cell(rows - 1));
        for (int at = cell(rows) - Long.BYTES; at >= cell(1); at -= Long.BYTES) {
            Memory.putLong(key + at, Memory.getLong(key + at - kept.slotBytes()));
        }
        Memory.putLong(key + offset, Memory.getLong(key + offset) << 2 | IN_USE | (values.has(source) ? PRESENT : 0));
        if (!kept.isVariable()) {
            Memory.putLong(key + cell(0), values.slot(source));
            if (kept.isWide()) {
                Memory.putLong(key + cell(0) + Long.BYTES, values.highBits(source));
            }
            return;
        }
        // Reuse the oldest value's blob for the new one.
        Memory.putLong(key + cell(0), oldest);
        if (values.has(source)) {
            int slot = source.offset();
            Blobs.set(store, address + cell(0), values.buffer(), values.bytesStart(slot), values.bytesLength(slot));
        } else {
            Blobs.clear(store, address + cell(0));
        }
    }

    @Override
    public boolean isEmpty(long key) {
        return Memory.getLong(key + offset) == 0;
    }

    @Override
    public void clear(StateStore store, long address) {
        for (int index = 0; kept.isVariable() && index < rows; index++) {
            Blobs.clear(store, address + cell(index));
        }
        store.zero(address + offset, sizeBytes());
    }

    @Override
    public StateCodec codec(StateStore store, Schema schema) {
        return StateCodec.of(
                address -> {
                    List<StateValues> remembered = new ArrayList<>();
                    long key = store.readPointer(address, cell(rows));
                    for (int index = rows - 1; index >= 0; index--) {
                        if ((marks(key, index) & IN_USE) != 0) {
                            FlatRow row = FlatRow.allocate(schema, FlatRow.MAX_BYTES);
                            writeCell(store, key, address, index, row, kept);
                            remembered.add(StateValues.NONE.with("row", row));
                        }
                    }
                    return remembered;
                },
                (list, address, same) -> StateValues.listOf(list)
                        .forEach(each ->
                                add(store, store.writePointer(address, cell(rows)), address, each.row("row"), kept)));
    }

    private void writeCell(StateStore store, long key, long address, int index, FlatRow out, Column target) {
        if ((marks(key, index) & PRESENT) == 0) {
            return;
        }
        if (kept.isVariable()) {
            long bytes = Blobs.address(store, address + cell(index));
            int length = Blobs.length(store, address + cell(index));
            out.putBytes(target, store.read(bytes).bytes(), StateStore.offset(bytes), length);
        } else {
            long at = key + cell(index);
            out.putDecimal(target, kept.isWide() ? Memory.getLong(at + Long.BYTES) : 0, Memory.getLong(at));
        }
    }

    private long marks(long key, int index) {
        return Memory.getLong(key + offset) >>> (2 * index);
    }

    private int cell(int index) {
        return offset + Long.BYTES + index * kept.slotBytes();
    }
}
