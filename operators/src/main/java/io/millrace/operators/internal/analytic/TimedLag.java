package io.millrace.operators.internal.analytic;

import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.logical.StateCodec;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.Blobs;
import io.millrace.state.internal.collection.DequeView;
import io.millrace.state.internal.collection.Deques;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A lag by time. A key's values lie in order of time, ties by arrival, and each stays while a row within the allowed lateness could ask
 * for it. One thread owns it.
 *
 * <pre>
 * key       | list root, with marks | the newest element's time | its cell |      the last two unless the value is variable
 * element   | time | whether it is not NULL | cell |      the cell of a variable value is a blob's holder
 * </pre>
 */
final class TimedLag implements Lag {
    /**
     * The extra values behind the watermark that a key keeps while its rows have all been in order. It bounds the cost
     * for an ordered feed.
     */
    static final int SPARE_ROWS = 7;

    /** A list of up to this many elements always lies in one block, even if it was once longer. */
    static final int MAX_SHORT_ROWS = 64;

    static final int MARKS = Deques.OWN;
    static final int NEWEST_TIME = Deques.ROOT_BYTES;
    static final int NEWEST_CELL = NEWEST_TIME + Long.BYTES;
    static final int HAS_DROPPED = 1;
    static final int WAS_OUT_OF_ORDER = 2;
    static final int NEWEST_IS_PRESENT = 4;
    private static final int PRESENT = 8;
    private static final int CELL = 16;

    private final StateStore store;
    private final int offset;
    private final int rows;
    private final Column kept;
    private final LagTime time;
    private final Deques lists;
    private final DequeView view;

    TimedLag(StateStore store, int offset, int rows, Column kept, LagTime time) {
        this.store = store;
        this.offset = offset;
        this.rows = rows;
        this.kept = kept;
        this.time = time;
        this.lists = new Deques(store, elementBytes(kept));
        this.view = new DequeView(lists);
    }

    static int elementBytes(Column kept) {
        return CELL + kept.slotBytes();
    }

    @Override
    public int sizeBytes() {
        return kept.isVariable() ? Deques.ROOT_BYTES : NEWEST_CELL + kept.slotBytes();
    }

    @Override
    public boolean isInSlot() {
        return false;
    }

    @Override
    public void write(StateStore unused, long key, long address, FlatRow out, Column target) {
        int before = rowsBefore(address + offset);
        if (before < lists.size(address + offset)) {
            mark(key + offset, WAS_OUT_OF_ORDER);
        }
        if (before >= rows) {
            writeElement(lists.at(address + offset, before - rows), out, target);
        } else if ((Memory.getInt(key + offset + MARKS) & HAS_DROPPED) != 0) {
            time.isLate = true;
        }
    }

    @Override
    public void add(StateStore unused, long key, long address, FlatRow values, Column source) {
        put(lists.insert(address + offset, rowsBefore(address + offset)), time.rowNs, values, source);
        copyNewest(address + offset);
        trim(key, address);
    }

    @Override
    public boolean isEmpty(long key) {
        return Deques.sizeAt(key + offset) == 0;
    }

    @Override
    public void clear(StateStore unused, long address) {
        for (int i = 0; kept.isVariable() && i < lists.size(address + offset); i++) {
            Blobs.clear(store, lists.at(address + offset, i) + CELL);
        }
        lists.clear(address + offset);
        store.zero(address + offset, sizeBytes());
    }

    /** Values that were saved with no time are loaded as earlier than any row. */
    @Override
    public StateCodec codec(StateStore unused, Schema schema) {
        return StateCodec.of(
                address -> IntStream.range(0, lists.size(address + offset))
                        .mapToObj(index -> valuesOf(address, lists.at(address + offset, index), schema))
                        .toList(),
                (list, address, same) -> load(StateValues.listOf(list), address));
    }

    private void copyNewest(long root) {
        if (!kept.isVariable()) {
            long newest = lists.at(root, lists.size(root) - 1);
            int presence = store.getLong(newest + PRESENT) == 0 ? 0 : NEWEST_IS_PRESENT;
            store.putInt(root + MARKS, (store.getInt(root + MARKS) & ~NEWEST_IS_PRESENT) | presence);
            store.putLong(root + NEWEST_TIME, store.getLong(newest));
            store.copy(newest + CELL, root + NEWEST_CELL, kept.slotBytes());
        }
    }

    private void trim(long key, long address) {
        long root = address + offset;
        while (lists.size(root) > rows
                && canDrop(key + offset, lists.size(root), store.getLong(lists.at(root, rows)))) {
            if (kept.isVariable()) {
                Blobs.clear(store, lists.at(root, 0) + CELL);
            }
            lists.removeFirst(root);
            mark(key + offset, HAS_DROPPED);
        }
    }

    /** Whether the oldest value can go. Only a row earlier than its n-th successor could still need it. */
    private boolean canDrop(long rootPointer, int size, long successorNs) {
        return (size > rows + SPARE_ROWS
                        && successorNs <= time.reachedNs
                        && !time.keepsAll()
                        && (Memory.getInt(rootPointer + MARKS) & WAS_OUT_OF_ORDER) == 0)
                || successorNs < time.closedNs();
    }

    /** The number of elements at or before the current row's time. */
    private int rowsBefore(long root) {
        view.pointAt(root);
        return view.seekAfter(view.size(), time.rowNs);
    }

    private void writeElement(long element, FlatRow out, Column target) {
        if (!kept.isVariable()) {
            writeFixed(store.readPointer(element, lists.elementBytes()), out, target);
        } else if (store.getLong(element + PRESENT) != 0) {
            long bytes = Blobs.address(store, element + CELL);
            int length = Blobs.length(store, element + CELL);
            out.putBytes(target, store.read(bytes).bytes(), StateStore.offset(bytes), length);
        }
    }

    private void put(long element, long timeNs, FlatRow values, Column source) {
        if (!kept.isVariable()) {
            putFixed(store.writePointer(element, lists.elementBytes()), timeNs, values, source);
            return;
        }
        store.putLong(element, timeNs);
        if (values.has(source)) {
            int slot = source.offset();
            store.putLong(element + PRESENT, 1);
            Blobs.set(store, element + CELL, values.buffer(), values.bytesStart(slot), values.bytesLength(slot));
        }
    }

    private StateValues valuesOf(long address, long element, Schema schema) {
        FlatRow row = FlatRow.allocate(schema, FlatRow.MAX_BYTES);
        writeElement(element, row, kept);
        return StateValues.NONE
                .with("row", row)
                .with("time", store.getLong(element))
                .with("marks", (long) store.getInt(address + offset + MARKS));
    }

    private void load(List<StateValues> remembered, long address) {
        for (StateValues each : remembered) {
            boolean isTimed = each.has("time");
            long timeNs = isTimed ? each.number("time") : Operator.NO_TIME;
            put(lists.addLast(address + offset), timeNs, each.row("row"), kept);
            store.putInt(address + offset + MARKS, isTimed ? (int) each.number("marks") : 0);
            copyNewest(address + offset);
        }
    }

    static void writeFixed(long element, FlatRow out, Column target) {
        if (Memory.getLong(element + PRESENT) != 0) {
            writeCell(element + CELL, out, target);
        }
    }

    static void writeCell(long cell, FlatRow out, Column target) {
        out.putDecimal(target, target.isWide() ? Memory.getLong(cell + Long.BYTES) : 0, Memory.getLong(cell));
    }

    static void putFixed(long element, long timeNs, FlatRow values, Column source) {
        Memory.putLong(element, timeNs);
        Memory.putLong(element + PRESENT, values.has(source) ? 1 : 0);
        putCell(element + CELL, values, source);
    }

    static void putCell(long cell, FlatRow values, Column source) {
        Memory.putLong(cell, values.slot(source));
        if (source.isWide()) {
            Memory.putLong(cell + Long.BYTES, values.highBits(source));
        }
    }

    private static void mark(long rootPointer, int mark) {
        Memory.putInt(rootPointer + MARKS, Memory.getInt(rootPointer + MARKS) | mark);
    }
}
