package io.millrace.row.internal;

import io.millrace.row.BadRowException;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.util.Arrays;
import org.agrona.BitUtil;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * A row's content, laid out as {@link Column} draws it, and unchecked access to it. Operators and generated code come this way: they
 * resolved their columns against the row's schema when the pipeline was built.
 *
 * <p>The fixed part is held as an array of words, because the JIT keeps those in registers, and reloads every field around each
 * access to an {@link UnsafeBuffer}. The variable part stays in a buffer: the row's own, which grows on demand, or for a view the ring
 * slot or state page that it was {@linkplain #wrap wrapped} around.
 */
public abstract class RowBytes extends RowWriter {
    /** No row limit can be set higher. */
    public static final int MAX_BYTES = 64 << 20;

    public static final int DEFAULT_MAX_BYTES = 1 << 20;

    /** A value of up to this many bytes is moved as two words. A row's own buffer has as many to spare at its end. */
    public static final int SHORT_BYTES = 2 * Long.BYTES;

    private static final int WORD_SHIFT = 3;
    private static final int RESET_STEP_WORDS = 4;
    private static final byte[] NO_BYTES = {};

    private final Schema schema;
    private final int fixedBytes;
    private final int maxBytes;
    private final long[] words;
    private final Column[] columns;
    private final Column[] variableColumns;
    private UnsafeBuffer buffer = new UnsafeBuffer(NO_BYTES);

    /** The array under the buffer, which is empty for one off the heap, and where in it the row would start. */
    private byte[] array = NO_BYTES;

    private int arrayBase;

    /** Where in the buffer the row would start, which is before the buffer's start for a row that owns it. */
    private int base;

    private int length;

    /** The length up to which a row that owns its buffer needs no larger one, and is within its limit. */
    private int roomBytes;

    RowBytes(Schema schema, int maxBytes) {
        this.schema = schema;
        this.fixedBytes = Column.fixedBytes(schema);
        this.maxBytes = maxBytes;
        this.words = new long[BitUtil.align(fixedBytes >> WORD_SHIFT, RESET_STEP_WORDS)];
        this.columns = Column.allOf(schema);
        this.variableColumns = Arrays.stream(columns).filter(Column::isVariable).toArray(Column[]::new);
        this.base = -fixedBytes;
        this.arrayBase = -fixedBytes;
        this.length = fixedBytes;
    }

    @Override
    public final Schema schema() {
        return schema;
    }

    /** The buffer that holds the variable part. A write to that part may replace it. */
    public final UnsafeBuffer buffer() {
        return buffer;
    }

    /** The row's size as {@link #store} writes it. */
    public final int length() {
        return length;
    }

    /** Points a view at a stored row. */
    public final void wrap(UnsafeBuffer bytes, int offset, int rowLength) {
        for (int at = 0; at < fixedBytes; at += Long.BYTES) {
            words[at >> WORD_SHIFT] = bytes.getLong(offset + at);
        }
        point(bytes, offset, rowLength);
    }

    /** The same, faster, for a buffer that is a whole array. */
    public final void wrapArray(UnsafeBuffer bytes, int offset, int rowLength) {
        Words.load(bytes.byteArray(), offset, words, fixedBytes >> WORD_SHIFT);
        point(bytes, offset, rowLength);
    }

    /** The fixed part, for a caller that moves it by means of its own. The array may be longer. */
    public final long[] words() {
        return words;
    }

    /** Whether its schema has one. */
    public final boolean hasVariablePart() {
        return variableColumns.length > 0;
    }

    public final int fixedWords() {
        return fixedBytes >> WORD_SHIFT;
    }

    /** Does the rest of {@link #wrap}, once the {@link #words} are in. */
    @SuppressWarnings("ReferenceEquality")
    public final void point(UnsafeBuffer bytes, int offset, int rowLength) {
        if (buffer != bytes) { // Storing a reference costs a collector barrier.
            buffer = bytes;
        }
        byte[] under = bytes.byteArray() == null ? NO_BYTES : bytes.byteArray();
        if (array != under) {
            array = under;
        }
        base = offset;
        arrayBase = offset + bytes.wrapAdjustment();
        length = rowLength;
    }

    /** Makes a view share the variable part of a row whose fixed part is shorter by so much. It is valid as long as that row is. */
    @SuppressWarnings("ReferenceEquality")
    public final void borrow(RowBytes row, int shiftBytes) {
        if (buffer != row.buffer || array != row.array) {
            buffer = row.buffer;
            array = row.array;
        }
        base = row.base - shiftBytes;
        arrayBase = row.arrayBase - shiftBytes;
        length = row.length + shiftBytes;
        if (length > maxBytes) {
            // A copy fails, and names the field that doesn't fit.
            FlatRow.allocate(schema, maxBytes).loadFirstFields(row);
        }
    }

    /** Writes the row's {@link #length} bytes. */
    public final void store(UnsafeBuffer target, int offset) {
        for (int at = 0; at < fixedBytes; at += Long.BYTES) {
            target.putLong(offset + at, words[at >> WORD_SHIFT]);
        }
        storeVariable(target, offset);
    }

    /** The same, faster, for a buffer that is a whole array. */
    public final void storeInArray(UnsafeBuffer target, int offset) {
        Words.store(words, fixedBytes >> WORD_SHIFT, target.byteArray(), offset);
        storeVariable(target, offset);
    }

    /** Does the rest of {@link #store}, once the {@link #words} are out. */
    public final void storeVariable(UnsafeBuffer target, int offset) {
        if (length > fixedBytes) {
            target.putBytes(offset + fixedBytes, buffer, base + fixedBytes, length - fixedBytes);
        }
    }

    /** Replaces this row's content with a copy of another's, of the same schema. */
    public final void load(RowBytes row) {
        Words.copy(row.words, words, fixedWords());
        length = row.length;
        if (length > fixedBytes) {
            makeRoom(length);
            copyIn(0, row, fixedBytes, length - fixedBytes);
        }
    }

    /** Replaces this row's content with a copy of one whose fields are its first ones. The others become NULL. */
    public final void loadFirstFields(RowBytes row) {
        reset();
        int shiftBytes = fixedBytes - row.fixedBytes;
        if (columns.length > Long.SIZE || row.length + shiftBytes > maxBytes) {
            for (int i = 0; i < row.columns.length; i++) {
                putFrom(columns[i], row, row.columns[i]);
            }
            return;
        }
        Words.copy(row.words, words, row.fixedWords());
        if (row.hasVariablePart()) {
            loadVariable(row, shiftBytes);
        }
    }

    private void loadVariable(RowBytes row, int shiftBytes) {
        length = row.length + shiftBytes;
        makeRoom(length);
        copyIn(0, row, row.fixedBytes, length - fixedBytes);
        for (Column column : row.variableColumns) {
            words[column.offset() >> WORD_SHIFT] += row.has(column) ? shiftBytes : 0;
        }
    }

    /** Copies from an offset in another row to the end of this one's variable part. */
    private void copyIn(int start, RowBytes source, int rowOffset, int byteCount) {
        byte[] bytes = source.array;
        int from = source.arrayBase + rowOffset;
        if (byteCount <= SHORT_BYTES && ShortText.hasTwoWords(bytes, from)) {
            ShortText.putTwoWords(array, start, ShortText.word(bytes, from, 0), ShortText.word(bytes, from, 1));
        } else {
            copyIn(start, source.buffer, source.base + rowOffset, byteCount);
        }
    }

    /** Between two arrays, the JDK's copy is the quicker. */
    private void copyIn(int start, DirectBuffer source, int offset, int byteCount) {
        if (source.byteArray() == null) {
            buffer.putBytes(start, source, offset, byteCount);
        } else {
            System.arraycopy(
                    source.byteArray(), source.wrapAdjustment() + offset, buffer.byteArray(), start, byteCount);
        }
    }

    /** Sets every field to NULL. */
    public final void reset() {
        // A few plain stores cost less than entering a loop, and the JIT merges them with the sets that follow.
        long[] all = words;
        if (all.length > 2 * RESET_STEP_WORDS) {
            Arrays.fill(all, 0);
        } else if (all.length > RESET_STEP_WORDS) {
            zeroStep(all, RESET_STEP_WORDS);
        }
        zeroStep(all, 0);
        length = fixedBytes;
    }

    /** The same, for a caller that has the row's {@link #fixedWords} as a constant. */
    public final void reset(int fixedWords) {
        long[] all = words;
        if (fixedWords > 2 * RESET_STEP_WORDS) {
            Arrays.fill(all, 0);
        } else {
            // The JIT writes this loop out.
            for (int word = fixedWords - 1; word >= 0; word--) {
                all[word] = 0;
            }
        }
        length = fixedWords << WORD_SHIFT;
    }

    private static void zeroStep(long[] all, int from) {
        all[from + 3] = 0;
        all[from + 2] = 0;
        all[from + 1] = 0;
        all[from] = 0;
    }

    /** The eight bytes at an offset from the row's start: a presence word or a slot. */
    public final long longAt(int offset) {
        return words[offset >> WORD_SHIFT];
    }

    public final double doubleAt(int offset) {
        return Double.longBitsToDouble(longAt(offset));
    }

    public final boolean has(Column column) {
        // As an int, since the JIT spells a test of longs out in full wherever it may have to give up on this code.
        return ((int) (longAt(column.presenceOffset()) >>> column.index()) & 1) != 0;
    }

    public final long slot(Column column) {
        return longAt(column.offset());
    }

    /** The high 64 bits of any DECIMAL or BIGINT, whose low bits are {@link #slot}. */
    public final long highBits(Column column) {
        return column.isWide() ? longAt(column.offset() + Long.BYTES) : slot(column) >> 63;
    }

    /** Where in {@link #buffer} the value of the variable-length slot at this offset starts. The field is not NULL. */
    public final int bytesStart(int slotOffset) {
        return base + (int) longAt(slotOffset);
    }

    public final int bytesLength(int slotOffset) {
        return (int) (longAt(slotOffset) >>> 32);
    }

    /** The first or the second eight bytes of a value of up to {@link #SHORT_BYTES}, with zeros past its end. A NULL has only zeros. */
    public final long shortWord(int slotOffset, int index) {
        long slot = longAt(slotOffset);
        int from = arrayBase + (int) slot;
        byte[] bytes = array;
        return ShortText.hasTwoWords(bytes, from)
                ? ShortText.word(bytes, from, index) & Words.mask((int) (slot >>> 32), index)
                : word(slotOffset, index);
    }

    /** Copies a value of any length as words, with zeros past its end, and returns their number. */
    public final int copyWords(int slotOffset, long[] target, int targetIndex) {
        int count = (bytesLength(slotOffset) + Long.BYTES - 1) >> WORD_SHIFT;
        int from = arrayBase + (int) longAt(slotOffset);
        boolean inArray = from >= 0 && from + (count << WORD_SHIFT) <= array.length;
        for (int index = 0; index < count; index++) {
            target[targetIndex + index] =
                    inArray ? Words.get(array, from + (index << WORD_SHIFT)) : word(slotOffset, index);
        }
        if (count > 0) {
            target[targetIndex + count - 1] &= Words.mask(bytesLength(slotOffset) - ((count - 1) << WORD_SHIFT), 0);
        }
        return count;
    }

    private long word(int slotOffset, int index) {
        int byteCount = bytesLength(slotOffset) - index * Long.BYTES;
        return byteCount <= 0 ? 0 : Words.padded(buffer, bytesStart(slotOffset) + index * Long.BYTES, byteCount);
    }

    /** The reverse of {@link #shortWord}. */
    public final void putShort(Column column, int byteCount, long first, long second) {
        int start = reserve(column, byteCount);
        ShortText.putTwoWords(array, start, first, second);
    }

    /** Copies a variable-length value from another row to a column that is NULL so far. The numbers are the column's, as constants. */
    public final void append(
            Column column, int offset, int presenceOffset, long mask, RowBytes source, int slotOffset) {
        long slot = source.longAt(slotOffset);
        int byteCount = (int) (slot >>> 32);
        if (length + byteCount > roomBytes) {
            prepare(column, byteCount);
        }
        int start = length;
        length = start + byteCount;
        putSlot(offset, presenceOffset, mask, (long) byteCount << 32 | start);
        copyIn(start - fixedBytes, source, (int) slot, byteCount);
    }

    /** Sets a column that is NULL so far to ASCII text. It returns false, and changes nothing, for any other, or if the row must grow. */
    final boolean putAscii(Column column, CharSequence text) {
        int start = length;
        int byteCount = text.length();
        if (has(column)
                || byteCount > roomBytes - start
                || !ShortText.copyAscii(text, byteCount, array, start - fixedBytes)) {
            return false;
        }
        length = start + byteCount;
        putSlot(column, (long) byteCount << 32 | start);
        return true;
    }

    /** Writes a word of the fixed part, for a caller that writes them all. */
    public final void putWord(int offset, long bits) {
        words[offset >> WORD_SHIFT] = bits;
    }

    /** A variable-length slot, for a row whose fixed part is longer by so much. */
    public static long shifted(long slot, int shiftBytes) {
        return slot == 0 ? 0 : slot + shiftBytes;
    }

    /** Writes a slot and marks its field present. */
    public final void putSlot(int offset, int presenceOffset, long presenceMask, long bits) {
        words[offset >> WORD_SHIFT] = bits;
        words[presenceOffset >> WORD_SHIFT] |= presenceMask;
    }

    public final void putSlot(Column column, long bits) {
        putSlot(column.offset(), column.presenceOffset(), column.presenceMask(), bits);
    }

    /** Writes a DECIMAL of either width, which the caller knows to fit. */
    public final void putDecimal(Column column, long high, long low) {
        putSlot(column, low);
        if (column.isWide()) {
            words[(column.offset() >> WORD_SHIFT) + 1] = high;
        }
    }

    public final void putNull(Column column) {
        if (column.isVariable() && has(column)) {
            cutOut(column);
        }
        putDecimal(column, 0, 0);
        words[column.presenceOffset() >> WORD_SHIFT] &= ~column.presenceMask();
    }

    public final void putBytes(Column column, DirectBuffer source, int offset, int byteCount) {
        copyIn(reserve(column, byteCount), source, offset, byteCount);
    }

    /** Copies a value or NULL between columns of one type. */
    public final void putFrom(Column column, RowBytes source, Column sourceColumn) {
        if (!source.has(sourceColumn)) {
            putNull(column);
        } else if (!column.isVariable()) {
            putDecimal(column, source.highBits(sourceColumn), source.slot(sourceColumn));
        } else if (source.words != words || column.index() != sourceColumn.index()) {
            int byteCount = source.bytesLength(sourceColumn.offset());
            int start = reserve(column, byteCount); // First, since it may move a source in this very row.
            copyIn(start, source, (int) source.slot(sourceColumn), byteCount);
        }
    }

    /** Gives a variable-length column room, and returns where in {@link #buffer} its bytes go. */
    public final int reserve(Column column, long byteCount) {
        if (has(column) || length + byteCount > roomBytes) {
            prepare(column, byteCount);
        }
        int start = length;
        length = start + (int) byteCount;
        putSlot(column, byteCount << 32 | start);
        return start - fixedBytes;
    }

    private void prepare(Column column, long byteCount) {
        if (length - bytesLength(column.offset()) + byteCount > maxBytes) {
            throw new BadRowException(
                    "field '" + column.name() + "' of " + byteCount + " bytes takes the row past its limit of "
                            + maxBytes + " bytes: shorten it, or raise the row limit");
        }
        if (has(column)) {
            cutOut(column);
        }
        makeRoom(length + (int) byteCount);
    }

    /** Closes the gap that a replaced value would leave, so that a row that is filled again and again doesn't grow. */
    private void cutOut(Column column) {
        int start = (int) slot(column);
        int byteCount = bytesLength(column.offset());
        System.arraycopy(
                buffer.byteArray(),
                base + start + byteCount,
                buffer.byteArray(),
                base + start,
                length - start - byteCount);
        length -= byteCount;
        for (Column other : variableColumns) {
            if ((int) slot(other) > start) {
                words[other.offset() >> WORD_SHIFT] -= byteCount;
            }
        }
    }

    private void makeRoom(int rowLength) {
        int neededBytes = base + rowLength + SHORT_BYTES;
        if (neededBytes > array.length) {
            array = Arrays.copyOf(array, BitUtil.findNextPositivePowerOfTwo(neededBytes - SHORT_BYTES) + SHORT_BYTES);
            buffer = new UnsafeBuffer(array);
            roomBytes = Math.min(maxBytes, array.length - SHORT_BYTES - base);
        }
    }
}
