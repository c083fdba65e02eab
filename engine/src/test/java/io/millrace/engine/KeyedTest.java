package io.millrace.engine;

import static io.millrace.operators.Aggregates.approxPercentile;
import static io.millrace.operators.Aggregates.avg;
import static io.millrace.operators.Aggregates.collect;
import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Aggregates.countDistinct;
import static io.millrace.operators.Aggregates.lastValue;
import static io.millrace.operators.Aggregates.max;
import static io.millrace.operators.Aggregates.median;
import static io.millrace.operators.Aggregates.percentile;
import static io.millrace.operators.Aggregates.sum;
import static io.millrace.operators.Aggregates.topN;
import static io.millrace.operators.Aggregates.varPop;
import static io.millrace.operators.Windows.session;
import static io.millrace.operators.Windows.sliding;
import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.millrace.engine.internal.job.RunningJob;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.operators.KeyContext;
import io.millrace.operators.KeyedFunction;
import io.millrace.operators.ListState;
import io.millrace.operators.MapState;
import io.millrace.operators.RowEmitter;
import io.millrace.operators.State;
import io.millrace.operators.ValueState;
import io.millrace.operators.Windows;
import io.millrace.row.BytesField;
import io.millrace.row.LongField;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeyedTest {
    private static final Schema NOTE = Schema.builder().string("note").build();
    private static final StringField TEXT = NOTE.stringField("note");
    private static final State<ValueState> LAST = State.value("last", Events.SCHEMA);
    private static final State<ListState> ALL = State.list("all", Events.SCHEMA);
    private static final State<MapState> SEEN = State.map("seen", NOTE, Events.SCHEMA);

    private final Pipeline pipeline = Pipeline.named("keyed");
    private final RowStream in = pipeline.input("in", Events.SCHEMA, Events.TIME);
    private final Collected out = new Collected();

    @Test
    void aLookBackAlertsAtOnceWhereHoppingWindowsMiss() {
        RowStream counted = in.keyBy("key")
                .lookBack()
                .aggregate(count().over(ofSeconds(300)).as("payments"));
        LongField payments = counted.schema().longField("payments");
        counted.filter(row -> row.get(payments) >= 5).reply();
        in.keyBy("key")
                .window(sliding(ofSeconds(300), ofSeconds(60)))
                .aggregate(count().as("n"))
                .to(out);
        RowWriter answer = counted.schema().newRow();
        List<Verdict> verdicts = new ArrayList<>();

        try (Job job = pipeline.start(JobOptions.inline())) {
            Publisher publisher = job.publisher("in");
            for (String event : List.of("a@50", "a@110", "a@170", "a@230", "a@340", "b@279")) {
                Events.fill(publisher.row(), event);
                verdicts.add(publisher.check(answer));
            }
        }

        assertThat(verdicts.subList(0, 4)).containsOnly(Verdict.FILTERED);
        assertThat(verdicts.subList(4, 6)).containsExactly(Verdict.ANSWERED, Verdict.LATE);
        assertThat(out.column("n")).contains(4L).doesNotContain(5L);
    }

    @Test
    void aNaNThatHasLeftLeavesNoTrace() {
        Pipeline own = Pipeline.named("nan");
        own.input("in", Schema.builder().float64("x").build())
                .keyBy()
                .lookBack()
                .aggregate(avg("x").overRows(2), varPop("x").overRows(2), max("x").overRows(2))
                .to(out);

        try (Job job = own.start(JobOptions.inline())) {
            Stream.of(1.0, Double.NaN, 3.0, 5.0).forEach(x -> Events.publishValues(job.publisher("in"), x));
        }

        assertThat(out.lines())
                .containsExactly("1.0 1.0 0.0 1.0", "NaN NaN NaN NaN", "3.0 NaN NaN NaN", "5.0 4.0 1.0 5.0");
    }

    @Test
    void aRowThatOverflowsASumLeavesItsKeyAsItWas() {
        Collected letters = new Collected();
        Collected recent = new Collected();
        Collected running = new Collected();
        pipeline.onBadRow(FailurePolicy.deadLetter(letters));
        in.keyBy("key")
                .aggregate(sum("value"), countDistinct("value"))
                .named("totals")
                .to(running);
        in.keyBy("key")
                .lookBack()
                .aggregate(sum("value").over(ofSeconds(9)), median("value").overRows(2))
                .named("recent")
                .to(recent);

        Events.run(pipeline, Mode.INLINE, "a@1=" + Long.MAX_VALUE + " a@2=1 a@3=-" + Long.MAX_VALUE);

        assertThat(running.lines()).containsExactly("a " + Long.MAX_VALUE + " 1", "a 0 2");
        assertThat(recent.lines()).last().asString().endsWith(" 0 0.0");
        assertThat(letters.column("operator")).containsExactly("totals", "recent");
        assertThat(letters.column("reason"))
                .allMatch(reason -> reason.toString().contains("{\"key\":\"a\"}"));
    }

    @Test
    void idleKeysAreFreedAndTheirMemoryIsUsedAgain() {
        KeyedStream keys = in.keyBy("key");
        KeyedStream mortal = keys.stateTtl(ofSeconds(10));
        Stream.of(
                        keys.window(tumbling(ofSeconds(10))).aggregate(count()),
                        keys.window(session(ofSeconds(10))).aggregate(collect("value")),
                        keys.window(sliding(ofSeconds(10), ofSeconds(5))).aggregate(median("value")),
                        keys.lookBack().aggregate(countDistinct("value").over(ofSeconds(10))),
                        keys.deduplicate(ofSeconds(10)),
                        mortal.lookBack().aggregate(lastValue("key").overRows(3)),
                        mortal.window(Windows.counting(2)).aggregate(topN("value", 2)),
                        mortal.aggregate(countDistinct("key")),
                        mortal.process(NOTE, KeyedTest::remember, LAST, ALL, SEEN))
                .forEach(stream -> stream.to(row -> {}));

        try (Job job = pipeline.start(JobOptions.inline())) {
            Publisher publisher = job.publisher("in");
            long[] peakBytes = new long[2];
            for (int round = 0; round < 2; round++) {
                for (int key = 0; key < 100_000; key++) {
                    Events.publish(publisher, round + "-" + key + "@" + 1000 * round);
                }
                peakBytes[round] = job.metrics().stateBytes();
                assertThat(job.metrics().step("process").stateBytes()).isGreaterThan(10_000_000);
                publisher.advanceWatermark((1000 * round + 100) * Payment.SECOND_NS);
                assertThat(job.metrics().steps())
                        .allSatisfy(step ->
                                assertThat(step.stateBytes()).as(step.name()).isLessThan(100_000));
            }
            assertThat(peakBytes[1]).isLessThan(peakBytes[0] * 11 / 10);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aKeyFromAFunctionIsReadableDownstream(Mode mode) {
        KeyedStream byParity =
                in.keyBy(NOTE, (row, key) -> key.set(TEXT, row.get(Events.VALUE) % 2 == 0 ? "even" : "odd"));
        byParity.partitions(2).aggregate(sum("value")).to(out);

        Events.run(pipeline, mode, "a@1=1 b@2=2 c@3=3");

        assertThat(byParity.schema()).hasToString(Events.SCHEMA + ", note STRING");
        assertThat(out.lines()).containsExactly("odd 1", "even 2", "odd 4");
    }

    @Test
    void aReducerCanKeepRawBytes() {
        Schema raw = Schema.builder().bytes("raw").build();
        BytesField bytes = raw.bytesField("raw");
        in.keyBy("key")
                .reduce(raw, (previous, row, next) -> {
                    byte[] before = previous == null ? new byte[0] : previous.get(bytes);
                    byte[] after = Arrays.copyOf(before, before.length + 1);
                    after[before.length] = (byte) row.get(Events.VALUE);
                    next.set(bytes, after);
                })
                .to(out);

        Events.run(pipeline, Mode.INLINE, "a@1=1 b@2=2 a@3=3");

        assertThat(out.column("raw")).containsExactly(new byte[] {1}, new byte[] {2}, new byte[] {1, 3});
    }

    @Test
    void anApproximatePercentileIsCloseAndBounded() {
        in.keyBy().aggregate(approxPercentile("value", 0.95)).named("p95").to(row -> {});
        long[] values = new Random(1).longs(200_000, 1, 1_000_000).toArray();

        try (TestJob test = TestJob.start(pipeline)) {
            Arrays.stream(values).forEach(value -> test.send("in", Instant.EPOCH, "a", value));

            Arrays.sort(values);
            Row result = test.state("p95").rows().get(0);
            assertThat((double) result.value(result.schema().fields().get(0)))
                    .isCloseTo(values[189_999], within(values[189_999] * 0.008));
            assertThat(test.metrics().step("p95").stateBytes()).isLessThan(100_000);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void clockTimersFireByTheJobsClock(int partitions) {
        in.keyBy("key")
                .partitions(partitions)
                .process(NOTE, new KeyedFunction() {
                    @Override
                    public void onRow(Row row, KeyContext key, RowEmitter results) {
                        key.setClockTimer(key.clockNs() + row.get(Events.VALUE) * Payment.SECOND_NS);
                        results.add().set(TEXT, "row " + row.get(Events.KEY));
                    }

                    @Override
                    public void onClockTimer(KeyContext key, RowEmitter results) {
                        results.add()
                                .set(TEXT, "timer " + key.key().get(Events.KEY) + key.timeNs() / Payment.SECOND_NS);
                    }

                    @Override
                    public boolean usesClock() {
                        return true;
                    }
                })
                .to(out);
        AtomicLong clockNs = new AtomicLong();

        try (Job job = RunningJob.start(pipeline.plan(JobOptions.staged()), new JobClock(clockNs::get))) {
            Publisher publisher = job.publisher("in");
            Events.publish(publisher, "a@1=9 b@2=3 c@3=5 d@4=3 e@5=60 f@6=50");
            assertThat(job.readState("process", "f").timers()).containsExactly(Instant.ofEpochSecond(50));
            clockNs.set(10 * Payment.SECOND_NS);
            Events.publish(publisher, "g@7=99");
        }

        assertThat(out.lines().subList(6, 14))
                .containsExactly(
                        "timer b3",
                        "timer d3",
                        "timer c5",
                        "timer a9",
                        "row g",
                        "timer f50",
                        "timer e60",
                        "timer g109");
    }

    @ParameterizedTest
    @EnumSource
    void stateIsReadAfterEveryEarlierRowFromAnyThread(Mode mode) {
        KeyedStream keys = in.stage().keyBy("key").partitions(3);
        keys.aggregate(sum("value"))
                .named("totals")
                .stage()
                .keyBy("key")
                .aggregate(count())
                .named("counts")
                .to(out);
        keys.process(NOTE, KeyedTest::remember, LAST, ALL, SEEN).named("memory").to(out);
        keys.window(tumbling(ofSeconds(100)))
                .aggregate(max("value").as("high"))
                .named("open")
                .to(out);
        keys.lookBack()
                .aggregate(count().over(ofSeconds(2)).as("n"))
                .named("recent")
                .to(out);
        keys.lookupJoin(keys).combine().named("table").to(out);
        Job job = pipeline.start(mode.options());

        try (job) {
            Events.publish(job.publisher("in"), "a@1=5 b@2=6 a@3=7 a@4=2");
            KeyState memory =
                    Events.inThread(() -> job.readState("memory", "a")).join();

            assertThat(memory.value(LAST).orElseThrow().get(Events.VALUE)).isEqualTo(2);
            assertThat(memory.list(ALL))
                    .extracting(row -> row.get(Events.VALUE))
                    .containsExactly(5L, 7L, 2L);
            assertThat(memory.map(SEEN).keySet())
                    .extracting(row -> row.get(TEXT))
                    .containsExactly("a");
            assertThat(job.readState("totals", "a").rows()).hasToString("[{\"key\":\"a\",\"sum(value)\":14}]");
            assertThat(job.readState("counts", "a").rows()).hasToString("[{\"key\":\"a\",\"count(*)\":1}]");
            assertThat(job.readState("open", "a").rows().get(0).toMap()).containsEntry("high", 7L);
            assertThat(job.readState("recent", "a").rows().get(0).toMap()).containsEntry("n", 2L);
            assertThat(job.readState("table", "b").rows().get(0).get(Events.VALUE))
                    .isEqualTo(6);
            assertThat(job.readState("totals", "nobody").rows()).isEmpty();
            assertThatThrownBy(() -> job.readState("totls", "a")).hasMessageContaining("Did you mean 'totals'?");
            assertThatThrownBy(() -> job.readState("totals", 7)).hasMessageContaining("in the key of 'totals'");
            assertThatThrownBy(() -> job.readState("totals")).hasMessageContaining("give 1 values, not 0");
            assertThatThrownBy(() -> job.readState("stage")).hasMessageContaining("has no state to read");
        }
        assertThatThrownBy(() -> job.readState("totals", "a")).hasMessageContaining("has stopped and freed its state");
    }

    @Test
    void stepsThatMakeNoSenseAreRefusedByName() {
        KeyedStream keys = in.keyBy("key");
        Map<String, Runnable> faults = Map.of(
                "'keyBy': the number of partitions is 0: give 1 to 64", () -> keys.partitions(0),
                "'look-back': count(*) has no span", () -> keys.lookBack().aggregate(count()),
                "'aggregate': count(*) over 3 rows has a span", () -> keys.aggregate(count().overRows(3)),
                "'aggregate': in percentile(value, 95), the fraction is 95.0",
                        () -> keys.aggregate(percentile("value", 95)),
                "'window': it has a time to live of 1s",
                        () -> keys.stateTtl(ofSeconds(1))
                                .window(tumbling(ofSeconds(1)))
                                .aggregate(),
                "'process': the states are named [last, last]",
                        () -> keys.process(NOTE, KeyedTest::remember, LAST, LAST),
                "'in': parallelism is for a filter", () -> in.parallelism(2),
                "'rate-limit': the rate is 0.0", () -> in.rateLimit(0),
                "'map-async': the timeout is 0s", () -> in.mapAsync(NOTE, (row, result) -> null, 1, Duration.ZERO),
                "'lookup-join': the left stream has 2 partitions and the right 3",
                        () -> keys.partitions(2).lookupJoin(keys.partitions(3)).combine());

        faults.forEach((message, fault) -> assertThatThrownBy(fault::run)
                .isInstanceOf(InvalidPipelineException.class)
                .hasMessageStartingWith(message));
    }

    private static void remember(Row row, KeyContext key, RowEmitter results) {
        key.state(LAST).set(row);
        key.state(ALL).add(row);
        key.state(SEEN).put(key.state(SEEN).newKey().setFrom(TEXT, row, Events.KEY), row);
    }
}
