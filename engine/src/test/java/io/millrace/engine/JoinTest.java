package io.millrace.engine;

import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.row.RowWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JoinTest {
    private final Pipeline pipeline = Pipeline.named("test");
    private final KeyedStream left =
            pipeline.input("left", Events.SCHEMA, Events.TIME).keyBy("key");
    private final KeyedStream right = pipeline.input("right", Events.SCHEMA, Events.TIME.idleAfter(ofHours(1)))
            .keyBy("key");

    private static List<String> drained(TestJob job, String sink) {
        Collected out = new Collected();
        job.drain(sink).forEach(out::accept);
        return out.lines();
    }

    private static List<String> after(TestJob job, String input, String events) {
        Events.publish(job.publisher(input), events);
        return drained(job, "sink");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "right:q@1=100 right:q@5=101 left:q@3",
                "left:q@3 right:q@1=100 right:q@5=101",
                "right:q@1=100 left:q@3 right:q@5=101"
            })
    void aTradeGetsThePrevailingQuoteInAnyOrderOfArrival(String arrivals) {
        Collected out = new Collected();
        left.asOfJoin(right).combine().to(out);
        try (Job job = pipeline.start(JobOptions.staged())) {
            Arrays.stream(arrivals.split(" ", -1))
                    .map(arrival -> arrival.split(":", -1))
                    .forEach(parts -> Events.publish(job.publisher(parts[0]), parts[1]));
        }
        assertThat(out.column("right_value")).containsExactly(100L);
    }

    @Test
    void anAsOfRowLeavesOnceTheRightStreamHasPassedItOrGoneIdle() {
        left.asOfJoin(right).combine().to(row -> {});
        try (TestJob job = TestJob.start(pipeline)) {
            assertThat(after(job, "left", "q@3")).isEmpty();
            assertThat(after(job, "right", "q@1=100 q@3=101 q@3=102")).isEmpty();
            assertThat(after(job, "right", "q@4=103")).containsExactly("3 q 1 3 q 102");
            assertThat(after(job, "left", "q@8 q@9")).isEmpty();
            assertThat(drained(job.advanceClock(ofHours(1)), "sink")).containsExactly("8 q 1 4 q 103");
        }
    }

    @Test
    void matchesLeaveAtOnceAndAnUnmatchedRowWhenNoMatchCanCome() {
        left.intervalJoin(right, Duration.ZERO, ofSeconds(5))
                .keepUnmatched()
                .lateRowsTo(row -> {}, row -> {})
                .combine()
                .to(row -> {});
        try (TestJob job = TestJob.start(pipeline)) {
            assertThat(after(job, "left", "a@1 b@1 c@20")).isEmpty();
            assertThat(after(job, "right", "z@2 a@6")).containsExactly("1 a 1 6 a 1");
            assertThat(after(job, "right", "z@7")).containsExactly("1 b 1 null null null");
            assertThat(after(job, "right", "b@6")).isEmpty();
            assertThat(drained(job, "late-rows-2")).containsExactly("6 b 1");
        }
    }

    @Test
    void aRowWhoseCombinerFailsGivesNoMatchAndMarksNone() {
        pipeline.onBadRow(FailurePolicy.drop());
        left.intervalJoin(right, Duration.ZERO, ofSeconds(5))
                .keepUnmatched()
                .combine(
                        Events.SCHEMA,
                        (l, r, out) -> out.set(Events.VALUE, 60 / (l.get(Events.VALUE) - r.getOr(Events.VALUE, 0))))
                .to(row -> {});
        TestJob job = TestJob.start(pipeline);
        try (job) {
            after(job, "left", "a@1=1 a@1=2");
            assertThat(after(job, "right", "a@2=2")).isEmpty();
        }
        assertThat(drained(job, "sink")).containsExactly("null null 60", "null null 30");
        assertThat(job.metrics().input("right").bad()).isOne();
    }

    @Test
    void aLookupSeesUpsertsAndDeletesAtOnceAndCanAnswerACheck() {
        RowStream joined = left.lookupJoin(right)
                .keepUnmatched()
                .keepLastValues()
                .deleteWhen(row -> row.getOr(Events.VALUE, 0) < 0)
                .combine();
        joined.to(row -> {});
        joined.reply();
        try (TestJob job = TestJob.start(pipeline)) {
            assertThat(after(job, "left", "a@1")).containsExactly("1 a 1 null null null");
            after(job, "right", "a@50=7");
            job.send("right", Instant.ofEpochSecond(60), "a", null)
                    .send("right", Instant.ofEpochSecond(61), null, 9)
                    .send("left", Instant.EPOCH, null, 1);
            assertThat(after(job, "left", "a@2")).containsExactly("0 null 1 null null null", "2 a 1 60 a 7");
            RowWriter answer = joined.schema().newRow();
            Events.fill(job.publisher("left").row(), "a@2");
            assertThat(job.publisher("left").check(answer)).isEqualTo(Verdict.ANSWERED);
            after(job, "right", "a@70=-1");
            assertThat(after(job, "left", "a@3")).containsExactly("3 a 1 null null null");
        }
    }

    @Test
    void stateGoesAsSoonAsItCanMatchNoMore() {
        left.intervalJoin(right, ofSeconds(-1), ofSeconds(1)).combine().to(row -> {});
        left.asOfJoin(right).stateTtl(ofSeconds(2)).combine().to(row -> {});
        try (Job job = pipeline.start(JobOptions.inline().stateLimitBytes(8 << 20))) {
            List<Publisher> sides = List.of(job.publisher("left"), job.publisher("right"));
            for (long i = 0; i < 200_000; i++) {
                for (Publisher side : sides) {
                    side.row().set(Events.TS, i * 10_000_000).set(Events.KEY, "once-" + i);
                    side.publish();
                }
            }
            assertThat(job.metrics().rowsOut()).isEqualTo(200_000 + 199_999);
        }
    }

    @Test
    void refusesJoinsThatMakeNoSense() {
        RowStream untimed = pipeline.input("untimed", Events.SCHEMA);
        assertThatThrownBy(() -> left.lookupJoin(untimed.keyBy("value")).combine())
                .isInstanceOf(InvalidPipelineException.class)
                .hasMessage(
                        "'lookup-join': the left key [key STRING] and the right key [value BIGINT] are of unlike types: map one side to the other's");
        assertThatThrownBy(() -> left.asOfJoin(untimed.keyBy("key")).combine())
                .hasMessageContaining("only one of 'left' and 'untimed' has event time");
        assertThatThrownBy(() ->
                        left.intervalJoin(right, ofSeconds(1), ofSeconds(-1)).combine())
                .hasMessageContaining("give the earlier bound first");
        KeyedStream revised = right.window(tumbling(ofSeconds(1)))
                .allowedLateness(ofSeconds(1))
                .aggregate()
                .keyBy("key");
        assertThatThrownBy(() -> left.asOfJoin(revised).combine()).hasMessageContaining("may fire again");
    }
}
