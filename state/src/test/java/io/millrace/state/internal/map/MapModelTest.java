package io.millrace.state.internal.map;

import static io.millrace.state.internal.StateStore.NONE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.millrace.state.internal.Page;
import io.millrace.state.internal.PagePool;
import io.millrace.state.internal.StateLimitException;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.StoreFixture;
import io.millrace.state.internal.collection.Blobs;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What both maps must do, held to a LinkedHashMap. A subclass turns each id into a key of its own kind. */
public abstract class MapModelTest<M extends OffHeapMap> extends StoreFixture {
    private static final int NUMBER = 0;
    private static final int HOLDER = 8;

    private record Value(long address, long number, byte[] blob) {}

    abstract M newMap(StateStore store, int valueBytes);

    abstract long find(M map, int id);

    abstract long findOrInsert(M map, int id);

    abstract boolean remove(M map, int id);

    abstract void assertKey(M map, long address, int id);

    @ParameterizedTest(name = "seed {0}, {1} keys")
    @CsvSource({"1, 3", "2, 12", "3, 200", "4, 7000", "5, 50000"})
    void behavesLikeALinkedHashMap(long seed, int keys) {
        Random random = new Random(seed);
        M map = newMap(store, 16);
        Map<Integer, Value> model = new LinkedHashMap<>();
        boolean removed = false;
        for (int insertPercent : new int[] {100, 50, 2, 80, 0, 100, 30, 100}) {
            for (int step = 0; step < Math.max(2 * keys, 2000); step++) {
                int id = random.nextInt(keys);
                Value value = model.get(id);
                assertEquals(value == null ? NONE : value.address, find(map, id));
                if (random.nextInt(100) < insertPercent) {
                    model.put(id, update(map, id, value, random));
                } else if (value == null) {
                    assertEquals(false, remove(map, id));
                } else {
                    Blobs.clear(store, value.address + HOLDER);
                    if (random.nextBoolean()) {
                        map.removeAt(value.address);
                    } else {
                        assertEquals(true, remove(map, id));
                    }
                    model.remove(id);
                    removed = !model.isEmpty();
                }
                assertEquals(model.size(), map.size());
            }
            assertSameContent(map, model, !removed);
            if (insertPercent == 30) {
                clear(map);
                model.clear();
                removed = false;
            }
        }
        clear(map);
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3})
    void aClearedMapBehavesTheSameHoweverItsFillsVary(long seed) {
        Random random = new Random(seed);
        M map = newMap(store, 16);
        for (int keys : new int[] {40, 40, 70, 3000, 1, 100, 0, 5000, 5000, 20_000, 50, 64, 200, 33}) {
            Map<Integer, Value> model = new LinkedHashMap<>();
            for (int step = 0; step < 3 * keys; step++) {
                int id = random.nextInt(keys);
                Value value = model.get(id);
                assertEquals(value == null ? NONE : value.address, find(map, id));
                model.put(id, update(map, id, value, random));
            }
            assertEquals(model.size(), map.size());
            assertSameContent(map, model, true);
            addresses(map).forEach(address -> Blobs.clear(store, address + HOLDER));
            map.clear();
            assertThat(store.liveBytes()).isZero();
        }
    }

    @Test
    void orderAfterRemovalsDependsOnNeitherSeedNorAddresses() {
        List<List<Long>> orders = new ArrayList<>();
        for (int seed = 0; seed < 2; seed++) {
            try (StateStore other = new StateStore("other", pool, seed)) {
                M map = newMap(other, 8);
                Random random = new Random(7);
                for (int step = 0; step < 60_000; step++) {
                    int id = random.nextInt(12_000);
                    if (!remove(map, id)) {
                        other.putLong(findOrInsert(map, id), id);
                    }
                    if (seed == 1 && step % 500 == 0) {
                        other.allocate(128 << (step / 500 % 10));
                    }
                }
                orders.add(addresses(map).stream().map(other::getLong).toList());
            }
        }
        assertThat(orders.get(0)).hasSizeGreaterThan(5000).isEqualTo(orders.get(1));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 13, 300, 5000, OffHeapMap.MAX_VALUE_BYTES})
    void valuesOfAnySizeStartZeroedAndLeaveTheirKeysAlone(int valueBytes) {
        M map = newMap(store, valueBytes);
        for (int round = 0; round < 2; round++) {
            for (int id = 0; id < 100; id++) {
                long address = findOrInsert(map, id);
                assertArrayEquals(new byte[valueBytes], bytesAt(address, valueBytes));
                store.write(address).bytes().setMemory(StateStore.offset(address), valueBytes, (byte) -1);
            }
            List<Long> addresses = addresses(map);
            assertThat(addresses).hasSize(100);
            for (int id = 0; id < 100; id++) {
                assertKey(map, addresses.get(id), id);
            }
            map.clear();
        }
    }

    @Test
    void keysCanBeRemovedWhileWalking() {
        M map = newMap(store, 8);
        for (int id = 0; id < 20_000; id++) {
            findOrInsert(map, id);
        }
        int id = 0;
        for (long address = map.first(); address != NONE; id++) {
            long next = map.next(address);
            assertKey(map, address, id);
            map.removeAt(address);
            address = next;
        }
        assertThat(id).isEqualTo(20_000);
        assertThat(store.liveBytes()).isZero();
    }

    @Test
    void anEmptyMapHoldsNothingAndASmallOneLittle() {
        M map = newMap(store, 24);
        assertThat(find(map, 1)).isEqualTo(NONE);
        assertThat(map.first()).isEqualTo(NONE);
        assertThat(pool.reservedBytes()).isZero();
        findOrInsert(map, 1);
        assertThat(store.liveBytes()).isLessThan(256);
    }

    @Test
    void aMapThatShrinksGivesMostOfItsMemoryBack() {
        M map = newMap(store, 24);
        for (int id = 0; id < 200_000; id++) {
            findOrInsert(map, id);
        }
        for (int id = 100; id < 200_000; id++) {
            remove(map, id);
        }
        assertThat(store.liveBytes()).isLessThan(3 * Page.BYTES);
        for (int id = 0; id < 100; id++) {
            assertKey(map, find(map, id), id);
        }
    }

    @Test
    void reservedMemoryStaysFlatWhileKeysComeAndGo() {
        M map = newMap(store, 24);
        long afterSecondRound = 0;
        for (int id = 0; id < 800_000; id++) {
            findOrInsert(map, id);
            if (id >= 100_000) {
                remove(map, id - 100_000);
            }
            if (id == 200_000) {
                afterSecondRound = pool.reservedBytes();
            }
        }
        assertThat(pool.reservedBytes()).isLessThanOrEqualTo(afterSecondRound + afterSecondRound / 20);
    }

    @Test
    void meetingTheLimitAtAnyPointLeavesTheMapWhole() {
        for (int pages = 1; pages < 48; pages++) {
            try (PagePool small = new PagePool(pages * PAGE_FOOTPRINT);
                    StateStore limited = new StateStore("limited", small, pages)) {
                M map = newMap(limited, 24);
                assertThatThrownBy(() -> {
                            for (int id = 0; id < 1_000_000; id++) {
                                findOrInsert(map, id);
                            }
                        })
                        .isInstanceOf(StateLimitException.class);
                List<Long> addresses = addresses(map);
                for (int id = 0; id < map.size(); id++) {
                    assertEquals(addresses.get(id), find(map, id));
                }
                assertThat(find(map, map.size())).isEqualTo(NONE);
                map.clear();
                assertThat(limited.liveBytes()).isZero();
            }
        }
    }

    @Test
    void refusesAnotherMapsAddressAndAnOversizedValue() {
        M map = newMap(store, 8);
        findOrInsert(map, 1);
        long foreign = findOrInsert(newMap(store, 8), 1);
        assertThatThrownBy(() -> map.removeAt(foreign)).hasMessageContaining("has no value at");
        assertThat(map.size()).isOne();
        assertThatThrownBy(() -> newMap(store, 32_769)).hasMessageContainingAll("'test'", "32769", "32768");
    }

    private Value update(M map, int id, Value old, Random random) {
        long address = findOrInsert(map, id);
        assertEquals(old == null ? 0 : old.number, store.getLong(address + NUMBER));
        assertEquals(old != null, Blobs.isSet(store, address + HOLDER));
        Value value = new Value(address, random.nextLong(), new byte[random.nextInt(1 << random.nextInt(9))]);
        random.nextBytes(value.blob);
        store.putLong(address + NUMBER, value.number);
        setBlob(address + HOLDER, value.blob);
        return value;
    }

    private void assertSameContent(M map, Map<Integer, Value> model, boolean inOrder) {
        List<Long> expected = model.values().stream().map(Value::address).toList();
        if (inOrder) {
            assertEquals(expected, addresses(map));
        } else {
            assertEquals(
                    expected.stream().sorted().toList(),
                    addresses(map).stream().sorted().toList());
        }
        model.forEach((id, value) -> {
            assertKey(map, value.address, id);
            assertEquals(value.number, store.getLong(value.address + NUMBER));
            assertArrayEquals(value.blob, blob(value.address + HOLDER));
        });
    }

    private void clear(M map) {
        addresses(map).forEach(address -> Blobs.clear(store, address + HOLDER));
        map.clear();
        assertThat(store.liveBytes()).isZero();
        assertThat(pool.usedBytes()).isLessThanOrEqualTo(SPARE_BYTES);
    }

    static List<Long> addresses(OffHeapMap map) {
        List<Long> addresses = new ArrayList<>();
        for (long address = map.first(); address != NONE; address = map.next(address)) {
            addresses.add(address);
        }
        return addresses;
    }
}
