package io.millrace.engine;

import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Aggregates.sum;
import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.internal.job.WarmUp;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.operators.Rule;
import io.millrace.row.MaskKey;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WarmUpTest {
    private final Pipeline pipeline = Pipeline.named("test");
    private final Collected out = new Collected();

    @Test
    void everyOperatorAnswersAfterwardsAsIfThereHadBeenNone() {
        List<Payment> sample = Payment.stream(new Random(1), 2000, 40);
        List<Payment> payments = Payment.stream(new Random(2), 400, 6);
        Map<String, Ledger> ledgers = new TreeMap<>();
        Pipeline every = EveryOperator.of(2, false, name -> ledgers.computeIfAbsent(name, unused -> new Ledger()));

        every.warmUp(JobOptions.staged(), job -> EveryOperator.feed(job, sample, sample.size()));
        assertThat(EveryOperator.linesOf(ledgers).values()).isNotEmpty().allMatch(List::isEmpty);

        try (Job job = every.start(JobOptions.staged())) {
            EveryOperator.feed(job, payments, payments.size());
        }
        assertThat(EveryOperator.linesOf(ledgers)).isEqualTo(EveryOperator.uninterrupted(payments));
    }

    @Test
    void twoJobsOfAWarmPipelineKeepTheirStateApart() {
        Collected running = new Collected();
        KeyedStream byValue = pipeline.input("in", Events.SCHEMA, Events.TIME)
                .filter(row -> row.get(Events.VALUE) > 0)
                .keyBy("value");
        byValue.window(tumbling(ofSeconds(10))).aggregate(count()).to(out);
        byValue.aggregate(sum("value")).to(running);
        JobOptions options = JobOptions.inline().singleThreaded();
        warmUpBriefly(options);

        try (Job first = pipeline.start(options);
                Job second = pipeline.start(options)) {
            Events.publish(first.publisher("in"), "a@1=5 a@2=5 a@2=0");
            Events.publish(second.publisher("in"), "a@3=5");
            Events.publish(first.publisher("in"), "a@4=5");
        }
        assertThat(running.lines()).containsExactly("5 5", "5 10", "5 5", "5 15");
        assertThat(out.column("count(*)")).containsExactly(1L, 3L);
    }

    @Test
    void touchesNoSourceSinkOrJournal(@TempDir Path folder) throws InterruptedException {
        OneRow source = new OneRow();
        Collected dead = new Collected();
        pipeline.onBadRow(FailurePolicy.deadLetter(dead));
        pipeline.input("in", source, Events.TIME)
                .filter(row -> 1 / row.get(Events.VALUE) >= 0)
                .window(tumbling(ofSeconds(10)))
                .aggregate(count())
                .to(out);
        JobOptions options = JobOptions.inline().journal(folder.resolve("journal"));

        warmUpBriefly(options);
        assertThat(source.calls).isEmpty();
        assertThat(List.of(out.calls(), out.rows(), dead.calls(), dead.rows())).allMatch(List::isEmpty);
        assertThat(folder).isEmptyDirectory();

        pipeline.start(options).awaitEnd();
        assertThat(out.lines()).containsExactly("0 10 1");
    }

    @Test
    void leavesHitsAndRequestsAloneAndMasksAsTheJobDoes(@TempDir Path folder) {
        MaskKey key = MaskKey.of(new byte[MaskKey.MIN_BYTES]);
        Schema payment = Schema.builder().masked("card").build();
        StringField card = payment.stringField("card");
        Set<String> seen = new HashSet<>();
        RowStream scored = pipeline.maskKey(key)
                .rememberRequests(ofSeconds(600))
                .input("in", payment)
                .peek(row -> seen.add(row.get(card)))
                .rules("reasons", Rule.of("any", row -> true));
        scored.reply();
        RowWriter answer = scored.schema().newRow();
        Consumer<Job> feed = job -> {
            Publisher in = job.publisher("in");
            in.row().set(card, "4111111111111111");
            assertThat(in.check(answer, 1)).isEqualTo(Verdict.ANSWERED);
            assertThat(in.wasRepeat()).isFalse();
        };
        JobOptions options = JobOptions.inline().journal(folder);

        new WarmUp(pipeline.plan(options)::inline, options.settings(), feed).run(Duration.ofMillis(100));
        assertThat(seen).containsExactly(key.token("4111111111111111"));
        try (Job job = pipeline.start(options)) {
            assertThat(job.metrics().rule("any").hits()).isZero();
            feed.accept(job);
            assertThat(job.metrics().rule("any").hits()).isOne();
        }
    }

    @Test
    void aFeedThatPublishesNothingOrFailsAStandInIsReported() {
        pipeline.input("in", Events.SCHEMA)
                .filter(row -> 1 / row.get(Events.VALUE) >= 0)
                .to(out);
        assertThatThrownBy(() -> pipeline.warmUp(JobOptions.inline(), Job::poll))
                .hasMessageContaining("the feed for warming up 'test' published no row");
        assertThatThrownBy(() -> pipeline.warmUp(JobOptions.inline(), WarmUpTest::feed))
                .isInstanceOf(JobFailedException.class)
                .hasMessageContaining("/ by zero");
        assertThat(out.calls()).isEmpty();
    }

    @Test
    void aStandInThatHasTakenItsRowsEndsItsRound() {
        pipeline.input("in", Events.SCHEMA).take(40_000).to(out);
        warmUpBriefly(JobOptions.inline());
        Events.run(pipeline, Mode.INLINE, "b@1");
        assertThat(out.column("key")).containsExactly("b");
    }

    /** For what holds from the first rounds on, where waiting for the JIT to fall quiet would show no more. */
    private void warmUpBriefly(JobOptions options) {
        Plan plan = pipeline.plan(options);
        new WarmUp(plan::inline, options.settings(), WarmUpTest::feed).run(ofSeconds(1));
    }

    /** Its first value is 0. */
    private static void feed(Job job) {
        Publisher publisher = job.publisher("in");
        for (long i = 0; i < 50_000; i++) {
            publisher.row().set(Events.TS, i * 1_000_000).set(Events.KEY, "a").set(Events.VALUE, i % 20_000);
            publisher.publish(i);
        }
    }

    private static final class OneRow implements Source {
        private final List<String> calls = new ArrayList<>();
        private long rows;

        @Override
        public Schema schema() {
            return Events.SCHEMA;
        }

        @Override
        public void open() {
            calls.add("open");
        }

        @Override
        public boolean next(RowWriter row) {
            calls.add("next");
            Events.fill(row, "a@1");
            return rows++ == 0;
        }

        @Override
        public long position() {
            return rows;
        }

        @Override
        public String describe(long position) {
            calls.add("describe");
            return "row " + position;
        }

        @Override
        public void close() {
            calls.add("close");
        }
    }
}
