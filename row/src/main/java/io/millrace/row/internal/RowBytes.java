package io.millrace.row.internal;

import io.millrace.row.BadRowException;
import io.millrace.row.Schema;
import java.util.Arrays;
import org.agrona.BitUtil;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * A row's bytes, laid out as {@link Column} draws them, and unchecked access to them. Operators and generated code come
 * this way: they resolved their columns against the row's schema when the pipeline was built.
 *
 * <p>A row either owns a heap buffer that grows on demand, or is a view of someone else's bytes.
 */
public abstract class RowBytes {
    /** No row limit can be set higher. */
    public static final int MAX_BYTES = 64 << 20;

    public static final int DEFAULT_MAX_BYTES = 1 << 20;

    private static final int FIRST_VARIABLE_BYTES = 128;

    private final Schema schema;
    private final int fixedBytes;
    private final int maxBytes;
    private UnsafeBuffer buffer;
    private int base;
    private int length;

    RowBytes(Schema schema, int maxBytes, int capacityBytes) {
        this.schema = schema;
        this.fixedBytes = Column.fixedBytes(schema);
        this.maxBytes = maxBytes;
        this.buffer = new UnsafeBuffer(new byte[capacityBytes]);
        this.length = fixedBytes;
    }

    static int firstCapacityBytes(Schema schema) {
        return Column.fixedBytes(schema) + FIRST_VARIABLE_BYTES;
    }

    public final Schema schema() {
        return schema;
    }

    /** The buffer that holds the row. A write to the variable part may replace it. */
    public final UnsafeBuffer buffer() {
        return buffer;
    }

    /** Where the row starts in {@link #buffer}. */
    public final int base() {
        return base;
    }

    public final int length() {
        return length;
    }

    /** Points a view at a row's bytes. */
    @SuppressWarnings("ReferenceEquality")
    public final void wrap(UnsafeBuffer bytes, int offset, int rowLength) {
        if (buffer != bytes) { // Storing a reference costs a collector barrier.
            buffer = bytes;
        }
        base = offset;
        length = rowLength;
    }

    /** Replaces this row's content with the bytes of a row of the same schema. */
    public final void load(DirectBuffer bytes, int offset, int rowLength) {
        if (rowLength > buffer.capacity()) {
            grow(rowLength);
        }
        buffer.putBytes(0, bytes, offset, rowLength);
        length = rowLength;
    }

    public final void load(RowBytes row) {
        load(row.buffer, row.base, row.length);
    }

    /** Sets every field to NULL. */
    public final void reset() {
        UnsafeBuffer bytes = buffer;
        for (int at = fixedBytes - Long.BYTES; at >= 0; at -= Long.BYTES) {
            bytes.putLong(at, 0);
        }
        length = fixedBytes;
    }

    /** The eight bytes at an offset from the row's start: a presence word or a slot. */
    public final long longAt(int offset) {
        return buffer.getLong(base + offset);
    }

    public final double doubleAt(int offset) {
        return buffer.getDouble(base + offset);
    }

    public final boolean has(Column column) {
        return (longAt(column.presenceOffset()) & column.presenceMask()) != 0;
    }

    public final long slot(Column column) {
        return longAt(column.offset());
    }

    /** The high 64 bits of any DECIMAL or BIGINT, whose low bits are {@link #slot}. */
    public final long highBits(Column column) {
        return column.isWide() ? longAt(column.offset() + Long.BYTES) : slot(column) >> 63;
    }

    /** Where in {@link #buffer} the value of the variable-length slot at this offset starts. */
    public final int bytesStart(int slotOffset) {
        return base + (int) longAt(slotOffset);
    }

    public final int bytesLength(int slotOffset) {
        return (int) (longAt(slotOffset) >>> 32);
    }

    /** Writes a slot and marks its field present. */
    public final void putSlot(int offset, int presenceOffset, long presenceMask, long bits) {
        UnsafeBuffer bytes = buffer;
        bytes.putLong(offset, bits);
        bytes.putLong(presenceOffset, bytes.getLong(presenceOffset) | presenceMask);
    }

    public final void putSlot(Column column, long bits) {
        putSlot(column.offset(), column.presenceOffset(), column.presenceMask(), bits);
    }

    /** Writes a DECIMAL of either width, which the caller knows to fit. */
    public final void putDecimal(Column column, long high, long low) {
        putSlot(column, low);
        if (column.isWide()) {
            buffer.putLong(column.offset() + Long.BYTES, high);
        }
    }

    public final void putNull(Column column) {
        putDecimal(column, 0, 0);
        buffer.putLong(column.presenceOffset(), longAt(column.presenceOffset()) & ~column.presenceMask());
    }

    public final void putBytes(Column column, DirectBuffer source, int offset, int byteCount) {
        int start = reserve(column, byteCount);
        buffer.putBytes(start, source, offset, byteCount);
    }

    /** Copies a value or NULL between columns of one type. */
    public final void putFrom(Column column, RowBytes source, Column sourceColumn) {
        if (!source.has(sourceColumn)) {
            putNull(column);
        } else if (column.isVariable()) {
            int slotOffset = sourceColumn.offset();
            putBytes(column, source.buffer, source.bytesStart(slotOffset), source.bytesLength(slotOffset));
        } else {
            putDecimal(column, source.highBits(sourceColumn), source.slot(sourceColumn));
        }
    }

    /** Gives a variable-length column room, and returns where in {@link #buffer} its bytes go. */
    public final int reserve(Column column, long byteCount) {
        int start = length;
        if (start + byteCount > maxBytes) {
            throw new BadRowException(
                    "field '" + column.name() + "' of " + byteCount + " bytes takes the row past its limit of "
                            + maxBytes + " bytes: shorten it, or raise the row limit");
        }
        int end = start + (int) byteCount;
        if (end > buffer.capacity()) {
            grow(end);
        }
        length = end;
        putSlot(column, byteCount << 32 | start);
        return start;
    }

    private void grow(int neededBytes) {
        buffer = new UnsafeBuffer(Arrays.copyOf(buffer.byteArray(), BitUtil.findNextPositivePowerOfTwo(neededBytes)));
    }
}
