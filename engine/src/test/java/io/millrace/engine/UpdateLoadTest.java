package io.millrace.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.journal.internal.JournalFolder;
import io.millrace.operators.Aggregates;
import io.millrace.row.Row;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Updates of jobs with much to catch up on, and with the options that reach into a job's threads and files. */
class UpdateLoadTest extends UpdatedJobs {
    private final AtomicLong lastCount = new AtomicLong();

    /** Its sink fails the job unless the counts come one by one. */
    private Pipeline counting(Function<Pipeline, RowStream> input, String name, Sink hook) {
        Pipeline pipeline = Pipeline.named("update-load").version(name);
        RowStream in = input.apply(pipeline);
        in.keyBy("key")
                .partitions(2)
                .aggregate(Aggregates.count().as("n"))
                .named(name)
                .to(
                        "out",
                        row -> assertThat(row.get(row.schema().longField("n"))).isEqualTo(lastCount.incrementAndGet()));
        in.to("hook", hook);
        return pipeline;
    }

    private Pipeline published(String name, Sink hook) {
        return counting(pipeline -> pipeline.input("in", Events.SCHEMA), name, hook);
    }

    @ParameterizedTest
    @EnumSource(names = {"INLINE", "STAGED"})
    void aSourceThatIsReadAtFullSpeedGoesOn(Mode mode) throws InterruptedException {
        AtomicBoolean isOver = new AtomicBoolean();
        AtomicLong given = new AtomicLong();
        Row row = Events.fill(Events.SCHEMA.newRow(), "a@1");
        Source source = Adapter.ofRows(Events.SCHEMA)
                .source(() -> Stream.generate(() -> row)
                        .takeWhile(unused -> !isOver.get())
                        .peek(unused -> given.incrementAndGet())
                        .iterator());
        try (Job job = start(counting(pipeline -> pipeline.input("in", source), "first", unused -> {}), mode)) {
            job.update(counting(pipeline -> pipeline.input("in", source), "second", unused -> {}));
            isOver.set(true);
            job.awaitEnd();
        }

        assertThat(lastCount).hasValue(given.get()).hasPositiveValue();
    }

    @Test
    void theNewVersionFollowsTheLogFromSegmentToSegment() throws InterruptedException, IOException {
        // Such a retention has segments of 64 KiB.
        try (Job job = published("first", row -> {})
                .start(JobOptions.inline().journal(JournalOptions.in(journal()).retainBytes(1 << 19)))) {
            Publisher in = job.publisher("in");
            job.update(published(
                    "second",
                    whenOpened(() -> Events.inThread(() -> {
                                IntStream.range(0, 3000).forEach(i -> Events.publish(in, "a@1"));
                                return true;
                            })
                            .join())));
            assertThat(JournalFolder.open(journal()).segments()).hasSizeGreaterThan(2);
            Events.publish(in, "a@1");
        }

        assertThat(lastCount).hasValue(3001);
    }

    @Test
    void aPinnedJobThatForcesEachFrameShowsItsNewStepsInJmx() throws InterruptedException {
        Function<String, Boolean> isShown =
                step -> ManagementFactory.getPlatformMBeanServer().queryNames(null, null).stream()
                        .anyMatch(bean -> "update-load".equals(bean.getKeyProperty("job"))
                                && step.equals(bean.getKeyProperty("name")));
        JobOptions options = JobOptions.staged()
                .pinnedTo(0, 0, 0, 0)
                .jmx()
                .journal(JournalOptions.in(journal()).durability(Durability.POWER_LOSS));
        try (Job job = published("first", row -> {}).start(options)) {
            Events.publish(job.publisher("in"), "a@1 a@2");
            job.update(published("second", row -> {}));
            Events.publish(job.publisher("in"), "a@3");
            assertThat(Stream.of("first", "second").map(isShown)).containsExactly(false, true);
        }

        assertThat(isShown.apply("second")).isFalse();
        assertThat(lastCount).hasValue(3);
    }
}
