package io.millrace.state.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TableProbeTest {
    private static final int KEYS = 1000;

    private final PagePool pool = new PagePool(1 << 26);
    private final StateStore store = new StateStore("probed", pool, 1);
    private final LongKeyMap map = new LongKeyMap(store, Long.BYTES);
    private final TableProbe probe = store.probe();

    @AfterEach
    void close() {
        store.close();
        pool.close();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, -1, 4096, 1L << 40, 832_040})
    void findsMostKeysWhateverTheirStrideAndNeverAWrongOne(long stride) {
        for (int fills = 0; fills < 8; fills++) {
            map.recycle();
            fill(stride);
        }
        probe.aimAt(map);
        int found = 0;
        for (long key = 0; key < 2 * KEYS; key++) {
            long address = find(key * stride);
            assertThat(address).isIn(StateStore.NONE, map.find(key * stride));
            found += address == StateStore.NONE ? 0 : 1;
        }
        assertThat(found).isGreaterThan(KEYS / 2);
    }

    @Test
    void forgetsItsMapAtASnapshotAndAtARecycle() {
        fill(1);
        map.recycle();
        fill(1);
        probe.aimAt(map);
        long address = find(7);
        Memory.putLong(probe.firstChoice(7, Long.BYTES), 70);
        try (StateSnapshot snapshot = store.snapshot()) {
            assertThat(find(7)).isEqualTo(StateStore.NONE);
            probe.aimAt(map);
            assertThat(find(7)).isEqualTo(address);
            Memory.putLong(probe.firstChoice(7, Long.BYTES), 71);
            assertThat(snapshot.read(address).getLong(StateStore.offset(address)))
                    .isEqualTo(70);
            assertThat(store.getLong(address)).isEqualTo(71);
        }
        map.recycle();
        assertThat(find(7)).isEqualTo(StateStore.NONE);
    }

    private void fill(long stride) {
        LongStream.range(0, KEYS).forEach(key -> map.findOrInsert(key * stride));
    }

    private long find(long key) {
        long pointer = probe.firstChoice(key, Long.BYTES);
        return probe.holds(pointer, key, Long.BYTES) ? probe.addressOf(pointer) : StateStore.NONE;
    }
}
