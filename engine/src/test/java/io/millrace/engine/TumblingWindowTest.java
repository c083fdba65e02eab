package io.millrace.engine;

import static io.millrace.operators.Aggregates.avg;
import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Aggregates.lastValue;
import static io.millrace.operators.Aggregates.max;
import static io.millrace.operators.Aggregates.sum;
import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.row.Schema;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class TumblingWindowTest {
    private final Pipeline pipeline = Pipeline.named("test");
    private final Collected out = new Collected();
    private final Collected late = new Collected();

    private void countBy(long seconds, EventTime time) {
        pipeline.input("in", Events.SCHEMA, time)
                .keyBy("key")
                .window(tumbling(ofSeconds(seconds)))
                .lateRowsTo(late)
                .aggregate(count())
                .to(out);
    }

    @ParameterizedTest
    @EnumSource
    void resultsComeByWindowEndThenByEachKeysFirstRow(Mode mode) {
        countBy(10, Events.TIME.outOfOrderBy(ofSeconds(20)));
        Events.run(pipeline, mode, "z@12 b@9 a@1 b@0 a@10 c@45");
        assertThat(out.lines()).containsExactly("b 0 10 2", "a 0 10 1", "z 10 20 1", "a 10 20 1", "c 40 50 1");
    }

    @Test
    void firesOnceTheWatermarkReachesTheEndAndNotBefore() {
        countBy(10, Events.TIME.outOfOrderBy(ofSeconds(2)));
        try (Job job = pipeline.start(JobOptions.inline())) {
            Publisher in = job.publisher("in");
            Events.publish(in, "a@1 a@11 a@9");
            assertThat(out.lines()).isEmpty();
            Events.publish(in, "a@12");
            assertThat(out.lines()).containsExactly("a 0 10 2");
            Events.publish(in, "a@9");
            assertThat(late.lines()).containsExactly("9 a 1");
            in.advanceWatermark(20_000_000_000L);
            assertThat(out.lines()).containsExactly("a 0 10 2", "a 10 20 2");
            assertThat(job.metrics().input("in")).hasToString("in: 5 read, 4 processed, 0 bad, 1 late, 0 shed");
        }
    }

    @ParameterizedTest
    @EnumSource
    void alignsTimesBefore1970(Mode mode) {
        countBy(5, Events.TIME);
        Events.run(pipeline, mode, "a@-7 a@-5 a@-1 a@0");
        assertThat(out.lines()).containsExactly("a -10 -5 1", "a -5 0 2", "a 0 5 1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a@1 a@946080000 a@2", "a@946080000 a@1 a@2"})
    void oneWildTimestampMakesNoRowLate(String events) {
        countBy(10, Events.TIME);
        Events.run(pipeline, Mode.INLINE, events);
        assertThat(out.lines()).containsExactly("a 0 10 2", "a 946080000 946080010 1");
    }

    @Test
    void aJumpThatTheNextRowBearsOutIsTrusted() {
        countBy(10, Events.TIME);
        Events.run(pipeline, Mode.INLINE, "a@1 a@90000 a@89000 a@2");
        assertThat(out.lines()).containsExactly("a 0 10 1", "a 89000 89010 1", "a 90000 90010 1");
        assertThat(late.lines()).containsExactly("2 a 1");
    }

    @ParameterizedTest
    @EnumSource
    void windowsChain(Mode mode) {
        pipeline.input("in", Events.SCHEMA, Events.TIME)
                .keyBy("key")
                .window(tumbling(ofSeconds(5)))
                .aggregate(sum("value").as("total"))
                .window(tumbling(ofSeconds(10)))
                .aggregate(max("total"), count())
                .to(out);
        Events.run(pipeline, mode, "a@1=2 a@4=3 b@9=4 a@10=7 a@25=1");
        assertThat(out.lines()).containsExactly("0 10 5 2", "10 20 7 1", "20 30 1 1");
    }

    @ParameterizedTest
    @EnumSource
    void aSumThatWouldWrapNamesTheOperatorAndKey(Mode mode) {
        pipeline.input("in", Events.SCHEMA, Events.TIME)
                .keyBy("key")
                .window(tumbling(ofSeconds(10)))
                .aggregate(sum("value"))
                .named("totals")
                .to(out);
        assertThatThrownBy(() -> Events.run(pipeline, mode, "a@1=" + Long.MAX_VALUE + " a@2=1"))
                .isInstanceOf(JobFailedException.class)
                .hasMessageStartingWith(
                        "'totals' failed at sequence 2: 'sum(value)' overflows BIGINT for key {\"key\":\"a\"} on adding 1");
    }

    @Test
    void aBadRowLeavesEveryAggregateAsItWas() {
        Schema schema = Schema.builder()
                .timestamp("ts")
                .int64("small")
                .int64("large")
                .decimal("wide", 38, 0)
                .string("text")
                .build();
        pipeline.onBadRow(FailurePolicy.drop())
                .input("in", schema, Events.TIME)
                .window(tumbling(ofSeconds(10)))
                .aggregate(
                        count(),
                        max("small"),
                        sum("small"),
                        avg("small"),
                        sum("wide"),
                        sum("large"),
                        sum("text"),
                        lastValue("text"))
                .to(out);
        BigDecimal nines = new BigDecimal("9".repeat(38));
        Job job = pipeline.start(JobOptions.inline());
        try (job) {
            Publisher in = job.publisher("in");
            Events.publishValues(in, Instant.EPOCH, 1, Long.MAX_VALUE, nines, "1.5");
            Events.publishValues(in, Instant.EPOCH, 50, 1, -1, "2");
            Events.publishValues(in, Instant.EPOCH, 60, -1, 1, "3");
            Events.publishValues(in, Instant.EPOCH, 70, -1, -1, "many");
            Events.publishValues(in, Instant.ofEpochSecond(10), 80, -1, -1, "many");
        }
        assertThat(out.lines()).containsExactly("0 10 1 1 1 1.0 " + nines + " " + Long.MAX_VALUE + " 1.5 1.5");
        assertThat(job.metrics().input("in").bad()).isEqualTo(4);
    }

    @Test
    void zeroesAreOneKeyAndSoAreNaNs() {
        Schema schema = Schema.builder().timestamp("ts").float64("key").build();
        pipeline.input("in", schema, Events.TIME)
                .keyBy("key")
                .window(tumbling(ofSeconds(1)))
                .aggregate(count())
                .to(out);
        try (Job job = pipeline.start(JobOptions.inline())) {
            Publisher in = job.publisher("in");
            Stream.of(-0.0, Double.NaN, null, 0.0, Double.longBitsToDouble(-1L))
                    .forEach(key -> Events.publishValues(in, Instant.EPOCH, key));
        }
        assertThat(out.lines()).containsExactly("0.0 0 1 2", "NaN 0 1 2", "null 0 1 1");
    }

    @Test
    void aWindowPastTheRangeOfTimeIsABadRow() {
        countBy(10, Events.TIME);
        pipeline.onBadRow(FailurePolicy.drop());
        assertThat(Events.run(pipeline, Mode.INLINE, "a@9223372036 a@-9223372036")
                        .input("in")
                        .bad())
                .isEqualTo(2);
        assertThat(out.lines()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void manyLongKeysAndNullFireInTheOrderOfTheirFirstRows(Mode mode) {
        Schema schema =
                Schema.builder().timestamp("ts").int64("key").int64("value").build();
        pipeline.input("in", schema, Events.TIME)
                .keyBy("key")
                .window(tumbling(ofSeconds(1)))
                .aggregate(sum("value"))
                .to(out);
        List<String> expected = new ArrayList<>();
        Random random = new Random(1);
        try (Job job = pipeline.start(mode.options())) {
            Publisher in = job.publisher("in");
            int second = 0;
            for (int keys : List.of(5000, 300, 9000, 9000, 2)) {
                Map<Long, Long> sums = new LinkedHashMap<>();
                for (int row = 0; row < 2 * keys; row++) {
                    Long key = random.nextInt(100) == 0 ? null : Long.valueOf(random.nextInt(keys));
                    long value = random.nextInt(1000);
                    sums.merge(key, value, Long::sum);
                    Events.publishValues(in, Instant.ofEpochSecond(second), key, value);
                }
                String window = " " + second + " " + ++second + " ";
                sums.forEach((key, sum) -> expected.add(key + window + sum));
            }
        }
        assertThat(out.lines()).isEqualTo(expected);
    }

    @Test
    void anUndoneRowLeavesASumOfNothingNull() {
        Schema schema = Schema.builder()
                .timestamp("ts")
                .int64("never")
                .int64("zero")
                .int64("large")
                .build();
        pipeline.onBadRow(FailurePolicy.drop())
                .input("in", schema, Events.TIME)
                .window(tumbling(ofSeconds(1)))
                .aggregate(sum("never"), sum("zero"), sum("large"))
                .to(out);
        try (Job job = pipeline.start(JobOptions.inline())) {
            Events.publishValues(job.publisher("in"), Instant.EPOCH, null, 0, Long.MIN_VALUE);
            Events.publishValues(job.publisher("in"), Instant.EPOCH, 5, 5, -1);
        }
        assertThat(out.lines()).containsExactly("0 1 null 0 " + Long.MIN_VALUE);
    }
}
