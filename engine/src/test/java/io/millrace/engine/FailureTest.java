package io.millrace.engine;

import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class FailureTest {
    private final Pipeline pipeline = Pipeline.named("test");
    private final RowStream in = pipeline.input("in", Events.SCHEMA, Events.TIME);
    private final ArithmeticException boom = new ArithmeticException("boom");

    private boolean throwOnThree(Row row) {
        if (row.get(Events.VALUE) == 3) {
            throw boom;
        }
        return true;
    }

    @ParameterizedTest
    @EnumSource
    void aThrowingLambdaReachesTheProducerAndClose(Mode mode) {
        Collected out = new Collected(true);
        in.filter(this::throwOnThree).named("rule").to(out);
        assertFailsEveryone(mode, "rule");
        assertThat(out.column("value")).containsExactly(1L, 2L);
        assertThat(out.calls()).containsExactly("open", "close");
    }

    @ParameterizedTest
    @CsvSource({"INLINE,false", "STAGED_TINY_RING,false", "STAGED_TINY_RING,true"})
    void aThrowingSinkReachesTheProducerAndCloseUnderAnyPolicy(Mode mode, boolean blocks) {
        pipeline.onBadRow(FailurePolicy.drop());
        in.filter(row -> true).to("orders", new Sink() {
            @Override
            public void accept(Row row) {
                throwOnThree(row);
            }

            @Override
            public boolean mayBlock() {
                return blocks;
            }
        });
        assertFailsEveryone(mode, "orders");
    }

    @ParameterizedTest
    @EnumSource
    void deadLettersCarryTheRowAndTheReason(Mode mode) {
        Collected out = new Collected();
        Collected letters = new Collected(true);
        pipeline.onBadRow(FailurePolicy.deadLetter(letters));
        in.filter(this::throwOnThree).to(out);
        JobMetrics metrics = Events.run(pipeline, mode, "a@1=1 b@2=3 c@3=2");
        assertThat(out.column("key")).containsExactly("a", "c");
        assertThat(letters.lines())
                .containsExactly(
                        "in filter 2 null java.lang.ArithmeticException: boom {\"ts\":\"1970-01-01T00:00:02Z\",\"key\":\"b\",\"value\":3}");
        assertThat(metrics.input("in")).hasToString("in: 3 read, 2 processed, 1 bad, 0 late, 0 shed");
        assertThat(metrics.rowsOut()).isEqualTo(2);
    }

    @Test
    void aRowThatIsBadTwiceCountsOnceAndABadResultCountsApart() {
        pipeline.onBadRow(FailurePolicy.drop());
        in.filter(this::throwOnThree).to(new Collected());
        in.filter(this::throwOnThree).to(new Collected());
        in.window(tumbling(ofSeconds(1)))
                .aggregate(count())
                .filter(row -> row.get(Events.VALUE) > 0)
                .to(new Collected());
        JobMetrics metrics = Events.run(pipeline, Mode.INLINE, "a@1=3 a@2=1 a@3=1");
        assertThat(metrics.input("in")).hasToString("in: 3 read, 2 processed, 1 bad, 0 late, 0 shed");
        assertThat(metrics.badResults()).isEqualTo(3);
    }

    @ParameterizedTest
    @EnumSource
    void anErrorFailsTheJobUnderAnyPolicy(Mode mode) {
        pipeline.onBadRow(FailurePolicy.drop());
        in.filter(row -> {
                    throw new StackOverflowError();
                })
                .to(new Collected());
        assertThatThrownBy(() -> Events.run(pipeline, mode, "a@1"))
                .hasMessageStartingWith("'filter' failed at sequence 1")
                .hasCauseInstanceOf(StackOverflowError.class);
    }

    @ParameterizedTest
    @EnumSource
    void theStateLimitFailsTheJobByNameAndTheMemoryComesBack(Mode mode) {
        pipeline.onBadRow(FailurePolicy.drop());
        in.keyBy("value")
                .window(tumbling(ofHours(1)))
                .aggregate(count())
                .named("per-card")
                .to(new Collected());
        Job job = pipeline.start(mode.options().stateLimitBytes(1 << 20));
        assertThatThrownBy(() -> publishUntilRefused(job))
                .hasMessageStartingWith("'per-card' failed")
                .hasMessageContaining("limit");
        assertThatThrownBy(job::close).isInstanceOf(JobFailedException.class);
        assertThat(job.metrics().stateBytes()).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void aSinkThatCannotOpenClosesThoseThatDid(Mode mode) {
        Collected first = new Collected(true);
        in.to(first);
        in.to("disk", new Sink() {
            @Override
            public void accept(Row row) {}

            @Override
            public void open(Schema schema) throws IOException {
                throw new IOException("out.csv is read-only");
            }
        });
        assertThatThrownBy(() -> pipeline.start(mode.options()))
                .isInstanceOf(JobFailedException.class)
                .hasMessage("'disk' failed: out.csv is read-only");
        assertThat(first.calls()).containsExactly("open", "close");
    }

    @ParameterizedTest
    @EnumSource
    void aCallbackCannotPublishToOrCloseItsOwnJob(Mode mode) {
        AtomicReference<Job> job = new AtomicReference<>();
        List<Throwable> refusals = new CopyOnWriteArrayList<>();
        in.to(row -> {
            refusals.add(catchThrowable(() -> Events.publish(job.get().publisher("in"), "b@2")));
            refusals.add(catchThrowable(() -> job.get().close()));
        });
        try (Job started = pipeline.start(mode.options())) {
            job.set(started);
            Events.publish(started.publisher("in"), "a@1");
        }
        assertThat(refusals)
                .hasSize(2)
                .allSatisfy(refusal -> assertThat(refusal)
                        .isInstanceOf(IllegalStateException.class)
                        .hasMessageContaining("callback"));
    }

    private void assertFailsEveryone(Mode mode, String step) {
        Job job = pipeline.start(mode.options());
        for (Throwable thrown : Arrays.asList(
                catchThrowable(() -> publishUntilRefused(job)),
                catchThrowable(job::close),
                job.failure().orElseThrow())) {
            assertThat(thrown)
                    .hasMessage("'" + step + "' failed at sequence 3: java.lang.ArithmeticException: boom")
                    .cause()
                    .isSameAs(boom);
            assertThat(((JobFailedException) thrown).operator()).isEqualTo(step);
            assertThat(((JobFailedException) thrown).sequence()).isEqualTo(3);
        }
        assertThat(job.state()).isEqualTo(JobState.FAILED);
    }

    private static void publishUntilRefused(Job job) {
        Publisher publisher = job.publisher("in");
        for (long value = 1; value < Long.MAX_VALUE; value++) {
            publisher.row().set(Events.TS, 0).set(Events.VALUE, value);
            publisher.publish();
        }
    }

    @Test
    void rowsThatAFailureLeavesInTheRingAreCounted() {
        in.filter(this::throwOnThree).to(new Collected());
        Job job = pipeline.start(JobOptions.staged());
        Publisher publisher = job.publisher("in");
        RowBatch batch = publisher.newBatch(10);
        IntStream.rangeClosed(1, 10).forEach(value -> Events.fill(batch.add(), "a@1=" + value));
        publisher.publish(batch);
        assertThatThrownBy(job::close).isInstanceOf(JobFailedException.class);
        assertThat(job.metrics().input("in")).hasToString("in: 10 read, 2 processed, 1 bad, 0 late, 7 shed");
    }
}
