package io.millrace.operators.internal.join;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.state.internal.PagePool;
import io.millrace.state.internal.StateStore;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the queue to a heap. */
class RowQueueTest {
    private record Entry(long timeNs, long order, long address) {}

    /** Some rows are too large for a chunk, and a few are far ahead. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 3, 50, 5000})
    void givesEntriesInOrderAndFreesThem(int lagNs) {
        Random random = new Random(lagNs);
        PriorityQueue<Entry> expected =
                new PriorityQueue<>(Comparator.comparingLong(Entry::timeNs).thenComparingLong(Entry::order));
        try (PagePool pool = new PagePool(1L << 28);
                StateStore store = new StateStore("queue", pool)) {
            RowQueue queue = new RowQueue(store, 7);
            for (int order = 0; order < 10_000; order++) {
                long timeNs = order / 3 - random.nextInt(lagNs + 1) + (random.nextInt(2000) == 0 ? 1_000_000 : 0);
                int bytes =
                        RowQueue.HEADER_BYTES + Long.BYTES * (1 + random.nextInt(random.nextInt(50) == 0 ? 600 : 8));
                long address = queue.add(timeNs, order, bytes);
                store.putLong(address + bytes - Long.BYTES, order);
                expected.add(new Entry(timeNs, order, address));
                if (random.nextInt(order % 4000 < 2000 ? 2 : 400) == 0) {
                    assertThat(queue.entries().count()).isEqualTo(expected.size());
                    drain(store, queue, expected, order / 3 + 8 - random.nextInt(3));
                }
            }
            drain(store, queue, expected, Long.MAX_VALUE);
            queue.release();
            assertThat(store.liveBytes()).isZero();
        }
    }

    @Test
    void rowsInOrderLieSideBySideAgainAfterOneThatIsFarAhead() {
        try (PagePool pool = new PagePool(1L << 28);
                StateStore store = new StateStore("queue", pool)) {
            RowQueue queue = new RowQueue(store, 0);
            queue.add(Long.MAX_VALUE - 1, 0, RowQueue.HEADER_BYTES);
            for (int i = 1; i <= 10_000; i++) {
                queue.add(i, i, RowQueue.HEADER_BYTES);
            }
            // A block and a node for each would take more than twice their bytes.
            assertThat(store.liveBytes()).isLessThan(10_000 * RowQueue.HEADER_BYTES * 3 / 2);
        }
    }

    private static void drain(StateStore store, RowQueue queue, PriorityQueue<Entry> expected, long closedNs) {
        while (!expected.isEmpty() && expected.peek().timeNs + 7 < closedNs) {
            Entry entry = expected.poll();
            assertThat(queue.isDueBefore(closedNs)).isTrue();
            assertThat(queue.first()).isEqualTo(entry.address);
            assertThat(store.getLong(entry.address + store.getInt(entry.address) - Long.BYTES))
                    .isEqualTo(entry.order);
            queue.removeFirst();
        }
        assertThat(queue.isDueBefore(closedNs)).isFalse();
    }
}
