package io.millrace.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.job.RunningJob;
import io.millrace.engine.internal.job.WarmUp;
import io.millrace.engine.internal.plan.JobPlanner;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.row.LongField;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The sinks of an inline job that replies. */
@Timeout(60)
class BlockingSinkTest {
    private static final Schema AMOUNT = Schema.builder().int64("amount").build();
    private static final LongField VALUE = AMOUNT.longField("amount");
    private static final int SLOTS = 1 << 14;

    @TempDir
    Path root;

    @Test
    void aCheckIsAnsweredWhileItsSinkIsStuck() throws Exception {
        Gate gate = new Gate(true);
        try (Job job = replying(gate).start(JobOptions.inline())) {
            assertThat(check(job, 1)).isEqualTo(Verdict.ANSWERED);
            gate.awaitEntered();
            assertThat(check(job, 2)).isEqualTo(Verdict.ANSWERED);
            assertThat(job.backlogOf("alerts").orElseThrow().ringDepth()).isPositive();
            assertThat(job.metrics().stages()).hasSize(2);
            gate.openWide();
        }
        gate.awaitClosed();
    }

    @Test
    void onlyAMarkedLambdaOfAReplyingJobLeavesTheCallersThread() {
        List<Thread> threads = Collections.synchronizedList(new ArrayList<>());
        Sink lambda = row -> threads.add(Thread.currentThread());
        Pipeline plain = Pipeline.named("plain");
        plain.input("in", AMOUNT).to(Sink.blocking(lambda));
        for (Pipeline pipeline :
                List.of(plain, replying(lambda), replying(Sink.withoutRepeats(Sink.blocking(lambda))))) {
            try (Job job = pipeline.start(JobOptions.inline())) {
                job.publisher("in").publish();
            }
        }
        assertThat(threads.stream().map(Thread.currentThread()::equals)).containsExactly(true, true, false);
    }

    @Test
    void aTestJobHasItsResultsAtOnce() {
        try (TestJob job = TestJob.start(replying(new Gate(true)))) {
            assertThat(job.send("in", 1L).drain("alerts")).hasSize(1);
            assertThat(job.metrics().stages()).hasSize(1);
        }
    }

    @Test
    void aFullRingHoldsTheCallerWhoKeepsItsInterruptAndLosesNoRow() throws Exception {
        CountDownLatch open = new CountDownLatch(1);
        List<Long> taken = new ArrayList<>();
        try (Job job = replying(Sink.blocking(row -> {
                    open.await();
                    taken.add(row.get(VALUE));
                }))
                .start(JobOptions.inline())) {
            CompletableFuture<Boolean> interrupted = new CompletableFuture<>();
            Thread caller = new Thread(() -> {
                Publisher publisher = job.publisher("in");
                Thread.currentThread().interrupt();
                for (long i = 0; i < SLOTS + 10; i++) {
                    publisher.row().set(VALUE, i);
                    publisher.check(AMOUNT.newRow());
                }
                interrupted.complete(Thread.interrupted());
            });
            caller.start();
            while (job.backlogOf("alerts").orElseThrow().blocked().isZero()) {
                Thread.yield();
            }
            assertThat(interrupted).isNotDone();
            open.countDown();
            assertThat(interrupted.get()).isTrue();
        }
        assertThat(taken).isEqualTo(LongStream.range(0, SLOTS + 10).boxed().toList());
    }

    @Test
    void aSinksFailureEndsTheJobAndARestartGivesTheRowAgain() {
        JobOptions options = JobOptions.inline().journal(JournalOptions.in(root));
        CountDownLatch answered = new CountDownLatch(1);
        Job job = replying(Sink.blocking(row -> {
                    answered.await();
                    throw new IOException("the pager is down");
                }))
                .version("1")
                .start(options);
        check(job, 7);
        answered.countDown();
        assertThatThrownBy(job::awaitEnd).hasMessageContaining("the pager is down");
        assertThatThrownBy(() -> check(job, 8)).isInstanceOf(JobFailedException.class);

        Collected alerts = new Collected(true);
        replying(alerts).version("1").start(options).close();
        assertThat(alerts.column("amount")).containsExactly(7L);
    }

    @Test
    void aSinkThatCannotOpenFailsTheStartAndFreesTheJournal() {
        JobOptions options = JobOptions.inline().journal(JournalOptions.in(root));
        assertThatThrownBy(() -> replying(Sink.blocking(new Sink() {
                            @Override
                            public void open(Schema schema) throws IOException {
                                throw new IOException("no pager");
                            }

                            @Override
                            public void accept(Row row) {}
                        }))
                        .start(options))
                .hasMessageContaining("no pager");
        try (Job job = replying(new Collected(true)).start(options)) {
            assertThat(check(job, 1)).isEqualTo(Verdict.ANSWERED);
        }
    }

    @Test
    void aStuckSinkTimesTheCloseOut() throws Exception {
        Gate gate = new Gate(true);
        Job job = replying(gate).start(JobOptions.inline().closeTimeout(Duration.ofMillis(20)));
        check(job, 1);
        gate.awaitEntered();
        assertThatThrownBy(job::close)
                .hasMessageContaining("did not close within")
                .hasMessageContaining("unblock the sink");
        gate.openWide();
        gate.awaitClosed();
    }

    @Test
    void aSinkCannotPublishToItsOwnJob() {
        AtomicReference<Job> job = new AtomicReference<>();
        job.set(replying(Sink.blocking(row -> check(job.get(), 2))).start(JobOptions.inline()));
        check(job.get(), 1);
        assertThatThrownBy(job.get()::awaitEnd).hasMessageContaining("wait for itself");
    }

    @Test
    void aDurableSinkGetsEachRowOnceThroughAnUpdateAndACrash() throws Exception {
        Ledger ledger = new Ledger();
        Path image;
        try (Job job = replying(Sink.blocking(ledger))
                .start(JobOptions.inline().journal(JournalOptions.in(root.resolve("first"))))) {
            check(job, 1);
            job.checkpoint();
            assertThat(ledger.lines()).hasSize(1);
            check(job, 2);
            job.update(replying(Sink.blocking(ledger)).version("2"), UpdateOptions.defaults());
            check(job, 3);
            image = Disks.image(root.resolve("first"), root.resolve("image"));
        }
        try (Job job = replying(Sink.blocking(ledger))
                .version("2")
                .start(JobOptions.inline().journal(JournalOptions.in(image)))) {
            check(job, 4);
            job.checkpoint();
            assertThat(job.metrics().step("alerts").rowsOut()).isEqualTo(4);
        }
        assertThat(ledger.lines())
                .containsExactly("1.0 {amount=1}", "2.0 {amount=2}", "3.0 {amount=3}", "4.0 {amount=4}");
    }

    @Test
    void anUpdateGivesUpOnAStuckSinkAndHoldsNoCheck() {
        Gate gate = new Gate(true);
        AtomicLong nowNs = new AtomicLong();
        JobClock racing = new JobClock(() -> nowNs.addAndGet(10_000_000_000L));
        JournalOptions journal = JournalOptions.in(root).checkpointEvery(Duration.ofDays(3650));
        try (Job job = RunningJob.start(replying(gate).plan(JobOptions.inline().journal(journal)), racing)) {
            Pipeline next = Pipeline.named("alerting");
            RowStream in = next.input("in", AMOUNT);
            in.reply();
            in.to("alerts", gate);
            // A new sink is opened after the update's checkpoint, and before its switch.
            Publisher publisher = job.publisher("in");
            in.to(new Sink() {
                @Override
                public void open(Schema schema) {
                    publisher.publish();
                }

                @Override
                public void accept(Row row) {}
            });
            assertThatThrownBy(() -> job.update(next, UpdateOptions.defaults()))
                    .hasMessageContaining("has not caught up within");
            assertThat(check(job, 2)).isEqualTo(Verdict.ANSWERED);
            gate.openWide();
        }
    }

    @Test
    void aWarmUpTakesRequestsAndCallsNoSink() {
        Collected alerts = new Collected(true);
        Pipeline pipeline = replying(alerts).rememberRequests(Duration.ofMinutes(1));
        List<Boolean> repeats = new ArrayList<>();
        new WarmUp(
                        settings -> JobPlanner.plan((Graph) pipeline.graph(), settings),
                        JobOptions.inline().journal(root).settings(),
                        job -> {
                            Publisher publisher = job.publisher("in");
                            for (int i = 0; i < 2; i++) {
                                publisher.check(AMOUNT.newRow(), 1);
                                repeats.add(publisher.wasRepeat());
                            }
                        })
                .run(Duration.ofMillis(100));
        assertThat(repeats).startsWith(false, true).endsWith(false, true);
        assertThat(alerts.calls()).isEmpty();
    }

    private static Pipeline replying(Sink alerts) {
        Pipeline pipeline = Pipeline.named("alerting");
        RowStream in = pipeline.input("in", AMOUNT);
        in.reply();
        in.to("alerts", alerts);
        return pipeline;
    }

    private static Verdict check(Job job, long amount) {
        Publisher publisher = job.publisher("in");
        publisher.row().set(VALUE, amount);
        return publisher.check(AMOUNT.newRow());
    }
}
