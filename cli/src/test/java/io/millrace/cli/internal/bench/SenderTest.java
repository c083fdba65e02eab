package io.millrace.cli.internal.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.row.FieldType;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.function.LongUnaryOperator;
import org.junit.jupiter.api.Test;

/** The clock moves by a nanosecond whenever the sender reads it, and by what each row is said to cost. */
class SenderTest {
    private static final long MILLION = 1_000_000;

    private long nowNs;
    private final Stopwatch stopwatch = new Stopwatch(() -> nowNs);

    @Test
    void aStallShowsInEveryRowThatItHeldUp() throws IOException {
        // Rows are due each 1,000 ns. The tenth takes 1,900, so the next starts 901 ns late, and ends at 1,001.
        BenchReport.Paced paced = sender(row -> row == 9 ? 1900 : 100).paced(MILLION, 100_000, Long.MAX_VALUE);
        assertThat(paced.wasSustained()).isTrue();
        assertThat(paced.latencyNs().getTotalCount()).isEqualTo(100);
        assertThat(paced.latencyNs().getValueAtPercentile(50)).isEqualTo(100);
        assertThat(paced.latencyNs().getCountAtValue(1001)).isEqualTo(1);
        assertThat(paced.latencyNs().getMaxValue()).isEqualTo(1900);
    }

    @Test
    void aRateThatIsTooHighEndsOnTimeAndIsNotSustained() throws IOException {
        BenchReport.Paced paced = sender(row -> 4000).paced(MILLION, MILLION, Long.MAX_VALUE);
        assertThat(paced.wasSustained()).isFalse();
        assertThat(paced.reachedRowsPerSecond()).isBetween(248_000.0, 250_000.0);
        assertThat(nowNs).isLessThan(1_200_000);
    }

    @Test
    void flatOutEndsAtItsRowsOrItsTime() throws IOException {
        LoadGenerator sender = sender(row -> 1000);
        assertThat(sender.flatOut(MILLION, 300).rows()).isEqualTo(300);
        assertThat(sender.flatOut(MILLION, MILLION).rows()).isEqualTo(1024);
    }

    /** Half of each row's cost is work that follows it, as firing does. */
    private LoadGenerator sender(LongUnaryOperator costNs) throws IOException {
        BenchTarget target = new BenchTarget() {
            @Override
            public void send(RecordedRows tape) {
                long halfNs = costNs.applyAsLong(stopwatch.rowsSeen()) / 2;
                nowNs += halfNs;
                stopwatch.onRow();
                nowNs += halfNs;
                stopwatch.onMoreWork();
            }

            @Override
            public void check() {}
        };
        return new LoadGenerator(
                TapeTest.tape(TapeTest.stream("t\n1\n", FieldType.BIGINT, TimeUnit.SECONDS)),
                target,
                stopwatch,
                () -> ++nowNs);
    }
}
