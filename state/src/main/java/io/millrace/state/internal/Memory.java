package io.millrace.state.internal;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/**
 * Unchecked access to native memory. An Agrona buffer may lie on the heap, so around each access to one the JIT reloads every field; a
 * direct {@link java.nio.ByteBuffer} makes four tests for each. These are one instruction.
 */
public final class Memory {
    // Handles, since the compiler warns of any use of the class by name. The JIT sees through them.
    private static final MethodHandle GET_LONG = find("getLong", long.class);
    private static final MethodHandle PUT_LONG = find("putLong", void.class, long.class);
    private static final MethodHandle GET_INT = find("getInt", int.class);
    private static final MethodHandle PUT_INT = find("putInt", void.class, int.class);

    private Memory() {}

    public static long getLong(long address) {
        try {
            return (long) GET_LONG.invokeExact(address);
        } catch (Throwable e) {
            throw new InternalError(e);
        }
    }

    public static void putLong(long address, long value) {
        try {
            PUT_LONG.invokeExact(address, value);
        } catch (Throwable e) {
            throw new InternalError(e);
        }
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
        try {
            return (int) GET_INT.invokeExact(address);
        } catch (Throwable e) {
            throw new InternalError(e);
        }
    }

    public static void putInt(long address, int value) {
        try {
            PUT_INT.invokeExact(address, value);
        } catch (Throwable e) {
            throw new InternalError(e);
        }
    }

    private static MethodHandle find(String name, Class<?> result, Class<?>... value) {
        try {
            Class<?> unsafe = Class.forName("sun.misc.Unsafe");
            java.lang.reflect.Field instance = unsafe.getDeclaredField("theUnsafe");
            instance.setAccessible(true);
            return MethodHandles.lookup()
                    .bind(instance.get(null), name, MethodType.methodType(result, long.class, value));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this JVM has no sun.misc.Unsafe." + name + ", which Millrace's state needs", e);
        }
    }
}
