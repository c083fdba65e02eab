package io.millrace.engine;

import static io.millrace.operators.Aggregates.avg;
import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Aggregates.lastValue;
import static io.millrace.operators.Aggregates.sum;
import static io.millrace.operators.Windows.counting;
import static io.millrace.operators.Windows.session;
import static io.millrace.operators.Windows.sliding;
import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.operators.Aggregate;
import io.millrace.operators.Aggregates;
import io.millrace.operators.Window;
import io.millrace.operators.Windows;
import io.millrace.row.LongField;
import io.millrace.row.Schema;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class WindowKindsTest {
    private static final ZoneId NEW_YORK = ZoneId.of("America/New_York");

    private final Pipeline pipeline = Pipeline.named("test").onBadRow(FailurePolicy.drop());
    private final RowStream in = pipeline.input("in", Events.SCHEMA, Events.TIME.outOfOrderBy(ofSeconds(10)));
    private final Collected out = new Collected();

    @ParameterizedTest
    @CsvSource({
        "America/New_York, PT24H, 2024-03-10T12:00:00Z, 2024-03-10T05:00:00Z, PT23H",
        "America/New_York, PT24H, 2024-11-03T06:30:00Z, 2024-11-03T04:00:00Z, PT25H",
        "America/New_York, PT1H,  2024-11-03T06:30:00Z, 2024-11-03T06:00:00Z, PT1H",
        "America/Sao_Paulo, PT24H, 2018-11-04T12:00:00Z, 2018-11-04T03:00:00Z, PT23H",
        "America/Havana, PT24H, 2024-11-03T05:30:00Z, 2024-11-03T04:00:00Z, PT25H",
        "Asia/Kolkata, PT1H, 2024-03-10T12:00:00Z, 2024-03-10T11:30:00Z, PT1H"
    })
    void windowsFollowAZonesWallClock(ZoneId zone, Duration size, Instant time, Instant start, Duration length) {
        in.window(tumbling(size).inZone(zone)).aggregate().to(out);
        Events.run(pipeline, Mode.INLINE, "a@" + time.getEpochSecond());
        assertThat(out.values()).containsExactly(List.of(start, start.plus(length)));
    }

    @Test
    void aTradingDayCanStartTheEveningBefore() {
        in.window(sliding(ofDays(2), ofDays(1)).inZone(NEW_YORK).offsetBy(ofHours(-7)))
                .aggregate()
                .to(out);
        Events.run(
                pipeline,
                Mode.INLINE,
                "a@" + Instant.parse("2024-03-10T12:00:00Z").getEpochSecond());
        assertThat(out.values())
                .hasToString(
                        "[[2024-03-08T22:00:00Z, 2024-03-10T21:00:00Z], [2024-03-09T22:00:00Z, 2024-03-11T21:00:00Z]]");
    }

    @Test
    void aRowBetweenTwoSessionsMergesThemAndOneAGapAwayDoesNot() {
        in.keyBy("key").window(session(ofSeconds(5))).aggregate(count()).to(out);
        Events.run(pipeline, Mode.INLINE, "a@0 a@8 a@4 b@0 b@5");
        assertThat(out.lines()).containsExactly("b 0 5 1", "b 5 10 1", "a 0 13 3");
    }

    @Test
    void aSlidingWindowTakesAsManyWideAggregatesAsItsLimitSays() {
        in.window(sliding(ofSeconds(3), ofSeconds(1)))
                .aggregate(IntStream.range(0, 500)
                        .mapToObj(i -> Aggregates.varPop("value").as("v" + i))
                        .toArray(Aggregate[]::new))
                .to(out);
        Events.run(pipeline, Mode.INLINE, "a@0=1 a@1=5");
        assertThat(out.column("v499")).containsExactly(0.0, 4.0, 4.0, 0.0);
    }

    @Test
    void aMergeThatOverflowsLeavesBothSessions() {
        in.window(session(ofSeconds(5)))
                .aggregate(sum("value"), lastValue("key"))
                .to(out);
        assertThat(Events.run(pipeline, Mode.INLINE, "a@0=" + Long.MAX_VALUE + " b@8 c@4")
                        .input("in")
                        .bad())
                .isOne();
        assertThat(out.lines()).containsExactly("0 5 " + Long.MAX_VALUE + " a", "8 13 1 b");
    }

    @Test
    void aSlidingSumThatOverflowsSpoilsOnlyItsOwnWindows() {
        Collected letters = new Collected();
        pipeline.onBadRow(FailurePolicy.deadLetter(letters));
        in.keyBy("key")
                .window(sliding(ofSeconds(2), ofSeconds(1)))
                .aggregate(sum("value"))
                .to(out);
        Events.run(pipeline, Mode.INLINE, "a@0=" + Long.MAX_VALUE + " a@1");
        assertThat(out.lines()).containsExactly("a -1 1 " + Long.MAX_VALUE, "a 1 3 1");
        assertThat(letters.column("reason"))
                .singleElement()
                .asString()
                .contains("\"key\":\"a\"", "'sum(value)' overflows BIGINT");
    }

    @Test
    void aNaNThatHasLeftLeavesNoTrace() {
        Schema schema = Schema.builder().timestamp("ts").float64("x").build();
        Pipeline means = Pipeline.named("means");
        means.input("in", schema, Events.TIME)
                .window(sliding(ofSeconds(2), ofSeconds(1)))
                .aggregate(avg("x"))
                .to(out);
        try (Job job = means.start(JobOptions.inline())) {
            double[] values = {1, Double.NaN, 3, 5};
            IntStream.range(0, 4)
                    .forEach(i -> Events.publishValues(job.publisher("in"), Instant.ofEpochSecond(i), values[i]));
        }
        assertThat(out.column("avg(x)")).containsExactly(1.0, Double.NaN, Double.NaN, 4.0, 5.0);
    }

    @ParameterizedTest
    @EnumSource
    void aCountWindowFiresAtEachKeysNthRowAndDropsTheRemainder(Mode mode) {
        in.keyBy("key").window(counting(2)).aggregate(sum("value")).to(out);
        Events.run(pipeline, mode, "a@5=1 b@6=2 a@3=4 a@7=8 b@8=16 a@9=32 a@10=64");
        assertThat(out.lines()).containsExactly("a 3 5 5", "b 6 8 18", "a 7 9 40");
    }

    @Test
    void aGlobalWindowFiresOnItsConditionAndAThrowingOneChangesNothing() {
        in.keyBy("key")
                .window(Windows.global(result -> {
                    LongField total = result.longField("total");
                    return row -> 100 / (row.get(total) - 7) != 0 && row.get(total) >= 10;
                }))
                .aggregate(sum("value").as("total"), lastValue("key"))
                .to(out);
        assertThat(Events.run(pipeline, Mode.INLINE, "a@1=4 b@1=7 a@2=3 a@3=6 a@4=9 b@5=10")
                        .input("in")
                        .bad())
                .isEqualTo(2);
        assertThat(out.lines()).containsExactly("a 1 3 10 a", "b 5 5 10 b");
    }

    @Test
    void aLateSessionsResultIsInTimeForTheNextWindow() {
        in.window(session(ofSeconds(2)))
                .allowedLateness(ofSeconds(30))
                .aggregate(count())
                .window(tumbling(ofSeconds(10)))
                .aggregate(count())
                .to(out);
        Events.run(pipeline, Mode.INLINE, "a@1 a@25 a@5 a@60");
        assertThat(out.lines()).containsExactly("0 10 2", "20 30 1", "60 70 1");
    }

    @Test
    void refusesWindowsThatMakeNoSense() {
        assertThatThrownBy(() -> in.window(sliding(ofSeconds(1), Duration.ZERO)).aggregate())
                .hasMessage("'window': the window's slide is 0s: give more than 0");
        assertThatThrownBy(() -> in.window(session(ofSeconds(-1))).aggregate()).hasMessageContaining("gap is -1s");
        assertThatThrownBy(() -> in.window(counting(0)).aggregate()).hasMessageContaining("count is 0");
        assertThatThrownBy(() ->
                        in.window(counting(2)).allowedLateness(ofSeconds(1)).aggregate())
                .hasMessageContaining("leave the allowed lateness out");
        RowStream revised = in.window(tumbling(ofSeconds(1)))
                .allowedLateness(ofSeconds(1))
                .aggregate()
                .filter(row -> true);
        assertThatThrownBy(() -> revised.window(tumbling(ofSeconds(5))).aggregate())
                .hasMessageContaining("may fire again");
    }

    @ParameterizedTest
    @ValueSource(strings = {"tumbling", "sliding", "session"})
    void keysThatComeOnceAreForgottenAndTheirMemoryIsUsedAgain(String kind) {
        Window window = Map.of(
                        "tumbling",
                        tumbling(ofSeconds(2)),
                        "sliding",
                        sliding(ofSeconds(2), ofSeconds(1)),
                        "session",
                        session(ofSeconds(2)))
                .get(kind);
        in.keyBy("key")
                .window(window)
                .allowedLateness(ofSeconds(1))
                .aggregate(lastValue("key"))
                .to(row -> {});
        List<Long> bytesWhenQuiet = new ArrayList<>();
        try (Job job = pipeline.start(JobOptions.inline())) {
            Publisher publisher = job.publisher("in");
            for (int round = 0; round < 3; round++) {
                for (int key = 0; key < 100_000; key++) {
                    publisher.row().set(Events.TS, round * 100_000_000_000L).set(Events.KEY, round + "-" + key);
                    publisher.publish();
                }
                assertThat(job.metrics().stateBytes()).isGreaterThan(5 << 20);
                publisher.advanceWatermark(round * 100_000_000_000L + 50_000_000_000L);
                bytesWhenQuiet.add(job.metrics().stateBytes());
            }
        }
        assertThat(bytesWhenQuiet).allMatch(bytes -> bytes < 1 << 20);
    }
}
