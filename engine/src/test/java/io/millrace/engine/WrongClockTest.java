package io.millrace.engine;

import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** With default settings, one key's wrong clock costs no other key a row. */
class WrongClockTest {
    private static final long YEAR_SECONDS = 365 * 86_400;

    private final Pipeline pipeline = Pipeline.named("clocks");
    private final Collected honest = new Collected();

    WrongClockTest() {
        pipeline.input("in", Events.SCHEMA, Events.TIME)
                .keyBy("key")
                .window(tumbling(ofSeconds(10)))
                .aggregate(count().as("n"))
                .filter(row -> row.contentEquals(row.schema().stringField("key"), "a"))
                .to("out", honest);
    }

    @ParameterizedTest
    @CsvSource({"INLINE, 1740, 1800", "STAGED, 1740, 1800", "INLINE, 1500, 3", "STAGED, 1500, 1"})
    void aRowOrATerminalThatIsMinutesFastMakesNoneLate(Mode mode, int aheadSeconds, int everyRows) {
        StringBuilder events = new StringBuilder();
        int fastRows = 0;
        for (int second = 0; second < 1800; second++) {
            if (second >= 60 && (second - 60) % everyRows == 0) {
                events.append("fast@").append(second + aheadSeconds).append(' ');
                fastRows++;
            }
            events.append("a@").append(second).append(' ');
        }

        InputMetrics in = Events.run(pipeline, mode, events.toString().trim()).input("in");

        assertThat(honest.column("n")).hasSize(180).containsOnly(10L);
        assertThat(in.late()).isZero();
        assertThat(in.processed()).isEqualTo(1800 + fastRows);
        assertThat(in.early()).isEqualTo(fastRows);
        assertThat(in.firstEarly()).get().asString().startsWith("sequence 61, dated 1970-01-01T00:");
    }

    /** Its first row is trusted, as any so near is in a new feed. The watermark then waits for the others. */
    @ParameterizedTest
    @CsvSource({"INLINE, 180, 5", "STAGED, 290, 1", "INLINE, 100, 2"})
    void aTerminalThatIsFastFromTheStartDoesNotBlindTheOthersForGood(Mode mode, int aheadSeconds, int everyRows) {
        StringJoiner events = new StringJoiner(" ");
        for (int second = 0; second < 1800; second++) {
            events.add("a@" + second);
            if (second % everyRows == 0) {
                events.add("fast@" + (second + aheadSeconds));
            }
        }

        InputMetrics in = Events.run(pipeline, mode, events.toString()).input("in");

        assertThat(in.late()).isLessThan(aheadSeconds + 20L);
        assertThat(honest.lines()).contains("a 320 330 10").endsWith("a 1790 1800 10");
    }

    @Test
    void orderedRowsWithRealGapsAreAllInTheirWindows() {
        Random random = new Random(1);
        long[] gapsSeconds = {0, 1, 1, 1, 45, 60_000, 40 * 86_400};
        Map<Long, Long> counts = new TreeMap<>();
        StringJoiner events = new StringJoiner(" ");
        long second = 0;
        for (int row = 0; row < 2000; row++) {
            second += gapsSeconds[random.nextInt(random.nextInt(10) == 0 ? gapsSeconds.length : 4)];
            events.add("a@" + second);
            counts.merge(second / 10, 1L, Long::sum);
        }

        InputMetrics in = Events.run(pipeline, Mode.INLINE, events.toString()).input("in");

        assertThat(honest.column("n")).containsExactlyElementsOf(counts.values());
        assertThat(in.early()).isZero();
    }

    @Test
    void aRowAYearAheadAndItsRetryAreEarlyAlsoAcrossARestart(@TempDir Path journal) {
        JobOptions options = JobOptions.inline().journal(JournalOptions.in(journal));
        try (Job job = pipeline.start(options)) {
            Events.publish(job.publisher("in"), "a@1 a@2 b@" + YEAR_SECONDS + " b@" + YEAR_SECONDS);
        }
        try (Job job = pipeline.start(options)) {
            Events.publish(job.publisher("in"), "a@3 a@10");
            assertThat(job.metrics().input("in").early()).isEqualTo(2);
        }

        assertThat(honest.lines()).containsExactly("a 0 10 3");
        assertThat(Replay.of(journal).verify(pipeline).difference()).isEmpty();
    }
}
