package io.millrace.state.internal;

import java.lang.reflect.Field;
import sun.misc.Unsafe;

/**
 * Unchecked access to native memory, at one instruction each. An Agrona buffer may lie on the heap, so the JIT reloads
 * every field around each access to one, and a direct {@link java.nio.ByteBuffer} makes four checks per access.
 */
public final class Memory {
    // Called directly: method handles' bytecode would use up the JIT's inlining budget for a step.
    private static final Unsafe UNSAFE = find();

    private Memory() {}

    public static long getLong(long address) {
        return UNSAFE.getLong(address);
    }

    public static void putLong(long address, long value) {
        UNSAFE.putLong(address, value);
    }

    /** Writes a word into an array that the caller knows to have room. */
    public static void putLong(byte[] array, int offset, long value) {
        UNSAFE.putLong(array, (long) Unsafe.ARRAY_BYTE_BASE_OFFSET + offset, value);
    }

    /** Reads {@code count} words, at least two. Those are unrolled, since a loop costs more than a small row does. */
    public static void getWords(long address, long[] words, int count) {
        words[0] = getLong(address);
        words[1] = getLong(address + Long.BYTES);
        for (int word = 2; word < count; word++) {
            words[word] = getLong(address + (long) word * Long.BYTES);
        }
    }

    /** The reverse of {@link #getWords}. */
    public static void putWords(long address, long[] words, int count) {
        putLong(address, words[0]);
        putLong(address + Long.BYTES, words[1]);
        for (int word = 2; word < count; word++) {
            putLong(address + (long) word * Long.BYTES, words[word]);
        }
    }

    /** Copies bytes between two places, which may overlap. */
    public static void copy(long from, long to, int bytes) {
        UNSAFE.copyMemory(from, to, bytes);
    }

    public static double getDouble(long address) {
        return Double.longBitsToDouble(getLong(address));
    }

    public static void putDouble(long address, double value) {
        putLong(address, Double.doubleToRawLongBits(value));
    }

    public static int getInt(long address) {
        return UNSAFE.getInt(address);
    }

    public static void putInt(long address, int value) {
        UNSAFE.putInt(address, value);
    }

    private static Unsafe find() {
        try {
            Field instance = Unsafe.class.getDeclaredField("theUnsafe");
            instance.setAccessible(true);
            return (Unsafe) instance.get(null);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this JVM has no sun.misc.Unsafe, which Millrace's state needs", e);
        }
    }
}
