package io.millrace.engine;

import static io.millrace.operators.Aggregates.avg;
import static io.millrace.operators.Aggregates.collect;
import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Aggregates.countDistinct;
import static io.millrace.operators.Aggregates.custom;
import static io.millrace.operators.Aggregates.lastValue;
import static io.millrace.operators.Aggregates.max;
import static io.millrace.operators.Aggregates.median;
import static io.millrace.operators.Aggregates.sum;
import static io.millrace.operators.Aggregates.topN;
import static io.millrace.operators.Aggregates.varPop;
import static io.millrace.operators.Windows.counting;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.operators.CustomAggregate;
import io.millrace.row.DoubleField;
import io.millrace.row.LongField;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Aggregates over running results. A key's first letter is its account, and its position is the sum of its values. */
class RunningResultsTest {
    private static final Schema POSITION =
            Schema.builder().string("account").int64("size").build();
    private static final StringField ACCOUNT = POSITION.stringField("account");
    private static final LongField SIZE = POSITION.longField("size");

    private final Pipeline pipeline = Pipeline.named("levels");
    private final RowStream in = pipeline.input("in", Events.SCHEMA, Events.TIME);
    private final Collected out = new Collected();

    private static RowStream positions(KeyedStream keys) {
        RowStream sums = keys.aggregate(sum("value").as("size"));
        StringField key = sums.schema().stringField("key");
        LongField size = sums.schema().longField("size");
        return sums.map(
                POSITION,
                (row, next) -> next.set(ACCOUNT, row.get(key).substring(0, 1)).set(SIZE, row.get(size)));
    }

    private RowStream positions() {
        return positions(in.keyBy("key").partitions(2));
    }

    @ParameterizedTest
    @EnumSource
    void aResultReplacesItsKeysLastWhileOtherReadersSeeEach(Mode mode) {
        Collected updates = new Collected();
        Collected windows = new Collected();
        RowStream positions = positions();
        positions.to(updates);
        positions.keyBy("account").partitions(3).aggregate(sum("size"), count()).to(out);
        positions
                .window(counting(2))
                .aggregate(sum("size").as("n"))
                .keyBy()
                .aggregate(sum("n"))
                .to(windows);

        JobMetrics metrics = Events.run(pipeline, mode, "ax@1=100 ax@2=100 ay@3=5 ax@4=-200");

        assertThat(out.lines()).containsExactly("a 100 1", "a 200 1", "a 205 2", "a 5 2");
        assertThat(updates.lines()).containsExactly("a 100", "a 200", "a 5", "a 0");
        assertThat(windows.lines()).containsExactly("300", "305");
        assertThat(metrics.step("aggregate-2").rowsIn()).isEqualTo(4);
    }

    @ParameterizedTest
    @EnumSource
    void aKeyLeavesAFilterAndMovesBetweenGroups(Mode mode) {
        positions()
                .parallelism(2)
                .stage()
                .filter(row -> row.get(SIZE) != 0)
                .keyBy(
                        Schema.builder().bool("long").build(),
                        (row, key) -> key.setValue(key.schema().field("long"), row.get(SIZE) > 0))
                .aggregate(count(), max("size"), countDistinct("size"), collect("size"))
                .to(out);

        Events.run(pipeline, mode, "a@1=7 b@2=3 a@3=-9 b@4=-3 b@5=0");

        assertThat(out.lines())
                .containsExactly(
                        "true 1 7 1 [7]",
                        "true 2 7 2 [7,3]",
                        "true 1 3 1 [3]",
                        "false 1 -2 1 [-2]",
                        "true 0 null 0 null");
    }

    @ParameterizedTest
    @EnumSource
    void aBadRowLeavesTheEarlierResultInPlace(Mode mode) {
        pipeline.onBadRow(FailurePolicy.drop());
        in.keyBy("key")
                .aggregate(lastValue("value").as("size"))
                .filter(row -> 100 / row.get(row.schema().longField("size")) < 1000)
                .parallelism(2)
                .stage()
                .keyBy()
                .aggregate(sum("size"), median("size"), count())
                .to(out);

        // The filter fails on 0, and then the sum overflows, for an old key and for a new one.
        JobMetrics metrics = Events.run(
                pipeline,
                mode,
                "a@1=5 b@2=7 a@3=0 b@4=9 a@5=" + Long.MAX_VALUE + " c@6=" + Long.MAX_VALUE + " b@7=1 a@8=2");

        assertThat(out.lines()).containsExactly("5 5.0 1", "12 6.0 2", "14 7.0 2", "6 3.0 2", "3 1.5 2");
        assertThat(metrics.inputs().get(0).bad()).isEqualTo(3);
    }

    @Test
    void aDoubleThatHasLeftLeavesNothingBehind() {
        Schema prices = Schema.builder().string("key").float64("x").build();
        Pipeline doubles = Pipeline.named("doubles");
        doubles.input("in", prices)
                .keyBy("key")
                .aggregate(lastValue("x").as("x"))
                .keyBy()
                .aggregate(sum("x"), avg("x"), varPop("x"))
                .to(out);

        try (Job job = doubles.start(JobOptions.inline())) {
            Events.publishValues(job.publisher("in"), "a", 0.25);
            for (double passing : List.of(1e300, Double.NaN, Double.NEGATIVE_INFINITY, 0.1)) {
                Events.publishValues(job.publisher("in"), "b", passing);
                Events.publishValues(job.publisher("in"), "b", 0.75);
                assertThat(out.lines()).last().isEqualTo("1.0 0.5 0.0625");
            }
        }
    }

    @Test
    void reducersAndCustomAggregatesSeeTheCurrentResults() {
        Schema digits = Schema.builder().int64("digits").build();
        LongField number = digits.longField("digits");
        Collected reduced = new Collected();
        RowStream open = positions().filter(row -> row.get(SIZE) > 0);
        open.keyBy().aggregate(custom(new Product())).to(out);
        open.keyBy()
                .reduce(
                        digits,
                        (previous, row, next) ->
                                next.set(number, (previous == null ? 0 : 10 * previous.get(number)) + row.get(SIZE)))
                .to(reduced);

        Events.run(pipeline, Mode.INLINE, "a@1=2 b@2=3 a@3=3 b@4=-3 a@5=-5");

        assertThat(out.lines()).containsExactly("2", "6", "15", "5", "null");
        assertThat(reduced.lines()).containsExactly("2", "23", "35", "5", "null");
    }

    @ParameterizedTest
    @EnumSource
    void aKeyThatExpiresBelowLeavesItsGroupAndTheLevelAboveFollows(Mode mode) {
        RowStream accounts = positions(in.keyBy("key").partitions(2).stateTtl(ofSeconds(10)))
                .keyBy("account")
                .aggregate(sum("size").as("total"));
        accounts.stage().keyBy().aggregate(sum("total"), count()).to(out);

        // The watermark passes ax and cx after the row at 13, and ay after that at 16.
        Events.run(pipeline, mode, "ax@1=100 cx@2=1000 ay@5=20 bx@13=3 bx@14=1 bx@16=1 bx@17=1");

        assertThat(out.lines()).containsExactly("100 1", "1100 2", "1120 2", "1123 3", "24 2", "25 2", "6 1");
    }

    @Test
    void aGroupThatExpiresForgetsItsKeysUntilTheirNextResults() {
        pipeline.onBadRow(FailurePolicy.drop());
        positions()
                .keyBy("account")
                .stateTtl(ofSeconds(10))
                .aggregate(sum("size"))
                .to(out);

        // A row of its own ends a, and the watermark b.
        Events.run(pipeline, Mode.INLINE, "ax@1=100 ay@2=20 bx@3=7 by@3=1 ax@13=1 ay@14=1 by@15=1 bx@16=1");

        assertThat(out.lines()).containsExactly("a 100", "a 120", "b 7", "b 8", "a 101", "a 122", "b 2", "b 10");
    }

    @Test
    void aCheckIsAnsweredForTheGroupThatItsKeyJoins() {
        RowStream sizes =
                positions(in.keyBy("key").stateTtl(ofSeconds(10))).keyBy("size").aggregate(count().as("n"));
        sizes.reply();
        // For this one's sake, expiry gives results too.
        sizes.keyBy().aggregate(max("n")).to(out);
        RowWriter answer = sizes.schema().newRow();
        List<String> answers = new ArrayList<>();

        try (Job job = pipeline.start(JobOptions.inline())) {
            Publisher publisher = job.publisher("in");
            for (String event : List.of("a@1=1", "b@2=2", "a@3=1", "c@20=9")) {
                Events.fill(publisher.row(), event);
                assertThat(publisher.check(answer)).isEqualTo(Verdict.ANSWERED);
                answers.add(answer.toMap().values().toString());
            }
            assertThat(job.readState("aggregate-2", 9L).rows()).hasToString("[{\"size\":9,\"n\":1}]");
            assertThat(job.readState("aggregate-2", 2L).rows()).isEmpty();
        }
        assertThat(answers).containsExactly("[1, 1]", "[2, 1]", "[2, 2]", "[9, 1]");
    }

    @Test
    void aStepThatAnswersLaterOrByEarlierUpdatesIsRefusedBetweenTheLevels() {
        KeyedStream positions = positions().keyBy("account");
        for (RowStream between : List.of(
                positions.lookBack().aggregate(count().overRows(2)),
                positions.asOfJoin(in.keyBy("key")).combine(),
                in.keyBy("key")
                        .intervalJoin(positions, ofSeconds(0), ofSeconds(1))
                        .combine(),
                positions()
                        .mapAsync(POSITION, (row, next) -> CompletableFuture.completedFuture(row), 1, ofSeconds(1)))) {
            assertThatThrownBy(() -> between.named("between").keyBy().aggregate(count()))
                    .isInstanceOf(InvalidPipelineException.class)
                    .hasMessageContainingAll("running results that have passed 'between'", "before that step");
            between.named("was " + System.identityHashCode(between));
        }
    }

    /** Plain rows in a union, keys that come and go, and groups that expire all give their memory back. */
    @Test
    void stateFollowsTheCurrentKeys() {
        RowStream plain =
                in.map(POSITION, (row, next) -> next.set(ACCOUNT, "all").set(SIZE, 1));
        positions(in.keyBy("key").stateTtl(ofSeconds(20)))
                .map(
                        POSITION,
                        (row, next) -> next.set(ACCOUNT, row.get(SIZE) % 2 == 0 ? "all" : "of " + row.get(SIZE))
                                .set(SIZE, row.get(SIZE)))
                .union(plain)
                .keyBy("account")
                .stateTtl(ofSeconds(5))
                .aggregate(count(), lastValue("account"), topN("account", "size", 3))
                .to(row -> {});

        try (Job job = pipeline.start(JobOptions.inline())) {
            List<Long> bytes = new ArrayList<>();
            Publisher publisher = job.publisher("in");
            for (int second = 1; second <= 60_000; second++) {
                Events.publish(publisher, "k" + (100_000 + second / 3) + "@" + second + "=" + second % 100);
                if (second % 20_000 == 0) {
                    bytes.add(job.metrics().stateBytes());
                }
            }
            assertThat(bytes).containsOnly(bytes.get(0));
        }
    }

    /** A wider row between the levels makes the restart go through the logical form. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRestartChangesNoBit(boolean widens, @TempDir Path journal) {
        Random random = new Random(7);
        List<String> events = IntStream.range(0, 600)
                .mapToObj(n -> "k" + random.nextInt(25) + "@" + n + "=" + (random.nextInt(19) - 9))
                .toList();
        Collected whole = new Collected();
        Events.run(threeLevels(false, 1, whole), Mode.INLINE, String.join(" ", events));

        for (int part = 0; part < 2; part++) {
            Job job = threeLevels(widens && part == 1, 1 + 2 * part, out)
                    .start(JobOptions.staged().journal(journal));
            try (job) {
                Events.publish(
                        job.publisher("in"),
                        events.stream().skip(300L * part).limit(300).collect(Collectors.joining(" ")));
            }
        }

        assertThat(out.lines()).hasSizeGreaterThan(1000).isEqualTo(whole.lines());
        assertThat(Replay.of(journal)
                        .verify(threeLevels(widens, 1, new Collected()), threeLevels(false, 1, new Collected()))
                        .difference())
                .isEmpty();
    }

    private static Pipeline threeLevels(boolean wider, int partitions, Sink sink) {
        Pipeline levels = Pipeline.named("levels");
        RowStream events = levels.input("in", Events.SCHEMA, Events.TIME);
        RowStream sums = events.keyBy("key")
                .partitions(partitions)
                .stateTtl(ofSeconds(40))
                .aggregate(sum("value").as("size"));
        LongField size = sums.schema().longField("size");
        Schema.Builder fields = Schema.builder().string("group").float64("x");
        Schema shares = (wider ? fields.string("note") : fields).build();
        StringField group = shares.stringField("group");
        DoubleField x = shares.doubleField("x");
        RowStream middle = sums.flatMap(shares, (row, next) -> {
                    for (long i = 0; i < Math.abs(row.get(size)) % 3; i++) {
                        next.add().set(group, "g" + (row.get(size) + i) % 7).set(x, row.get(size) / 7.0);
                    }
                })
                .union(events.filter(row -> row.get(Events.VALUE) > 6)
                        .map(shares, (row, next) -> next.set(group, "g1").set(x, 0.1)))
                .keyBy("group")
                .stateTtl(ofSeconds(15))
                .aggregate(sum("x").as("total"), median("x"), countDistinct("x"), topN("x", 2));
        middle.keyBy()
                .aggregate(sum("total"), count(), lastValue("group"), collect("median(x)"), collect("top_n(x, 2)"))
                .to("top", sink);
        middle.to("middle", sink);
        return levels;
    }

    private static final class Product implements CustomAggregate {
        private static final Schema STATE = Schema.builder().int64("product").build();
        private static final LongField PRODUCT = STATE.longField("product");

        @Override
        public Schema stateSchema() {
            return STATE;
        }

        @Override
        public Schema resultSchema() {
            return STATE;
        }

        @Override
        public void add(RowWriter state, Row row) {
            state.set(PRODUCT, state.getOr(PRODUCT, 1) * row.get(SIZE));
        }

        @Override
        public void merge(RowWriter state, Row other) {
            state.set(PRODUCT, state.get(PRODUCT) * other.get(PRODUCT));
        }

        @Override
        public void finish(Row state, RowWriter result) {
            result.set(PRODUCT, state.get(PRODUCT));
        }
    }
}
