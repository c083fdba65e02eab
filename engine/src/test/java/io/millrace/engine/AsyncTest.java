package io.millrace.engine;

import static io.millrace.operators.Aggregates.lastValue;
import static io.millrace.operators.Aggregates.sum;
import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.internal.job.RunningJob;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class AsyncTest {
    private final Pipeline pipeline = Pipeline.named("calls");
    private final RowStream in = pipeline.input("in", Events.SCHEMA, Events.TIME);
    private final Collected out = new Collected();
    private final Collected letters = new Collected();
    private final List<CompletableFuture<Row>> calls = new CopyOnWriteArrayList<>();

    private CompletionStage<Row> echoLater(Row row, RowWriter result) {
        CompletableFuture<Row> call = new CompletableFuture<>();
        calls.add(call);
        return call;
    }

    private static Row event(String event) {
        return Events.fill(Events.SCHEMA.newRow(), event);
    }

    @Test
    void repliesKeepTheirOrderAndBoundAndHoldTheWatermarkBack() {
        RowStream replies = in.mapAsync(Events.SCHEMA, this::echoLater, 2, ofSeconds(5));
        replies.to("replies", out);
        replies.window(tumbling(ofSeconds(10)))
                .aggregate(sum("value").as("total"))
                .to("totals", out);

        try (TestJob test = TestJob.start(pipeline)) {
            Events.publish(test.publisher("in"), "a@1 b@2 c@11");
            assertThat(calls).hasSize(2);
            calls.get(1).complete(event("b@2=20"));
            assertThat(test.advanceClock(Duration.ZERO).drain("replies")).isEmpty();

            calls.get(0).complete(event("a@1=10"));
            assertThat(test.advanceClock(Duration.ZERO).drain("replies"))
                    .containsExactly(event("a@1=10"), event("b@2=20"));
            assertThat(test.drain("totals")).isEmpty();

            calls.get(2).complete(null);
            assertThat(test.advanceClock(Duration.ZERO).drain("totals").get(0).toMap())
                    .containsEntry("total", 30L);
            assertThat(test.metrics().input("in")).hasToString("in: 3 read, 3 processed, 0 bad, 0 late, 0 shed");
        }
    }

    @Test
    void aCallThatFailsOrTimesOutMakesABadRow() {
        pipeline.onBadRow(FailurePolicy.deadLetter(letters));
        in.mapAsync(Events.SCHEMA, this::echoLater, 9, ofSeconds(5))
                .named("model")
                .to(out);

        try (TestJob test = TestJob.start(pipeline)) {
            Events.publish(test.publisher("in"), "a@1 b@2 c@3 d@4");
            calls.get(1).completeExceptionally(new IOException("no route"));
            calls.get(2).complete(Schema.builder().bool("other").build().newRow());
            calls.get(3).complete(event("d@4"));
            assertThat(test.advanceClock(ofSeconds(5)).drain("dead-letters")).isEmpty();

            assertThat(test.advanceClock(ofNanos(1)).drain("dead-letters"))
                    .extracting(String::valueOf)
                    .satisfiesExactly(
                            letter -> assertThat(letter).contains("model", "longer than 5s", "\\\"a\\\""),
                            letter -> assertThat(letter).contains("no route"),
                            letter -> assertThat(letter).contains("a row of (other BOOLEAN)"));
            assertThat(calls.get(0)).isCancelled();
            assertThat(test.drain("sink")).containsExactly(event("d@4"));
            assertThat(test.metrics().input("in").bad()).isEqualTo(3);
        }
    }

    @ParameterizedTest
    @EnumSource
    void blockingCallsOverlapUpToTheBoundOffTheStagesThread(Mode mode) {
        CountDownLatch fourInside = new CountDownLatch(4);
        Set<Thread> threads = ConcurrentHashMap.newKeySet();
        in.mapAsync(
                        Events.SCHEMA,
                        (row, result) -> {
                            threads.add(Thread.currentThread());
                            fourInside.countDown();
                            fourInside.await();
                            return CompletableFuture.completedFuture(row);
                        },
                        4,
                        ofMinutes(1))
                .keyBy("key")
                .partitions(2)
                .aggregate(lastValue("value").as("value"))
                .to(out);

        Events.run(
                pipeline,
                mode,
                LongStream.range(0, 2000)
                        .mapToObj(i -> "k" + i % 7 + "@" + i + "=" + i)
                        .collect(Collectors.joining(" ")));

        assertThat(out.column("value"))
                .isEqualTo(LongStream.range(0, 2000).boxed().toList());
        assertThat(threads).hasSize(4).allMatch(thread -> thread.getName().equals("millrace-calls-map-async"));
    }

    @Test
    void aTimeoutInterruptsABlockedCallAndFailsTheJobByDefault() throws InterruptedException {
        CountDownLatch entered = new CountDownLatch(1);
        CountDownLatch left = new CountDownLatch(1);
        AtomicLong clockNs = new AtomicLong();
        in.mapAsync(
                        Events.SCHEMA,
                        (row, result) -> {
                            try {
                                entered.countDown();
                                return CompletableFuture.completedFuture(new CompletableFuture<Row>().get());
                            } finally {
                                left.countDown();
                            }
                        },
                        1,
                        ofSeconds(1))
                .to(out);
        Job job = RunningJob.start(pipeline.plan(JobOptions.staged()), new JobClock(clockNs::get));

        Events.publish(job.publisher("in"), "a@1 a@2 a@3");
        entered.await();
        clockNs.set(2 * Payment.SECOND_NS);
        left.await();

        assertThatThrownBy(job::close)
                .hasMessageContaining("'map-async' failed")
                .hasCauseInstanceOf(TimeoutException.class);
        assertThat(job.metrics().input("in")).hasToString("in: 3 read, 0 processed, 1 bad, 0 late, 2 shed");
    }
}
