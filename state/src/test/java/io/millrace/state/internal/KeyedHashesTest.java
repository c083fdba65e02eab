package io.millrace.state.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.state.internal.map.IndexSegment;
import java.util.Arrays;
import java.util.function.LongUnaryOperator;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeyedHashesTest {
    private static final int KEYS = 1 << 14;
    private static final int BINS = 1 << 12;

    /** Besides plain strides: a Fibonacci number, the golden multiplier and its inverse, and the high bits alone. */
    @ParameterizedTest
    @ValueSource(
            longs = {
                1,
                -1,
                4096,
                1_000_000_000,
                1L << 32,
                (1L << 32) + 1,
                2_971_215_073L,
                0x9E3779B97F4A7C15L,
                0xF1DE83E19937733DL,
                1L << 50
            })
    void stridesSpreadLikeRandomKeys(long stride) {
        for (int seed = 0; seed < 200; seed++) {
            long expanded = KeyedHashes.expandSeed(seed);
            assertSpread(seed, i -> KeyedHashes.ofLong(i * stride, expanded));
        }
    }

    @ParameterizedTest(name = "length {0}, differing from byte {1}")
    @CsvSource({"2, 0", "3, 1", "6, 2", "8, 6", "16, 0", "16, 14", "17, 7", "40, 15", "40, 38", "200, 8"})
    void keysThatShareAllButTwoBytesSpreadLikeRandomKeys(int length, int at) {
        UnsafeBuffer key = new UnsafeBuffer(new byte[length]);
        for (int seed = 0; seed < 30; seed++) {
            long expanded = KeyedHashes.expandSeed(seed);
            assertSpread(seed, i -> {
                key.putShort(at, (short) i);
                return KeyedHashes.ofBytes(key, 0, length, expanded);
            });
        }
    }

    @Test
    void keysChosenToCollideUnderOneSeedSpreadUnderOthers() {
        long[] keys = new long[KEYS];
        long known = KeyedHashes.expandSeed(-1);
        for (int count = 0, key = 0; count < KEYS; key++) {
            if (KeyedHashes.ofLong(key, known) >>> 54 == 0) {
                keys[count++] = key;
            }
        }
        for (int seed = 0; seed < 200; seed++) {
            long expanded = KeyedHashes.expandSeed(seed);
            assertSpread(seed, i -> KeyedHashes.ofLong(keys[(int) i], expanded));
        }
    }

    /** A random key shares its bin with KEYS / BINS = 4 others on average. */
    private static void assertSpread(int seed, LongUnaryOperator hashOfKey) {
        long[] hashes = new long[KEYS];
        Arrays.setAll(hashes, hashOfKey::applyAsLong);
        for (int shift : new int[] {IndexSegment.BUCKET_SHIFT, IndexSegment.DIRECTORY_SHIFT, 28}) {
            int[] bins = new int[BINS];
            long pairs = 0;
            for (long hash : hashes) {
                pairs += bins[(int) (hash >>> shift) & (BINS - 1)]++;
            }
            assertThat(2.0 * pairs / KEYS)
                    .as("seed %d, bits from %d", seed, shift)
                    .isLessThan(6);
        }
    }
}
