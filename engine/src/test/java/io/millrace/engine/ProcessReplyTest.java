package io.millrace.engine;

import static io.millrace.operators.Aggregates.count;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.operators.KeyContext;
import io.millrace.operators.KeyedFunction;
import io.millrace.operators.MapState;
import io.millrace.operators.RowEmitter;
import io.millrace.operators.State;
import io.millrace.row.LongField;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ProcessReplyTest {
    private static final Schema ORDER =
            Schema.builder().int64("second").string("id").int64("q").build();
    private static final Schema ID = Schema.builder().string("id").build();
    private static final Schema OPEN = Schema.builder().int64("open").build();
    private static final LongField Q = ORDER.longField("q");
    private static final LongField COUNT = OPEN.longField("open");
    private static final State<MapState> ORDERS = State.map("orders", ID, ORDER);
    private static final long OF_TIMER = -1;
    private static final long OF_CLOCK = -2;

    private final Pipeline pipeline = Pipeline.named("orders");
    private final RowStream orders =
            pipeline.input("orders", ORDER, EventTime.of("second").in(TimeUnit.SECONDS));

    @Test
    void openOrdersAnswerAndARefusedOrBadOneIsTakenBack() {
        openOrders()
                .peek(row -> Objects.checkIndex(row.get(COUNT), 1000))
                .commitWhen(row -> row.get(COUNT) <= 100)
                .reply();
        try (TestJob job = TestJob.start(pipeline)) {
            assertThat(List.of(
                            check(job, 1, "a", 60),
                            check(job, 2, "b", 60),
                            check(job, 3, "a", 5000),
                            check(job, 4, "c", 30)))
                    .containsExactly("60", "120", "BAD", "90");
        }
    }

    @Test
    void severalResultsMakeTheRowBadAndNoneFiltersIt() {
        RowStream open = orders.keyBy()
                .process(
                        OPEN,
                        (row, key, out) -> {
                            long total = add(row, key);
                            for (int i = 0; i < row.get(Q) % 10; i++) {
                                out.add().set(COUNT, total);
                            }
                        },
                        ORDERS);
        open.reply();
        open.to(row -> {});
        try (TestJob job = TestJob.start(pipeline)) {
            assertThat(List.of(check(job, 1, "a", 10), check(job, 2, "b", 22), check(job, 3, "c", 31)))
                    .containsExactly("FILTERED", "BAD", "41");
            assertThat(job.drain("sink")).hasSize(1);
        }
    }

    @Test
    void noTimerAnswers() {
        RowStream timed = withTimers(orders);
        timed.reply();
        timed.to(row -> {});
        try (TestJob job = TestJob.start(pipeline)) {
            assertThat(check(job, 100, "a", 7)).isEqualTo("7");
            job.advanceClock(Duration.ofSeconds(1));
            assertThat(List.of(check(job, 200, "b", 0), check(job, 300, "c", 9), check(job, 400, "d", 0)))
                    .containsExactly("FILTERED", "9", "FILTERED");
            assertThat(job.drain("sink").stream().map(row -> row.get(COUNT)))
                    .containsSubsequence(7L, 9L, OF_TIMER, OF_TIMER)
                    .contains(OF_CLOCK);
        }
    }

    @Test
    void aTimersBadResultNeitherChangesTheVerdictNorTakesTheRowBack() {
        RowStream counted =
                orders.keyBy().lookBack().aggregate(count().overRows(9).as("n"));
        LongField n = counted.schema().longField("n");
        withTimers(counted.map(ORDER, (row, out) -> out.set(Q, row.get(n) % 2 * row.get(n))))
                .peek(row -> Objects.checkIndex(row.get(COUNT), 1000))
                .reply();
        try (TestJob job = TestJob.start(pipeline)) {
            assertThat(IntStream.rangeClosed(1, 5).mapToObj(i -> check(job, 100L * i, "a", 1)))
                    .containsExactly("1", "FILTERED", "3", "FILTERED", "5");
            assertThat(job.metrics().badResults()).isPositive();
            assertThat(job.metrics().inputs().get(0).bad()).isZero();
        }
    }

    @Test
    void aFlatMapAfterTheFunctionStillCannotReply() {
        assertThatThrownBy(() ->
                        openOrders().flatMap(OPEN, (row, out) -> out.add(row)).reply())
                .hasMessageContaining("one row can give it several");
    }

    private RowStream openOrders() {
        return orders.keyBy().process(OPEN, (row, key, out) -> out.add().set(COUNT, add(row, key)), ORDERS);
    }

    private static long add(Row order, KeyContext key) {
        MapState open = key.state(ORDERS);
        open.put(open.newKey().setFrom(ID.field("id"), order, ORDER.field("id")), order);
        long[] total = {0};
        open.forEach((id, each) -> total[0] += each.get(Q));
        return total[0];
    }

    /** Each row sets a timer that is due as soon as there is a watermark, and one for the clock's next tick. */
    private static RowStream withTimers(RowStream stream) {
        return stream.keyBy().process(OPEN, new KeyedFunction() {
            @Override
            public void onRow(Row row, KeyContext key, RowEmitter out) {
                key.setTimer(0);
                key.setClockTimer(0);
                if (row.get(Q) > 0) {
                    out.add().set(COUNT, row.get(Q));
                }
            }

            @Override
            public void onTimer(KeyContext key, RowEmitter out) {
                out.add().set(COUNT, OF_TIMER);
            }

            @Override
            public void onClockTimer(KeyContext key, RowEmitter out) {
                out.add().set(COUNT, OF_CLOCK);
            }

            @Override
            public boolean usesClock() {
                return true;
            }
        });
    }

    private static String check(TestJob job, long second, String id, long quantity) {
        Publisher publisher = job.publisher("orders");
        publisher
                .row()
                .set(ORDER.longField("second"), second)
                .set(ORDER.stringField("id"), id)
                .set(Q, quantity);
        RowWriter answer = OPEN.newRow();
        Verdict verdict = publisher.check(answer);
        return verdict == Verdict.ANSWERED ? Long.toString(answer.get(COUNT)) : verdict.name();
    }
}
