package io.millrace.operators.internal.lookback;

import io.millrace.operators.internal.key.KeyCodec;
import io.millrace.row.FieldType;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import org.jspecify.annotations.Nullable;

/**
 * Counts one column's distinct values in {@link PackedRows}, with no map. Only the last copy of each value has a mark, so a span that ends with the
 * newest row has as many values as marks. A mark is its top bit and seven bits of the value's hash, which finds a new row's earlier copy.
 */
final class LastCopies {
    private static final int NO_COPY = -1;
    private static final long TOP_BITS = 0x8080808080808080L;
    private static final long EACH_BYTE = 0x0101010101010101L;
    private static final long MIX = 0x9E3779B97F4A7C15L;

    private final PackedRows rows;
    private final Column column;
    private final int place;

    // Of the row in hand: its mark, which is 0 for NULL, and the index of its value's last copy.
    private long mark;
    private int copy = NO_COPY;

    /** {@code place} is its number among the marked columns. */
    LastCopies(PackedRows rows, Column column, int place) {
        this.rows = rows;
        this.column = column;
        this.place = place;
    }

    /** Takes up a row that is not among the rows yet; null for none. */
    void find(@Nullable FlatRow row) {
        copy = NO_COPY;
        mark = row != null && row.has(column) ? hash(row) >>> 57 | 0x80 : 0;
        if (row == null || mark == 0) {
            return;
        }
        long marks = rows.marks(place);
        for (int word = (rows.end - 1) & -Long.BYTES; word >= (rows.first & -Long.BYTES); word -= Long.BYTES) {
            long differences = Memory.getLong(marks + word) ^ mark * EACH_BYTE;
            // The top bit of each byte that is zero.
            for (long same = ~((differences & ~TOP_BITS) + ~TOP_BITS | differences) & TOP_BITS;
                    same != 0;
                    same &= same - 1) {
                int index = word + Long.numberOfTrailingZeros(same) / Byte.SIZE;
                if (index >= rows.first && hasValueOf(row, rows.rowPointer(index))) {
                    copy = index;
                    return;
                }
            }
        }
    }

    /** The distinct values of the rows from this index on, and of the row in hand. */
    int countFrom(int from) {
        int count = mark != 0 && copy < from ? 1 : 0;
        long marks = rows.marks(place);
        long wanted = TOP_BITS << (from * Byte.SIZE);
        for (int word = from & -Long.BYTES; word < rows.end; word += Long.BYTES, wanted = TOP_BITS) {
            count += Long.bitCount(Memory.getLong(marks + word) & wanted);
        }
        return count;
    }

    /** Before the row in hand is appended. */
    void unmarkCopy() {
        if (copy != NO_COPY) {
            put(copy, 0);
        }
    }

    /** Once it has been. */
    void markLast() {
        put(rows.end - 1, mark);
    }

    private void put(int index, long value) {
        long word = rows.marks(place) + (index & -Long.BYTES);
        Memory.putLong(word, (Memory.getLong(word) & ~(0xFFL << (index * Byte.SIZE))) | value << (index * Byte.SIZE));
    }

    private long hash(FlatRow row) {
        if (!column.isVariable()) {
            return canonical(row.slot(column)) * MIX;
        }
        int start = row.bytesStart(column.offset());
        int length = row.bytesLength(column.offset());
        long hash = length;
        for (int at = 0; at < length; at += Long.BYTES) {
            hash = (Long.rotateLeft(hash, 29) ^ (row.wordAt((long) start + at) & mask(length - at))) * MIX;
        }
        return hash;
    }

    private boolean hasValueOf(FlatRow row, long stored) {
        long slot = Memory.getLong(stored + column.offset());
        if (!column.isVariable()) {
            return canonical(slot) == canonical(row.slot(column))
                    && (!column.isWide()
                            || Memory.getLong(stored + column.offset() + Long.BYTES) == row.highBits(column));
        }
        int start = row.bytesStart(column.offset());
        int length = row.bytesLength(column.offset());
        boolean isSame = slot >>> Integer.SIZE == length;
        for (int at = 0; isSame && at < length; at += Long.BYTES) {
            isSame = ((Memory.getLong(stored + (int) slot + at) ^ row.wordAt((long) start + at)) & mask(length - at))
                    == 0;
        }
        return isSame;
    }

    private long canonical(long bits) {
        return column.is(FieldType.Kind.DOUBLE) ? KeyCodec.canonical(bits) : bits;
    }

    private static long mask(int bytes) {
        return bytes >= Long.BYTES ? -1 : (1L << (bytes * Byte.SIZE)) - 1;
    }
}
