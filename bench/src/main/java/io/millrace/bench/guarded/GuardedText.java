package io.millrace.bench.guarded;

import static org.agrona.UnsafeAccess.UNSAFE;

import io.millrace.row.internal.LongWords;
import io.millrace.row.internal.Utf8;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.map.KeyHash;
import org.agrona.concurrent.UnsafeBuffer;

/** A row's text as UTF-8: up to 16 bytes in two words, and more in an array. It needs a little-endian JVM with compact Strings. */
@SuppressWarnings({"deprecation", "removal"}) // Only Unsafe reads a String a word at a time, as Millrace does.
public final class GuardedText {
    static final int SHORT_BYTES = 16;

    /** The tags after those of short texts, which are their lengths plus one. */
    static final int LONG = SHORT_BYTES + 2;

    static final int NULL = LONG + 1;

    private static final long HIGH_BITS = 0x8080_8080_8080_8080L;
    private static final long ARRAY = UNSAFE.arrayBaseOffset(byte[].class);
    private static final long STRING_BYTES;

    static {
        try {
            STRING_BYTES = UNSAFE.objectFieldOffset(String.class.getDeclaredField("value"));
        } catch (NoSuchFieldException e) {
            throw new LinkageError("this JVM's Strings have no array named value", e);
        }
    }

    int length;

    /** Of a long text, its hash and 0. */
    long first;

    long second;

    /** A long text, with zeros to the end of its last word. */
    byte[] bytes = new byte[64];

    private final UnsafeBuffer encoded = new UnsafeBuffer(bytes);

    public int byteLength() {
        return length;
    }

    /** Holds the text in its first {@link #byteLength} bytes, until the row changes. */
    public byte[] utf8() {
        if (length <= SHORT_BYTES) {
            LongWords.put(bytes, 0, first);
            LongWords.put(bytes, Long.BYTES, second);
        }
        return bytes;
    }

    /** Says whether the text is well formed. */
    boolean set(String text) {
        byte[] own = (byte[]) UNSAFE.getObject(text, STRING_BYTES);
        int count = own.length;
        if (count != text.length() || count == 0) {
            return encode(text);
        }
        // The word that ends with the array, which for a short one starts in the array's header.
        long last = UNSAFE.getLong(own, ARRAY + count - Long.BYTES) >>> (-count * Byte.SIZE);
        length = count;
        long seen = last;
        if (count <= Long.BYTES) {
            first = last;
            second = 0;
        } else if (count <= SHORT_BYTES) {
            first = UNSAFE.getLong(own, ARRAY);
            second = last;
            seen |= first;
        } else {
            seen |= setLong(own, last);
        }
        return (seen & HIGH_BITS) == 0 || encode(text);
    }

    void copy(GuardedText other) {
        length = other.length;
        first = other.first;
        second = other.second;
        bytes = other.bytes.clone();
    }

    /** Gives the field's tag, and makes the words of a NULL all alike. */
    int tag(boolean isPresent) {
        if (!isPresent) {
            length = 0;
            first = 0;
            second = 0;
            return NULL;
        }
        return length <= SHORT_BYTES ? length + 1 : LONG;
    }

    /** Whether two words of a slot, whose tag is this text's, stand for it. */
    boolean isAt(long key) {
        long other = Memory.getLong(key + Long.BYTES);
        return Memory.getLong(key) == first && (length <= SHORT_BYTES ? other == second : isSpilledAt(other));
    }

    /** Takes the text from two words of a slot. */
    void load(long key, int tag) {
        first = Memory.getLong(key);
        second = Memory.getLong(key + Long.BYTES);
        length = tag == NULL ? 0 : tag - 1;
        if (tag == LONG) {
            makeRoom((int) Memory.getLong(second));
            for (int at = 0; at < length; at += Long.BYTES) {
                LongWords.put(bytes, at, Memory.getLong(second + Long.BYTES + at));
            }
        }
    }

    private boolean isSpilledAt(long block) {
        if (Memory.getLong(block) != length) {
            return false;
        }
        long difference = 0;
        int at = 0;
        do {
            difference |= Memory.getLong(block + Long.BYTES + at) ^ UNSAFE.getLong(bytes, ARRAY + at);
            at += Long.BYTES;
        } while (at < length);
        return difference == 0;
    }

    /** Copies and hashes in one pass, and returns all bits that it saw. */
    private long setLong(byte[] from, long last) {
        makeRoom(length);
        byte[] to = bytes;
        long at = ARRAY + ((length - 1) & -Long.BYTES);
        UNSAFE.putLong(to, at, last);
        long hash = KeyHash.start(Table.SEED) + length;
        long seen = 0;
        for (at -= SHORT_BYTES; at >= ARRAY; at -= SHORT_BYTES) {
            long one = UNSAFE.getLong(from, at);
            long two = UNSAFE.getLong(from, at + Long.BYTES);
            UNSAFE.putLong(to, at, one);
            UNSAFE.putLong(to, at + Long.BYTES, two);
            seen |= one | two;
            hash = KeyHash.mix(hash, one, two, Table.SEED);
        }
        // The loop leaves the first word out where their number is odd.
        long head = UNSAFE.getLong(from, ARRAY);
        UNSAFE.putLong(to, ARRAY, head);
        first = KeyHash.mix(hash, head, last, Table.SEED);
        second = 0;
        return seen | head;
    }

    private boolean encode(String text) {
        long count = Utf8.length(text);
        if (count == Utf8.MALFORMED) {
            return false;
        }
        makeRoom(Math.toIntExact(count));
        encoded.wrap(bytes);
        Utf8.encode(text, encoded, 0);
        encoded.setMemory(length, SHORT_BYTES, (byte) 0);
        first = LongWords.get(bytes, 0);
        second = LongWords.get(bytes, Long.BYTES);
        if (length > SHORT_BYTES) {
            setLong(bytes, LongWords.get(bytes, (length - 1) & -Long.BYTES));
        }
        return true;
    }

    private void makeRoom(int byteCount) {
        length = byteCount;
        if (bytes.length - SHORT_BYTES < byteCount) {
            bytes = new byte[Math.multiplyExact(2, byteCount)];
        }
    }
}
