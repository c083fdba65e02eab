package io.millrace.state.internal.map;

import static io.millrace.state.internal.StateStore.NONE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.millrace.state.internal.KeyedHashes;
import io.millrace.state.internal.StateStore;
import org.agrona.collections.Long2LongHashMap;
import org.junit.jupiter.api.Test;

class LongKeyMapTest extends MapModelTest<LongKeyMap> {
    private static final int NULL_ID = 2;

    @Override
    LongKeyMap newMap(StateStore store, int valueBytes) {
        return new LongKeyMap(store, valueBytes);
    }

    @Override
    long find(LongKeyMap map, int id) {
        return id == NULL_ID ? map.findNullKey() : map.find(key(id));
    }

    @Override
    long findOrInsert(LongKeyMap map, int id) {
        return id == NULL_ID ? map.findOrInsertNullKey() : map.findOrInsert(key(id));
    }

    @Override
    boolean remove(LongKeyMap map, int id) {
        if (id != NULL_ID) {
            return map.remove(key(id));
        }
        long address = map.findNullKey();
        if (address != NONE) {
            map.removeAt(address);
        }
        return address != NONE;
    }

    @Override
    void assertKey(LongKeyMap map, long address, int id) {
        assertEquals(id == NULL_ID, map.isNullKey(address));
        assertEquals(id == NULL_ID ? 0 : key(id), map.keyAt(address));
    }

    @Test
    void keysThatShareEveryIndexedHashBitStayApart() {
        Long2LongHashMap keysByHash = new Long2LongHashMap(-1);
        long second = 0;
        long first;
        while ((first = keysByHash.put(KeyedHashes.ofLong(second, store.hashSeed) >>> 28, second)) == -1) {
            second++;
        }
        LongKeyMap map = new LongKeyMap(store, 8);
        long firstAddress = map.findOrInsert(first);
        assertThat(map.find(second)).isEqualTo(NONE);
        long secondAddress = map.findOrInsert(second);
        assertThat(map.find(second)).isEqualTo(secondAddress).isNotEqualTo(firstAddress);
        map.remove(second);
        assertThat(map.find(first)).isEqualTo(firstAddress);
    }

    @Test
    void keysCrowdedIntoOneBucketAreAllFound() {
        long[] keys = new long[600];
        for (int count = 0, key = 0; count < keys.length; key++) {
            if ((KeyedHashes.ofLong(key, store.hashSeed) >>> IndexSegment.BUCKET_SHIFT)
                    == IndexSegment.MAX_BUCKETS - 1) {
                keys[count++] = key;
            }
        }
        LongKeyMap map = new LongKeyMap(store, 8);
        for (long key : keys) {
            map.findOrInsert(key);
        }
        for (long key : keys) {
            assertThat(map.remove(key)).isTrue();
            assertThat(map.find(key)).isEqualTo(NONE);
        }
    }

    @Test
    void aKeyWithA24ByteValueNeverTakesMoreThan64Bytes() {
        LongKeyMap map = new LongKeyMap(store, 24);
        for (int key = 1; key <= 1_500_000; key++) {
            map.findOrInsert(key);
            if (key >= 500_000 && key % 10_000 == 0) {
                assertThat(pool.reservedBytes()).isLessThanOrEqualTo(64L * key);
            }
        }
    }

    private static long key(int id) {
        return switch (id) {
            case 0 -> 0;
            case 1 -> Long.MIN_VALUE;
            case 3 -> Long.MAX_VALUE;
            case 4 -> -1;
            default -> id % 2 == 0 ? id : (long) -id << 32;
        };
    }
}
