package io.millrace.state.internal;

import static io.millrace.state.internal.StoreFixture.PAGE_FOOTPRINT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.state.internal.map.LongKeyMap;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class PagePoolTest {
    @Test
    void theLimitNamesTheOperatorTheAmountsAndTheMend() {
        PagePool pool = new PagePool(1_000_000);
        try (pool;
                StateStore store = new StateStore("candles", pool)) {
            store.allocate(8);
            assertThatThrownBy(() -> store.allocate(1 << 20))
                    .isInstanceOf(StateLimitException.class)
                    .hasMessage("The state of 'candles' needs 1048672 more bytes, but the job already holds 65632 of"
                            + " its state memory limit of 1000000 bytes. Raise the limit, or keep less state: fewer"
                            + " keys or shorter windows.");
        }
        assertThat(pool.reservedBytes()).isZero();
        assertThat(pool.usedBytes()).isZero();
    }

    @Test
    void idlePagesMakeWayForALargeBlock() {
        try (PagePool pool = new PagePool(17 * PAGE_FOOTPRINT);
                StateStore store = new StateStore("test", pool)) {
            long[] pages = new long[17];
            for (int i = 0; i < pages.length; i++) {
                pages[i] = store.allocate(Page.BYTES);
            }
            for (long page : pages) {
                store.free(page);
            }
            store.allocate(16 * Page.BYTES);
            assertThat(pool.reservedBytes()).isLessThanOrEqualTo(pool.limitBytes());
        }
    }

    @Test
    void closingReturnsTheMemoryButNoneThatAStoreStillHolds() {
        BufferPoolMXBean direct = ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                .filter(bean -> bean.getName().equals("direct"))
                .findFirst()
                .orElseThrow();
        PagePool pool = new PagePool(1 << 30);
        StateStore early = new StateStore("early", pool);
        StateStore late = new StateStore("late", pool);
        long block = late.allocate(8);
        early.allocate(8 << 20);
        LongKeyMap map = new LongKeyMap(early, 24);
        for (int key = 0; key < 100_000; key++) {
            map.findOrInsert(key);
        }
        long reserved = pool.reservedBytes();
        long before = direct.getMemoryUsed();
        early.close();
        pool.close();
        assertThat(pool.reservedBytes()).isEqualTo(PAGE_FOOTPRINT);
        late.putLong(block, 1);
        late.close();
        assertThat(reserved).isGreaterThan(12 << 20);
        assertThat(before - direct.getMemoryUsed()).isGreaterThanOrEqualTo(reserved);
    }

    @Test
    void storesOnTwoThreadsShareOnePool() {
        try (PagePool pool = new PagePool(1 << 30)) {
            CompletableFuture<Void> other = CompletableFuture.runAsync(() -> fillAndCheck(pool, 1));
            fillAndCheck(pool, 2);
            other.join();
            assertThat(pool.usedBytes()).isZero();
            assertThat(pool.reservedBytes()).isLessThanOrEqualTo(40 * PAGE_FOOTPRINT);
        }
    }

    @Test
    void aRefusalByTheJvmNamesItsFlag() throws Exception {
        Process child = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:MaxDirectMemorySize=4m",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Exhaust.class.getName())
                .redirectErrorStream(true)
                .start();
        assertThat(new String(child.getInputStream().readAllBytes(), UTF_8))
                .contains("'greedy' needs 8388704 more bytes", "Raise -XX:MaxDirectMemorySize", "left 0");
        assertThat(child.waitFor()).isZero();
    }

    private static void fillAndCheck(PagePool pool, long mark) {
        long[] pages = new long[20];
        for (int round = 0; round < 2000; round++) {
            try (StateStore store = new StateStore("test", pool)) {
                for (int i = 0; i < pages.length; i++) {
                    pages[i] = store.allocateUnzeroed(Page.BYTES);
                    store.putLong(pages[i], mark + 10 * i);
                }
                for (int i = 0; i < pages.length; i++) {
                    assertThat(store.getLong(pages[i])).isEqualTo(mark + 10 * i);
                }
            }
        }
    }

    /** Runs in a JVM with little direct memory. */
    static final class Exhaust {
        public static void main(String[] args) {
            PagePool pool = new PagePool(1 << 30);
            try (pool;
                    StateStore store = new StateStore("greedy", pool)) {
                store.free(store.allocate(3 << 20));
                // Fits only once the idle buffer is freed.
                store.allocate(2 << 20);
                store.allocate(8 << 20);
            } catch (StateLimitException e) {
                System.out.println(e.getMessage() + " left " + (pool.reservedBytes() + pool.usedBytes()));
            }
        }
    }
}
