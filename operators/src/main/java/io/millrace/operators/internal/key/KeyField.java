package io.millrace.operators.internal.key;

import io.millrace.row.FieldType;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.map.KeyTable;

/**
 * One field's part of a short key: one or two words, and some bits of the tag. The bits are 0 for NULL, a text's length
 * plus 1, or 1 for any other value. Generated code holds it as a constant.
 *
 * @param firstWord the index of its first word among the key's
 */
public record KeyField(Column column, boolean isDouble, int firstWord, int tagShift) {
    private static final int LENGTH_BITS = 5;

    KeyField(Column column, int firstWord, int tagShift) {
        this(column, column.is(FieldType.Kind.DOUBLE), firstWord, tagShift);
    }

    int words() {
        return column.isVariable() || column.isWide() ? 2 : 1;
    }

    int tagBits() {
        return column.isVariable() ? LENGTH_BITS : 1;
    }

    public boolean isTooLong(FlatRow row) {
        return row.bytesLength(column.offset()) > FlatRow.SHORT_BYTES;
    }

    /** Whether {@link #quickWord} can read the value: it is short, not NULL, and in an array. */
    public boolean isQuick(FlatRow row) {
        return row.longAt(column.offset()) != 0 && !isTooLong(row) && row.array() != null;
    }

    public long quickWord(FlatRow row, int index) {
        return row.wordInArray(column.offset(), index);
    }

    public int quickTag(FlatRow row) {
        return (row.bytesLength(column.offset()) + 1) << tagShift;
    }

    public int tag(FlatRow row) {
        int present =
                (int) Long.rotateRight(row.longAt(column.presenceOffset()), column.index() - tagShift) & 1 << tagShift;
        return column.isVariable() ? (row.bytesLength(column.offset()) << tagShift) + present : present;
    }

    public long word(FlatRow row, int index) {
        if (column.isVariable()) {
            return row.shortWord(column.offset(), index);
        }
        long bits = row.longAt(column.offset() + index * Long.BYTES);
        return isDouble ? KeyCodec.canonical(bits) : bits;
    }

    /** Writes its part of the key in a slot to a column that is NULL so far. */
    public void write(long slot, FlatRow out, Column target) {
        int bits = Memory.getInt(slot) >>> tagShift & ((1 << tagBits()) - 1);
        long at = slot + KeyTable.KEY_OFFSET + (long) firstWord * Long.BYTES;
        if (bits == 0) {
            return;
        }
        if (column.isVariable()) {
            out.putShort(target, bits - 1, Memory.getLong(at), Memory.getLong(at + Long.BYTES));
        } else {
            out.putDecimal(target, column.isWide() ? Memory.getLong(at + Long.BYTES) : 0, Memory.getLong(at));
        }
    }
}
