package io.millrace.row.internal;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.agrona.DirectBuffer;

/**
 * Reads and writes longs in a byte array. Unlike an Agrona buffer, it doesn't make the JIT reload every field around
 * each access.
 */
public final class LongWords {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

    /** Two masks for each length from 0 to 16 bytes: the bits that it covers in the first word, and in the second. */
    private static final long[] MASKS = new long[2 * (RowBytes.SHORT_BYTES + 1)];

    static {
        for (int at = 0; at < MASKS.length; at++) {
            byte[] covered = new byte[Long.BYTES];
            Arrays.fill(covered, 0, Math.max(0, Math.min(Long.BYTES, at / 2 - at % 2 * Long.BYTES)), (byte) -1);
            MASKS[at] = get(covered, 0);
        }
    }

    private LongWords() {}

    /** The mask for word 0 or 1 of a value of up to 16 bytes. A table avoids an unpredictable branch on the length. */
    static long mask(long byteCount, int index) {
        return Unchecked.UNSAFE.getLong(
                MASKS, Unchecked.LONGS + byteCount * RowBytes.SHORT_BYTES + (long) index * Long.BYTES);
    }

    /** Zeroes what lies past the end of a value in its last word. */
    public static long trimLast(long word, int valueBytes) {
        return word & mask(((valueBytes - 1) & (Long.BYTES - 1)) + 1, 0);
    }

    /** The word at an offset, with zeros after its first {@code byteCount} bytes. */
    static long padded(DirectBuffer bytes, int offset, int byteCount) {
        if (offset <= bytes.capacity() - Long.BYTES) {
            return bytes.getLong(offset) & mask(Math.min(byteCount, Long.BYTES), 0);
        }
        long word = 0;
        for (int i = 0; i < Math.min(byteCount, bytes.capacity() - offset); i++) {
            word |= (bytes.getByte(offset + i) & 0xFFL) << (i * Byte.SIZE);
        }
        return ByteOrder.nativeOrder() == ByteOrder.LITTLE_ENDIAN ? word : Long.reverseBytes(word);
    }

    public static long get(byte[] bytes, int offset) {
        return (long) LONGS.get(bytes, offset);
    }

    public static void put(byte[] bytes, int offset, long value) {
        LONGS.set(bytes, offset, value);
    }

    /** Reads {@code count} words, at least two. It is unrolled, since a loop costs more than a small row's words do. */
    public static void load(byte[] bytes, int offset, long[] words, int count) {
        words[0] = get(bytes, offset);
        words[1] = get(bytes, offset + Long.BYTES);
        if (count > 2) {
            words[2] = get(bytes, offset + 2 * Long.BYTES);
        }
        if (count > 3) {
            words[3] = get(bytes, offset + 3 * Long.BYTES);
        }
        for (int word = 4; word < count; word++) {
            words[word] = get(bytes, offset + word * Long.BYTES);
        }
    }

    /** The reverse of {@link #load}. */
    static void store(long[] words, int count, byte[] bytes, int offset) {
        put(bytes, offset, words[0]);
        put(bytes, offset + Long.BYTES, words[1]);
        if (count > 2) {
            put(bytes, offset + 2 * Long.BYTES, words[2]);
        }
        if (count > 3) {
            put(bytes, offset + 3 * Long.BYTES, words[3]);
        }
        for (int word = 4; word < count; word++) {
            put(bytes, offset + word * Long.BYTES, words[word]);
        }
    }

    /** Copies {@code count} words, at least two. */
    static void copy(long[] from, long[] to, int count) {
        to[0] = from[0];
        to[1] = from[1];
        if (count > 2) {
            to[2] = from[2];
        }
        if (count > 3) {
            to[3] = from[3];
        }
        if (count > 4) {
            System.arraycopy(from, 4, to, 4, count - 4);
        }
    }
}
