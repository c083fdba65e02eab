package io.millrace.engine;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.internal.job.RunningJob;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.operators.Aggregates;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What is counted, and what callers are told, when a job ends with work in hand. */
class StoppingTest {
    private final Pipeline pipeline = Pipeline.named("stop");
    private final Collected out = new Collected();

    record Tick(long number) {}

    @ParameterizedTest
    @EnumSource(names = {"INLINE", "STAGED"})
    void closingProcessesWhatAFlowPublisherHasHandedOver(Mode mode) {
        AtomicReference<Flow.Subscriber<? super Tick>> subscriber = new AtomicReference<>();
        Flow.Publisher<Tick> ticks = given -> {
            subscriber.set(given);
            given.onSubscribe(new Flow.Subscription() {
                @Override
                public void request(long count) {}

                @Override
                public void cancel() {}
            });
        };
        pipeline.input("in", Adapter.ofRecord(Tick.class).source(ticks)).to(out);
        Job job = pipeline.start(mode.options());
        LongStream.range(0, 200).forEach(number -> subscriber.get().onNext(new Tick(number)));
        job.close();
        assertThat(out.rows()).hasSize(200);
        assertThat(job.metrics().input("in").shed()).isZero();
    }

    @Test
    void rowsThatWaitedForACallAtAFailureAreCountedOnce() {
        pipeline.input("in", Events.SCHEMA, Events.TIME)
                .mapAsync(Events.SCHEMA, (row, reply) -> new CompletableFuture<>(), 8, ofSeconds(100))
                .to(out);
        Job job = pipeline.start(JobOptions.inline());
        Publisher in = job.publisher("in");
        Events.publish(in, "a@1 a@2 a@3");
        in.row();
        assertThatThrownBy(in::publish).isInstanceOf(JobFailedException.class);
        assertThatThrownBy(job::close).isInstanceOf(JobFailedException.class);
        assertThat(job.metrics().input("in")).hasToString("in: 4 read, 0 processed, 1 bad, 0 late, 3 shed");
    }

    @Test
    void aCallCannotWaitForItsOwnJob() {
        CompletableFuture<Job> own = new CompletableFuture<>();
        RowStream in = pipeline.input("in", Events.SCHEMA, Events.TIME);
        in.keyBy("key").aggregate(Aggregates.count()).named("counts").to(out);
        in.mapAsync(
                        Events.SCHEMA,
                        (row, reply) -> {
                            own.join().readState("counts", "a");
                            return CompletableFuture.completedFuture(row);
                        },
                        1,
                        ofSeconds(100))
                .to(new Collected());
        Job job = pipeline.start(JobOptions.staged());
        own.complete(job);
        Events.publish(job.publisher("in"), "a@1");
        assertThatThrownBy(job::close).hasMessageContaining("tried to read the state of that job");
    }

    @Test
    void aRowWhoseCallNeverStartedSaysSo() throws InterruptedException {
        Gate service = new Gate(false);
        AtomicLong nowNs = new AtomicLong();
        pipeline.onBadRow(FailurePolicy.deadLetter(out))
                .input("in", Events.SCHEMA, Events.TIME)
                .mapAsync(
                        Events.SCHEMA,
                        (row, reply) -> {
                            service.accept(row);
                            return CompletableFuture.completedFuture(row);
                        },
                        1,
                        ofSeconds(1))
                .to(new Collected());
        try (Job job =
                RunningJob.start(pipeline.plan(JobOptions.inline()), new JobClock(nowNs::get, nowNs::addAndGet))) {
            Events.publish(job.publisher("in"), "a@1");
            service.awaitEntered();
            Events.publish(job.publisher("in"), "a@2");
        }
        service.openWide();
        assertThat(out.column("reason"))
                .satisfiesExactly(
                        first -> assertThat(first.toString()).contains("took longer than 1s"),
                        second -> assertThat(second.toString()).contains("no call was started within 1s"));
    }

    @Test
    void publishingAfterTakeNamesTheStep() {
        pipeline.input("in", Events.SCHEMA).take(1).named("first").to(out);
        try (Job job = pipeline.start(JobOptions.inline())) {
            assertThatThrownBy(() -> Events.publish(job.publisher("in"), "a@1 a@2"))
                    .hasMessageContaining("'first' has all that it asked for");
        }
    }
}
