package io.millrace.engine;

import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The bound on disorder of a live input that states none. */
class LearntDisorderTest {
    private final Collected counts = new Collected();

    private Pipeline counting(EventTime time, UnaryOperator<WindowedStream> setting) {
        Pipeline pipeline = Pipeline.named("counts");
        setting.apply(pipeline.input("in", Events.SCHEMA, time).keyBy("key").window(tumbling(ofSeconds(10))))
                .aggregate(count().as("n"))
                .to("out", counts);
        return pipeline;
    }

    private Pipeline counting() {
        return counting(Events.TIME, window -> window);
    }

    private static String seconds(long from, long to) {
        return LongStream.range(from, to).mapToObj(second -> "a@" + second).collect(Collectors.joining(" "));
    }

    private static Duration boundAfter(Job job, String events) {
        Events.publish(job.publisher("in"), events);
        return job.metrics().input("in").outOfOrderness();
    }

    @ParameterizedTest
    @EnumSource
    void disorderThatWasSeenOnceLosesNoRowAfterwards(Mode mode) {
        InputMetrics in =
                Events.run(counting(), mode, "a@1 a@5 a@2 a@14 a@9 a@20").input("in");

        assertThat(counts.lines()).containsExactly("a 0 10 4", "a 10 20 1", "a 20 30 1");
        assertThat(in.late()).isZero();
        assertThat(in.outOfOrderness()).isEqualTo(ofSeconds(10));
    }

    @ParameterizedTest
    @CsvSource({
        "a@100 a@100 a@101 a@200, 0",
        "a@5 a@2, 6",
        "a@100 a@101 a@97 a@100, 8",
        "a@100 a@101 a@61, 60",
        "a@100 a@101 a@40, 0",
        "a@100 a@101 b@9000 a@102, 0"
    })
    void itIsTwiceTheWorstUpToAMinute(String events, long boundSeconds) {
        try (Job job = counting().start(JobOptions.inline())) {
            assertThat(boundAfter(job, events)).isEqualTo(ofSeconds(boundSeconds));
        }
    }

    @Test
    void itHalvesAfterEachTenMinutesThatHadLess() {
        try (Job job = counting().start(JobOptions.inline())) {
            assertThat(boundAfter(job, "a@9 a@10 a@2 " + seconds(11, 1210))).isEqualTo(ofSeconds(16));
            assertThat(boundAfter(job, seconds(1210, 1810))).isEqualTo(ofSeconds(8));
            assertThat(boundAfter(job, "a@1806 " + seconds(1810, 2410))).isEqualTo(ofSeconds(6));
            assertThat(boundAfter(job, seconds(2410, 12_000))).isZero();
        }
    }

    @ParameterizedTest
    @CsvSource({"bound", "lateness", "output"})
    void whoeverDealsWithLateRowsGetsABoundOfZero(String stated) {
        Pipeline pipeline = counting(
                stated.equals("bound") ? Events.TIME.outOfOrderBy(ZERO) : Events.TIME, window -> switch (stated) {
                    case "lateness" -> window.allowedLateness(ofSeconds(1));
                    case "output" -> window.lateRowsTo(row -> {});
                    default -> window;
                });
        InputMetrics in =
                Events.run(pipeline, Mode.INLINE, "a@1 a@5 a@2 a@14 a@9").input("in");

        assertThat(in.late()).isOne();
        assertThat(in.outOfOrderness()).isZero();
    }

    @Test
    void itOutlivesARestart(@TempDir Path journal) {
        JobOptions options = JobOptions.inline().journal(JournalOptions.in(journal));
        try (Job job = counting().start(options)) {
            Events.publish(job.publisher("in"), "a@1 a@5 a@2");
        }
        try (Job job = counting().start(options)) {
            Events.publish(job.publisher("in"), "a@14 a@9 a@20");
        }

        assertThat(counts.lines()).containsExactly("a 0 10 4");
        assertThat(Replay.of(journal).verify(counting()).difference()).isEmpty();
    }

    @Test
    void aBoundThatIsStatedAtARestartTakesOver(@TempDir Path journal) {
        JobOptions options = JobOptions.inline().journal(JournalOptions.in(journal));
        try (Job job = counting().start(options)) {
            Events.publish(job.publisher("in"), "a@1 a@5 a@2");
        }
        try (Job job = counting(Events.TIME.outOfOrderBy(ofSeconds(1)), window -> window)
                .start(options)) {
            Events.publish(job.publisher("in"), "a@11");
        }

        assertThat(counts.lines()).containsExactly("a 0 10 3");
    }

    @Test
    void aReplayNeedsNoLateOutputToRepeatARunThatHadOne(@TempDir Path journal) {
        Pipeline recorded = counting(Events.TIME, window -> window.lateRowsTo(row -> {}));
        try (Job job = recorded.start(JobOptions.inline().journal(JournalOptions.in(journal)))) {
            Events.publish(job.publisher("in"), "a@1 a@5 a@2 a@14 a@9 a@30 a@31");
        }

        assertThat(counts.lines()).containsExactly("a 0 10 3", "a 10 20 1");
        assertThat(Replay.of(journal).verify(counting()).difference()).isEmpty();
    }

    @Test
    void eachPartitionLearnsItsOwnAndTheGreatestIsShown() throws InterruptedException {
        ScriptedLogs logs = new ScriptedLogs("t", 2);
        Pipeline pipeline = Pipeline.named("counts");
        pipeline.input("in", logs, Events.TIME)
                .keyBy()
                .window(tumbling(ofSeconds(10)))
                .aggregate(count().as("n"))
                .to(counts);
        logs.rows(0, 1, 12, 30).rows(1, 1, 5, 2, 14, 9).end();
        Job job = pipeline.start(JobOptions.inline());
        job.awaitEnd();

        assertThat(counts.column("n")).containsExactly(5L, 2L, 1L);
        assertThat(job.metrics().input("in").outOfOrderness()).isEqualTo(ofSeconds(10));
    }
}
