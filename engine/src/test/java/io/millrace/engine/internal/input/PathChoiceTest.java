package io.millrace.engine.internal.input;

import static io.millrace.engine.internal.input.PathChoice.BUSY_STRETCH_NS;
import static io.millrace.engine.internal.input.PathChoice.STRETCH_ROWS;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.operators.internal.Counter;
import io.millrace.ringbuffer.internal.RingReader;
import io.millrace.row.internal.FlatRow;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PathChoiceTest {
    private final RowPath shared = new Named("shared");
    private final RowPath specialized = new Named("specialized");
    private final Counter rows = new Counter();
    private long nowNs;
    private int readings;

    private record Named(String name) implements RowPath {
        @Override
        public void onRow(FlatRow row) {}

        @Override
        public int onRows(RingReader reader) {
            return 0;
        }
    }

    /** The system's timer may start anywhere, and wrap. */
    @ParameterizedTest
    @ValueSource(longs = {0, -5, Long.MIN_VALUE, Long.MAX_VALUE - 300_000_000})
    void turnsForGoodAfterOneBusyStretch(long originNs) {
        nowNs = originNs;
        PathChoice choice = startingWith(shared);

        assertThat(choice.path()).isSameAs(shared);
        assertThat(after(choice, STRETCH_ROWS, BUSY_STRETCH_NS)).isSameAs(shared);
        assertThat(after(choice, STRETCH_ROWS - 1, BUSY_STRETCH_NS - 1)).isSameAs(shared);
        assertThat(choice.isSpecialized()).isFalse();
        assertThat(after(choice, 1, 0)).isSameAs(specialized);
        assertThat(after(choice, STRETCH_ROWS, 100 * BUSY_STRETCH_NS)).isSameAs(specialized);
        assertThat(choice.isSpecialized()).isTrue();
    }

    @Test
    void rowsFromBeforeARestartMakeNoBusyStretch() {
        PathChoice choice = startingWith(shared);
        rows.restore(50L * STRETCH_ROWS);

        assertThat(choice.path()).isSameAs(shared);
        assertThat(after(choice, 1, 1)).isSameAs(shared);
    }

    @Test
    void readsTheClockOnceInAStretchAndNeverOnceItHasTurned() {
        PathChoice choice = startingWith(shared);
        choice.path();
        readings = 0;

        for (int i = 0; i < 64; i++) {
            after(choice, STRETCH_ROWS / 16, 1);
        }

        assertThat(readings).isEqualTo(1);
    }

    @Test
    void aJobWithNoWarmUpStaysSpecialized() {
        PathChoice choice = startingWith(specialized);

        assertThat(choice.isSpecialized()).isTrue();
        assertThat(after(choice, STRETCH_ROWS, 100 * BUSY_STRETCH_NS)).isSameAs(specialized);
    }

    private PathChoice startingWith(RowPath first) {
        return new PathChoice(first, specialized, rows, () -> {
            readings++;
            return nowNs;
        });
    }

    private RowPath after(PathChoice choice, int moreRows, long lengthNs) {
        rows.add(moreRows);
        nowNs += lengthNs;
        return choice.path();
    }
}
