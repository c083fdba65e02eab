package io.millrace.engine;

import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.internal.job.RunningJob;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.ringbuffer.BackPressure;
import io.millrace.row.Row;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The clock moves only while a thread waits for it. */
class RateLimitTest {
    private final Pipeline pipeline = Pipeline.named("paced");
    private final AtomicLong clockNs = new AtomicLong();
    private final List<Long> passedAtMs = new CopyOnWriteArrayList<>();

    private Job start(JobOptions options) {
        return RunningJob.start(pipeline.plan(options), new JobClock(clockNs::get, clockNs::addAndGet));
    }

    private void note(Row row) {
        passedAtMs.add(clockNs.get() / 1_000_000);
    }

    @Test
    void anInputsLimitHoldsItsProducerBack() {
        pipeline.input("in", Events.SCHEMA).rateLimit(4).to(this::note);

        try (Job job = start(JobOptions.inline())) {
            Publisher publisher = job.publisher("in");
            Events.publish(publisher, "a@1 a@2 a@3");
            assertThat(publisher.tryPublish()).isFalse();
            clockNs.set(60 * Payment.SECOND_NS);
            assertThat(publisher.tryPublish()).isTrue();
            Events.publish(publisher, "a@4 a@5");
        }

        assertThat(passedAtMs).as("a pause earns no burst").containsExactly(0L, 250L, 500L, 60_000L, 60_249L, 60_499L);
    }

    @Test
    void aLimitShedsNothingEvenWhereAFullRingWould() {
        pipeline.input("in", Events.SCHEMA).rateLimit(0.5).to(row -> {});
        Job job = start(JobOptions.staged().backPressure(BackPressure.shed()));

        try (job) {
            Events.publish(job.publisher("in"), "a@1 a@2 a@3");
        }

        assertThat(job.metrics().rowsOut()).isEqualTo(3);
        assertThat(clockNs).hasValue(4 * Payment.SECOND_NS);
    }

    @ParameterizedTest
    @EnumSource
    void resultsArePacedOnTheirWayToASink(Mode mode) {
        pipeline.input("in", Events.SCHEMA, Events.TIME)
                .keyBy("key")
                .window(tumbling(ofSeconds(10)))
                .aggregate(count())
                .rateLimit(10)
                .to(this::note);

        try (Job job = start(mode.options())) {
            Events.publish(job.publisher("in"), "a@1 b@2 c@3");
        }

        assertThat(passedAtMs).containsExactly(0L, 100L, 200L);
    }

    @Test
    void aSourceIsPacedToo() throws InterruptedException {
        Row row = Events.SCHEMA.newRow();
        pipeline.input("in", Adapter.ofRows(Events.SCHEMA).source(List.of(row, row, row)))
                .rateLimit(1)
                .to(this::note);

        start(JobOptions.inline()).awaitEnd();

        assertThat(passedAtMs).containsExactly(0L, 1000L, 2000L);
    }
}
