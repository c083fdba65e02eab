package io.millrace.engine;

import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Aggregates.sum;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.journal.internal.JournalFolder;
import io.millrace.journal.internal.LogPosition;
import io.millrace.row.LongField;
import io.millrace.row.Schema;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** State that is computed from the journal counts the orders that were accepted then, whatever the limit is now. */
class JournaledDecisionsTest {
    private static final Schema ORDER =
            Schema.builder().string("account").int64("q").build();
    private static final LongField Q = ORDER.longField("q");
    private static final long NO_STEP = -1;

    @TempDir
    Path root;

    private final Collected out = new Collected();
    private Runnable meanwhile = () -> {};

    @ParameterizedTest
    @EnumSource(Mode.class)
    void aRebuildObeysEveryVersion(Mode mode) {
        run(limited(NO_STEP), mode, journal(), 2000, -2000);
        run(limited(1000), mode, journal(), 100, 1000, 10);
        run(limited(5000), mode, journal(), 3000, 3000);
        run(limited(50), mode, journal().rebuild(), 1);
        run(limited(9000), mode, journal().rebuild(), 2);

        assertThat(out.column("position")).containsExactly(2000L, 0L, 100L, 1100L, 110L, 3110L, 6110L, 3111L, 3112L);
        assertThat(Replay.of(folder())
                        .verify(limited(NO_STEP), limited(1000), limited(5000), limited(50), limited(9000))
                        .difference())
                .isEmpty();
    }

    @Test
    void anAddedAggregateCountsWhatWasAccepted() {
        run(limited(1000), Mode.INLINE, journal(), 100, 1000, 10);
        run(
                pipeline(
                        "counted",
                        5000,
                        rows -> rows.keyBy("account").aggregate(sum("q").as("position"), count().as("n"))),
                Mode.INLINE,
                journal(),
                1);

        assertThat(out.lines()).last().isEqualTo("a 111 3");
    }

    @Test
    void aBackTestDecidesAnew() {
        run(limited(1000), Mode.INLINE, journal(), 100, 1000, 10);
        List<Object> positions = new ArrayList<>();
        Replay.of(folder())
                .backTest(
                        limited(5000),
                        (sink, row, delivery) -> positions.add(row.toMap().get("position")));

        assertThat(positions).containsExactly(100L, 1100L, 1110L);
    }

    @Test
    void anotherVersionObeysWhatWasDecidedBeforeACrash() {
        Path crashed = crashAfter(100, 10, 1000);
        run(limited(5000), Mode.INLINE, JournalOptions.in(crashed).recomputeTail(), 1);
        assertThat(out.column("position")).last().isEqualTo(111L);

        run(limited(5), Mode.INLINE, JournalOptions.in(crashed).rebuild(), 2);
        assertThat(out.column("position")).last().isEqualTo(113L);
    }

    @Test
    void recoveryJournalsTheDecisionThatACrashCutOff() throws IOException {
        Path crashed = crashAfter(100, 1000);
        LogPosition row = Disks.placeOf(crashed, 2);
        Disks.cut(JournalFolder.open(crashed).segmentFile(row.segment()), row.offset());
        run(limited(1000), Mode.INLINE, JournalOptions.in(crashed), 10);
        run(limited(5000), Mode.INLINE, JournalOptions.in(crashed).rebuild(), 1);

        assertThat(out.column("position")).last().isEqualTo(111L);
    }

    @ParameterizedTest
    @EnumSource(names = {"INLINE", "STAGED"})
    void anUpdateObeysWhatIsDecidedWhileItCatchesUp(Mode mode) throws InterruptedException {
        Pipeline next = limited(5000, rows -> rows.to("new", UpdatedJobs.whenOpened(() -> meanwhile.run())));
        try (Job job = limited(1000).start(mode.options().journal(folder()))) {
            Publisher orders = job.publisher("orders");
            meanwhile = () ->
                    Events.inThread(() -> publish(orders, 100, 1000, 10, 2000)).join();
            job.update(next);
            publish(orders, 3000, 3000);
        }
        run(limited(1), mode, journal().rebuild(), 1);

        assertThat(out.column("position")).containsExactly(100L, 1100L, 110L, 2110L, 3110L, 6110L, 3111L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRowThatWasBadStaysUncounted(boolean failsFirst) {
        Pipeline failing = Pipeline.named("orders").version("failing");
        RowStream orders = failing.input("orders", ORDER);
        RowStream position = (failsFirst ? orders.peek(row -> Objects.checkIndex(row.get(Q), 500)) : orders)
                .keyBy("account")
                .aggregate(sum("q").as("position"));
        LongField field = position.schema().longField("position");
        position.commitWhen(row -> true)
                .peek(row -> Objects.checkIndex(row.get(field), 500))
                .reply();
        try (Job job = failing.start(JobOptions.inline().journal(folder()))) {
            Publisher publisher = job.publisher("orders");
            for (long q : new long[] {100, 700}) {
                publisher.row().set(ORDER.stringField("account"), "a").set(Q, q);
                assertThat(publisher.check(position.schema().newRow()))
                        .isEqualTo(q == 100 ? Verdict.ANSWERED : Verdict.BAD);
            }
        }
        run(limited(5000), Mode.INLINE, journal().rebuild(), 1);

        assertThat(out.column("position")).containsExactly(101L);
    }

    @Test
    void rowsThatComeSeveralAtOnceAreKnownByTheirPlace() {
        run(repeated(2, 250), Mode.INLINE, journal(), 100, 40);
        run(repeated(2, 5000), Mode.INLINE, journal().rebuild(), 1);

        assertThat(out.column("position")).containsExactly(100L, 200L, 240L, 280L, 241L, 242L);
        assertThatThrownBy(() -> run(repeated(3, 5000), Mode.INLINE, journal().rebuild()))
                .hasMessageContaining("could count the wrong ones");
    }

    private Pipeline repeated(int times, long limit) {
        return pipeline(
                "times " + times,
                limit,
                rows -> rows.flatMap(ORDER, (row, copies) -> {
                            for (int i = 0; i < times; i++) {
                                copies.add()
                                        .set(ORDER.stringField("account"), "a")
                                        .set(Q, row.get(Q));
                            }
                        })
                        .keyBy("account")
                        .aggregate(sum("q").as("position")));
    }

    private Path crashAfter(long... quantities) {
        try (Job job = limited(1000).start(JobOptions.inline().journal(folder()))) {
            publish(job.publisher("orders"), quantities);
            return Disks.image(folder(), root.resolve("crashed"));
        }
    }

    private Pipeline limited(long limit) {
        return limited(limit, rows -> {});
    }

    private Pipeline limited(long limit, Consumer<RowStream> beside) {
        return pipeline("", limit, rows -> {
            beside.accept(rows);
            return rows.keyBy("account").aggregate(sum("q").as("position"));
        });
    }

    private Pipeline pipeline(String label, long limit, UnaryOperator<RowStream> steps) {
        Pipeline pipeline = Pipeline.named("orders").version(label + limit);
        RowStream position = steps.apply(pipeline.input("orders", ORDER));
        LongField field = position.schema().longField("position");
        (limit == NO_STEP ? position : position.commitWhen(row -> row.get(field) <= limit)).to("out", out);
        return pipeline;
    }

    private static void run(Pipeline pipeline, Mode mode, JournalOptions journal, long... quantities) {
        try (Job job = pipeline.start(mode.options().journal(journal))) {
            publish(job.publisher("orders"), quantities);
        }
    }

    private static boolean publish(Publisher orders, long... quantities) {
        for (long q : quantities) {
            orders.row().set(ORDER.stringField("account"), "a").set(Q, q);
            orders.publish();
        }
        return true;
    }

    private Path folder() {
        return root.resolve("journal");
    }

    private JournalOptions journal() {
        return JournalOptions.in(folder());
    }
}
