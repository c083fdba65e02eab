package io.millrace.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.internal.fluent.GraphStream;
import io.millrace.engine.internal.graph.NodeWatcher;
import io.millrace.engine.internal.job.RunningJob;
import io.millrace.operators.Aggregates;
import io.millrace.operators.Windows;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Looking at a job from outside: the rows of its nodes, and where they wait. */
class WatchTest {
    @TempDir
    Path root;

    private final Pipeline pipeline = Pipeline.named("watch");
    private final RowStream in = pipeline.input("in", Events.SCHEMA, Events.TIME);

    private static List<Object> watch(RowStream stream, String field) {
        List<Object> seen = new ArrayList<>();
        GraphStream.of(stream)
                .node()
                .watch((row, sequence) -> seen.add(row.toMap().get(field)));
        return seen;
    }

    @ParameterizedTest
    @EnumSource
    void inputsOperatorsAndUnionsShowTheirRowsBeforeTheirReadersGetThem(Mode mode) {
        RowStream large = in.filter(row -> row.get(Events.VALUE) > 1);
        RowStream both = in.filter(row -> row.get(Events.VALUE) < 3).union(large);
        List<Object> inputs = watch(in, "value");
        List<Object> larges = watch(large, "value");
        List<Object> again = watch(large, "key");
        List<Object> united = watch(both, "value");
        List<Integer> seenBySink = new ArrayList<>();
        both.to(row -> seenBySink.add(united.size()));

        Events.run(pipeline, mode, "a@1=1 b@2=2 c@3=3");

        assertThat(inputs).containsExactly(1L, 2L, 3L);
        assertThat(larges).containsExactly(2L, 3L);
        assertThat(again).containsExactly("b", "c");
        assertThat(united).containsExactly(1L, 2L, 2L, 3L);
        assertThat(seenBySink).containsExactly(1, 2, 3, 4);
    }

    @ParameterizedTest
    @EnumSource
    void parallelStepsShowTheirRowsInOrderOnOneThread(Mode mode) {
        RowStream even = in.filter(row -> row.get(Events.VALUE) % 2 == 0).parallelism(3);
        RowStream fourth = even.filter(row -> row.get(Events.VALUE) % 4 == 0).parallelism(3);
        RowStream sums = fourth.keyBy("key")
                .partitions(2)
                .window(Windows.tumbling(Duration.ofSeconds(1)))
                .aggregate(Aggregates.sum("value").as("x"));
        sums.filter(row -> false).to(row -> {});
        List<Object> evens = watch(even, "value");
        List<Object> fourths = watch(fourth, "value");
        List<Object> totals = watch(sums, "x");
        Set<Thread> threads = ConcurrentHashMap.newKeySet();
        GraphStream.of(even).node().watch((row, sequence) -> threads.add(Thread.currentThread()));

        Events.run(
                pipeline,
                mode,
                IntStream.range(0, 400)
                        .mapToObj(i -> "k" + i + "@" + i / 50 + "=" + i)
                        .collect(Collectors.joining(" ")));

        assertThat(evens)
                .isEqualTo(IntStream.range(0, 200).mapToObj(i -> 2L * i).toList());
        assertThat(fourths)
                .isEqualTo(IntStream.range(0, 100).mapToObj(i -> 4L * i).toList());
        assertThat(totals).isEqualTo(fourths);
        assertThat(threads).hasSize(1);
    }

    @ParameterizedTest
    @EnumSource
    void aWatcherThatIsOffSeesNothingInWorkersOrOutOfThem(Mode mode) {
        RowStream inWorker = in.filter(row -> true).parallelism(2);
        List<Long> results = new ArrayList<>();
        inWorker.filter(row -> true).parallelism(2).to(row -> results.add(row.get(Events.VALUE)));
        List<Long> seen = new CopyOnWriteArrayList<>();
        List<NodeWatcher> watchers = Stream.of(in, inWorker)
                .map(stream -> GraphStream.of(stream).node().watch((row, sequence) -> seen.add(row.get(Events.VALUE))))
                .toList();

        watchers.forEach(watcher -> watcher.setOn(false));
        Events.run(pipeline, mode, "a@1=1");
        watchers.forEach(watcher -> watcher.setOn(true));
        Events.run(pipeline, mode, "a@2=2");

        assertThat(results).containsExactly(1L, 2L);
        assertThat(seen).containsExactly(2L, 2L);
    }

    @Test
    void recoveryShowsItsRowsAReplayDoesNotAndThePipelineStaysTheSame() throws InterruptedException {
        in.to(row -> {});
        String plan = pipeline.explain(JobOptions.staged());
        Path crashed;
        try (Job job = pipeline.start(JobOptions.inline().journal(root.resolve("journal")))) {
            Events.publish(job.publisher("in"), "a@1");
            job.checkpoint();
            Events.publish(job.publisher("in"), "b@2");
            crashed = Disks.image(root.resolve("journal"), root.resolve("crashed"));
        }
        List<Object> keys = watch(in, "key");

        try (Job job = pipeline.start(JobOptions.staged().journal(crashed))) {
            Events.publish(job.publisher("in"), "c@3");
        }

        assertThat(Replay.of(crashed).verify(pipeline).rows()).isEqualTo(3);
        assertThat(keys).containsExactly("b", "c");
        assertThat(pipeline.explain(JobOptions.staged())).isEqualTo(plan);
    }

    @Test
    void aBacklogIsThatOfTheRingJustBeforeAStep() throws InterruptedException {
        Gate gate = new Gate(true);
        in.filter(row -> true)
                .named("near")
                .keyBy("key")
                .partitions(2)
                .aggregate(Aggregates.count().as("x"))
                .named("spread")
                .to("merged", row -> {});
        in.to("slow", gate);
        try (RunningJob job = (RunningJob) pipeline.start(JobOptions.staged().ringSlots(64))) {
            Events.publish(job.publisher("in"), "a@1 a@2 a@3");
            gate.awaitEntered();
            try {
                assertThat(job.backlogOf("near")).isEmpty();
                assertThat(job.backlogOf("in").orElseThrow().name()).isEqualTo("millrace-watch-1");
                assertThat(job.backlogOf("spread").orElseThrow().name()).isIn("millrace-watch-2", "millrace-watch-3");
                assertThat(job.backlogOf("merged").orElseThrow().name()).isEqualTo("millrace-watch-4");
                assertThat(job.backlogOf("slow").orElseThrow()).satisfies(ring -> {
                    assertThat(ring.name()).isEqualTo("millrace-watch-5");
                    assertThat(ring.ringSlots()).isEqualTo(64);
                    assertThat(ring.ringDepth()).isPositive();
                });
                assertThatThrownBy(() -> job.backlogOf("slo")).hasMessageContaining("slow");
            } finally {
                gate.openWide();
            }
        }
    }

    @Test
    void theBacklogOfASinkThatCommitsIsItsQueue() throws InterruptedException {
        Vault vault = new Vault();
        CountDownLatch writing = new CountDownLatch(1);
        CompletableFuture<Vault.Fault> done = new CompletableFuture<>();
        vault.faults = () -> {
            writing.countDown();
            return done.join();
        };
        in.to("vault", Sink.committingTo(vault));
        try (RunningJob job = (RunningJob) pipeline.start(JobOptions.inline())) {
            Publisher publisher = job.publisher("in");
            Events.publish(publisher, "a@1");
            writing.await();
            Events.publish(publisher, ("x".repeat(1 << 19) + "@2 ").repeat(2).strip());
            StageMetrics queue = job.backlogOf("vault").orElseThrow();
            done.complete(Vault.Fault.NONE);

            assertThat(job.backlogOf("in")).isEmpty();
            assertThat(queue.ringDepth()).isEqualTo(2);
            assertThat(queue.ringSlots())
                    .as("rows of a little over 512 KiB in 4 MiB")
                    .isEqualTo(7);
        }
    }
}
