package io.millrace.row.internal;

import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.util.Arrays;
import org.agrona.BitUtil;

/**
 * A row's fixed part, laid out as {@link Column} draws it. It is an array of words, because the JIT keeps those in registers, and reloads
 * every field around each access to an Agrona buffer. No offset is checked: operators and generated code resolved their columns
 * against the row's schema when the pipeline was built, and {@link FlatRow} checks a user's handles.
 */
public abstract class RowWords extends RowWriter {
    static final int WORD_SHIFT = 3;
    private static final int CLEAR_STEP_WORDS = 4;

    final int fixedBytes;
    final long[] words;

    private final Schema schema;

    RowWords(Schema schema) {
        this.schema = schema;
        this.fixedBytes = Column.fixedBytes(schema);
        this.words = new long[BitUtil.align(fixedBytes >> WORD_SHIFT, CLEAR_STEP_WORDS)];
    }

    @Override
    public final Schema schema() {
        return schema;
    }

    /** The fixed part, for a caller that copies it itself. The array may be longer than {@link #fixedWords}. */
    public final long[] words() {
        return words;
    }

    public final int fixedWords() {
        return fixedBytes >> WORD_SHIFT;
    }

    /** The eight bytes at an offset from the row's start: a presence word or a slot. */
    public final long longAt(int offset) {
        return Unchecked.UNSAFE.getLong(words, Unchecked.LONGS + offset);
    }

    public final double doubleAt(int offset) {
        return Double.longBitsToDouble(Unchecked.UNSAFE.getLong(words, Unchecked.LONGS + offset));
    }

    public final boolean has(Column column) {
        // Tests an int: the JIT emits a long comparison in full at every deoptimization point.
        long presence = Unchecked.UNSAFE.getLong(words, Unchecked.LONGS + column.presenceOffset());
        return ((int) (presence >>> (column.index() & Integer.SIZE)) & 1 << column.index()) != 0;
    }

    public final long slot(Column column) {
        return Unchecked.UNSAFE.getLong(words, Unchecked.LONGS + column.offset());
    }

    /** The high 64 bits of any DECIMAL or BIGINT, whose low bits are {@link #slot}. */
    public final long highBits(Column column) {
        return column.isWide() ? longAt(column.offset() + Long.BYTES) : longAt(column.offset()) >> 63;
    }

    /** The length of the value of the variable-length slot at this offset. */
    public final int bytesLength(int slotOffset) {
        return (int) (Unchecked.UNSAFE.getLong(words, Unchecked.LONGS + slotOffset) >>> 32);
    }

    /** Writes a word and leaves the presence bits to the caller. */
    public final void putWord(int offset, long bits) {
        Unchecked.UNSAFE.putLong(words, Unchecked.LONGS + offset, bits);
    }

    /** Writes a slot and marks its field present. */
    public final void putSlot(int offset, int presenceOffset, long presenceMask, long bits) {
        long[] all = words;
        Unchecked.UNSAFE.putLong(all, Unchecked.LONGS + offset, bits);
        Unchecked.UNSAFE.putLong(
                all,
                Unchecked.LONGS + presenceOffset,
                Unchecked.UNSAFE.getLong(all, Unchecked.LONGS + presenceOffset) | presenceMask);
    }

    public final void putSlot(Column column, long bits) {
        long[] all = words;
        long presenceAt = Unchecked.LONGS + column.presenceOffset();
        Unchecked.UNSAFE.putLong(all, Unchecked.LONGS + column.offset(), bits);
        Unchecked.UNSAFE.putLong(all, presenceAt, Unchecked.UNSAFE.getLong(all, presenceAt) | column.presenceMask());
    }

    /** Writes a DECIMAL of either width, which the caller knows to fit. */
    public final void putDecimal(Column column, long high, long low) {
        putSlot(column, low);
        if (column.isWide()) {
            putWord(column.offset() + Long.BYTES, high);
        }
    }

    final void clearWords() {
        // A few plain stores cost less than entering a loop.
        long[] all = words;
        if (all.length > 2 * CLEAR_STEP_WORDS) {
            Arrays.fill(all, 0);
        } else if (all.length > CLEAR_STEP_WORDS) {
            clearStep(all, CLEAR_STEP_WORDS);
        }
        clearStep(all, 0);
    }

    /** Clears {@code count} words. The JIT unrolls the loop where that is a constant. */
    final void clearWords(int count) {
        long[] all = words;
        for (int word = 0; word < count; word++) {
            Unchecked.UNSAFE.putLong(all, Unchecked.LONGS + ((long) word << WORD_SHIFT), 0);
        }
    }

    private static void clearStep(long[] all, int from) {
        all[from + 3] = 0;
        all[from + 2] = 0;
        all[from + 1] = 0;
        all[from] = 0;
    }
}
