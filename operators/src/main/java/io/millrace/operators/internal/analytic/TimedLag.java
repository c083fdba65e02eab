package io.millrace.operators.internal.analytic;

import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.logical.Codec;
import io.millrace.operators.internal.logical.Values;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Blobs;
import io.millrace.state.internal.Deques;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.StateStore;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A lag by time. A key's values lie in order of time, ties by arrival, and each stays while a row within the allowed lateness could ask
 * for it. One thread owns it.
 *
 * <pre>
 * key       | list root | marks |
 * element   | time | whether it is not NULL | cell |      the cell of a variable value is a blob's holder
 * </pre>
 */
final class TimedLag implements Lag {
    /** A key that has only been in order keeps no more behind the watermark, so that an ordered feed pays little. */
    static final int SPARE_ROWS = 7;

    private static final int MARKS = Deques.ROOT_BYTES;
    private static final long HAS_DROPPED = 1;
    private static final long WAS_OUT_OF_ORDER = 2;
    private static final int PRESENT = 8;
    private static final int CELL = 16;

    private final StateStore store;
    private final int offset;
    private final int rows;
    private final Column kept;
    private final LagTime time;
    private final Deques lists;

    TimedLag(StateStore store, int offset, int rows, Column kept, LagTime time) {
        this.store = store;
        this.offset = offset;
        this.rows = rows;
        this.kept = kept;
        this.time = time;
        this.lists = new Deques(store, CELL + kept.slotBytes());
    }

    @Override
    public int sizeBytes() {
        return MARKS + Long.BYTES;
    }

    @Override
    public boolean isInSlot() {
        return false;
    }

    @Override
    public void write(StateStore unused, long key, long address, FlatRow out, Column target) {
        long root = key + offset;
        int size = Deques.sizeAt(root);
        if (!target.isVariable() && size >= rows && lists.isShortAt(root)) {
            long block = lists.blockPointer(root);
            if (Memory.getLong(block + lists.offsetAt(root, size - 1)) <= time.rowNs) {
                writeFixed(block + lists.offsetAt(root, size - rows), out, target);
                return;
            }
        }
        writeAnyRow(key, address, out, target);
    }

    @Override
    public void add(StateStore unused, long key, long address, FlatRow values, Column source) {
        long root = key + offset;
        int size = Deques.sizeAt(root);
        if (!source.isVariable() && size > rows && lists.isShortAt(root)) {
            long block = lists.blockPointer(root);
            long successorNs = Memory.getLong(block + lists.offsetAt(root, rows));
            // The usual row takes the oldest one's place.
            if (Memory.getLong(block + lists.offsetAt(root, size - 1)) <= time.rowNs
                    && canDrop(root, size + 1, successorNs)) {
                putFixed(block + lists.offsetAt(root, size), time.rowNs, values, source);
                Deques.rotateAt(root);
                mark(root, HAS_DROPPED);
                if (successorNs < time.closedNs() && size > rows + 1) {
                    trim(key, address);
                }
                return;
            }
        }
        addAnyRow(key, address, values, source);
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
        store.putLong(address + offset + MARKS, 0);
    }

    /** Values that were saved with no time come before any row. */
    @Override
    public Codec codec(StateStore unused, Schema schema) {
        return Codec.of(
                address -> IntStream.range(0, lists.size(address + offset))
                        .mapToObj(index -> valuesOf(address, lists.at(address + offset, index), schema))
                        .toList(),
                (list, address, same) -> load(Values.listOf(list), address));
    }

    private void writeAnyRow(long key, long address, FlatRow out, Column target) {
        int before = rowsBefore(address + offset);
        if (before < lists.size(address + offset)) {
            mark(key + offset, WAS_OUT_OF_ORDER);
        }
        if (before >= rows) {
            writeElement(lists.at(address + offset, before - rows), out, target);
        } else if ((Memory.getLong(key + offset + MARKS) & HAS_DROPPED) != 0) {
            time.isLate = true;
        }
    }

    private void addAnyRow(long key, long address, FlatRow values, Column source) {
        put(lists.insert(address + offset, rowsBefore(address + offset)), time.rowNs, values, source);
        trim(key, address);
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

    /** Only a row before the oldest value's n-th successor can ask for it. */
    private boolean canDrop(long rootPointer, int size, long successorNs) {
        return (size > rows + SPARE_ROWS
                        && successorNs <= time.reachedNs
                        && !time.keepsAll()
                        && (Memory.getLong(rootPointer + MARKS) & WAS_OUT_OF_ORDER) == 0)
                || successorNs < time.closedNs();
    }

    /** How many are of the row's time or earlier. */
    private int rowsBefore(long root) {
        int low = 0;
        int high = lists.size(root);
        for (int probe = high - 1; low < high; probe = (low + high) >>> 1) {
            if (store.getLong(lists.at(root, probe)) <= time.rowNs) {
                low = probe + 1;
            } else {
                high = probe;
            }
        }
        return low;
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

    private Values valuesOf(long address, long element, Schema schema) {
        FlatRow row = FlatRow.allocate(schema, FlatRow.MAX_BYTES);
        writeElement(element, row, kept);
        return Values.NONE
                .with("row", row)
                .with("time", store.getLong(element))
                .with("marks", store.getLong(address + offset + MARKS));
    }

    private void load(List<Values> remembered, long address) {
        for (Values each : remembered) {
            boolean isTimed = each.has("time");
            long timeNs = isTimed ? each.number("time") : Operator.NO_TIME;
            put(lists.addLast(address + offset), timeNs, each.row("row"), kept);
            store.putLong(address + offset + MARKS, isTimed ? each.number("marks") : 0);
        }
    }

    private static void writeFixed(long element, FlatRow out, Column target) {
        if (Memory.getLong(element + PRESENT) != 0) {
            long high = target.isWide() ? Memory.getLong(element + CELL + Long.BYTES) : 0;
            out.putDecimal(target, high, Memory.getLong(element + CELL));
        }
    }

    private static void putFixed(long element, long timeNs, FlatRow values, Column source) {
        Memory.putLong(element, timeNs);
        Memory.putLong(element + PRESENT, values.has(source) ? 1 : 0);
        Memory.putLong(element + CELL, values.slot(source));
        if (source.isWide()) {
            Memory.putLong(element + CELL + Long.BYTES, values.highBits(source));
        }
    }

    private static void mark(long rootPointer, long mark) {
        Memory.putLong(rootPointer + MARKS, Memory.getLong(rootPointer + MARKS) | mark);
    }
}
