package io.millrace.state.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import java.util.zip.CRC32C;
import org.agrona.DirectBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StateSnapshotTest extends StoreFixture {
    /** With one step to a snapshot, every write is the first to its page, so one that skips the barrier shows. */
    @ParameterizedTest(name = "seed {0}, {1} keys, {2} snapshots of {3} steps")
    @CsvSource({"1, 40, 400, 1", "2, 2000, 150, 40", "3, 60000, 12, 8000"})
    void noLaterOperationChangesASnapshotNorASnapshotAResult(long seed, int keys, int snapshots, int steps) {
        MixedOperations workload = new MixedOperations(store, seed, keys);
        try (StateStore other = new StateStore("never frozen", pool, 2)) {
            MixedOperations reference = new MixedOperations(other, seed, keys);
            for (int i = 0; i < snapshots; i++) {
                try (StateSnapshot snapshot = store.snapshot()) {
                    long checksum = checksum(snapshot);
                    workload.run(steps);
                    assertThat(checksum(snapshot)).isEqualTo(checksum);
                }
                reference.run(steps);
            }
            assertThat(workload.digest()).isEqualTo(reference.digest());
        }
        try (StateSnapshot snapshot = store.snapshot()) {
            long checksum = checksum(snapshot);
            workload.empty();
            workload.run(steps);
            store.close();
            pool.close();
            assertThat(checksum(snapshot)).isEqualTo(checksum);
        }
        assertThat(pool.reservedBytes()).isZero();
    }

    @Test
    void anotherThreadReadsAndReleasesWhileTheOwnerWorks() {
        MixedOperations workload = new MixedOperations(store, 1, 5000);
        for (int i = 0; i < 100; i++) {
            StateSnapshot snapshot = store.snapshot();
            long expected = checksum(snapshot);
            CompletableFuture<Long> seen = CompletableFuture.supplyAsync(() -> {
                try (snapshot) {
                    return checksum(snapshot);
                }
            });
            workload.run(500);
            assertThat(seen.join()).isEqualTo(expected);
        }
        store.close();
        assertThat(pool.usedBytes()).isZero();
    }

    @Test
    void onlyPagesWrittenWhileItIsOpenAreCopied() {
        long written = store.allocate(8);
        long untouched = store.allocate(16);
        store.putLong(written, 1);
        DirectBuffer earlierRead = store.read(written).bytes();
        try (StateSnapshot snapshot = store.snapshot()) {
            assertThat(pool.usedBytes()).isEqualTo(2 * PAGE_FOOTPRINT);
            store.putLong(written, 2);
            store.putLong(written, 3);
            assertThat(pool.usedBytes()).isEqualTo(3 * PAGE_FOOTPRINT);
            assertThat(snapshot.read(written).getLong(StateStore.offset(written)))
                    .isEqualTo(1);
            assertThat(earlierRead.getLong(StateStore.offset(written))).isEqualTo(3);
        }
        store.putLong(untouched, 4);
        assertThat(pool.usedBytes()).isEqualTo(2 * PAGE_FOOTPRINT);
    }

    @Test
    void copiesForASnapshotDoNotCountAgainstTheLimit() {
        PagePool small = new PagePool(4 * PAGE_FOOTPRINT);
        StateStore limited = new StateStore("limited", small, 1);
        long[] blocks = LongStream.range(0, 4)
                .map(unused -> limited.allocate(Page.BYTES))
                .toArray();
        try (StateSnapshot snapshot = limited.snapshot()) {
            long checksum = checksum(snapshot);
            Arrays.stream(blocks).forEach(block -> limited.putLong(block, 1));
            assertThat(small.usedBytes()).isEqualTo(8 * PAGE_FOOTPRINT);
            assertThatThrownBy(() -> limited.allocate(8)).isInstanceOf(StateLimitException.class);
            limited.close();
            small.close();
            assertThat(checksum(snapshot)).isEqualTo(checksum);
        }
        assertThat(small.reservedBytes()).isZero();
    }

    @Test
    void oneIsOpenAtATimeAndAClosedOneCannotBeRead() {
        long block = store.allocate(8);
        StateSnapshot snapshot = store.snapshot();
        assertThatThrownBy(store::snapshot).hasMessageContaining("has an open snapshot");
        snapshot.close();
        snapshot.close();
        assertThatThrownBy(() -> snapshot.read(block)).hasMessage("The snapshot is closed");
    }

    private static long checksum(StateSnapshot snapshot) {
        CRC32C crc = new CRC32C();
        byte[] bytes = new byte[0];
        for (int id = 0; id < snapshot.pageIdLimit(); id++) {
            DirectBuffer page = snapshot.page(id);
            if (page != null) {
                bytes = bytes.length < page.capacity() ? new byte[page.capacity()] : bytes;
                page.getBytes(0, bytes, 0, page.capacity());
                crc.update(bytes, 0, page.capacity());
            }
        }
        return crc.getValue();
    }
}
