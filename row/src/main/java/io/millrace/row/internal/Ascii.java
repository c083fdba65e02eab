package io.millrace.row.internal;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.nio.ByteOrder;

/**
 * Copies text that is all ASCII, which is its own UTF-8, in one pass. A String's bytes are read where they lie, a word at a time:
 * a loop over {@code charAt} ends after a number of turns that the processor can't foresee, which costs as much as a key's look-up.
 */
final class Ascii {
    private static final long HIGH_BITS = 0x8080_8080_8080_8080L;

    // Handles, since the compiler warns of any use of Unsafe by name. The JIT sees through them.
    private static final MethodHandle GET_OBJECT;
    private static final MethodHandle GET_LONG;
    private static final long VALUE_OFFSET;
    private static final long ARRAY_OFFSET;

    static {
        try {
            Class<?> type = Class.forName("sun.misc.Unsafe");
            Field instance = type.getDeclaredField("theUnsafe");
            instance.setAccessible(true);
            Object unsafe = instance.get(null);
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            GET_OBJECT =
                    lookup.bind(unsafe, "getObject", MethodType.methodType(Object.class, Object.class, long.class));
            GET_LONG = lookup.bind(unsafe, "getLong", MethodType.methodType(long.class, Object.class, long.class));
            ARRAY_OFFSET = type.getField("ARRAY_BYTE_BASE_OFFSET").getInt(null);
            VALUE_OFFSET = valueOffset(type, unsafe);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this JVM has no sun.misc.Unsafe, which Millrace's rows need", e);
        }
    }

    private Ascii() {}

    /** Says whether the text was ASCII. The target has room for it and a word more, all of which may be overwritten either way. */
    static boolean copy(CharSequence text, int length, byte[] target, int offset) {
        if (VALUE_OFFSET > 0 && text instanceof String string) {
            byte[] bytes = bytesOf(string);
            // Any other String has two bytes for each character.
            if (bytes.length == length) {
                return copyWords(bytes, target, offset);
            }
        }
        return copyChars(text, length, target, offset);
    }

    private static boolean copyWords(byte[] bytes, byte[] target, int offset) {
        long seen = 0;
        int at = 0;
        for (; bytes.length - at > Long.BYTES; at += Long.BYTES) {
            long word = Words.get(bytes, at);
            seen |= word;
            Words.put(target, offset + at, word);
        }
        // The last word ends with the array. That of a short one starts in the array's header, which the shift drops.
        int surplusBits = (at + Long.BYTES - bytes.length) * Byte.SIZE;
        long last = bytes.length == 0 ? 0 : wordAt(bytes, bytes.length - Long.BYTES) >>> surplusBits;
        Words.put(target, offset + at, last);
        return ((seen | last) & HIGH_BITS) == 0;
    }

    private static boolean copyChars(CharSequence text, int length, byte[] target, int offset) {
        for (int i = 0; i < length; i++) {
            char next = text.charAt(i);
            if (next > Byte.MAX_VALUE) {
                return false;
            }
            target[offset + i] = (byte) next;
        }
        return true;
    }

    /** 0 on a JVM whose Strings are laid out otherwise. */
    private static long valueOffset(Class<?> type, Object unsafe) throws ReflectiveOperationException {
        for (Field field : String.class.getDeclaredFields()) {
            if (field.getName().equals("value")
                    && field.getType() == byte[].class
                    && ByteOrder.nativeOrder() == ByteOrder.LITTLE_ENDIAN) {
                return (long) type.getMethod("objectFieldOffset", Field.class).invoke(unsafe, field);
            }
        }
        return 0;
    }

    private static byte[] bytesOf(String text) {
        try {
            return (byte[]) (Object) GET_OBJECT.invokeExact((Object) text, VALUE_OFFSET);
        } catch (Throwable e) {
            throw new InternalError(e);
        }
    }

    private static long wordAt(byte[] bytes, int index) {
        try {
            return (long) GET_LONG.invokeExact((Object) bytes, ARRAY_OFFSET + index);
        } catch (Throwable e) {
            throw new InternalError(e);
        }
    }
}
