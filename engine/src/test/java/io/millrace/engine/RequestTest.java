package io.millrace.engine;

import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Aggregates.sum;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.tooling.JournalReader;
import io.millrace.row.LongField;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RequestTest {
    private static final Schema PAYMENT = Schema.builder().int64("amount").build();
    private static final LongField AMOUNT = PAYMENT.longField("amount");
    private static final Schema SPENT = Schema.builder().int64("spent").build();
    private static final Duration KEPT = Duration.ofMinutes(10);

    @TempDir
    Path root;

    @Test
    void aRepeatChangesNothingUntilItsTimeIsOver() {
        try (TestJob job = TestJob.start(spending(1))) {
            Publisher publisher = job.publisher("in");
            assertThat(check(publisher, "17", 10)).isEqualTo("[10] at 1");
            job.advanceClock(KEPT);
            RowWriter answer = SPENT.newRow();
            assertThat(spell(publisher.check(answer, 17), answer, publisher)).isEqualTo("[10] at 1 again");
            job.advanceClock(Duration.ofNanos(1));
            assertThat(check(publisher, "17", 10)).isEqualTo("[20] at 2");
            assertThat(job.metrics().inputs().get(0))
                    .hasToString("in: 2 read, 2 processed, 0 bad, 0 late, 0 shed; 1 repeats");
        }
    }

    @Test
    void theMemoryHoldsOnlyItsTime() {
        try (TestJob job = TestJob.start(spending(1))) {
            List<Long> bytes = new ArrayList<>();
            for (int id = 1000; id < 3000; id++) {
                check(job.advanceClock(Duration.ofMinutes(1)).publisher("in"), "id" + id, 1);
                if (id % 1000 == 999) {
                    bytes.add(job.metrics().step("reply").stateBytes());
                }
            }
            assertThat(bytes.get(1)).isPositive().isEqualTo(bytes.get(0));
        }
    }

    @Test
    void anIdWithAnotherRowIsRefusedAndTheJobGoesOn() {
        try (TestJob job = TestJob.start(spending(1))) {
            Publisher publisher = job.publisher("in");
            check(publisher, "a", 10);
            assertThatThrownBy(() -> check(publisher, "a", 11))
                    .isInstanceOf(RequestConflictException.class)
                    .hasMessageContaining("'a' was used at sequence 1, for another row");
            assertThatThrownBy(() -> check(publisher, "", 1)).hasMessageContaining("is empty");
            assertThatThrownBy(() -> check(publisher, "é".repeat(129), 1)).hasMessageContaining("256 bytes");
            assertThat(check(publisher, "é".repeat(128), 1)).isEqualTo("[11] at 2");
        }
    }

    @Test
    void idsNeedATimeAndATimeNeedsAReply() {
        Pipeline forgetful = Pipeline.named("forgetful");
        forgetful.input("in", PAYMENT).reply();
        try (TestJob job = TestJob.start(forgetful)) {
            assertThatThrownBy(() -> job.publisher("in").check(PAYMENT.newRow(), 1))
                    .hasMessageContaining("rememberRequests");
        }
        Pipeline mute = Pipeline.named("mute").rememberRequests(KEPT);
        mute.input("in", PAYMENT).to(row -> {});
        assertThatThrownBy(() -> TestJob.start(mute)).hasMessageContaining("answers none");
        assertThatThrownBy(() -> mute.rememberRequests(Duration.ZERO)).isInstanceOf(InvalidPipelineException.class);
    }

    @Test
    void eachInputHasItsOwnIds() {
        Pipeline pipeline = Pipeline.named("two").rememberRequests(KEPT);
        pipeline.input("in", PAYMENT)
                .union(pipeline.input("other", PAYMENT))
                .keyBy()
                .aggregate(sum("amount").as("spent"))
                .reply();
        try (TestJob job = TestJob.start(pipeline)) {
            assertThat(List.of(check(job.publisher("in"), "a", 5), check(job.publisher("other"), "a", 5)))
                    .containsExactly("[5] at 1", "[10] at 2");
        }
    }

    @Test
    void aLateRowStaysLate() {
        Pipeline pipeline = Pipeline.named("late").rememberRequests(KEPT);
        RowStream counted = pipeline.input(
                        "in",
                        PAYMENT,
                        EventTime.of("amount").in(TimeUnit.SECONDS).outOfOrderBy(Duration.ZERO))
                .keyBy()
                .lookBack()
                .aggregate(count().over(Duration.ofSeconds(1)));
        counted.reply();
        try (TestJob job = TestJob.start(pipeline)) {
            Publisher publisher = job.publisher("in");
            check(publisher, "a", 1000, counted.schema());
            check(publisher, "b", 1002, counted.schema());
            assertThat(List.of(check(publisher, "c", 1, counted.schema()), check(publisher, "c", 1, counted.schema())))
                    .containsExactly("LATE at 3", "LATE at 3 again");
        }
    }

    @Test
    void everyTypeComesBack() {
        Schema all = Schema.builder()
                .string("text")
                .string("empty")
                .decimal("wide", 30, 2)
                .decimal("narrow", 9, 2)
                .int64("absent")
                .json("json")
                .build();
        Pipeline pipeline = Pipeline.named("types").rememberRequests(KEPT);
        pipeline.input("in", all).reply();
        try (TestJob job = TestJob.start(pipeline)) {
            Publisher publisher = job.publisher("in");
            Row row = publisher
                    .row()
                    .set(all.stringField("text"), "ü".repeat(40_000))
                    .set(all.stringField("empty"), "")
                    .set(all.decimalField("wide"), new BigDecimal("-1234567890123456789012345.67"))
                    .set(all.decimalField("narrow"), new BigDecimal("-1.50"))
                    .set(all.jsonField("json"), "[1]");
            publisher.check(all.newRow(), 1);
            RowWriter answer = all.newRow();
            publisher.check(answer, 1);
            assertThat(publisher.wasRepeat()).isTrue();
            assertThat(answer.toMap()).isEqualTo(row.toMap());
        }
    }

    @Test
    void aRebuildKeepsTheFirstAnswers() {
        try (Job job = start(spending(1), JournalOptions.in(root))) {
            check(job.publisher("in"), "a", 10);
            check(job.publisher("in"), "b", 5);
        }
        try (Job job = start(spending(2), JournalOptions.in(root).rebuild())) {
            Publisher publisher = job.publisher("in");
            assertThat(List.of(check(publisher, "a", 10), check(publisher, "b", 5), check(publisher, "c", 1)))
                    .containsExactly("[10] at 1 again", "[15] at 2 again", "[32] at 3");
        }
    }

    @Test
    void aRecomputedTailKeepsTheAnswersThatTheJournalHas() {
        Path image;
        try (Job job = start(spending(1), JournalOptions.in(root.resolve("first")))) {
            check(job.publisher("in"), "a", 10);
            check(job.publisher("in"), "b", 5);
            image = Disks.image(root.resolve("first"), root.resolve("image"));
        }
        try (Job job = start(spending(2), JournalOptions.in(image).recomputeTail())) {
            assertThat(check(job.publisher("in"), "a", 10)).isEqualTo("[10] at 1 again");
            assertThat(check(job.publisher("in"), "c", 1)).isEqualTo("[32] at 3");
        }
    }

    @Test
    void anUpdateKeepsTheAnswersThatWereGivenWhileItCaughtUp() throws Exception {
        Path image;
        try (Job job = start(spending(1), JournalOptions.in(root.resolve("first")))) {
            Publisher publisher = job.publisher("in");
            check(publisher, "a", 10);
            Pipeline next = Pipeline.named("spending").version("2").rememberRequests(KEPT);
            RowStream spent = spent(next, 2);
            spent.reply();
            // A new sink is opened after the update's checkpoint, and before its switch.
            spent.to(new Sink() {
                @Override
                public void open(Schema schema) {
                    check(publisher, "b", 5);
                    check(publisher, "c", 5);
                }

                @Override
                public void accept(Row row) {}
            });
            job.update(next, UpdateOptions.defaults().rebuild());
            image = Disks.image(root.resolve("first"), root.resolve("image"));
            assertThat(List.of(
                            check(publisher, "a", 10),
                            check(publisher, "b", 5),
                            check(publisher, "c", 5),
                            check(publisher, "d", 1)))
                    .containsExactly("[10] at 1 again", "[15] at 2 again", "[20] at 3 again", "[42] at 5");
            assertThat(job.metrics().inputs().get(0).repeats()).isEqualTo(3);

            Pipeline forgetful = Pipeline.named("spending").version("2");
            spent(forgetful, 2).reply();
            assertThatThrownBy(() -> job.update(forgetful, UpdateOptions.defaults()))
                    .hasMessageContaining("no longer remembered");
        }
        try (Job job = start(spending(2), JournalOptions.in(image))) {
            assertThat(check(job.publisher("in"), "c", 5)).isEqualTo("[20] at 3 again");
        }
    }

    @Test
    void aChangedReplyGetsTheFirstAnswerByName() {
        try (Job job = start(spending(1), JournalOptions.in(root))) {
            check(job.publisher("in"), "a", 10);
        }
        Schema wider = Schema.builder().string("note").int64("spent").build();
        try (Job job = start(replying(wider), JournalOptions.in(root))) {
            assertThat(check(job.publisher("in"), "a", 10, wider)).isEqualTo("[null, 10] at 1 again");
        }
        Schema retyped = Schema.builder().string("spent").build();
        try (Job job = start(replying(retyped), JournalOptions.in(root))) {
            assertThatThrownBy(() -> check(job.publisher("in"), "a", 10, retyped))
                    .isInstanceOf(RequestConflictException.class)
                    .hasMessageContaining("'spent' was no STRING");
        }
    }

    @Test
    void theJournalShowsAnIdBeforeItsRowAndNoRepeat() throws Exception {
        try (Job job = start(spending(1), JournalOptions.in(root))) {
            List.of("a", "a", "b").forEach(id -> check(job.publisher("in"), id, 10));
        }
        List<String> entries = new ArrayList<>();
        JournalReader.of(root)
                .entries(JournalReader.Bound.NONE, JournalReader.Bound.NONE, false, null)
                .forEach(
                        (sequence, last) -> {},
                        entry -> entries.add(entry.sequence() + " " + entry.kind() + " "
                                + entry.row().toMap()));
        assertThat(entries)
                .containsExactly("1 REQUEST {id=a}", "1 ROW {amount=10}", "2 REQUEST {id=b}", "2 ROW {amount=10}");

        Pipeline plain = Pipeline.named("trial");
        spent(plain, 1).to(row -> {});
        assertThat(Replay.of(root).backTest(plain, (sink, row, delivery) -> {}).rows())
                .isEqualTo(2);
    }

    private static Job start(Pipeline pipeline, JournalOptions journal) {
        return pipeline.start(JobOptions.inline().journal(journal));
    }

    private static Pipeline spending(long factor) {
        Pipeline pipeline =
                Pipeline.named("spending").version(Long.toString(factor)).rememberRequests(KEPT);
        spent(pipeline, factor).reply();
        return pipeline;
    }

    private static Pipeline replying(Schema reply) {
        Pipeline pipeline = Pipeline.named("spending").version("1").rememberRequests(KEPT);
        spent(pipeline, 1).map(reply, (row, out) -> out).reply();
        return pipeline;
    }

    private static RowStream spent(Pipeline pipeline, long factor) {
        return pipeline.input("in", PAYMENT)
                .map(PAYMENT, (row, out) -> out.set(AMOUNT, factor * row.get(AMOUNT)))
                .keyBy()
                .aggregate(sum("amount").as("spent"));
    }

    private static String check(Publisher publisher, String id, long amount) {
        return check(publisher, id, amount, SPENT);
    }

    private static String check(Publisher publisher, String id, long amount, Schema reply) {
        publisher.row().set(AMOUNT, amount);
        RowWriter answer = reply.newRow();
        return spell(publisher.check(answer, id), answer, publisher);
    }

    private static String spell(Verdict verdict, Row answer, Publisher publisher) {
        return (verdict == Verdict.ANSWERED ? answer.toMap().values() : verdict) + " at " + publisher.checkedSequence()
                + (publisher.wasRepeat() ? " again" : "");
    }
}
