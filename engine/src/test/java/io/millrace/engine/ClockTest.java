package io.millrace.engine;

import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Aggregates.sum;
import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.internal.job.RunningJob;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.row.Row;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ClockTest {
    private static final EventTime IDLING = Events.TIME.idleAfter(ofSeconds(5));

    private final Pipeline pipeline = Pipeline.named("clock");

    private static void countBy10s(RowStream rows) {
        rows.window(tumbling(ofSeconds(10))).aggregate(count()).to(row -> {
            throw new AssertionError("the kit called a real sink");
        });
    }

    private static List<String> fired(TestJob job) {
        Collected out = new Collected();
        job.drain("sink").forEach(out::accept);
        return out.lines();
    }

    @Test
    void aQuietFeedClosesItsLastWindowOnce() {
        countBy10s(pipeline.input("in", Events.SCHEMA, IDLING));
        try (TestJob job = TestJob.startAt(pipeline, Instant.parse("2025-01-01T00:00:00Z"))) {
            job.send("in", Instant.ofEpochSecond(1), "a", 1);
            assertThat(fired(job.advanceClock(ofMillis(8999)))).isEmpty();
            assertThat(fired(job.advanceClock(ofMillis(1)))).containsExactly("0 10 1");
            assertThat(fired(job.advanceClock(ofSeconds(6)))).isEmpty();

            // The pause moved time by its own length, to 16, and not to today.
            Events.publish(job.publisher("in"), "a@9 a@12 a@20");
            assertThat(fired(job)).containsExactly("10 20 1");
            assertThat(job.metrics().input("in").late()).isOne();
        }
    }

    @Test
    void goingIdleDoesNotTrustAWildTime() {
        countBy10s(pipeline.input("in", Events.SCHEMA, IDLING));
        try (TestJob job = TestJob.start(pipeline)) {
            Events.publish(job.publisher("in"), "a@1 a@2 a@946080000");
            Events.publish(job.advanceClock(ofSeconds(5)).publisher("in"), "a@3 a@10");
            assertThat(fired(job)).containsExactly("0 10 3");
        }
    }

    @Test
    void aSilentInputHoldsNoOtherBackAndItsReturnLowersNoWatermark() {
        countBy10s(pipeline.input("a", Events.SCHEMA, Events.TIME).union(pipeline.input("b", Events.SCHEMA, IDLING)));
        try (TestJob job = TestJob.start(pipeline)) {
            Events.publish(job.publisher("a"), "a@1 a@25");
            assertThat(fired(job.advanceClock(ofSeconds(4)))).isEmpty();
            assertThat(fired(job.advanceClock(ofHours(1)))).containsExactly("0 10 1");
            Events.publish(job.publisher("b"), "b@5 b@21");
            Events.publish(job.publisher("a"), "a@60");
            assertThat(fired(job))
                    .as("b is active again, and its silence is forgotten")
                    .isEmpty();
            Events.publish(job.publisher("b"), "b@29 b@30");
            assertThat(fired(job)).containsExactly("20 30 3");
            assertThat(job.metrics().input("b").late()).isOne();
        }
    }

    @Test
    void whileAllAreIdleTheHighestWatermarkMovesWithTheShortestSilence() {
        countBy10s(pipeline.input("a", Events.SCHEMA, IDLING).union(pipeline.input("b", Events.SCHEMA, IDLING)));
        try (TestJob job = TestJob.start(pipeline)) {
            Events.publish(job.publisher("a"), "a@12");
            Events.publish(job.advanceClock(ofSeconds(4)).publisher("b"), "b@1");
            assertThat(fired(job.advanceClock(ofSeconds(7)))).containsExactly("0 10 1");
            assertThat(fired(job.advanceClock(ofSeconds(1)))).containsExactly("10 20 1");
        }
    }

    @Test
    void anInputThatRunsAheadMakesNoOtherLate() {
        countBy10s(
                pipeline.input("a", Events.SCHEMA, Events.TIME).union(pipeline.input("b", Events.SCHEMA, Events.TIME)));
        try (TestJob job = TestJob.start(pipeline)) {
            Events.publish(job.publisher("a"), "a@1 a@3600 a@3601");
            Events.publish(job.publisher("b"), "b@2 b@10");
            assertThat(fired(job)).containsExactly("0 10 2");
        }
    }

    @Test
    void withNoEventTimeARowsTimeIsItsArrival() {
        countBy10s(pipeline.input("in", Events.SCHEMA));
        TestJob job = TestJob.startAt(pipeline, Instant.ofEpochSecond(105));
        try (job) {
            job.send("in", null, "a", 1).advanceClock(ofSeconds(4)).send("in", null, "a", 1);
            assertThat(fired(job)).isEmpty();
            assertThat(fired(job.advanceClock(ofSeconds(1)).send("in", null, "a", 1)))
                    .containsExactly("100 110 2");
            assertThatThrownBy(() -> job.send("in", "a")).hasMessageContaining("takes 3 values");
            assertThatThrownBy(() -> job.drain("snik")).hasMessageContaining("Did you mean 'sink'?");
        }
        assertThat(fired(job)).containsExactly("110 120 1");
    }

    @Test
    void aStagedJobNoticesTheClockByItself() throws InterruptedException {
        AtomicLong nowNs = new AtomicLong();
        BlockingQueue<Row> seen = new LinkedBlockingQueue<>();
        RowStream in = pipeline.input("in", Events.SCHEMA, IDLING);
        in.to(row -> seen.add(row.copy()));
        in.window(tumbling(ofSeconds(10))).aggregate(count()).to(row -> seen.add(row.copy()));
        try (Job job = RunningJob.start(pipeline.plan(JobOptions.staged()), new JobClock(nowNs::get))) {
            Events.publish(job.publisher("in"), "a@1");
            seen.take();
            // A tick can still catch the publisher inside its call, so the clock keeps moving.
            Row window = null;
            while (window == null) {
                nowNs.addAndGet(15_000_000_000L);
                window = seen.poll(20, TimeUnit.MILLISECONDS);
            }
            assertThat(window.toMap()).containsEntry("count(*)", 1L);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aJobThatIsHeldUpTakesNoWaitingRowForSilence(Mode mode) throws InterruptedException {
        AtomicLong nowNs = new AtomicLong();
        Collected out = new Collected();
        Gate gate = new Gate(false);
        RowStream in = pipeline.input("in", Events.SCHEMA, IDLING);
        in.to(gate);
        in.window(tumbling(ofSeconds(10))).aggregate(count()).to(out);
        try (Job job = RunningJob.start(pipeline.plan(mode.options()), new JobClock(nowNs::get))) {
            CompletableFuture<Boolean> sent = Events.inThread(() -> {
                Publisher publisher = job.publisher("in");
                RowBatch firstTwo = publisher.newBatch(2); // So that a row surely waits behind the one that is held up.
                Events.fill(firstTwo.add(), "a@1");
                Events.fill(firstTwo.add(), "a@1");
                publisher.publish(firstTwo);
                Events.publish(publisher, "a@1 ".repeat(9997) + "a@2");
                return true;
            });
            gate.awaitEntered();
            nowNs.set(3_600_000_000_000L);
            gate.openWide();
            sent.join();
        }
        assertThat(out.lines()).containsExactly("0 10 10000");
    }

    @Test
    void theClockIsNotReadWhereNothingNeedsIt() {
        pipeline.input("plain", Events.SCHEMA).to(new Collected());
        pipeline.input("in", Events.SCHEMA, Events.TIME)
                .window(tumbling(ofSeconds(1)))
                .aggregate(count())
                .to(new Collected());
        AtomicInteger reads = new AtomicInteger();
        try (Job job = RunningJob.start(pipeline.plan(JobOptions.inline()), new JobClock(reads::incrementAndGet))) {
            Events.publish(job.publisher("plain"), "a@1");
            Events.publish(job.publisher("in"), "a@1");
            job.poll();
        }
        assertThat(reads).hasValue(0);
    }

    @Test
    void idleInputsLoseNoResultOfTheWindowsBeforeAUnion() {
        RowStream[] counts = Stream.of("a", "b")
                .map(name -> pipeline.input(name, Events.SCHEMA, IDLING)
                        .window(tumbling(ofSeconds(10)))
                        .aggregate(count().as("n")))
                .toArray(RowStream[]::new);
        counts[0]
                .union(counts[1])
                .window(tumbling(ofSeconds(10)))
                .aggregate(sum("n"))
                .to(row -> {});
        try (TestJob job = TestJob.start(pipeline)) {
            Events.publish(job.publisher("a"), "a@1 a@4");
            Events.publish(job.publisher("b"), "b@1 b@2 b@3");
            IntStream.range(0, 8).forEach(second -> job.advanceClock(ofSeconds(1)));
            assertThat(fired(job)).containsExactly("0 10 5");

            // Its silence counts once, so time stands at 12. Then b runs on alone, and a comes back too late.
            Events.publish(job.publisher("b"), "b@13 b@30");
            assertThat(fired(job)).containsExactly("10 20 1");
            Events.publish(job.publisher("a"), "a@15 a@20");
            assertThat(job.metrics().lateResults()).isOne();
        }
    }

    @Test
    void anEndedInputAndOneThatNeverSpokeStillFireTheirWindows() {
        countBy10s(pipeline.input("a", Events.SCHEMA, Events.TIME).union(pipeline.input("b", Events.SCHEMA, IDLING)));
        try (TestJob job = TestJob.start(pipeline)) {
            Events.publish(job.publisher("a"), "a@1 a@24");
            job.publisher("a").advanceWatermark(Long.MAX_VALUE);
            assertThat(fired(job.advanceClock(ofSeconds(5)))).containsExactly("0 10 1");
            assertThat(fired(job.advanceClock(ofSeconds(1)))).containsExactly("20 30 1");
        }
    }
}
