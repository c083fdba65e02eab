package io.millrace.engine;

import static io.millrace.operators.Aggregates.avg;
import static io.millrace.operators.Aggregates.collect;
import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Aggregates.countDistinct;
import static io.millrace.operators.Aggregates.firstValue;
import static io.millrace.operators.Aggregates.lastValue;
import static io.millrace.operators.Aggregates.max;
import static io.millrace.operators.Aggregates.min;
import static io.millrace.operators.Aggregates.percentile;
import static io.millrace.operators.Aggregates.sum;
import static io.millrace.operators.Aggregates.topN;
import static io.millrace.operators.Aggregates.varPop;
import static io.millrace.operators.Windows.counting;
import static io.millrace.operators.Windows.session;
import static io.millrace.operators.Windows.sliding;
import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.millrace.engine.internal.job.RunningJob;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.operators.Aggregate;
import io.millrace.operators.Aggregates;
import io.millrace.operators.ListState;
import io.millrace.operators.MapState;
import io.millrace.operators.State;
import io.millrace.operators.Window;
import io.millrace.row.LongField;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Counts the bytes that the producer and the stages' threads allocate, from publish to sink. */
class AllocationTest {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final Schema TOTAL = Schema.builder().int64("sum").build();
    private static final LongField SUM = TOTAL.longField("sum");
    private static final int ROWS_PER_ROUND = 200_000;
    private static final int MAX_ROUNDS = 10;
    private static final String[] KEYS = IntStream.range(0, 1000)
            .mapToObj(i -> "kärtchen-" + "x".repeat(i % 90) + i)
            .toArray(String[]::new);

    private final Pipeline pipeline = Pipeline.named("garbage");
    private final RowStream in = pipeline.input("in", Events.SCHEMA, Events.TIME);
    private final AtomicLong results = new AtomicLong();
    private long rows;

    @ParameterizedTest
    @EnumSource(names = {"INLINE", "STAGED"})
    void windowsOverStringKeysAllocateNothing(Mode mode) {
        in.filter(row -> row.get(Events.VALUE) > 10)
                .map(
                        Events.SCHEMA,
                        (row, out) ->
                                out.setFrom(Events.KEY, row, Events.KEY).set(Events.VALUE, row.get(Events.VALUE) * 2))
                .keyBy("key")
                .window(tumbling(ofSeconds(1)))
                .aggregate(
                        count(),
                        sum("value"),
                        avg("value"),
                        min("value"),
                        max("value"),
                        firstValue("value"),
                        lastValue("key"))
                .to(row -> results.incrementAndGet());
        try (Job job = pipeline.start(mode.options())) {
            Publisher publisher = job.publisher("in");
            assertThat(leastBytesOfARound(() -> {
                        fill(publisher.row());
                        publisher.publish();
                    }))
                    .isZero();
        }
        assertThat(results).hasValueGreaterThan(10_000);
    }

    @Test
    void theOtherOperatorsAllocateNothing() {
        RowStream doubled = in.flatMap(Events.SCHEMA, (row, out) -> {
                    out.add().setFrom(Events.KEY, row, Events.KEY).set(Events.VALUE, 1);
                    out.add().setFrom(Events.KEY, row, Events.KEY).set(Events.VALUE, 2);
                })
                .union(pipeline.input("quiet", Events.SCHEMA, Events.TIME.idleAfter(ofMillis(1))));
        for (Window window : List.of(
                sliding(ofSeconds(5), ofSeconds(2)),
                tumbling(ofSeconds(7)).inZone(ZoneId.of("Europe/London")),
                session(ofMillis(50)),
                counting(5))) {
            doubled.keyBy("key")
                    .window(window)
                    .aggregate(sum("value"), lastValue("key"))
                    .to(row -> results.incrementAndGet());
        }
        KeyedStream keyed = in.keyBy("key");
        for (Join<?> join : List.of(
                keyed.intervalJoin(keyed, ofMillis(-150), ofMillis(150)),
                keyed.asOfJoin(keyed),
                keyed.lookupJoin(keyed).keepLastValues())) {
            join.combine().to(row -> results.incrementAndGet());
        }
        try (Job job = pipeline.start(JobOptions.inline())) {
            Publisher publisher = job.publisher("in");
            assertThat(leastBytesOfARound(() -> {
                        fill(publisher.row());
                        publisher.publish();
                    }))
                    .isZero();
            assertThat(results).hasValueGreaterThan(200_000);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"INLINE", "STAGED"})
    void aggregatesOverRunningResultsAllocateNothing(Mode mode) {
        in.keyBy("key")
                .partitions(2)
                .stateTtl(ofSeconds(1))
                .aggregate(lastValue("value").as("last"))
                .keyBy("last")
                .aggregate(count().as("n"), lastValue("key"), Aggregates.countDistinct("key"))
                .keyBy()
                .aggregate(max("n"), Aggregates.median("n"))
                .to(row -> results.incrementAndGet());
        try (Job job = pipeline.start(mode.options())) {
            Publisher publisher = job.publisher("in");
            assertThat(leastBytesOfARound(() -> {
                        fill(publisher.row());
                        publisher.publish();
                    }))
                    .isZero();
        }
        assertThat(results).hasValueGreaterThan(100_000);
    }

    @Test
    void aRowsTimeCrossesToASinksThreadWithNoAllocation() {
        in.to(new Sink() {
            @Override
            public void accept(Row row) {}

            @Override
            public void accept(Row row, Delivery delivery) {
                results.set(delivery.eventTimeNs());
            }

            @Override
            public boolean mayBlock() {
                return true;
            }
        });
        try (Job job = pipeline.start(JobOptions.staged())) {
            Publisher publisher = job.publisher("in");
            assertThat(leastBytesOfARound(() -> {
                        fill(publisher.row());
                        publisher.publish();
                    }))
                    .isZero();
        }
        assertThat(results).hasPositiveValue();
    }

    @ParameterizedTest
    @EnumSource(names = {"INLINE", "STAGED"})
    void journalingAllocatesNothing(Mode mode, @TempDir Path journal) {
        in.keyBy("key").window(tumbling(ofSeconds(1))).aggregate(count()).to(row -> results.incrementAndGet());
        try (Job job = pipeline.start(mode.options().journal(journal))) {
            Publisher publisher = job.publisher("in");
            assertThat(leastBytesOfARound(() -> {
                        fill(publisher.row());
                        publisher.publish(rows);
                    }))
                    .isZero();
        }
        assertThat(results).hasValueGreaterThan(10_000);
    }

    @ParameterizedTest
    @EnumSource(names = {"INLINE", "STAGED"})
    void aPublisherFromBeforeAnUpdateAllocatesNothing(Mode mode, @TempDir Path journal) throws InterruptedException {
        in.to("out", row -> {});
        Pipeline next = Pipeline.named("next");
        next.input("other", Events.SCHEMA).to(row -> {});
        Schema wider = Schema.builder()
                .timestamp("ts")
                .string("key")
                .int64("value")
                .string("note")
                .build();
        next.input("in", wider, Events.TIME)
                .keyBy("key")
                .window(tumbling(ofSeconds(1)))
                .aggregate(count())
                .to("out", row -> results.incrementAndGet());
        try (Job job = pipeline.start(mode.options().journal(journal))) {
            Publisher publisher = job.publisher("in");
            job.update(next);
            assertThat(leastBytesOfARound(() -> {
                        fill(publisher.row());
                        publisher.publish(rows);
                    }))
                    .isZero();
        }
        assertThat(results).hasValueGreaterThan(10_000);
    }

    @ParameterizedTest
    @EnumSource(names = {"INLINE", "STAGED"})
    void keyedStateAndPartitionsAllocateNothing(Mode mode) {
        State<ListState> recent = State.list("recent", Events.SCHEMA);
        State<MapState> seen = State.map("seen", Events.SCHEMA, Events.SCHEMA);
        KeyedStream keyed = in.filter(row -> true).parallelism(2).keyBy("key").partitions(2);
        Aggregate[] growing = {
            countDistinct("value"),
            percentile("value", 0.9),
            varPop("value"),
            topN("value", 2),
            collect("value"),
            max("value")
        };
        Stream.of(
                        keyed.lookBack()
                                .allowedLateness(Duration.ZERO)
                                .aggregate(Arrays.stream(growing)
                                        .map(each -> each.over(ofSeconds(1)))
                                        .toArray(Aggregate[]::new)),
                        keyed.window(tumbling(ofSeconds(1))).aggregate(growing),
                        keyed.window(session(ofMillis(50)))
                                .apply(Events.SCHEMA, (startNs, endNs, all, out) -> out.add(all.get(0))),
                        keyed.stateTtl(ofMillis(50))
                                .reduce(TOTAL, (previous, row, next) -> next.set(SUM, next.getOr(SUM, 0) + 1)),
                        keyed.deduplicate(ofMillis(150)),
                        keyed.stateTtl(ofMillis(50))
                                .process(
                                        Events.SCHEMA,
                                        (row, key, out) -> {
                                            key.state(recent).add(row);
                                            key.state(seen).put(row, row);
                                            key.setTimer(key.timeNs() + 1_000_000);
                                            out.add(key.state(recent).get(0));
                                        },
                                        recent,
                                        seen))
                .forEach(stream -> stream.to(row -> results.incrementAndGet()));

        try (Job job = pipeline.start(mode.options())) {
            Publisher publisher = job.publisher("in");
            assertThat(leastBytesOfARound(() -> {
                        fill(publisher.row());
                        publisher.publish();
                    }))
                    .isZero();
        }
        assertThat(results).hasValueGreaterThan(800_000);
    }

    @Test
    void aCheckAllocatesNothing() {
        in.filter(row -> row.get(Events.VALUE) > 10).reply();
        RowWriter answer = Events.SCHEMA.newRow();
        try (Job job = pipeline.start(JobOptions.inline())) {
            Publisher publisher = job.publisher("in");
            assertThat(leastBytesOfARound(() -> {
                        fill(publisher.row());
                        publisher.check(answer);
                    }))
                    .isZero();
            assertThat(job.metrics().rowsOut()).isGreaterThan(10_000);
        }
    }

    @Test
    void aRequestAndItsRepeatAllocateNothing(@TempDir Path folder) {
        in.filter(row -> row.get(Events.VALUE) > 10).reply();
        pipeline.rememberRequests(Duration.ofMillis(1));
        RowWriter answer = Events.SCHEMA.newRow();
        AtomicLong nowNs = new AtomicLong();
        try (Job job = RunningJob.start(
                pipeline.plan(JobOptions.inline().journal(JournalOptions.in(folder))), new JobClock(nowNs::get))) {
            Publisher publisher = job.publisher("in");
            assertThat(leastBytesOfARound(() -> {
                        // So few that a round fits one segment of the journal.
                        if (nowNs.addAndGet(100) % 1000 == 0) {
                            fill(publisher.row());
                            publisher.check(answer, rows);
                            publisher.check(answer, rows);
                        }
                    }))
                    .isZero();
            assertThat(job.metrics().inputs().get(0).repeats()).isEqualTo(rows);
        }
    }

    private void fill(RowWriter row) {
        rows++;
        row.set(Events.TS, rows * 100_000)
                .set(Events.KEY, KEYS[(int) (rows * 7 % KEYS.length)])
                .set(Events.VALUE, rows % 97);
    }

    /** Class loading and the JIT allocate a little in the first rounds. Garbage for each row or window would show in all. */
    private static long leastBytesOfARound(Runnable publishOne) {
        long[] threads = Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().matches("millrace-garbage-\\d+"))
                .mapToLong(Thread::getId)
                .toArray();
        long least = Long.MAX_VALUE;
        for (int round = 0; round < MAX_ROUNDS && least > 0; round++) {
            long stagesBefore =
                    LongStream.of(THREADS.getThreadAllocatedBytes(threads)).sum();
            long ownBefore = THREADS.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < ROWS_PER_ROUND; i++) {
                publishOne.run();
            }
            long own = THREADS.getCurrentThreadAllocatedBytes() - ownBefore;
            least = Math.min(
                    least,
                    own
                            + LongStream.of(THREADS.getThreadAllocatedBytes(threads))
                                    .sum()
                            - stagesBefore);
        }
        return least;
    }
}
