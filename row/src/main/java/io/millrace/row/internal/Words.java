package io.millrace.row.internal;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Reads and writes longs in a byte array. Around each access to an Agrona buffer the JIT reloads every field, and here it doesn't. */
public final class Words {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

    private Words() {}

    public static long get(byte[] bytes, int offset) {
        return (long) LONGS.get(bytes, offset);
    }

    public static void put(byte[] bytes, int offset, long value) {
        LONGS.set(bytes, offset, value);
    }

    /** Reads at least two. Entering a loop costs more than a small row's few words do. */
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

    /** Copies at least two. */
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
