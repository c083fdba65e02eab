package io.millrace.state.internal;

import org.agrona.DirectBuffer;

/**
 * Keyed hashes, whose high bits are the good ones. The secret seed enters every multiplication, so that colliding keys
 * cannot be worked out in advance. They are not cryptographic.
 */
public final class KeyedHashes {
    /** 2^64 divided by the golden ratio. */
    public static final long GOLDEN = 0x9E3779B97F4A7C15L;

    private KeyedHashes() {}

    /** Turns any seed, even 0 or 1, into an odd multiplier with well-mixed bits. */
    public static long expandSeed(long seed) {
        return ofLong(ofLong(seed, GOLDEN) + 1, GOLDEN) | 1;
    }

    /** A scramble that breaks up strides, then multiply-shift hashing with the seed as the multiplier. */
    public static long ofLong(long key, long seed) {
        return fold(key ^ seed, GOLDEN) * seed;
    }

    /**
     * Mixes a hash again. Under a fixed seed, consecutive keys hash at even strides and would crowd into a few buckets.
     */
    public static long stir(long hash) {
        long once = (hash ^ hash >>> 32) * GOLDEN;
        return (once ^ once >>> 29) * GOLDEN;
    }

    public static long ofBytes(DirectBuffer key, int offset, int length, long seed) {
        long state = seed * GOLDEN;
        long head = 0;
        long tail = 0;
        int end = offset + length;
        // The last two words overlap rather than read past the key.
        if (length >= Long.BYTES) {
            int at = offset;
            for (; end - at > 2 * Long.BYTES; at += 2 * Long.BYTES) {
                state += fold(key.getLong(at) ^ seed, key.getLong(at + Long.BYTES) ^ state);
            }
            head = key.getLong(Math.min(at, end - Long.BYTES));
            tail = key.getLong(end - Long.BYTES);
        } else if (length >= Integer.BYTES) {
            head = key.getInt(offset);
            tail = key.getInt(end - Integer.BYTES);
        } else if (length > 0) {
            head = ((long) key.getByte(offset) << 8) | (key.getByte(offset + length / 2) & 0xFF);
            tail = key.getByte(end - 1);
        }
        return ofLong(fold(head ^ seed, tail ^ state) + length, seed);
    }

    public static long fold(long a, long b) {
        return a * b ^ Math.multiplyHigh(a, b);
    }
}
