package io.millrace.row.internal;

import java.lang.reflect.Field;
import java.nio.ByteOrder;
import java.util.Objects;
import sun.misc.Unsafe;

/**
 * Moves text a word at a time. A loop over its characters ends after a number of turns that the processor can't foresee, which costs
 * as much as a key's look-up. Each write is checked here, and each read by the caller.
 */
final class ShortText {
    private static final long HIGH_BITS = 0x8080_8080_8080_8080L;
    private static final Unsafe UNSAFE;
    private static final long ARRAY = Unsafe.ARRAY_BYTE_BASE_OFFSET;

    /** Where a String has its bytes; 0 on a JVM that lays Strings out otherwise. */
    private static final long STRING_BYTES;

    static {
        try {
            Field instance = Unsafe.class.getDeclaredField("theUnsafe");
            instance.setAccessible(true);
            UNSAFE = (Unsafe) instance.get(null);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this JVM has no sun.misc.Unsafe, which Millrace's rows need", e);
        }
        long offset = 0;
        for (Field field : String.class.getDeclaredFields()) {
            if (field.getName().equals("value") && field.getType() == byte[].class) {
                offset = UNSAFE.objectFieldOffset(field);
            }
        }
        STRING_BYTES = ByteOrder.nativeOrder() == ByteOrder.LITTLE_ENDIAN ? offset : 0;
    }

    private ShortText() {}

    /** Whether an array has two words from this offset on. */
    static boolean hasTwoWords(byte[] bytes, int offset) {
        return offset >= 0 && offset <= bytes.length - RowBytes.SHORT_BYTES;
    }

    /** One of the words that {@link #hasTwoWords} has vouched for. */
    static long word(byte[] bytes, int offset, int index) {
        return UNSAFE.getLong(bytes, ARRAY + offset + (long) index * Long.BYTES);
    }

    static void putTwoWords(byte[] bytes, int offset, long first, long second) {
        long at = ARRAY + Objects.checkIndex(offset, bytes.length - RowBytes.SHORT_BYTES + 1);
        UNSAFE.putLong(bytes, at, first);
        UNSAFE.putLong(bytes, at + Long.BYTES, second);
    }

    /**
     * Copies text that is all ASCII, which is its own UTF-8, and says whether it was. The target has room for it and two words more, all
     * of which may be overwritten either way.
     */
    static boolean copyAscii(CharSequence text, int length, byte[] target, int offset) {
        if (STRING_BYTES > 0 && text instanceof String) {
            byte[] bytes = (byte[]) UNSAFE.getObject(text, STRING_BYTES);
            // Any other String has two bytes for each character.
            if (bytes.length == length && length > 0) {
                return length > RowBytes.SHORT_BYTES
                        ? copyLong(bytes, target, offset)
                        : copyShort(bytes, target, offset);
            }
        }
        return copyChars(text, length, target, offset);
    }

    private static boolean copyShort(byte[] bytes, byte[] target, int offset) {
        long last = lastWord(bytes);
        boolean isOneWord = bytes.length <= Long.BYTES;
        long first = isOneWord ? last : UNSAFE.getLong(bytes, ARRAY);
        putTwoWords(target, offset, first, last);
        return ((first | last) & HIGH_BITS) == 0;
    }

    private static boolean copyLong(byte[] bytes, byte[] target, int offset) {
        long seen = lastWord(bytes);
        int lastAt = (bytes.length - 1) & -Long.BYTES;
        Words.put(target, offset + lastAt, seen);
        for (int at = lastAt - Long.BYTES; at >= 0; at -= Long.BYTES) {
            long word = Words.get(bytes, at);
            seen |= word;
            Words.put(target, offset + at, word);
        }
        return (seen & HIGH_BITS) == 0;
    }

    /** The last one to eight bytes. It reads the word that ends with the array, which for a short one starts in the array's header. */
    private static long lastWord(byte[] bytes) {
        return UNSAFE.getLong(bytes, ARRAY + bytes.length - Long.BYTES) >>> (-bytes.length * Byte.SIZE);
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
}
