package io.millrace.state.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StateStoreTest extends StoreFixture {
    private record Block(long address, byte[] bytes) {}

    @ParameterizedTest(name = "seed {0}, blocks under 2^{1} bytes")
    @CsvSource({"1, 6, 30000", "2, 13, 10000", "3, 19, 1000"})
    void blocksStartZeroedAndKeepTheirBytes(long seed, int sizeBits, int steps) {
        Random random = new Random(seed);
        List<Block> model = new ArrayList<>();
        for (int allocatePercent : new int[] {90, 20, 70, 0}) {
            for (int step = 0; step < steps; step++) {
                if (random.nextInt(100) < allocatePercent) {
                    byte[] bytes = new byte[random.nextInt(2 << random.nextInt(sizeBits))];
                    long address = store.allocate(bytes.length);
                    assertEquals(0, address % 8);
                    assertArrayEquals(bytes, bytesAt(address, bytes.length));
                    random.nextBytes(bytes);
                    store.write(address).bytes().putBytes(StateStore.offset(address), bytes);
                    model.add(new Block(address, bytes));
                } else if (!model.isEmpty()) {
                    Collections.swap(model, random.nextInt(model.size()), model.size() - 1);
                    Block block = model.remove(model.size() - 1);
                    assertArrayEquals(block.bytes, bytesAt(block.address, block.bytes.length));
                    store.free(block.address);
                }
            }
            long asked = model.stream().mapToLong(block -> block.bytes.length).sum();
            assertThat(store.liveBytes()).isBetween(asked, asked + asked / 4 + 8L * model.size());
            assertThat(model.stream().map(Block::address))
                    .doesNotHaveDuplicates()
                    .doesNotContain(StateStore.NONE);
        }
        assertThat(model).isEmpty();
        assertThat(pool.usedBytes()).isLessThanOrEqualTo(SPARE_BYTES);
    }

    @Test
    void eachSizeGetsTheSmallestClassThatHoldsIt() {
        for (int sizeClass = 0; sizeClass < SizeClasses.COUNT; sizeClass++) {
            int bytes = SizeClasses.bytesOf(sizeClass);
            assertEquals(sizeClass, SizeClasses.classOf(bytes));
            assertEquals(sizeClass + 1, SizeClasses.classOf(bytes + 1));
        }
    }

    @Test
    void holdsABlockOfMoreThan64Megabytes() {
        int bytes = (64 << 20) + 8;
        long block = store.allocate(bytes);
        store.putLong(block + bytes - 8, 42);
        assertThat(store.read(block).getLong(StateStore.offset(block) + bytes - 8))
                .isEqualTo(42);
        store.free(block);
        assertThat(pool.usedBytes()).isZero();
    }

    @Test
    void freedSpaceServesOtherSizesAndOtherStores() {
        long[] blocks = new long[100_000];
        Arrays.setAll(blocks, i -> store.allocate(64));
        long reserved = pool.reservedBytes();
        Arrays.stream(blocks).forEach(store::free);
        try (StateStore other = new StateStore("other", pool)) {
            for (int i = 0; i < 5000; i++) {
                other.allocate(1024);
            }
        }
        assertThat(pool.reservedBytes()).isEqualTo(reserved);
    }

    @Test
    void hoveringAtAPageBoundaryLeavesThePoolAlone() {
        store.free(store.allocate(Page.BYTES));
        // A closed pool would refuse any request.
        pool.close();
        for (int i = 0; i < 100; i++) {
            store.free(store.allocate(8 << (i % 14)));
            assertThat(pool.usedBytes()).isEqualTo(PAGE_FOOTPRINT);
        }
    }

    @Test
    void aClosedStoreThrowsRatherThanTouchFreedMemory() {
        long block = store.allocate(8);
        var buffer = store.write(block);
        store.close();
        pool.close();
        assertThatThrownBy(() -> buffer.putLong(0, 1)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> store.getLong(block)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> store.putLong(block, 1)).hasMessage("The state of 'test' is closed");
        assertThatThrownBy(() -> store.allocate(8)).hasMessage("The state of 'test' is closed");
    }

    @Test
    void refusesImpossibleSizesAndTheAddressNone() {
        assertThatThrownBy(() -> store.allocate(-1)).hasMessageContainingAll("'test'", "-1 bytes");
        assertThatThrownBy(() -> store.allocate(Integer.MAX_VALUE)).hasMessageContaining("0 to 1073741824");
        assertThatThrownBy(() -> store.putLong(StateStore.NONE, 1)).hasMessageContaining("no block");
    }
}
