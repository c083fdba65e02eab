package io.millrace.operators.internal.lookback;

import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.StateStore;
import java.util.Arrays;

/**
 * How a key's first few rows lie in its own value, so that finding the key finds them. They are in the history's order. Immutable.
 *
 * <pre>
 * key      | header | for rows of varying length, a byte with each one's | rows, each padded to whole words |
 * header   | count: 1 byte | a byte with each row's presence bits |       all ones where a {@link LongHistory} follows instead
 * row      | time, in the place of its presence bits | slots | variable bytes |
 * </pre>
 *
 * @param roomBytes what the rows may take together
 */
record ShortHistory(int fixedBytes, boolean isVariable, int maxRows, int roomBytes) {
    static final long OUTGROWN = -1;

    /** Where a long history's bytes start. */
    static final int LONG_HISTORY = Long.BYTES;

    /** Fewer than {@link RangeAggregator#SHORT_RANGE}, so that either history adds these rows up in the same way. */
    static final int MAX_ROWS = 7;

    /** The room that a row gets for each of its texts, on average. */
    private static final int TEXT_BYTES = 12;

    private static final int MAX_ROOM_BYTES = 512;
    private static final int BYTE = 0xFF;
    private static final int LENGTHS = Long.BYTES;

    /** For up to so many rows. Wide rows get no room. */
    static ShortHistory of(Schema rows, long mostRows) {
        int fixedBytes = Column.fixedBytes(rows);
        int texts = (int)
                Arrays.stream(Column.allOf(rows)).filter(Column::isVariable).count();
        int maxRows = (int) Math.min(MAX_ROWS, mostRows);
        int roomBytes = padded(maxRows * (fixedBytes + texts * TEXT_BYTES));
        return rows.fields().size() > Byte.SIZE || roomBytes > MAX_ROOM_BYTES
                ? new ShortHistory(fixedBytes, texts > 0, 0, 0)
                : new ShortHistory(fixedBytes, texts > 0, maxRows, roomBytes);
    }

    /** The offset of the first row. */
    int start() {
        return isVariable ? 2 * Long.BYTES : Long.BYTES;
    }

    int keyBytes() {
        return start() + roomBytes;
    }

    static int count(long pointer) {
        return (int) Memory.getLong(pointer) & BYTE;
    }

    /** The offset of the row after this one, which lies at {@code offset}. */
    int next(long pointer, int index, int offset) {
        return offset + padded(length(pointer, index));
    }

    /** The offset of a row; for the count, that of the free room. */
    int offset(long pointer, int index) {
        if (!isVariable) {
            return start() + index * fixedBytes;
        }
        int offset = start();
        for (int i = 0; i < index; i++) {
            offset = next(pointer, i, offset);
        }
        return offset;
    }

    long timeNs(long pointer, int index) {
        return Memory.getLong(pointer + offset(pointer, index));
    }

    /** Points a view at a row of the value that has this pointer and address. */
    FlatRow read(StateStore store, long pointer, long address, int index, int offset, FlatRow view) {
        view.putWord(0, byteAt(Memory.getLong(pointer), index + 1));
        for (int at = Long.BYTES; at < fixedBytes; at += Long.BYTES) {
            view.putWord(at, Memory.getLong(pointer + offset + at));
        }
        if (isVariable) {
            view.point(store.read(address).bytes(), StateStore.offset(address) + offset, length(pointer, index));
        }
        return view;
    }

    /** Whether a row fits once so many of the first have been dropped. */
    boolean fits(long pointer, int dropped, FlatRow row) {
        int count = count(pointer);
        int length = isVariable ? row.length() : fixedBytes;
        return count - dropped < maxRows
                && length <= BYTE
                && offset(pointer, count) - offset(pointer, dropped) + padded(length) <= roomBytes;
    }

    void dropFirst(long pointer, int rows) {
        int count = count(pointer);
        int gap = offset(pointer, rows) - start();
        int end = offset(pointer, count);
        for (int at = start() + gap; at < end; at += Long.BYTES) {
            Memory.putLong(pointer + at - gap, Memory.getLong(pointer + at));
        }
        Memory.putLong(pointer, (Memory.getLong(pointer) >>> (rows * Byte.SIZE) & ~BYTE) | (count - rows));
        if (isVariable) {
            Memory.putLong(pointer + LENGTHS, Memory.getLong(pointer + LENGTHS) >>> (rows * Byte.SIZE));
        }
    }

    /** Inserts a row that {@link #fits}. */
    void insert(StateStore store, long pointer, long address, int index, long timeNs, FlatRow row) {
        int length = isVariable ? row.length() : fixedBytes;
        int offset = offset(pointer, index);
        for (int at = offset(pointer, count(pointer)) - Long.BYTES; at >= offset; at -= Long.BYTES) {
            Memory.putLong(pointer + at + padded(length), Memory.getLong(pointer + at));
        }
        Memory.putLong(pointer, withByte(Memory.getLong(pointer), index + 1, row.longAt(0)) + 1);
        Memory.putLong(pointer + offset, timeNs);
        for (int at = Long.BYTES; at < fixedBytes; at += Long.BYTES) {
            Memory.putLong(pointer + offset + at, row.longAt(at));
        }
        if (isVariable) {
            Memory.putLong(pointer + LENGTHS, withByte(Memory.getLong(pointer + LENGTHS), index, length));
            row.storeVariable(store.write(address).bytes(), StateStore.offset(address) + offset);
        }
    }

    private int length(long pointer, int index) {
        return isVariable ? (int) byteAt(Memory.getLong(pointer + LENGTHS), index) : fixedBytes;
    }

    private static int padded(int bytes) {
        return (bytes + Long.BYTES - 1) & -Long.BYTES;
    }

    private static long byteAt(long word, int index) {
        return word >>> (index * Byte.SIZE) & BYTE;
    }

    /** The word with a byte put in at this index, and its higher bytes moved up. */
    private static long withByte(long word, int index, long value) {
        long lower = ~(-1L << (index * Byte.SIZE));
        return (word & lower) | value << (index * Byte.SIZE) | (word & ~lower) << Byte.SIZE;
    }
}
