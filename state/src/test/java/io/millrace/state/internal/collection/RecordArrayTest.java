package io.millrace.state.internal.collection;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.state.internal.Memory;
import io.millrace.state.internal.Page;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateSnapshot;
import io.millrace.state.internal.StoreFixture;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RecordArrayTest extends StoreFixture {
    private static final int RECORD_BYTES = 24;
    private static final int RECORDS = 5000;

    private final RecordArray array = new RecordArray(store, RECORD_BYTES);

    @Test
    void recordsOnSeveralPagesLieApart() {
        fill(array, 0);

        assertThat(IntStream.range(0, RECORDS))
                .allMatch(i -> store.getLong(array.address(i)) == i && store.getLong(array.address(i) + 16) == -i);
    }

    @Test
    void itKeepsOnlyThePagesThatItsLengthNeeds() {
        fill(array, 0);

        array.truncate(2049);
        assertThat(store.liveBytes()).isEqualTo(2 * Page.BYTES);
        array.truncate(2048);
        assertThat(store.liveBytes()).isEqualTo(Page.BYTES);
        array.truncate(0);
        assertThat(store.liveBytes()).isZero();
    }

    @Test
    void aSnapshotIsSparedLaterWrites() throws IOException {
        fill(array, 0);
        long[] fields = SavedFields.save(array);
        ByteArrayOutputStream image = new ByteArrayOutputStream();
        try (StateSnapshot snapshot = store.snapshot()) {
            fill(array, 7);
            snapshot.writeTo(Channels.newChannel(image));
        }

        store.restore(Channels.newChannel(new ByteArrayInputStream(image.toByteArray())));
        RecordArray restored = new RecordArray(store, RECORD_BYTES);
        SavedFields.load(restored, fields);

        assertThat(IntStream.range(0, RECORDS)).allMatch(i -> Memory.getLong(restored.pointer(i)) == i);
    }

    private static void fill(RecordArray records, int first) {
        for (int i = 0; i < RECORDS; i++) {
            records.reserve(i + 1);
            Memory.putLong(records.pointer(i), first + i);
            Memory.putLong(records.pointer(i) + 16, -i);
        }
    }
}
