package io.millrace.operators.internal.lookback;

import io.millrace.operators.internal.RowCells;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.StateStore;
import org.agrona.BitUtil;

/**
 * One key's rows in a single block, to which they are only appended. It is pointed at one block at a time, and then reads by raw pointer.
 *
 * <pre>
 * block    | header | cache | each row's time | where each row starts, and the last ends | for each marked column, a byte a row | rows | a spare word |
 * header   | first: 4 | end: 4 | the most rows: 4 | the room for their bytes: 4 |
 * </pre>
 */
final class PackedRows {
    private static final int END = 4;
    private static final int CAPACITY = 8;
    private static final int ROOM = 12;
    private static final int CACHE = 16;
    private static final int LINE_BYTES = 64;
    private static final int SPARE_ROWS = 3;

    /** The index of the first row that is kept. */
    int first;

    /** The index after the last row. */
    int end;

    /** Keeps the JIT from dropping a prefetch's reads. */
    long touched;

    private final StateStore store;
    private final int leastBytes;
    private final int cacheBytes;
    private final int markedColumns;
    private long block;
    private long pointer;
    private int capacity;
    private long times;
    private long starts;
    private long marks;
    private long data;

    PackedRows(StateStore store, int cacheBytes, int markedColumns, int fixedRowBytes) {
        this.store = store;
        this.cacheBytes = cacheBytes;
        this.markedColumns = markedColumns;
        this.leastBytes =
                CACHE + cacheBytes + indexBytes(Long.BYTES) + Math.min(SPARE_ROWS * fixedRowBytes, 4 * LINE_BYTES);
    }

    /** Reads the lines that every block has, so that their cache misses overlap, and don't each wait for the header. */
    void prefetch(long anyBlock) {
        if (anyBlock != StateStore.NONE) {
            long at = store.readPointer(anyBlock, leastBytes);
            long sum = 0;
            for (int offset = 0; offset < leastBytes; offset += LINE_BYTES) {
                sum += Memory.getLong(at + offset);
            }
            touched = sum;
        }
    }

    /** NONE has no rows. */
    void pointAt(long newBlock, boolean writes) {
        block = newBlock;
        if (block == StateStore.NONE) {
            first = 0;
            end = 0;
            capacity = 0;
            return;
        }
        pointer = writes ? store.writePointer(block, CACHE) : store.readPointer(block, CACHE);
        first = Memory.getInt(pointer);
        end = Memory.getInt(pointer + END);
        capacity = Memory.getInt(pointer + CAPACITY);
        times = pointer + CACHE + cacheBytes;
        starts = times + (long) capacity * Long.BYTES;
        marks = starts + (capacity + 2L) * Integer.BYTES;
        data = marks + (long) markedColumns * capacity;
    }

    long cache() {
        return pointer + CACHE;
    }

    long timeNs(int index) {
        return Memory.getLong(times + (long) index * Long.BYTES);
    }

    /** Where a column's marks start. They fill whole words. */
    long marks(int column) {
        return marks + (long) column * capacity;
    }

    long rowPointer(int index) {
        return data + start(index);
    }

    FlatRow row(int index, FlatRow view) {
        return RowCells.read(store, block + (rowPointer(index) - pointer), start(index + 1) - start(index), view);
    }

    /** The bytes of the rows that are kept. */
    int usedBytes() {
        return end == 0 ? 0 : start(end) - start(first);
    }

    /** Drops the rows before {@link #first}, and adds one with no marks. It returns the block, which may be a new one whose cache is unset. */
    long append(long timeNs, FlatRow row) {
        int bytes = BitUtil.align(row.length(), Long.BYTES);
        if (end == capacity || start(end) + bytes > Memory.getInt(pointer + ROOM)) {
            move(bytes);
        }
        Memory.putLong(times + (long) end * Long.BYTES, timeNs);
        RowCells.write(store, block + (rowPointer(end) - pointer), row);
        Memory.putInt(starts + (end + 1L) * Integer.BYTES, start(end) + bytes);
        Memory.putInt(pointer, first);
        Memory.putInt(pointer + END, ++end);
        return block;
    }

    /** Moves the rows to a block with room for half as many again, and a few more. */
    private void move(int moreBytes) {
        int count = end - first;
        int usedBytes = usedBytes();
        int newCapacity = BitUtil.align(count + count / 2 + 2, Long.BYTES);
        int roomBytes = BitUtil.align(usedBytes + usedBytes / 2 + SPARE_ROWS * moreBytes, Long.BYTES);

        long fresh = store.allocateUnzeroed(CACHE + cacheBytes + indexBytes(newCapacity) + roomBytes + Long.BYTES);
        long oldBlock = block;
        int oldFirst = first;
        int oldCapacity = capacity;
        long oldTimes = times;
        long oldStarts = starts;
        long oldMarks = marks;
        long oldRows = count == 0 ? 0 : rowPointer(first);
        long at = store.writePointer(fresh, CACHE);
        Memory.putLong(at, 0);
        Memory.putInt(at + CAPACITY, newCapacity);
        Memory.putInt(at + ROOM, roomBytes);
        pointAt(fresh, true);
        end = count;
        Memory.putInt(starts, 0);
        for (long word = marks; word < data; word += Long.BYTES) {
            Memory.putLong(word, 0);
        }
        if (count > 0) {
            int skippedBytes = Memory.getInt(oldStarts + (long) oldFirst * Integer.BYTES);
            for (long i = 1; i <= count; i++) {
                Memory.putInt(
                        starts + i * Integer.BYTES,
                        Memory.getInt(oldStarts + (oldFirst + i) * Integer.BYTES) - skippedBytes);
            }
            Memory.copy(oldTimes + (long) oldFirst * Long.BYTES, times, count * Long.BYTES);
            for (int column = 0; column < markedColumns; column++) {
                Memory.copy(oldMarks + (long) column * oldCapacity + oldFirst, marks(column), count);
            }
            Memory.copy(oldRows, data, usedBytes);
        }
        if (oldBlock != StateStore.NONE) {
            store.free(oldBlock);
        }
    }

    private int indexBytes(int rows) {
        return rows * (Long.BYTES + Integer.BYTES + markedColumns) + Long.BYTES;
    }

    private int start(int index) {
        return Memory.getInt(starts + (long) index * Integer.BYTES);
    }
}
