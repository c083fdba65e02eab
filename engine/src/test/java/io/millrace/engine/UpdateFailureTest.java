package io.millrace.engine;

import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.millrace.operators.Aggregates;
import io.millrace.operators.Windows;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Updates that are refused, fail or are called off. */
class UpdateFailureTest extends UpdatedJobs {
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
        changes.put("input 'more' is a new table", pipeline -> {
            pipeline.input("in", Events.SCHEMA, Events.TIME).to("out", ledger);
            pipeline.table("more", Adapter.ofRows(Events.SCHEMA).source(List.of()))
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
    @EnumSource(names = {"INLINE", "STAGED"})
    void aCloseGivesUpOnAnUpdateThatIsStuckInASink(Mode mode) throws IOException, InterruptedException {
        Pipeline first = Pipeline.named("stuck");
        first.input("in", Events.SCHEMA, Events.TIME).to("out", ledger);
        Job job = first.start(mode.options().journal(journal()).closeTimeout(Duration.ofMillis(50)));
        Events.publish(job.publisher("in"), "a@1");
        CompletableFuture<Boolean> stuck = new CompletableFuture<>();
        CompletableFuture<Boolean> freed = new CompletableFuture<>();
        CompletableFuture<Throwable> update = Events.inThread(() -> catchThrowable(() -> job.update(copying("2", in -> {
            in.to("out", ledger);
            in.to("stuck", whenOpened(() -> {
                stuck.complete(true);
                freed.join();
            }));
        }))));
        stuck.join();

        assertThatThrownBy(job::close)
                .isInstanceOf(JobFailedException.class)
                .hasMessageContaining("did not close within");
        freed.complete(true);

        assertThat(update.join()).isInstanceOf(JobFailedException.class);
        // The job lets go of its folder on a thread of its own, which another may have yet to start.
        for (boolean hasWaited = true; hasWaited; ) {
            hasWaited = false;
            for (Thread thread : Thread.getAllStackTraces().keySet()) {
                if (thread.getName().startsWith("millrace-stuck-")) {
                    thread.join();
                    hasWaited = true;
                }
            }
        }
        assertThat(versionFiles()).containsExactly("000001.version");
        try (Job again = start(first, mode)) {
            Events.publish(again.publisher("in"), "b@2");
        }
        assertThat(ledger.lines()).hasSize(2);
    }

    @ParameterizedTest
    @EnumSource(names = {"INLINE", "STAGED"})
    void aRebuiltSessionTakesARestart(Mode mode) {
        try (Job job = start(sessions(5, row -> {}), mode)) {
            Events.publish(job.publisher("in"), "a@1=9");

            assertThatThrownBy(() -> job.update(
                            copying(
                                    "2",
                                    in -> in.keyBy("key")
                                            .window(Windows.session(ofSeconds(7)))
                                            .aggregate(Aggregates.sum("value").as("x"))
                                            .named("visits")
                                            .to("out", ledger)),
                            UpdateOptions.defaults().rebuild()))
                    .isInstanceOf(RestartRequiredException.class)
                    .hasMessageContaining("a session window or a timed join is rebuilt");

            Events.publish(job.publisher("in"), "a@2=7");
            job.finish();
        }
        assertThat(results()).containsExactly("1:a16");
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

    /** The old version closes the session of a@1 while the new one catches up, and by the new filter a@4 would keep it open there. */
    @ParameterizedTest
    @EnumSource(names = {"INLINE", "STAGED"})
    void aSessionThatClosesMeanwhileIsGivenOnce(Mode mode) throws InterruptedException {
        try (Job job = start(sessions(5, row -> {}), mode)) {
            Publisher in = job.publisher("in");
            Events.publish(in, "a@1=9");
            job.update(sessions(1, publishing(in, "a@4=2 b@7=9")));
            Events.publish(in, "b@8=7 c@20=6 c@21=2");
            job.finish();
        }

        assertThat(results()).containsExactly("1:a9", "2:b16", "3:c8");
    }

    @ParameterizedTest
    @EnumSource(names = {"INLINE", "STAGED"})
    void aNewStepThatHoldsRowsBackRepeatsNoneThatHaveBeenWritten(Mode mode) throws InterruptedException {
        Collected sessions = new Collected(true);
        Pipeline first = Pipeline.named("update");
        first.input("in", Events.SCHEMA, Events.TIME.outOfOrderBy(ofSeconds(5))).to("out", ledger);
        try (Job job = start(first, mode)) {
            Pipeline next = Pipeline.named("update");
            RowStream in = next.input("in", Events.SCHEMA, Events.TIME.outOfOrderBy(ofSeconds(5)));
            in.keyBy("key")
                    .window(Windows.session(ofSeconds(5)))
                    .aggregate(Aggregates.count().as("n"))
                    .to("out", sessions);
            in.to("hook", publishing(job.publisher("in"), "a@1"));

            job.update(next);
            Events.publish(job.publisher("in"), "a@2");
            job.finish();
        }
        assertThat(sessions.column("n")).containsExactly(1L);

        assertThat(ledger.lines()).hasSize(1);
    }

    private Pipeline sessions(long threshold, Sink hook) {
        return copying("above " + threshold, in -> {
            in.filter(row -> row.get(Events.VALUE) > threshold)
                    .keyBy("key")
                    .partitions(2)
                    .window(Windows.session(ofSeconds(5)))
                    .aggregate(Aggregates.sum("value").as("x"))
                    .named("visits")
                    .to("out", ledger);
            in.to("hook", hook);
        });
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
