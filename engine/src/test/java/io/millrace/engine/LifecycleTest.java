package io.millrace.engine;

import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.ringbuffer.internal.Cpus;
import io.millrace.row.Row;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class LifecycleTest {
    private final Pipeline pipeline = Pipeline.named("life");
    private final RowStream in = pipeline.input("in", Events.SCHEMA, Events.TIME);

    @ParameterizedTest
    @EnumSource(names = {"INLINE", "STAGED_TINY_RING"})
    void closingRightAfterTheStartLosesNothing(Mode mode) {
        Collected out = new Collected(true);
        in.window(tumbling(ofSeconds(1))).aggregate(count()).to(out);
        for (int round = 1; round <= 1000; round++) {
            Events.run(pipeline, mode, "a@1");
            assertThat(out.rows()).hasSize(round);
        }
    }

    @ParameterizedTest
    @EnumSource
    void movesThroughItsStatesAndFreesItsState(Mode mode) {
        AtomicReference<Job> job = new AtomicReference<>();
        List<Object> seenByTheLastWindow = new CopyOnWriteArrayList<>();
        in.window(tumbling(ofSeconds(1)))
                .aggregate(count())
                .to(row -> Collections.addAll(
                        seenByTheLastWindow,
                        job.get().state(),
                        job.get().metrics().stateBytes() > 0));
        job.set(pipeline.start(mode.options()));
        Publisher publisher = job.get().publisher("in");
        Events.publish(publisher, "a@1");
        assertThat(job.get().state()).isEqualTo(JobState.RUNNING);
        job.get().close();
        job.get().close();
        assertThat(seenByTheLastWindow).containsExactly(JobState.STOPPING, true);
        assertThat(job.get().state()).isEqualTo(JobState.STOPPED);
        assertThat(job.get().metrics().stateBytes()).isZero();
        assertThatThrownBy(publisher::publish)
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("is closed");
    }

    @ParameterizedTest
    @EnumSource(names = {"INLINE", "STAGED"})
    void everyRowPublishedDuringACloseIsProcessedOrRefused(Mode mode) throws InterruptedException {
        Semaphore seen = new Semaphore(0);
        in.to(row -> seen.release());
        for (int round = 0; round < 50; round++) {
            Job job = pipeline.start(mode.options());
            List<CompletableFuture<Long>> producers = IntStream.range(0, 3)
                    .mapToObj(i -> Events.inThread(() -> publishUntilClosed(job.publisher("in"))))
                    .toList();
            seen.acquire(100);
            job.close();
            assertThat(100L + seen.drainPermits())
                    .isEqualTo(producers.stream()
                            .mapToLong(CompletableFuture::join)
                            .sum());
        }
    }

    @ParameterizedTest
    @CsvSource({"INLINE,false", "STAGED,false", "STAGED,true"})
    void aStuckSinkHoldsUpNeitherCloseNorProducers(Mode mode, boolean blocks) throws InterruptedException {
        Gate gate = new Gate(blocks);
        in.to(gate);
        Job job = pipeline.start(
                (mode == Mode.INLINE ? mode.options() : mode.options().ringSlots(8)).closeTimeout(ofMillis(100)));
        CompletableFuture<Long> first = Events.inThread(() -> publishUntilClosed(job.publisher("in")));
        gate.awaitEntered();
        CompletableFuture<Long> second = Events.inThread(() -> publishUntilClosed(job.publisher("in")));

        assertThatThrownBy(job::close)
                .isInstanceOf(JobFailedException.class)
                .hasMessageContainingAll("did not close within 0.1s", "not drained");
        assertReleased(second);
        assertThat(job.state()).isEqualTo(JobState.FAILED);
        gate.openWide();
        gate.awaitClosed();
        assertReleased(first);
    }

    @Test
    @EnabledOnOs(value = OS.LINUX, disabledReason = "the test reads the kernel's masks from /proc")
    void pinsTheStageAndNoOtherThread() {
        String all = Cpus.allowedToCurrentThread().orElseThrow();
        int cpu = Integer.parseInt(all.split("[-,]", -1)[0]);
        Map<String, String> masks = new ConcurrentHashMap<>();
        Sink noting = row -> masks.put(
                Thread.currentThread().getName(), Cpus.allowedToCurrentThread().orElseThrow());
        in.to(noting);
        in.to(new Sink() {
            @Override
            public void accept(Row row) throws Exception {
                noting.accept(row);
            }

            @Override
            public boolean mayBlock() {
                return true;
            }
        });
        Job job = Events.inThread(() -> {
                    Cpus.pinCurrentThread(cpu);
                    return pipeline.start(JobOptions.staged().pinnedTo(cpu));
                })
                .join();
        try (job) {
            Events.publish(job.publisher("in"), "a@1");
        }
        assertThat(masks).isEqualTo(Map.of("millrace-life-1", String.valueOf(cpu), "millrace-life-2", all));
    }

    /** A producer learns of the close or, if it was slower than the timeout, of the failure. */
    private static void assertReleased(CompletableFuture<Long> producer) {
        Throwable failure = producer.handle((count, cause) -> cause).join();
        if (failure != null) {
            assertThat(failure).cause().isInstanceOf(JobFailedException.class).hasMessageContaining("did not close");
        }
    }

    private static long publishUntilClosed(Publisher publisher) {
        long published = 0;
        try {
            while (true) {
                publisher.row().set(Events.TS, 0);
                publisher.publish();
                published++;
            }
        } catch (IllegalStateException closed) {
            return published;
        }
    }

    @ParameterizedTest
    @EnumSource
    void closingOnAnInterruptedThreadStillDeliversAndKeepsTheFlag(Mode mode) {
        BlockingQueue<Row> results = new LinkedBlockingQueue<>();
        in.window(tumbling(ofSeconds(1))).aggregate(count()).to(row -> results.put(row.copy()));
        try (Job job = pipeline.start(mode.options())) {
            Events.publish(job.publisher("in"), "a@1");
            Thread.currentThread().interrupt();
        }
        assertThat(Thread.interrupted()).isTrue();
        assertThat(results).hasSize(1);
    }

    @Test
    void noResultLeavesAfterACloseThatTimedOut() throws InterruptedException {
        Gate gate = new Gate(false);
        Collected out = new Collected();
        RowStream counts = in.keyBy("key").window(tumbling(ofSeconds(1))).aggregate(count());
        counts.to(out);
        counts.to(gate);
        Job job = pipeline.start(JobOptions.staged().closeTimeout(ofMillis(50)));
        Events.publish(job.publisher("in"), "a@1 b@1 c@1 d@5");
        gate.awaitEntered();
        assertThatThrownBy(job::close).hasMessageContaining("not drained");
        gate.openWide();
        gate.awaitClosed();
        assertThat(out.column("key")).containsExactly("a");
    }
}
