package io.millrace.engine;

import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.operators.internal.key.KeySelector;
import io.millrace.row.Row;
import io.millrace.row.internal.FlatRow;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ParallelTest {
    private final Pipeline pipeline = Pipeline.named("lanes");
    private final RowStream in = pipeline.input("in", Events.SCHEMA, Events.TIME);
    private final Collected out = new Collected();

    @Test
    void neighboursWithOneNumberShareTheirThreads() {
        List<Set<String>> threads = Stream.<Set<String>>generate(ConcurrentHashMap::newKeySet)
                .limit(4)
                .toList();
        IntFunction<Consumer<Row>> noting = step ->
                row -> threads.get(step).add(Thread.currentThread().getName().replace("millrace-lanes-", ""));
        in.peek(noting.apply(0))
                .parallelism(2)
                .peek(noting.apply(1))
                .parallelism(2)
                .peek(noting.apply(2))
                .stage()
                .peek(noting.apply(3))
                .to(out);

        Events.run(pipeline, Mode.STAGED, "a@1 b@2 c@3");

        assertThat(threads).containsExactly(Set.of("2", "3"), Set.of("2", "3"), Set.of("4"), Set.of("5"));
        assertThat(out.column("key")).containsExactly("a", "b", "c");
        assertThat(pipeline.explain(JobOptions.staged().pinnedTo(0, 1)))
                .contains(
                        "2 parallel threads:\n  thread millrace-lanes-2, pinned to CPU 1",
                        "stage 3: thread millrace-lanes-5");
    }

    @Test
    void partitionsRunAtOnce() {
        CountDownLatch bothInside = new CountDownLatch(2);
        in.keyBy("key")
                .partitions(2)
                .process(Events.SCHEMA, (row, key, results) -> {
                    bothInside.countDown();
                    bothInside.await();
                    results.add(row);
                })
                .to(out);

        Events.run(pipeline, Mode.STAGED, "a@1 b@2 c@3 d@4 e@5 f@6 g@7 h@8");

        assertThat(out.column("key")).containsExactly("a", "b", "c", "d", "e", "f", "g", "h");
    }

    @ParameterizedTest
    @ValueSource(strings = {"%c", "%d", "card-%04d", "4929-1000-2000-%04d", "%d-of-a-rather-long-name"})
    void neighbouringKeysAreSpreadEvenly(String pattern) {
        ToIntFunction<FlatRow> partitioner = new KeySelector(Events.SCHEMA, List.of("key")).partitioner(4, 1024);

        Map<Integer, Long> shares = IntStream.range('0', '0' + 64)
                .mapToObj(i -> Events.SCHEMA.newRow().set(Events.KEY, String.format(Locale.ROOT, pattern, i)))
                .collect(Collectors.groupingBy(row -> partitioner.applyAsInt(FlatRow.of(row)), Collectors.counting()));

        assertThat(shares.values()).hasSize(4).allMatch(keys -> keys >= 8);
    }

    @Test
    void aPartitionWithNoRowsHoldsNoResultBack() throws InterruptedException {
        Gate gate = new Gate(false);
        gate.openWide();
        in.keyBy("key")
                .partitions(8)
                .window(tumbling(ofSeconds(10)))
                .aggregate(count())
                .to(gate);

        try (Job job = pipeline.start(JobOptions.staged())) {
            Events.publish(job.publisher("in"), "a@1 a@11");
            gate.awaitEntered();
            assertThat(job.state()).isEqualTo(JobState.RUNNING);
        }
    }

    @Test
    void stepsBeforeATakeStayInTheFirstStageAndSaySo() {
        in.filter(row -> true).parallelism(4).take(2).stage().to(out);

        assertThat(pipeline.explain(JobOptions.staged()))
                .contains("warning: 'filter' gets no thread of its own, since 'take'", "stage 2")
                .doesNotContain("parallel threads");
    }

    @Test
    void rowsThatAFailureCatchesBetweenStagesAreCountedAsShed() {
        CompletableFuture<Boolean> allPublished = new CompletableFuture<>();
        in.filter(row -> allPublished.join() && 1 / row.get(Events.VALUE) == 1)
                .parallelism(2)
                .stage()
                .to(out);
        Job job = pipeline.start(JobOptions.staged());

        Events.publish(job.publisher("in"), "a@1 a@2 a@3=0 a@4 a@5 a@6 a@7");
        allPublished.complete(true);

        assertThatThrownBy(job::close).hasMessageStartingWith("'filter' failed at sequence 3");
        assertThat(out.rows()).hasSize(2);
        assertThat(job.metrics().input("in")).hasToString("in: 7 read, 2 processed, 1 bad, 0 late, 4 shed");
    }

    @Test
    void aStuckWorkerDoesNotHangTheClose() throws InterruptedException {
        Gate gate = new Gate(false);
        in.peek(gate::accept).parallelism(2).to(out);
        Job job = pipeline.start(JobOptions.staged().closeTimeout(ofMillis(50)));
        Events.publish(job.publisher("in"), "a@1");
        gate.awaitEntered();

        assertThatThrownBy(job::close).hasMessageContaining("millrace-lanes-2 is still busy");
        gate.openWide();
        assertThat(out.rows()).isEmpty();
    }

    @Test
    void rowsLargerThanTheRingsPass() {
        in.peek(row -> {})
                .parallelism(2)
                .keyBy("key")
                .partitions(2)
                .aggregate(count())
                .to(out);
        String key = "k".repeat(100_000);

        Events.run(pipeline, Mode.STAGED_TINY_RING, key + "@1 a@2 " + key + "@3");

        assertThat(out.lines()).containsExactly(key + " 1", "a 1", key + " 2");
    }
}
