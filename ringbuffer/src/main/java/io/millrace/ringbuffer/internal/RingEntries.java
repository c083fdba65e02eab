package io.millrace.ringbuffer.internal;

import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.LongWords;
import io.millrace.row.internal.RowBytes;
import org.agrona.BitUtil;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The layout of an entry, the unit that rings carry. The ring's users define what kinds, channels and values mean.
 * The buffer must wrap a whole array.
 *
 * <pre>
 *  0            4        5           8               16
 *  | row length | kind:8 | channel:24 | value: 64 bits | row bytes, padded to 8 |
 * </pre>
 */
public final class RingEntries {
    public static final int HEADER_BYTES = 16;

    private static final int VALUE_OFFSET = 8;
    private static final int KIND_SHIFT = 32;
    private static final int CHANNEL_SHIFT = 40;

    private RingEntries() {}

    /** The bytes that an entry takes. */
    public static int sizeBytes(int rowLength) {
        return HEADER_BYTES + BitUtil.align(rowLength, Long.BYTES);
    }

    static int sizeBytes(@Nullable RowBytes row) {
        return sizeBytes(row == null ? 0 : row.length());
    }

    static void write(UnsafeBuffer target, int offset, int kind, int channel, long value, @Nullable RowBytes row) {
        int rowLength = row == null ? 0 : row.length();
        LongWords.put(
                target.byteArray(), offset, (long) channel << CHANNEL_SHIFT | (long) kind << KIND_SHIFT | rowLength);
        LongWords.put(target.byteArray(), offset + VALUE_OFFSET, value);
        if (row != null) {
            row.storeInArray(target, offset + HEADER_BYTES);
        }
    }

    public static int rowLength(UnsafeBuffer bytes, int offset) {
        return (int) head(bytes, offset);
    }

    public static int kind(UnsafeBuffer bytes, int offset) {
        return kindOf(head(bytes, offset));
    }

    public static int channel(UnsafeBuffer bytes, int offset) {
        return channelOf(head(bytes, offset));
    }

    public static long value(UnsafeBuffer bytes, int offset) {
        return LongWords.get(bytes.byteArray(), offset + VALUE_OFFSET);
    }

    /** Points a view at the entry's row, and returns it. */
    public static FlatRow row(UnsafeBuffer bytes, int offset, FlatRow view) {
        view.wrapArray(bytes, offset + HEADER_BYTES, rowLength(bytes, offset));
        return view;
    }

    /** The entry's first word: its row length, kind and channel. */
    static long head(UnsafeBuffer bytes, int offset) {
        return LongWords.get(bytes.byteArray(), offset);
    }

    static int kindOf(long head) {
        return (int) (head >>> KIND_SHIFT) & 0xFF;
    }

    static int channelOf(long head) {
        return (int) (head >>> CHANNEL_SHIFT);
    }

    static boolean areAlike(long head, long otherHead) {
        return (head ^ otherHead) >>> KIND_SHIFT == 0;
    }
}
