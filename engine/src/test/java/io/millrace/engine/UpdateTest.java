package io.millrace.engine;

import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.operators.Aggregates;
import io.millrace.row.Schema;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Changing a job's pipeline while it runs. */
class UpdateTest extends UpdatedJobs {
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

    /** The old version closes the window up to 20 s while the new one catches up, and has the one from there on open at the switch. */
    @ParameterizedTest
    @EnumSource(names = {"INLINE", "STAGED"})
    void aRebuiltWindowOfAnotherSizeWritesAllThatTheOldHadNotClosed(Mode mode) throws InterruptedException {
        try (Job job = start(sized(10, row -> {}), mode)) {
            Publisher in = job.publisher("in");
            Events.publish(in, "a@1=1 a@11=2 a@16=3");
            job.update(
                    sized(
                            5,
                            whenOpened(() -> Events.inThread(() -> {
                                        Events.publish(in, "a@21=4 b@22=5 a@27=6");
                                        return true;
                                    })
                                    .join())),
                    UpdateOptions.defaults().rebuild());
            job.checkpoint();
            assertThat(results()).containsExactly("1:a1", "2:a5", "3:a4", "4:b5");
            job.finish();
        }

        assertThat(results()).containsExactly("1:a1", "2:a5", "3:a4", "4:b5", "5:a6");
        assertVerifies(5 + 6, sized(10, row -> {}), sized(5, row -> {}));
    }

    private Pipeline sized(int seconds, Sink hook) {
        return copying("size " + seconds, in -> {
            in.keyBy("key")
                    .partitions(2)
                    .window(tumbling(ofSeconds(seconds)))
                    .aggregate(Aggregates.sum("value").as("x"))
                    .to("out", ledger);
            in.to("hook", hook);
        });
    }

    @ParameterizedTest
    @EnumSource
    void aRenamedInputStepAndTableGoOnUnderTheirNewNames(Mode mode) throws InterruptedException {
        Vault vault = new Vault();
        Function<String, Pipeline> named = suffix -> {
            Pipeline pipeline = Pipeline.named("update");
            pipeline.input("in" + suffix, Events.SCHEMA)
                    .keyBy("key")
                    .aggregate(Aggregates.sum("value").as("x"))
                    .named("sums" + suffix)
                    .to("table" + suffix, Sink.committingTo(vault));
            return pipeline;
        };
        try (Job job = start(named.apply(""), mode)) {
            Publisher in = job.publisher("in");
            Events.publish(in, "a@1=1 a@2=2");
            job.update(
                    named.apply("2"),
                    UpdateOptions.defaults().rename("in", "in2").keep("table2"));
            Events.publish(in, "a@3=3");
            Events.publish(job.publisher("in2"), "a@4=4");
            assertThat(job.readState("sums2", "a").rows())
                    .singleElement()
                    .satisfies(row -> assertThat(row.toMap()).containsEntry("x", 10L));
        }
        try (Job job = start(named.apply("2"), mode)) {
            Events.publish(job.publisher("in2"), "a@5=5");
        }

        assertThat(vault.column("x")).containsExactly(1L, 3L, 6L, 10L, 15L);
        assertVerifies(5, named.apply(""), named.apply("2"));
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
    @EnumSource(names = {"INLINE", "STAGED"})
    void anOutputThatGoesIsForcedWithAllItsRowsBeforeTheSwitch(Mode mode) throws InterruptedException {
        List<Integer> forcedRows = new CopyOnWriteArrayList<>();
        try (Job job = start(copying("1", in -> in.to("out", ledger)), mode)) {
            Publisher in = job.publisher("in");
            job.update(copying(
                    "2",
                    rows -> rows.to(
                            "other",
                            whenOpened(() -> ledger.onForce(() -> {
                                forcedRows.add(ledger.lines().size());
                                if (forcedRows.size() < 3) {
                                    Events.publish(in, "a@1");
                                }
                            })))));
        }

        assertThat(forcedRows).containsExactly(0, 1, 2);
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
        Sink callback = out::accept;
        next.input("in", wider, Events.TIME).to("out", callback);
        try (Job job = start(copying("1", in -> in.to("out", callback)), mode)) {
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
}
