package io.millrace.state.internal.map;

import io.millrace.state.internal.KeyedHashes;
import io.millrace.state.internal.Memory;

/**
 * The hash of a {@link KeyTable}'s keys, in steps that generated code can call. Its high bits are the good ones. The
 * seed is secret, so that colliding keys cannot be worked out in advance. It is not cryptographic.
 *
 * <p>A key of no words hashes to 0, and one of a single word by {@link #ofWord}. Any other goes from {@link #start}
 * through {@link #mix}, two words at a time with 0 after an odd one, to {@link #finish}.
 */
public final class KeyHash {
    private KeyHash() {}

    /** Fibonacci hashing, under which ids that count up hardly ever collide. */
    public static long ofWord(long word, long seed) {
        return (word ^ seed) * KeyedHashes.GOLDEN;
    }

    public static long start(long seed) {
        return Long.rotateLeft(seed, 29);
    }

    public static long mix(long state, long first, long second, long seed) {
        return KeyedHashes.fold(first ^ seed, second ^ state);
    }

    public static long finish(long state, int tag) {
        return (state + tag) * KeyedHashes.GOLDEN;
    }

    /** Hashes a short key whose words lie at this {@link Memory} pointer. */
    static long ofStored(int tag, long pointer, int count, long seed) {
        if (count < 2) {
            return count == 0 ? 0 : ofWord(Memory.getLong(pointer), seed);
        }
        long state = start(seed);
        for (int i = 0; i < count; i += 2) {
            long at = pointer + (long) i * Long.BYTES;
            state = mix(state, Memory.getLong(at), i + 1 < count ? Memory.getLong(at + Long.BYTES) : 0, seed);
        }
        return finish(state, tag);
    }
}
