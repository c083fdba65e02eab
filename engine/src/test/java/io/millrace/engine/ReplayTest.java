package io.millrace.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.internal.durable.replay.ReplayPacer;
import io.millrace.engine.internal.durable.replay.SequenceRange;
import io.millrace.engine.internal.job.RunningJob;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.operators.Aggregates;
import io.millrace.row.LongField;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplayTest {
    private static final String EVENTS = "a@1=5 b@2=50 a@3=20 b@4=1 a@5=30 b@6=9";

    @TempDir
    Path journal;

    private final AtomicInteger calls = new AtomicInteger();
    private final List<String> seen = new ArrayList<>();

    private Pipeline alerts(long threshold) {
        Pipeline pipeline = Pipeline.named("alerts");
        RowStream totals = pipeline.input("in", Events.SCHEMA, Events.TIME)
                .peek(row -> calls.incrementAndGet())
                .keyBy("key")
                .aggregate(Aggregates.sum("value").as("total"))
                .named("totals");
        LongField total = totals.schema().longField("total");
        totals.filter(row -> row.get(total) > threshold).to("alerts", row -> {});
        return pipeline;
    }

    /** One event each minute from noon on, with a checkpoint after the third. */
    private void record(Pipeline pipeline) throws InterruptedException {
        AtomicLong nowNs = new AtomicLong(TimeUnit.HOURS.toNanos(12));
        try (Job job = RunningJob.start(
                pipeline.plan(
                        JobOptions.inline().journal(JournalOptions.in(journal).checkpointEvery(Duration.ofDays(1)))),
                new JobClock(nowNs::get))) {
            for (String event : EVENTS.split(" ", -1)) {
                Events.publish(job.publisher("in"), event);
                nowNs.addAndGet(TimeUnit.MINUTES.toNanos(1));
                if (job.acceptedSequence() == 3) {
                    job.checkpoint();
                }
            }
        }
        calls.set(0);
    }

    private Replay.Listener noting(String mark) {
        return (sink, row, delivery) -> seen.add(mark
                + delivery.sequence()
                + row.toMap().get("key")
                + row.toMap().get("total"));
    }

    @Test
    void aRangeStartsFromItsNearestCheckpoint() throws InterruptedException {
        record(alerts(24));
        ReplayResult result = Replay.of(journal).from(5).run(noting(""), alerts(24));
        assertThat(seen).containsExactly("5a55", "6b60");
        assertThat(calls).hasValue(3);
        assertThat(List.of(result.firstSequence(), result.lastSequence(), result.rows()))
                .containsExactly(5L, 6L, 2L);
    }

    @Test
    void timesAreThoseOfTheJournalOrOfTheRows() throws InterruptedException {
        record(alerts(0));
        Replay.of(journal)
                .from(Instant.parse("1970-01-01T12:01:00Z"))
                .until(Instant.parse("1970-01-01T12:02:59Z"))
                .run(noting(""), alerts(0));
        Replay.of(journal)
                .byEventTime()
                .from(Instant.ofEpochSecond(5))
                .until(Instant.ofEpochSecond(5))
                .run(noting(""), alerts(0));
        assertThat(seen).containsExactly("2b50", "3a25", "5a55");
        assertThatThrownBy(
                        () -> Replay.of(journal).until(Instant.ofEpochSecond(5)).run(noting(""), alerts(0)))
                .hasMessageContainingAll("holds sequences 1 to 6", "1970-01-01T12:05:00Z", "Replay.byEventTime");
    }

    @Test
    void aBackTestShowsWhatAnotherThresholdGainsAndLoses() throws InterruptedException {
        record(alerts(24));
        Replay.of(journal).diff(alerts(50), noting("+"), noting("-"), alerts(24));
        Replay.of(journal).diff(alerts(4), noting("+"), noting("-"), alerts(24));
        Replay.of(journal).from(4).backTest(alerts(51), noting(""));
        assertThat(seen).containsExactly("-2b50", "-3a25", "+1a5", "5a55", "6b60");
    }

    @ParameterizedTest
    @CsvSource({"4,at sequence 1", "25,at sequence 3", "51,at sequence 2", "99,at sequence 2"})
    void verifyingSaysWhereARunParts(long threshold, String where) throws InterruptedException {
        record(alerts(24));
        assertThat(Replay.of(journal).verify(alerts(24)).difference()).isEmpty();
        assertThat(Replay.of(journal).verify(alerts(threshold)).difference())
                .get()
                .asString()
                .contains("'alerts'")
                .containsPattern(where.replace("at sequence", "(at sequence|between sequences)"));
    }

    @Test
    void verifyingFindsRowsThatTheLiveRunNeverGaveAndALambdaThatReadsTheClock() throws InterruptedException {
        AtomicBoolean passes = new AtomicBoolean();
        Pipeline pipeline = Pipeline.named("clock");
        pipeline.input("in", Events.SCHEMA)
                .filter(row -> passes.get() && row.get(Events.VALUE) == 30)
                .map(Events.SCHEMA, (row, out) -> out.set(Events.VALUE, System.nanoTime()))
                .to(row -> {});
        record(pipeline);
        passes.set(true);
        assertThat(Replay.of(journal).verify(pipeline).difference())
                .get()
                .asString()
                .contains("at sequence 5, in row 1");
        try (Job job = pipeline.start(JobOptions.staged().journal(journal))) {
            Events.publish(job.publisher("in"), "a@7=1 a@8=30");
        }
        assertThat(Replay.of(journal).from(7).verify(pipeline).difference())
                .get()
                .asString()
                .contains("at sequence 8, in row 1");
    }

    @Test
    void stateIsShownAsItWasAfterAnEntry() throws InterruptedException {
        record(alerts(24));
        Replay.StateListener noting = (step, key, state) -> seen.add(step + key + state.rows());
        assertThat(Replay.of(journal).until(4).state(key -> true, noting, alerts(24)))
                .isEqualTo(4);
        Replay.of(journal).until(1).state(key -> key.containsValue("b"), noting, alerts(24));
        assertThat(seen)
                .containsExactly(
                        "totals{key=a}[{\"key\":\"a\",\"total\":25}]", "totals{key=b}[{\"key\":\"b\",\"total\":51}]");
    }

    @Test
    void aRunningJobsJournalIsReplayedAndLeftAsItIs() throws IOException {
        try (Job job = alerts(0).start(JobOptions.inline().journal(journal))) {
            Events.publish(job.publisher("in"), EVENTS);
            ReplayResult result = Replay.of(journal).verify(alerts(0));
            assertThat(List.of(result.rows(), result.uncheckedRows())).containsExactly(6L, 1L);
        }
        Map<Path, Integer> before = Disks.contentOf(journal);
        assertThat(Replay.of(journal).verify(alerts(0)).uncheckedRows()).isZero();
        assertThat(Disks.contentOf(journal)).isEqualTo(before);
    }

    @Test
    void pacingKeepsTheRecordedGapsFromTheRangesStart() {
        AtomicLong nowNs = new AtomicLong();
        ReplayPacer pace = new ReplayPacer(
                new SequenceRange(2, 4), 10, (sequence, last) -> {}, new JobClock(nowNs::get, nowNs::addAndGet));
        List<Long> playedMs = new ArrayList<>();
        long[] recordedSeconds = {0, 100, 105, 125};
        for (int i = 0; i < recordedSeconds.length; i++) {
            pace.before(i + 1, recordedSeconds[i] * Payment.SECOND_NS);
            playedMs.add(nowNs.get() / 1_000_000);
        }
        assertThat(playedMs).containsExactly(0L, 0L, 500L, 2500L);
    }

    @Test
    void verifyingARangeGoesOnToTheDigestThatCoversIt() {
        try (Job job = alerts(0).start(JobOptions.inline().journal(journal))) {
            Publisher in = job.publisher("in");
            RowBatch batch = in.newBatch(6);
            Stream.of(EVENTS.split(" ", -1)).forEach(event -> Events.fill(batch.add(), event));
            in.publish(batch);
        }
        ReplayResult result = Replay.of(journal).from(3).until(4).verify(alerts(0));
        assertThat(List.of(result.rows(), result.uncheckedRows())).containsExactly(2L, 0L);
        assertThat(Replay.of(journal).until(2).verify(alerts(5)).difference()).isPresent();
    }
}
