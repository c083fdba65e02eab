package io.millrace.state.internal.map;

import static io.millrace.state.internal.StateStore.NONE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import io.millrace.state.internal.KeyedHashes;
import io.millrace.state.internal.StateStore;
import java.util.Random;
import org.agrona.collections.Long2LongHashMap;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BytesKeyMapTest extends MapModelTest<BytesKeyMap> {
    @Override
    BytesKeyMap newMap(StateStore store, int valueBytes) {
        return new BytesKeyMap(store, valueBytes);
    }

    @Override
    long find(BytesKeyMap map, int id) {
        byte[] key = key(id);
        UnsafeBuffer padded = new UnsafeBuffer(new byte[key.length + 6]);
        padded.setMemory(0, padded.capacity(), (byte) id);
        padded.putBytes(3, key);
        return map.find(padded, 3, key.length);
    }

    @Override
    long findOrInsert(BytesKeyMap map, int id) {
        byte[] key = key(id);
        return map.findOrInsert(new UnsafeBuffer(key), 0, key.length);
    }

    @Override
    boolean remove(BytesKeyMap map, int id) {
        byte[] key = key(id);
        return map.remove(new UnsafeBuffer(key), 0, key.length);
    }

    @Override
    void assertKey(BytesKeyMap map, long address, int id) {
        assertArrayEquals(key(id), bytesAt(map.keyAddress(address), map.keyLength(address)));
    }

    @Test
    void everyLengthAndEveryByteOfAKeyCounts() {
        BytesKeyMap map = new BytesKeyMap(store, 8);
        UnsafeBuffer key = new UnsafeBuffer(new byte[70]);
        for (int length = 0; length <= 70; length++) {
            map.findOrInsert(key, 0, length);
            for (int i = 0; i < length; i++) {
                key.putByte(i, (byte) 0x80);
                map.findOrInsert(key, 0, length);
                key.putByte(i, (byte) 0);
            }
        }
        assertThat(map.size()).isEqualTo(71 * 72 / 2);
    }

    @ParameterizedTest(name = "length {0}, differing from byte {1}")
    @CsvSource({"3, 0", "7, 0", "7, 4", "8, 2", "20, 0", "20, 17", "100, 50"})
    void keysThatShareEveryIndexedHashBitStayApart(int length, int at) {
        Long2LongHashMap idsByHash = new Long2LongHashMap(-1);
        long second = -1;
        long first = -1;
        while (first == -1) {
            long hash = KeyedHashes.ofBytes(withThreeBytes(length, at, ++second), 0, length, store.hashSeed);
            first = idsByHash.put(hash >>> 28, second);
        }
        BytesKeyMap map = new BytesKeyMap(store, 8);
        long firstAddress = map.findOrInsert(withThreeBytes(length, at, first), 0, length);
        UnsafeBuffer secondKey = withThreeBytes(length, at, second);
        assertThat(map.find(secondKey, 0, length)).isEqualTo(NONE);
        long secondAddress = map.findOrInsert(secondKey, 0, length);
        assertThat(map.find(secondKey, 0, length)).isEqualTo(secondAddress).isNotEqualTo(firstAddress);
    }

    @Test
    void holdsKeysOfSeveralMegabytes() {
        byte[] bytes = new byte[3 << 20];
        new Random(1).nextBytes(bytes);
        UnsafeBuffer key = new UnsafeBuffer(bytes);
        BytesKeyMap map = new BytesKeyMap(store, 8);
        long whole = map.findOrInsert(key, 0, bytes.length);
        map.findOrInsert(key, 0, bytes.length - 1);
        assertThat(map.remove(key, 0, bytes.length - 1)).isTrue();
        assertThat(map.find(key, 0, bytes.length)).isEqualTo(whole);
        assertArrayEquals(bytes, bytesAt(map.keyAddress(whole), map.keyLength(whole)));
        map.clear();
        assertThat(store.liveBytes()).isZero();
    }

    @Test
    void aKeyOutsideItsBufferIsRefusedBeforeAnythingChanges() {
        BytesKeyMap map = new BytesKeyMap(store, 8);
        UnsafeBuffer key = new UnsafeBuffer(new byte[10]);
        assertThatThrownBy(() -> map.findOrInsert(key, 0, -1)).hasMessageContaining("key of -1 bytes");
        assertThatThrownBy(() -> map.findOrInsert(key, 5, 6)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> map.findOrInsert(key, 11, 0)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThat(map.size()).isZero();
    }

    private static UnsafeBuffer withThreeBytes(int length, int at, long id) {
        UnsafeBuffer key = new UnsafeBuffer(new byte[length]);
        key.putShort(at, (short) id);
        key.putByte(at + 2, (byte) (id >>> 16));
        return key;
    }

    /** Mostly short keys, with every fifth around the inline limit and a few up to 700 bytes. */
    private static byte[] key(int id) {
        int prefix = id % 50 == 10 ? id / 50 % 700 : id % 5 == 0 ? 20 + id % 23 : id % 7;
        return id == 0 ? new byte[0] : ("é".repeat(prefix / 2) + "x".repeat(prefix % 2) + id).getBytes(UTF_8);
    }
}
