package io.millrace.state.internal.collection;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.StoreFixture;
import org.junit.jupiter.api.Test;

class BlobsTest extends StoreFixture {
    private final long holder = store.allocate(Blobs.HOLDER_BYTES);

    @Test
    void anEmptyBlobDiffersFromNone() {
        assertThat(Blobs.isSet(store, holder)).isFalse();
        setBlob(holder, new byte[0]);
        assertThat(Blobs.isSet(store, holder)).isTrue();
        assertThat(blob(holder)).isEmpty();
        Blobs.clear(store, holder);
        Blobs.clear(store, holder);
        assertThat(Blobs.address(store, holder)).isEqualTo(StateStore.NONE);
        assertThat(store.liveBytes()).isEqualTo(Blobs.HOLDER_BYTES);
    }

    @Test
    void keepsItsBlockWhileHalfOfItIsUsed() {
        setBlob(holder, new byte[1000]);
        long address = Blobs.address(store, holder);
        setBlob(holder, new byte[600]);
        setBlob(holder, new byte[1016]);
        assertThat(Blobs.address(store, holder)).isEqualTo(address);
        setBlob(holder, new byte[100]);
        assertThat(store.liveBytes()).isLessThan(200);
    }

    @Test
    void canBeSetToAPartOfItself() {
        byte[] bytes = new byte[200];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) i;
        }
        setBlob(holder, bytes);
        for (int length : new int[] {190, 3}) {
            long address = Blobs.address(store, holder);
            Blobs.set(store, holder, store.read(address).bytes(), StateStore.offset(address) + 10, length);
        }
        assertThat(blob(holder)).containsExactly(20, 21, 22);
    }

    @Test
    void aGrowingBlobDoesNotLeaveABufferOfEachSizeBehind() {
        for (int length = 100_000; length < 16 << 20; length += length / 8) {
            setBlob(holder, new byte[length]);
        }
        assertThat(pool.reservedBytes()).isLessThan(72 << 20);
    }
}
