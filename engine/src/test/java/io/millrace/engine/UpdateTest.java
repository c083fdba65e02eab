package io.millrace.engine;

import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.operators.Aggregate;
import io.millrace.operators.Aggregates;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Changing a job's pipeline while it runs. */
class UpdateTest {
    @TempDir
    Path root;

    private final Ledger ledger = new Ledger();

    private Path journal() {
        return root.resolve("journal");
    }

    private Job start(Pipeline pipeline, Mode mode) {
        return pipeline.start(mode.options().journal(journal()));
    }

    private static Pipeline windows(long threshold, Aggregate aggregate, int partitions, Sink sink) {
        Pipeline pipeline = Pipeline.named("update").version(threshold + " " + aggregate);
        pipeline.input("in", Events.SCHEMA, Events.TIME)
                .filter(row -> row.get(Events.VALUE) > threshold)
                .keyBy("key")
                .partitions(partitions)
                .window(tumbling(ofSeconds(10)))
                .aggregate(aggregate.as("x"))
                .to("out", sink);
        return pipeline;
    }

    private Pipeline sums(long threshold) {
        return windows(threshold, Aggregates.sum("value"), 2, ledger);
    }

    private static Pipeline copying(String label, Consumer<RowStream> end) {
        Pipeline pipeline = Pipeline.named("update").version(label);
        end.accept(pipeline.input("in", Events.SCHEMA, Events.TIME));
        return pipeline;
    }

    private List<String> results() {
        return ledger.lines().stream()
                .map(line -> line.replaceAll("(\\d+)\\..*key=(\\w+).*x=(\\d+).*", "$1:$2$3"))
                .toList();
    }

    private void assertVerifies(long rows, Pipeline... versions) {
        ReplayResult result = Replay.of(journal()).verify(versions);
        assertThat(result.difference()).isEmpty();
        assertThat(result.rows() - result.uncheckedRows()).isEqualTo(rows);
    }

    private List<String> versionFiles() throws IOException {
        return Disks.list(journal().resolve("versions")).stream()
                .map(file -> file.getFileName().toString())
                .toList();
    }

    @ParameterizedTest
    @EnumSource
    void anEditedFilterKeepsItsWindowsItsPublishersAndItsSink(Mode mode) throws InterruptedException {
        Job job = start(sums(0), mode);
        try (job) {
            Publisher in = job.publisher("in");
            Events.publish(in, "a@1=2 a@11=3 b@12=1");
            assertThat(job.update(windows(5, Aggregates.sum("value"), 3, ledger)))
                    .isEqualTo(4);
            Events.publish(in, "a@13=4 a@14=10 c@21=6");
            job.finish();
        }

        assertThat(results()).containsExactly("1:a2", "2:a13", "3:b1", "4:c6");
        assertThat(job.metrics().rowsOut()).isEqualTo(4);
        assertThat(job.metrics().rowsWaiting()).isZero();
        assertThat(job.metrics().input("in").read()).isEqualTo(6);
        assertVerifies(4, sums(0), sums(5));
    }

    @ParameterizedTest
    @EnumSource
    void anUpdateBeforeTheFirstRowAndTwoInARowAllHold(Mode mode) throws InterruptedException {
        try (Job job = start(sums(0), mode)) {
            assertThat(job.update(sums(1))).isEqualTo(1);
            assertThat(job.update(sums(2))).isEqualTo(2);
            Events.publish(job.publisher("in"), "a@1=2 a@2=3");
            job.update(sums(3));
        }
        try (Job job = start(sums(3), mode)) {
            Events.publish(job.publisher("in"), "a@3=3 a@4=4");
            job.finish();
        }

        assertThat(results()).containsExactly("1:a7");
        assertVerifies(1, sums(0), sums(1), sums(2), sums(3));
    }

    @ParameterizedTest
    @EnumSource
    void changedStateNeedsTheConsentOfAStart(Mode mode) throws InterruptedException, IOException {
        Pipeline maxima = windows(0, Aggregates.max("value"), 2, ledger);
        try (Job job = start(sums(0), mode)) {
            Publisher in = job.publisher("in");
            Events.publish(in, "a@1=2 a@2=3 a@11=4 a@12=5");
            assertThatThrownBy(() -> job.update(maxima))
                    .isInstanceOf(JournalException.class)
                    .hasMessageContaining("'window'");
            assertThat(versionFiles()).containsExactly("000001.version");

            job.update(maxima, UpdateOptions.defaults().rebuild());
            Events.publish(in, "a@13=1 a@21=7");
            job.update(sums(0), UpdateOptions.defaults().dropStateOf("window"));
            Events.publish(in, "a@22=1");
            job.finish();
        }

        assertThat(results()).containsExactly("1:a5", "2:a5", "3:a1");
        assertVerifies(3, sums(0), maxima);
    }

    @ParameterizedTest
    @EnumSource
    void aNewSinkOpensAndAReplacedOneCloses(Mode mode) throws InterruptedException {
        Collected kept = new Collected(true);
        Collected spare = new Collected(true);
        Collected replaced = new Collected();
        Collected replacing = new Collected();
        Collected removed = new Collected(true);
        Collected added = new Collected(true);
        try (Job job = start(
                copying("1", in -> {
                    in.to("kept", kept);
                    in.to("replaced", replaced);
                    in.filter(row -> true).to("removed", removed);
                }),
                mode)) {
            Publisher in = job.publisher("in");
            Events.publish(in, "a@1");
            job.update(
                    copying("2", rows -> {
                        rows.to("added", added);
                        rows.to("replaced", replacing);
                        rows.to("kept", spare);
                    }),
                    UpdateOptions.defaults().keep("kept"));
            assertThat(List.of(replaced.calls(), removed.calls())).containsOnly(List.of("open", "close"));
            assertThat(List.of(kept.calls(), replacing.calls(), added.calls())).containsOnly(List.of("open"));
            Events.publish(in, "b@2");
        }

        assertThat(kept.column("key")).containsExactly("a", "b");
        assertThat(List.of(replaced.column("key"), removed.column("key"))).containsOnly(List.of("a"));
        assertThat(List.of(replacing.column("key"), added.column("key"))).containsOnly(List.of("b"));
        assertThat(List.of(kept.calls(), replacing.calls(), added.calls())).containsOnly(List.of("open", "close"));
        assertThat(spare.calls()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void aPublisherOutlastsANewInputBeforeItsOwnAndANewField(Mode mode) throws InterruptedException {
        Schema wider = Schema.builder()
                .timestamp("ts")
                .string("key")
                .int64("value")
                .string("note")
                .build();
        Collected out = new Collected();
        Collected others = new Collected();
        Pipeline next = Pipeline.named("update");
        next.input("other", Events.SCHEMA).to("others", others);
        next.input("in", wider, Events.TIME).to("out", out);
        try (Job job = start(copying("1", in -> in.to("out", row -> {})), mode)) {
            Publisher old = job.publisher("in");
            RowBatch batch = old.newBatch(2);
            Events.fill(batch.add(7), "a@1");
            job.update(next);
            old.publish(batch);
            Events.publish(old, "b@2");
            Events.publishValues(job.publisher("in"), Instant.ofEpochSecond(3), "c", 1L, "new");
            Events.publish(job.publisher("other"), "d@4");
            job.awaitAccepted();
            assertThat(old.lastPosition()).hasValue(7);
        }

        assertThat(out.lines()).containsExactly("1 a 1 null", "2 b 1 null", "3 c 1 new");
        assertThat(others.lines()).containsExactly("4 d 1");
    }

    @ParameterizedTest
    @EnumSource
    void aTopicGoesOnFromItsOffsets(Mode mode) throws InterruptedException {
        ScriptedLogs topic = new ScriptedLogs("topic", 2);
        ScriptedLogs spare = new ScriptedLogs("topic", 2);
        Collected out = new Collected();
        Function<Source, Pipeline> reading = source -> {
            Pipeline pipeline = Pipeline.named("update");
            pipeline.input("in", source, Events.TIME).to("out", out);
            return pipeline;
        };
        try (Job job = start(reading.apply(topic), mode)) {
            topic.rows(0, 1, 2).rows(1, 3).await();
            Pipeline next = reading.apply(spare);
            assertThatThrownBy(() -> job.update(next))
                    .isInstanceOf(RestartRequiredException.class)
                    .hasMessageContaining("input 'in' has another source");
            job.update(next, UpdateOptions.defaults().keep("in"));
            assertThat(spare.closed).isDone();
            assertThat(topic.closed).isNotDone();
            topic.rows(1, 4, 5).await();
        }
        assertThat(topic.closed).isDone();
        assertThat(spare.resumedAt).isNotDone();
        assertThat(topic.commits).last().isEqualTo(Map.of(0, 2L, 1, 3L));

        ScriptedLogs again = new ScriptedLogs("topic", 2);
        try (Job job = start(reading.apply(again), mode)) {
            assertThat(again.resumedAt.join()).isEqualTo(Map.of(0, 2L, 1, 3L));
            assertThat(job.state()).isEqualTo(JobState.RUNNING);
        }
        assertThat(out.lines()).containsExactly("1 0", "2 0", "3 1", "4 1", "5 1");
    }

    @Test
    void eachChangeThatTakesARestartIsNamedAndLeavesThePipelineUnused() throws InterruptedException, IOException {
        Map<String, Consumer<Pipeline>> changes = new LinkedHashMap<>();
        changes.put(
                "input 'in' has other settings for its event time",
                pipeline -> pipeline.input("in", Events.SCHEMA, Events.TIME.outOfOrderBy(ofSeconds(5)))
                        .to("out", ledger));
        changes.put(
                "'out' has another output",
                pipeline -> pipeline.input("in", Events.SCHEMA, Events.TIME).to("out", new Ledger()));
        changes.put(
                "input 'in' has another rate limit",
                pipeline -> pipeline.input("in", Events.SCHEMA, Events.TIME)
                        .rateLimit(10)
                        .to("out", ledger));
        changes.put(
                "the reply is gone",
                pipeline -> pipeline.input("in", Events.SCHEMA, Events.TIME).to("out", ledger));
        changes.put(
                "'out' is open, and gets other fields",
                pipeline -> pipeline.input("in", Events.SCHEMA, Events.TIME)
                        .keyBy("key")
                        .window(tumbling(ofSeconds(1)))
                        .aggregate(Aggregates.count())
                        .to("out", ledger));
        changes.put("input 'more' has a source that the job is not reading", pipeline -> {
            pipeline.input("in", Events.SCHEMA, Events.TIME).to("out", ledger);
            pipeline.input("more", Adapter.ofRows(Events.SCHEMA).source(List.of()))
                    .to(row -> {});
        });
        Pipeline last = null;
        try (Job job = start(
                copying("1", in -> {
                    in.to("out", ledger);
                    in.reply();
                }),
                Mode.INLINE)) {
            for (Map.Entry<String, Consumer<Pipeline>> change : changes.entrySet()) {
                Pipeline next = Pipeline.named("update");
                change.getValue().accept(next);
                assertThatThrownBy(() -> job.update(next))
                        .isInstanceOfSatisfying(
                                RestartRequiredException.class,
                                refusal -> assertThat(refusal.obstacles())
                                        .anyMatch(obstacle -> obstacle.startsWith(change.getKey())));
                last = next;
            }
            Events.publish(job.publisher("in"), "a@1");
        }
        assertThat(versionFiles()).containsExactly("000001.version");

        try (Job job = start(last, Mode.INLINE)) {
            Events.publish(job.publisher("in"), "b@2");
        }
        assertThat(ledger.lines()).hasSize(2);
    }

    /** Publishes while the update is between its checkpoint and its switch. */
    private static Sink whenOpened(Runnable action) {
        return new Sink() {
            @Override
            public void accept(Row row) {}

            @Override
            public void open(Schema schema) {
                action.run();
            }
        };
    }

    @ParameterizedTest
    @EnumSource(names = {"INLINE", "STAGED"})
    void aVersionThatFailsAsItCatchesUpLeavesTheOldOneRunning(Mode mode) throws InterruptedException, IOException {
        Collected added = new Collected(true);
        try (Job job = start(copying("1", in -> in.to("out", ledger)), mode)) {
            Publisher in = job.publisher("in");
            Events.publish(in, "a@1=1");
            Pipeline dividing = copying("2", rows -> {
                rows.to("added", added);
                rows.to(
                        "opens",
                        whenOpened(() -> Events.inThread(() -> {
                                    Events.publish(in, "b@2=0");
                                    return true;
                                })
                                .join()));
                rows.stage().filter(row -> 1 / row.get(Events.VALUE) > 0).to("out", ledger);
            });

            assertThatThrownBy(() -> job.update(dividing))
                    .isInstanceOf(JobFailedException.class)
                    .hasMessageContaining("/ by zero");

            assertThat(added.calls()).containsExactly("open", "close");
            assertThat(added.rows()).isEmpty();
            assertThat(job.state()).isEqualTo(JobState.RUNNING);
            assertThat(versionFiles()).containsExactly("000001.version");
            Events.publish(in, "c@3=0");
            assertThat(job.checkpoint()).isEqualTo(3);
        }
        assertThat(ledger.lines()).hasSize(3);
    }

    @ParameterizedTest
    @EnumSource
    void aSinkThatWontOpenLeavesNoTraceOfARebuild(Mode mode) throws InterruptedException, IOException {
        try (Job job = start(sums(0), mode)) {
            Events.publish(job.publisher("in"), "a@1=2");
            job.checkpoint();
            Map<Path, Integer> checkpoints = Disks.contentOf(journal().resolve("checkpoints"));
            Pipeline next = windows(0, Aggregates.max("value"), 1, whenOpened(() -> {
                throw new IllegalStateException("no way in");
            }));

            assertThatThrownBy(() -> job.update(next, UpdateOptions.defaults().rebuild()))
                    .hasMessageContaining("no way in");

            assertThat(Disks.contentOf(journal().resolve("checkpoints"))).isEqualTo(checkpoints);
            assertThat(versionFiles()).containsExactly("000001.version");
            job.finish();
        }
        assertThat(results()).containsExactly("1:a2");
    }

    @ParameterizedTest
    @EnumSource
    void anInterruptOrACloseCallsItOff(Mode mode) throws IOException {
        Job job = start(copying("1", in -> in.to("out", ledger)), mode);
        Events.publish(job.publisher("in"), "a@1");
        assertThatThrownBy(() -> job.update(copying(
                        "2",
                        in -> in.to(
                                "out", whenOpened(() -> Thread.currentThread().interrupt())))))
                .isInstanceOf(InterruptedException.class);
        assertThat(job.state()).isEqualTo(JobState.RUNNING);

        AtomicReference<CompletableFuture<Boolean>> closed = new AtomicReference<>();
        assertThatThrownBy(() -> job.update(copying(
                        "3",
                        in -> in.to("out", whenOpened(() -> {
                            closed.set(Events.inThread(() -> {
                                job.close();
                                return true;
                            }));
                            while (job.state() == JobState.RUNNING) {
                                Thread.yield();
                            }
                        })))))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("has stopped, and was not updated");

        closed.get().join();
        assertThat(job.state()).isEqualTo(JobState.STOPPED);
        assertThat(versionFiles()).containsExactly("000001.version");
        assertThat(ledger.lines()).hasSize(1);
    }

    @ParameterizedTest
    @EnumSource
    void aRowThatFailsTheNewVersionFailsTheJobForEveryPublisher(Mode mode) throws InterruptedException {
        Job job = start(copying("1", in -> in.to("out", ledger)), mode);
        Publisher in = job.publisher("in");
        job.update(copying(
                "2",
                rows -> rows.stage()
                        .filter(row -> 1 / row.get(Events.VALUE) > 0)
                        .to("out", ledger)));

        assertThatThrownBy(() -> {
                    Events.publish(in, "a@1=0");
                    job.awaitEnd();
                })
                .isInstanceOf(JobFailedException.class)
                .hasMessageContaining("at sequence 2");
        assertThatThrownBy(() -> Events.publish(in, "b@2")).isInstanceOf(JobFailedException.class);
        assertThatThrownBy(job::close).isInstanceOf(JobFailedException.class);
    }

    @Test
    void aStagedJobThatHadNoClockGetsOne() throws InterruptedException {
        CountDownLatch fired = new CountDownLatch(1);
        Pipeline first = Pipeline.named("update");
        first.input("in", Events.SCHEMA).to("rows", row -> {});
        Pipeline next = Pipeline.named("update");
        next.input("in", Events.SCHEMA)
                .keyBy("key")
                .window(tumbling(Duration.ofMillis(50)))
                .aggregate(Aggregates.count())
                .to("counts", row -> fired.countDown());
        try (Job job = start(first, Mode.STAGED)) {
            job.update(next);
            Events.publish(job.publisher("in"), "a@1");
            assertThat(fired.await(20, TimeUnit.SECONDS)).isTrue();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"INLINE", "STAGED"})
    void noCallIsMadeTwice(Mode mode) throws InterruptedException {
        AtomicInteger calls = new AtomicInteger();
        Collected out = new Collected();
        AtomicReference<Runnable> meanwhile = new AtomicReference<>(() -> {});
        Function<String, Pipeline> calling = label -> copying(label, in -> {
            in.mapAsync(
                            Events.SCHEMA,
                            (row, reply) -> {
                                calls.incrementAndGet();
                                Events.fill(reply, row.get(Events.KEY) + label + "@1");
                                return CompletableFuture.completedFuture(reply);
                            },
                            4,
                            ofSeconds(20))
                    .to("out", out);
            in.to("opens", whenOpened(() -> meanwhile.get().run()));
        });
        try (Job job = start(calling.apply("1"), mode)) {
            Publisher in = job.publisher("in");
            Events.publish(in, "a@1");
            meanwhile.set(() -> Events.inThread(() -> {
                        Events.publish(in, "b@2");
                        return true;
                    })
                    .join());
            job.update(calling.apply("2"));
            Events.publish(in, "c@3");
        }

        assertThat(out.column("key")).containsExactly("a1", "b1", "c2");
        assertThat(calls).hasValue(3);
    }

    @Test
    void itNeedsAJournalAndAnotherThreadThanACallbacks() {
        try (Job job = sums(0).start(JobOptions.inline())) {
            assertThatThrownBy(() -> job.update(sums(1))).hasMessageContaining("has no journal");
        }
        AtomicReference<Job> own = new AtomicReference<>();
        own.set(start(copying("1", in -> in.to(row -> own.get().update(sums(1)))), Mode.INLINE));
        assertThatThrownBy(() -> Events.publish(own.get().publisher("in"), "a@1"))
                .hasMessageContaining("tried to update that job");
    }
}
