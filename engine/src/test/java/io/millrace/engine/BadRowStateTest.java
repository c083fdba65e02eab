package io.millrace.engine;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.operators.Aggregates;
import io.millrace.operators.CustomAggregate;
import io.millrace.operators.State;
import io.millrace.operators.ValueState;
import io.millrace.operators.Windows;
import io.millrace.row.LongField;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A bad row, or one with a wild time, must not spoil what its key holds. */
class BadRowStateTest {
    private static final Schema TOTAL = Schema.builder().int64("total").build();
    private static final LongField SUM = TOTAL.longField("total");
    private static final State<ValueState> KEPT = State.value("kept", TOTAL);
    private static final long POISON = -1;

    private final Pipeline pipeline = Pipeline.named("state").onBadRow(FailurePolicy.drop());
    private final Collected out = new Collected();

    private static long checked(Row row) {
        if (row.get(Events.VALUE) == POISON) {
            throw new IllegalArgumentException("poison");
        }
        return row.get(Events.VALUE);
    }

    private static void add(Row previous, Row row, RowWriter next) {
        next.set(SUM, 1_000).set(SUM, (previous == null ? 0 : previous.get(SUM)) + checked(row));
    }

    private static RowStream totalOf(String kind, KeyedStream keys) {
        return switch (kind) {
            case "reduce" -> keys.reduce(TOTAL, BadRowStateTest::add);
            case "count" -> keys.window(Windows.counting(3)).reduce(TOTAL, BadRowStateTest::add);
            default ->
                keys.process(
                        TOTAL,
                        (row, key, results) -> {
                            RowWriter kept = key.state(KEPT).edit();
                            kept.set(SUM, kept.getOr(SUM, 0) + checked(row));
                            results.add(kept);
                        },
                        KEPT);
        };
    }

    private KeyedStream mortalKeys(long disorderSeconds, long ttlSeconds) {
        return pipeline.input("in", Events.SCHEMA, Events.TIME.outOfOrderBy(ofSeconds(disorderSeconds)))
                .keyBy("key")
                .stateTtl(ofSeconds(ttlSeconds));
    }

    @ParameterizedTest
    @ValueSource(strings = {"reduce", "count", "process"})
    void aBadRowPastTheTimeToLiveExpiresNothing(String kind) {
        totalOf(kind, mortalKeys(60, 10)).to(out);
        Events.run(pipeline, Mode.INLINE, "a@1=10 a@2=10 a@20=-1 a@3=10 a@20=1 a@21=1 a@22=1");
        assertThat(out.column("total"))
                .isEqualTo(kind.equals("count") ? List.of(30L, 3L) : List.of(10L, 20L, 30L, 1L, 2L, 3L));
    }

    @Test
    void norDoesOneThatALookBackRefuses() {
        mortalKeys(60, 10)
                .lookBack()
                .aggregate(
                        Aggregates.sum("value").overRows(3).as("total"),
                        Aggregates.sum("value").over(ofSeconds(30)).as("recent"),
                        Aggregates.countDistinct("value").overRows(3).as("kinds"))
                .to(out);
        Events.run(pipeline, Mode.INLINE, "a@1=10 a@2=11 a@20=" + Long.MAX_VALUE + " a@3=12 a@20=1");
        assertThat(out.column("total")).containsExactly(10L, 21L, 33L, 1L);
        assertThat(out.column("kinds")).containsExactly(1L, 2L, 3L, 1L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"reduce", "process"})
    void aWildTimestampDoesNotKeepItsKeyAlive(String kind) {
        totalOf(kind, mortalKeys(0, 3600)).to(out);
        Events.run(pipeline, Mode.INLINE, "a@1 a@2 a@946080000 a@3 a@4 a@100000 a@100001 a@200000");
        assertThat(out.column("total")).containsExactly(1L, 2L, 3L, 4L, 5L, 1L, 2L, 1L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aWindowThatFoldsAsItFiresLeavesOnlyTheBadRowOut(boolean slides) {
        pipeline.input("in", Events.SCHEMA, Events.TIME)
                .keyBy("key")
                .window(slides ? Windows.sliding(ofSeconds(10), ofSeconds(20)) : Windows.session(ofSeconds(10)))
                .reduce(TOTAL, BadRowStateTest::add)
                .to(out);
        JobMetrics metrics = Events.run(pipeline, Mode.INLINE, "a@1=10 a@2=-1 b@2=-1 a@3=10");
        assertThat(out.column("total")).containsExactly(20L);
        assertThat(metrics.badResults()).isEqualTo(2);
    }

    /** Kotlin and Scala throw these from any function. */
    @Test
    void aCheckedExceptionOnAGroupsFirstRowLeavesNoGroup() {
        pipeline.input("in", Events.SCHEMA, Events.TIME)
                .keyBy("key")
                .window(Windows.tumbling(ofSeconds(10)))
                .reduce(TOTAL, (previous, row, next) -> {
                    if (row.get(Events.VALUE) == POISON) {
                        BadRowStateTest.<RuntimeException>throwUndeclared(new IOException("poison"));
                    }
                    add(previous, row, next);
                })
                .to(out);

        Events.run(pipeline, Mode.INLINE, "a@1=10 b@2=-1 c@2=-1 d@3=5 c@4=7");

        assertThat(out.lines()).containsExactly("a 0 10 10", "d 0 10 5", "c 0 10 7");
    }

    @Test
    void aCheckedExceptionOfACustomAggregateLeavesTheOthersAsTheyWere() {
        CustomAggregate failing = new CustomAggregate() {
            @Override
            public Schema stateSchema() {
                return TOTAL;
            }

            @Override
            public Schema resultSchema() {
                return TOTAL;
            }

            @Override
            public void add(RowWriter state, Row row) {
                if (row.get(Events.VALUE) == POISON) {
                    BadRowStateTest.<RuntimeException>throwUndeclared(new IOException("poison"));
                }
            }

            @Override
            public void merge(RowWriter state, Row other) {}

            @Override
            public void finish(Row state, RowWriter result) {
                result.setValue(TOTAL.fields().get(0), 0L);
            }
        };
        pipeline.input("in", Events.SCHEMA, Events.TIME)
                .keyBy("key")
                .aggregate(Aggregates.sum("value").as("sum"), Aggregates.custom(failing))
                .to(out);

        Events.run(pipeline, Mode.INLINE, "a@1=10 a@2=-1 b@3=-1 a@4=5");

        assertThat(out.lines()).containsExactly("a 10 0", "a 15 0");
    }

    @SuppressWarnings("unchecked") // The cast hides the exception's class from the compiler.
    private static <T extends Exception> void throwUndeclared(Exception cause) throws T {
        throw (T) cause;
    }

    @Test
    void lookBacksWithRefusedRowsAndTopListsEqualASlowReference() {
        for (int seed = 0; seed < 20; seed++) {
            Random random = new Random(seed);
            int top = 1 + random.nextInt(7);
            Pipeline own = Pipeline.named("top").onBadRow(FailurePolicy.drop());
            own.input("in", Events.SCHEMA, Events.TIME)
                    .keyBy()
                    .lookBack()
                    .aggregate(
                            Aggregates.sum("value").over(ofSeconds(40)).as("total"),
                            Aggregates.topN("key", "value", top)
                                    .over(ofSeconds(40))
                                    .as("top"),
                            Aggregates.countDistinct("value")
                                    .over(ofSeconds(40))
                                    .as("kinds"))
                    .to(out);
            try (TestJob job = TestJob.start(own)) {
                List<long[]> taken = new ArrayList<>();
                for (int i = 0; i < 300; i++) {
                    long second = i / 2 - random.nextInt(1 + random.nextInt(30));
                    List<long[]> span = new ArrayList<>(taken.stream()
                            .filter(row -> row[0] <= second && row[0] >= second - 40)
                            .toList());
                    long[] row = {
                        second, !span.isEmpty() && random.nextInt(6) == 0 ? Long.MAX_VALUE : 1 + random.nextInt(20), i
                    };
                    job.send("in", Instant.ofEpochSecond(second), "k" + i, row[1]);
                    List<Row> answers = job.drain("sink");
                    if (row[1] == Long.MAX_VALUE) {
                        assertThat(answers).isEmpty();
                        continue;
                    }
                    taken.add(row);
                    span.add(row);
                    assertThat(answers.get(0).toMap())
                            .as("seed %d, row %d", seed, i)
                            .containsEntry(
                                    "total",
                                    span.stream().mapToLong(each -> each[1]).sum())
                            .containsEntry(
                                    "kinds",
                                    span.stream()
                                            .mapToLong(each -> each[1])
                                            .distinct()
                                            .count())
                            .containsEntry(
                                    "top",
                                    span.stream()
                                            .sorted(Comparator.<long[]>comparingLong(each -> -each[1])
                                                    .thenComparingLong(each -> each[0]))
                                            .limit(top)
                                            .map(each -> "\"k" + each[2] + "\"")
                                            .collect(Collectors.joining(",", "[", "]")));
                }
            }
        }
    }

    @Test
    void aTopListTakesMemoryByTheSpanAndNotByItsLength() {
        pipeline.input("in", Events.SCHEMA, Events.TIME)
                .keyBy()
                .lookBack()
                .aggregate(Aggregates.topN("value", 100).over(ofSeconds(9999)))
                .named("top")
                .to(out);
        try (TestJob job = TestJob.start(pipeline)) {
            for (long i = 0; i < 3000; i++) {
                job.send("in", Instant.ofEpochSecond(i), "a", -i).drain("sink");
            }
            assertThat(job.metrics().step("top").stateBytes()).isLessThan(3000 * 200);
        }
    }
}
