package io.millrace.state.internal;

import java.lang.reflect.Field;
import sun.misc.Unsafe;

/**
 * Unchecked access to native memory. An Agrona buffer may lie on the heap, so around each access to one the JIT reloads every field; a
 * direct {@link java.nio.ByteBuffer} makes four tests for each. These are one instruction.
 */
public final class Memory {
    // Named, and not reached through method handles, whose bytecode would use up what the JIT inlines into a step.
    private static final Unsafe UNSAFE = find();

    private Memory() {}

    public static long getLong(long address) {
        return UNSAFE.getLong(address);
    }

    public static void putLong(long address, long value) {
        UNSAFE.putLong(address, value);
    }

    /** Reads at least two words. Entering a loop costs more than a small row's few do. */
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
