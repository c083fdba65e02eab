package io.millrace.ringbuffer.internal;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PollPacerTest {
    private long nowNs;

    /** Each reading of the clock takes 10 ns, so that a wait ends. */
    private final PollPacer pacer = new PollPacer(() -> nowNs += 10);

    /** Returns how long the reader waited before it looked. */
    private long look(long afterNs, long found) {
        nowNs += afterNs;
        long startNs = nowNs;
        pacer.beforeLook();
        long waitedNs = nowNs - startNs;
        pacer.afterLook(found);
        return waitedNs;
    }

    private void beginDenseStream() {
        for (int i = 0; i < 64; i++) {
            assertThat(look(90, 1)).isZero();
        }
    }

    @Test
    void aMillionRowsASecondNeverWait() {
        for (int i = 0; i < 1000; i++) {
            assertThat(look(500, 0) + look(500, 1)).isZero();
        }
    }

    @Test
    void aDenseStreamGathersUntilItSlowsDown() {
        beginDenseStream();

        assertThat(look(0, 100)).isBetween(8000L, 8020L);
        assertThat(look(0, 2)).isBetween(8000L, 8020L);
        assertThat(look(0, 1)).isZero();
    }

    @Test
    void aReaderThatIsBehindDoesNotWait() {
        beginDenseStream();
        look(0, 600);

        assertThat(look(0, 600)).isZero();
    }
}
