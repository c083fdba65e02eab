package io.millrace.engine;

import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Aggregates.sum;
import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.millrace.ringbuffer.BackPressure;
import io.millrace.ringbuffer.RingFullException;
import io.millrace.row.BadRowException;
import io.millrace.row.RowWriter;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PublisherTest {
    private final Pipeline pipeline = Pipeline.named("test");
    private final RowStream in = pipeline.input("in", Events.SCHEMA, Events.TIME);
    private final Collected out = new Collected();

    @Test
    void aFullRingShedsAndCounts() throws InterruptedException {
        JobMetrics metrics = withFullRing(BackPressure.shed(), publisher -> {
            Events.publish(publisher, "x@1 y@1");
            RowBatch batch = publisher.newBatch(3);
            IntStream.range(0, 3).forEach(i -> Events.fill(batch.add(), "z@1"));
            publisher.publish(batch);
            assertThat(batch.size()).isZero();
        });
        assertThat(metrics.input("in")).hasToString("in: 9 read, 4 processed, 0 bad, 0 late, 5 shed");
    }

    @Test
    void aFullRingTimesOutAndKeepsTheRows() throws InterruptedException {
        JobMetrics metrics = withFullRing(BackPressure.blockFor(ofMillis(1)), publisher -> {
            assertThatThrownBy(() -> Events.publish(publisher, "x@1"))
                    .isInstanceOf(RingFullException.class)
                    .hasMessageContaining("'in' stayed full for 0.001s");
            RowBatch batch = publisher.newBatch(3);
            Events.fill(batch.add(), "z@1");
            assertThat(publisher.tryPublish(batch)).isFalse();
            assertThat(batch.size()).isOne();
        });
        assertThat(metrics.input("in")).hasToString("in: 4 read, 4 processed, 0 bad, 0 late, 0 shed");
    }

    @ParameterizedTest
    @EnumSource
    void batchesAndLargeRowsArriveWholeAndInOrder(Mode mode) {
        in.to(out);
        List<String> keys = new Random(1)
                .ints(500, 0, 300)
                .mapToObj(n -> "k".repeat(n == 7 ? 1_000_000 : n))
                .toList();
        try (Job job = pipeline.start(mode.options())) {
            Publisher publisher = job.publisher("in");
            RowBatch batch = publisher.newBatch(7);
            for (String key : keys) {
                batch.add().set(Events.TS, 0).set(Events.KEY, key);
                if (batch.isFull()) {
                    publisher.publish(batch);
                }
            }
            publisher.publish(batch);
            assertThatThrownBy(() -> publisher.row().set(Events.KEY, "k".repeat(1 << 20)))
                    .isInstanceOf(BadRowException.class)
                    .hasMessageContaining("limit of 1048576 bytes");
        }
        assertThat(out.column("key")).isEqualTo(keys);
    }

    @ParameterizedTest
    @EnumSource(names = {"INLINE", "STAGED"})
    void manyProducersLoseNothing(Mode mode) {
        in.window(tumbling(ofSeconds(1))).aggregate(count(), sum("value")).to(out);
        try (Job job = pipeline.start(mode.options())) {
            IntStream.range(0, 4)
                    .mapToObj(i -> Events.inThread(() -> {
                        Publisher publisher = job.publisher("in");
                        for (int value = 1; value <= 50_000; value++) {
                            publisher.row().set(Events.TS, 0).set(Events.VALUE, value);
                            publisher.publish();
                        }
                        return true;
                    }))
                    .toList()
                    .forEach(CompletableFuture::join);
        }
        assertThat(out.lines()).containsExactly("0 1 200000 5000100000");
    }

    @ParameterizedTest
    @EnumSource
    void badAndLateRowsInABatchCostOnlyThemselves(Mode mode) {
        pipeline.onBadRow(FailurePolicy.drop());
        in.window(tumbling(ofSeconds(10))).aggregate(sum("value")).to(out);
        Job job = pipeline.start(mode.options());
        try (job) {
            Publisher publisher = job.publisher("in");
            RowBatch batch = publisher.newBatch(6);
            Events.fill(batch.add(), "a@1=1");
            batch.add().set(Events.VALUE, 2);
            Stream.of("a@2=4", "a@11=8", "late@3=16", "a@12=32").forEach(event -> Events.fill(batch.add(), event));
            publisher.publish(batch);
        }
        assertThat(out.lines()).containsExactly("0 10 5", "10 20 40");
        assertThat(job.metrics().input("in")).hasToString("in: 6 read, 4 processed, 1 bad, 1 late, 0 shed");
    }

    @Test
    void aSecondThreadBreaksTheSingleProducerPromise() {
        in.to(out);
        try (Job job = pipeline.start(JobOptions.staged().singleProducer())) {
            Events.publish(job.publisher("in"), "a@1");
            assertThat(Events.inThread(() -> catchThrowable(() -> Events.publish(job.publisher("in"), "b@1")))
                            .join())
                    .hasMessageContaining("second producer");
            assertThatThrownBy(() -> job.publisher("inn")).hasMessageContaining("Did you mean 'in'?");
        }
        assertThat(out.column("key")).containsExactly("a");
    }

    @Test
    void aReplyingJobFailsOnABadRowOnlyIfToldTo() {
        pipeline.onBadRow(FailurePolicy.fail());
        in.reply();
        Job job = pipeline.start(JobOptions.inline());
        job.publisher("in").row();
        assertThatThrownBy(() -> job.publisher("in").check(Events.SCHEMA.newRow()))
                .isInstanceOf(JobFailedException.class)
                .hasMessageContaining("is NULL");
    }

    @Test
    void aBadRowOfAReplyingJobsTableStillFailsIt() {
        RowStream limits = pipeline.table(
                        "limits", Adapter.ofRows(Events.SCHEMA).source(List.of(Events.SCHEMA.newRow())))
                .filter(row -> row.get(Events.VALUE) > 0);
        limits.to(out);
        in.reply();
        assertThatThrownBy(() -> pipeline.start(JobOptions.inline()).close())
                .isInstanceOf(JobFailedException.class)
                .hasMessageContaining("'value' is NULL");
    }

    @Test
    void aCheckSaysWhatCameOfItsRow() {
        in.filter(row -> 100 / row.get(Events.VALUE) < 10).reply();
        in.window(tumbling(ofSeconds(10))).aggregate(count()).to(out);
        RowWriter answer = Events.SCHEMA.newRow();
        List<String> verdicts = new ArrayList<>();
        try (Job job = pipeline.start(JobOptions.inline())) {
            Publisher publisher = job.publisher("in");
            for (String event : List.of("a@20=50", "b@21=1", "c@22=0", "d@1=1", "e@1=50")) {
                Events.fill(publisher.row(), event);
                verdicts.add(publisher.check(answer) + " " + answer.value(Events.KEY));
            }
            assertThatThrownBy(() -> publisher.check(FailurePolicy.DEAD_LETTER.newRow()))
                    .hasMessageContaining("the reply has (ts TIMESTAMP");
        }
        assertThat(verdicts).containsExactly("ANSWERED a", "FILTERED null", "BAD null", "LATE null", "ANSWERED e");
    }

    private JobMetrics withFullRing(BackPressure pressure, Consumer<Publisher> whileFull) throws InterruptedException {
        Gate gate = new Gate(false);
        in.to(gate);
        Job job = pipeline.start(JobOptions.staged().ringSlots(4).backPressure(pressure));
        try (job) {
            Publisher publisher = job.publisher("in");
            Events.publish(publisher, "a@1 b@1 c@1 d@1");
            gate.awaitEntered();
            assertThat(publisher.tryPublish()).isFalse();
            whileFull.accept(publisher);
            gate.openWide();
        }
        return job.metrics();
    }

    @Test
    void aBatchTakesBackARowThatWasRefused() {
        in.to(out);
        try (Job job = pipeline.start(JobOptions.inline().maxRowBytes(64))) {
            Publisher publisher = job.publisher("in");
            RowBatch batch = publisher.newBatch(2);
            Events.fill(batch.add(), "discarded@1");
            batch.clear();
            Events.fill(batch.add(), "a@1");
            assertThatThrownBy(() -> batch.add().set(Events.TS, 0).set(Events.KEY, "k".repeat(99)))
                    .isInstanceOf(BadRowException.class);
            batch.removeLast();
            publisher.publish(batch);
        }
        assertThat(out.column("key")).containsExactly("a");
    }

    @Test
    void anInlineCallerThatHasWaitedLongGoesBeforeABusyOne() throws InterruptedException {
        Gate gate = new Gate(false);
        in.to(gate);
        in.to(out);
        try (Job job = pipeline.start(JobOptions.inline())) {
            CompletableFuture<Boolean> busy = Events.inThread(() -> {
                Events.publish(job.publisher("in"), "busy@1 busy@1 busy@1");
                return true;
            });
            gate.awaitEntered();
            assertThat(job.publisher("in").tryPublish()).isFalse();
            Thread waiting = new Thread(() -> Events.publish(job.publisher("in"), "waiting@1"));
            waiting.start();
            while (ManagementFactory.getThreadMXBean()
                            .getThreadInfo(waiting.getId())
                            .getWaitedCount()
                    < 30) {
                Thread.yield();
            }
            gate.openWide();
            busy.join();
            waiting.join();
        }
        assertThat(out.column("key")).containsExactly("busy", "waiting", "busy", "busy");
    }

    @Test
    void aCheckThatCanReachNoReplyIsRefused() {
        in.to(out);
        pipeline.input("other", Events.SCHEMA).reply();
        try (Job job = pipeline.start(JobOptions.inline())) {
            assertThatThrownBy(() -> job.publisher("in").check(Events.SCHEMA.newRow()))
                    .hasMessageContaining("no row of 'in' can reach an answer");
        }
    }
}
