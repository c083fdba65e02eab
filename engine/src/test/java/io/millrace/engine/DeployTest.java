package io.millrace.engine;

import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.operators.Aggregate;
import io.millrace.operators.Aggregates;
import io.millrace.row.Schema;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Starting another pipeline on a journal, and getting past a row that fails it. */
class DeployTest {
    @TempDir
    Path root;

    private final Ledger ledger = new Ledger();

    private Path journal() {
        return root.resolve("journal");
    }

    private Pipeline windows(long threshold, Aggregate aggregate) {
        Pipeline pipeline = Pipeline.named("deploy");
        pipeline.input("in", Events.SCHEMA, Events.TIME)
                .filter(row -> 100 / row.get(Events.VALUE) >= 0 && row.get(Events.VALUE) > threshold)
                .keyBy("key")
                .partitions(2)
                .window(tumbling(ofSeconds(10)))
                .aggregate(aggregate.as("x"))
                .to(ledger);
        return pipeline;
    }

    private Pipeline sums() {
        return windows(0, Aggregates.sum("value"));
    }

    private static void run(Pipeline pipeline, JournalOptions journal, String events) {
        try (Job job = pipeline.start(JobOptions.staged().journal(journal))) {
            Events.publish(job.publisher("in"), events);
        }
    }

    private List<String> results() {
        return ledger.lines().stream()
                .map(line -> line.replaceAll(".*key=(\\w+).*x=(\\d+).*", "$1$2"))
                .toList();
    }

    private Path crashAfter(String beforeCheckpoint, String after) throws InterruptedException {
        try (Job job = sums().start(JobOptions.inline().journal(journal()))) {
            Events.publish(job.publisher("in"), beforeCheckpoint);
            job.checkpoint();
            Events.publish(job.publisher("in"), after);
            return Disks.image(journal(), root.resolve("crashed"));
        }
    }

    @Test
    void anEditedAggregateIsRefusedWithFilesUntouchedAndARebuildRepeatsNothing() throws IOException {
        JournalOptions journal = JournalOptions.in(journal());
        run(sums(), journal, "a@1=2 a@2=3 a@11=4 a@12=5");
        Map<Path, Integer> before = Disks.contentOf(journal());
        Pipeline maxima = windows(0, Aggregates.max("value"));
        assertThatThrownBy(() -> maxima.start(JobOptions.staged().journal(journal)))
                .isInstanceOf(JournalException.class)
                .hasMessageContainingAll("'window' had sum(value) and now has max(value)", "JournalOptions.rebuild");
        assertThat(Disks.contentOf(journal())).isEqualTo(before);

        run(maxima, journal.rebuild(), "a@13=1");
        run(maxima, journal, "b@21");
        assertThat(results()).containsExactly("a5", "a5");
        assertThat(ledger.lines().get(1)).startsWith("2.0 ");
        assertThat(Replay.of(journal()).verify(maxima, sums())).satisfies(result -> {
            assertThat(result.difference()).isEmpty();
            assertThat(result.rows() - result.uncheckedRows()).isEqualTo(2);
        });
        assertThatThrownBy(() -> Replay.of(journal()).verify(maxima))
                .hasMessageContaining("sequences 1 to 4 were processed by version 1");
        assertThat(Replay.of(journal()).from(5).verify(maxima).rows()).isEqualTo(1);
    }

    @Test
    void stateThatIsLetGoStartsEmptyAndReplaysSo() {
        run(sums(), JournalOptions.in(journal()), "a@1=7 a@2=7");
        Pipeline maxima = windows(0, Aggregates.max("value"));
        run(maxima, JournalOptions.in(journal()).dropStateOf("window"), "a@3=2 b@11");
        assertThat(results()).containsExactly("a2");
        assertThat(Replay.of(journal()).verify(maxima, sums()).difference()).isEmpty();
    }

    @Test
    void aRemovedStepARenamedInputAndAChangedTypeAreRefused() {
        run(sums(), JournalOptions.in(journal()), "a@1");
        Map<String, Consumer<Pipeline>> changes = Map.of(
                "sum(value)) is gone",
                        pipeline ->
                                pipeline.input("in", Events.SCHEMA, Events.TIME).to(ledger),
                "has an input 'in', which this pipeline lacks",
                        pipeline -> pipeline.input("other", Events.SCHEMA, Events.TIME)
                                .to(ledger),
                "the field 'value' was BIGINT and is now DOUBLE",
                        pipeline -> pipeline.input(
                                        "in",
                                        Schema.builder()
                                                .timestamp("ts")
                                                .string("key")
                                                .float64("value")
                                                .build())
                                .to(ledger),
                "was on event time ts and is now on processing time",
                        pipeline -> pipeline.input("in", Events.SCHEMA).to(ledger));
        changes.forEach((message, steps) -> {
            Pipeline pipeline = Pipeline.named("deploy");
            steps.accept(pipeline);
            assertThatThrownBy(() -> pipeline.start(JobOptions.inline().journal(journal())))
                    .isInstanceOf(JournalException.class)
                    .hasMessageContaining(message);
        });
    }

    @Test
    void aUsersStateTakesAnAppendedFieldButNoOtherType() {
        Function<Schema, Pipeline> remembering = kept -> {
            Pipeline pipeline = Pipeline.named("deploy");
            pipeline.input("in", Events.SCHEMA)
                    .keyBy("key")
                    .reduce(
                            kept,
                            (previous, row, next) -> next.setValue(
                                    kept.field("x"), previous == null ? 1 : previous.get(kept.longField("x")) + 1))
                    .to(ledger);
            return pipeline;
        };
        run(remembering.apply(Schema.builder().int64("x").build()), JournalOptions.in(journal()), "a@1");
        run(remembering.apply(Schema.builder().int64("x").string("y").build()), JournalOptions.in(journal()), "a@2");
        assertThat(results()).containsExactly("a1", "a2");
        assertThatThrownBy(() -> run(
                        remembering.apply(Schema.builder().int64("x").bool("y").build()),
                        JournalOptions.in(journal()),
                        "a@3"))
                .hasMessageContaining("in the rows that 'reduce' keeps, the field 'y' was STRING and is now BOOLEAN");
    }

    @Test
    void aNewUnionHearsOfAnInputThatHasLongEnded() {
        Pipeline apart = Pipeline.named("deploy");
        apart.input("in", Events.SCHEMA, Events.TIME).to(row -> {});
        apart.input("old", Events.SCHEMA, Events.TIME).to(row -> {});
        try (Job job = apart.start(JobOptions.inline().journal(journal()))) {
            job.publisher("old").advanceWatermark(Long.MAX_VALUE);
        }
        Pipeline united = Pipeline.named("deploy");
        united.input("in", Events.SCHEMA, Events.TIME)
                .union(united.input("old", Events.SCHEMA, Events.TIME))
                .keyBy("key")
                .window(tumbling(ofSeconds(10)))
                .aggregate(Aggregates.count().as("x"))
                .to("counts", ledger);
        run(united, JournalOptions.in(journal()), "a@1 a@2 a@11");
        assertThat(results()).containsExactly("a2");
    }

    @Test
    void aCrashedTailIsRecomputedByOtherCodeOnlyOnRequest() throws InterruptedException {
        Path crashed = crashAfter("a@1=1", "a@2=2 a@3=5 b@11=9 b@12=9");
        Pipeline next = windows(2, Aggregates.sum("value")).version("2");
        assertThatThrownBy(() -> run(next, JournalOptions.in(crashed), "b@13"))
                .isInstanceOf(JournalException.class)
                .hasMessageContainingAll("did not stop cleanly", "entries 2 to 5", "JournalOptions.recomputeTail");
        assertThat(results()).containsExactly("a8");
        run(next, JournalOptions.in(crashed).recomputeTail(), "c@21=9");
        assertThat(results()).containsExactly("a6", "b18");
        assertThat(Replay.of(crashed).verify(sums(), next).difference()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(longs = {2, 99})
    void aChangeThatNoClassFileShowsIsCaughtByTheDigests(long threshold) throws InterruptedException {
        Path crashed = crashAfter("z@0=1", "a@2=2 a@3=5 b@11=9 b@12=9");
        assertThatThrownBy(() -> windows(threshold, Aggregates.sum("value"))
                        .start(JobOptions.staged().journal(crashed)))
                .isInstanceOf(JobFailedException.class)
                .hasMessageContainingAll(
                        "in recovery",
                        "part from those of the recorded run at sequence 4",
                        "JournalOptions.recomputeTail");
        run(sums(), JournalOptions.in(crashed), "b@13");
        assertThat(results()).containsExactly("z1", "a7");
    }

    @ParameterizedTest
    @EnumSource
    void aRowThatFailsEveryStartIsSkippedForGood(Mode mode) {
        JournalOptions journal = JournalOptions.in(journal());
        assertThatThrownBy(() -> {
                    try (Job job = sums().start(mode.options().journal(journal))) {
                        Events.publish(job.publisher("in"), "a@1=2 a@2=0");
                    }
                })
                .hasMessageContainingAll("at sequence 2", "JournalOptions.skip(2)");
        assertThatThrownBy(() -> sums().start(mode.options().journal(journal)))
                .isInstanceOf(JobFailedException.class)
                .hasMessageContaining("JournalOptions.skip(2)");
        assertThatThrownBy(() -> sums().start(mode.options().journal(journal.skip(3))))
                .hasMessageContaining("the journal ends at 2");
        assertThatThrownBy(() -> sums().start(mode.options().journal(journal.skip(1))))
                .hasMessageContaining("the row that failed the job is that of sequence 2");
        for (String events : List.of("a@3=3", "b@11")) {
            try (Job job = sums().start(mode.options().journal(journal.skip(2)))) {
                Events.publish(job.publisher("in"), events);
                assertThat(job.metrics().input("in").bad()).isEqualTo(1);
            }
        }
        assertThatThrownBy(() -> sums().start(mode.options().journal(journal.skip(1))))
                .hasMessageContaining("the job is past it");
        assertThat(results()).containsExactly("a5");
        List<Object> counted = new ArrayList<>();
        Pipeline all = Pipeline.named("all");
        all.input("in", Events.SCHEMA).to(row -> {});
        Replay.of(journal()).backTest(all, (sink, row, delivery) -> counted.add(row.get(Events.VALUE)));
        assertThat(counted).containsExactly(2L, 3L, 1L);
    }

    @Test
    void theReplyToASkippedRowIsPassedOverToo() throws InterruptedException {
        Function<Sink, Pipeline> calling = audit -> {
            Pipeline pipeline = Pipeline.named("deploy");
            RowStream in = pipeline.input("in", Events.SCHEMA);
            in.to("audit", audit);
            in.mapAsync(Events.SCHEMA, (row, out) -> CompletableFuture.completedFuture(row), 1, ofSeconds(100))
                    .keyBy("key")
                    .aggregate(Aggregates.count().as("x"))
                    .to("counts", ledger);
            return pipeline;
        };
        AtomicLong second = new AtomicLong();
        Path crashed;
        try (Job job = calling.apply(Sink.of(
                        (row, delivery) -> second.compareAndSet(0, delivery.id() == 2 ? delivery.sequence() : 0)))
                .start(JobOptions.inline().journal(journal()))) {
            Events.publish(job.publisher("in"), "a@1 b@2 c@3 d@4");
            crashed = Disks.image(journal(), root.resolve("crashed"));
        }
        run(
                calling.apply(row -> {}),
                JournalOptions.in(crashed).skip(second.get()).rebuild(),
                "e@5");
        assertThat(results()).containsExactly("a1", "c1", "d1", "e1");
        assertThat(Replay.of(crashed).verify(calling.apply(row -> {})).difference())
                .isEmpty();
    }

    @Test
    void aRaisedRowLimitIsAVersionOfItsOwn() {
        Pipeline pipeline = Pipeline.named("deploy").onBadRow(FailurePolicy.drop());
        pipeline.input("in", Events.SCHEMA)
                .map(Events.SCHEMA, (row, out) -> out.set(Events.KEY, "x".repeat(5000)))
                .to(row -> {});
        for (int limit : new int[] {1024, 65_536}) {
            try (Job job = pipeline.start(JobOptions.inline().maxRowBytes(limit).journal(journal()))) {
                Events.publish(job.publisher("in"), "a@1");
            }
        }
        assertThat(Replay.of(journal()).verify(pipeline)).satisfies(result -> {
            assertThat(result.difference()).isEmpty();
            assertThat(result.rows()).isEqualTo(1);
        });
    }
}
