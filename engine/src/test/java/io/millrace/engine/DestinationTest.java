package io.millrace.engine;

import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.internal.job.RunningJob;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.journal.internal.ForcedMark;
import io.millrace.journal.internal.JournalFolder;
import io.millrace.operators.AsyncMapper;
import io.millrace.row.LongField;
import io.millrace.row.Schema;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class DestinationTest {
    private static final Schema SCHEMA =
            Schema.builder().int64("n").string("pad").build();
    private static final LongField N = SCHEMA.longField("n");

    @TempDir
    Path root;

    private final AtomicLong nowNs = new AtomicLong();

    @Test
    void aRowOfAnotherSchemaIsRefused() throws Exception {
        Sink sink = Sink.committingTo(new Vault());
        sink.open(SCHEMA);
        try {
            assertThatThrownBy(() -> sink.accept(Events.SCHEMA.newRow()))
                    .hasMessageContaining("was given for one of (n BIGINT, pad STRING)");
        } finally {
            sink.close();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3})
    void crashesAndOutagesLoseNothingAndRepeatNothing(int seed) throws Exception {
        Random random = new Random(seed);
        Vault vault = new Vault();
        Path journal = root.resolve("0");
        for (int run = 1; run <= 6; run++) {
            Random luck = new Random(random.nextLong());
            vault.faults = () -> Vault.Fault.values()[luck.nextInt(3)];
            Vault running = vault;
            try (Job job =
                    start(running, Mode.values()[random.nextInt(3)].options().journal(journal))) {
                feed(job, 100 * run - 50);
                job.awaitAccepted();
                if (random.nextBoolean()) {
                    job.checkpoint();
                }
                feed(job, 100 * run);
                job.awaitAccepted();
                // The checkpoints of before, and a destination that may be anywhere after them.
                journal = Disks.image(journal, root.resolve(String.valueOf(run)));
                vault = random.nextBoolean() ? running.copy() : running;
            }
            assertThat(running.openConnections()).isZero();
        }
        start(vault, JobOptions.staged().journal(journal)).close();
        assertThat(vault.column("n")).isEqualTo(upTo(600));
    }

    @ParameterizedTest
    @EnumSource(Mode.class)
    void noPositionIsAheadOfTheJournalsDiskAndNoOperatorsThreadWrites(Mode mode) {
        Path journal = root.resolve("journal");
        Vault vault = new Vault();
        List<Long> leads = new CopyOnWriteArrayList<>();
        vault.onCommit = position -> leads.add(Long.parseLong(position.split(" ")[2]) - forced(journal));
        try (Job job = start(vault, mode.options().journal(journal))) {
            feed(job, 5000);
        }
        assertThat(vault.column("n")).isEqualTo(upTo(5000));
        assertThat(leads).isNotEmpty().allMatch(lead -> lead <= 0);
        assertThat(vault.writers).extracting(Thread::getName).containsExactly("millrace-job-writer-out");
    }

    @Test
    void withNoJournalARowInDoubtIsWrittenAgain() {
        Vault vault = new Vault();
        vault.failOnce(Vault.Fault.AFTER_COMMIT);
        try (Job job = start(vault, JobOptions.inline())) {
            feed(job, 1);
        }
        assertThat(vault.column("n")).containsExactly(1L, 1L);
    }

    @Test
    void anOutageHoldsThePublisherBackAndShowsInTheMetrics() {
        Vault vault = new Vault();
        CompletableFuture<Vault.Fault> back = new CompletableFuture<>();
        CompletableFuture<Boolean> retried = new CompletableFuture<>();
        vault.faults = () -> {
            vault.faults = () -> {
                retried.complete(true);
                return back.join();
            };
            return Vault.Fault.BEFORE_COMMIT;
        };
        long sent = 1;
        try (Job job = start(vault, JobOptions.staged().ringSlots(64))) {
            feed(job, 1);
            retried.join();
            Publisher publisher = job.publisher("in");
            while (job.metrics().stages().get(1).blocked().isZero()
                    || job.metrics().step("out").rowsWaiting() < 4000) {
                publisher.row().set(N, sent + 1).set(SCHEMA.stringField("pad"), "x".repeat(1000));
                sent += publisher.tryPublish() ? 1 : 0;
            }
            for (int attempt = 0; attempt < 10_000; attempt++) {
                publisher.row().set(N, sent + 1).set(SCHEMA.stringField("pad"), "x".repeat(1000));
                sent += publisher.tryPublish() ? 1 : 0;
            }
            assertThat(sent).isLessThan(4500);
            assertThat(job.metrics().step("out").retries()).isEqualTo(1);
            assertThat(job.metrics().step("out").outage()).isPositive();
            assertThat(job.metrics().step("out").outageCause()).contains("the vault is unavailable");
            assertThat(job.metrics().rowsOut()).isZero();
            back.complete(Vault.Fault.NONE);
            job.finish();
            assertThat(job.metrics().rowsOut()).isEqualTo(sent);
            assertThat(job.metrics().rowsWaiting()).isZero();
            assertThat(job.metrics().step("out").outageCause()).isEmpty();
        }
        assertThat(vault.column("n")).isEqualTo(upTo(sent));
    }

    @ParameterizedTest
    @EnumSource(Mode.class)
    void aLongOutageFailsEvenAQuietJobAndARestartWritesTheRest(Mode mode) {
        Vault vault = new Vault();
        vault.faults = () -> Vault.Fault.BEFORE_COMMIT;
        JobOptions options = mode.options().retryFor(ofSeconds(20)).journal(root.resolve("journal"));
        Job job = start(vault, options);
        feed(job, 1);
        assertThatThrownBy(job::awaitEnd)
                .hasMessageStartingWith("'out' failed: the vault is unavailable. It has been unavailable for 21.3s");

        vault.faults = () -> Vault.Fault.NONE;
        start(vault, options).close();
        assertThat(vault.column("n")).containsExactly(1L);
    }

    @ParameterizedTest
    @EnumSource(Mode.class)
    void onlyCommittedRowsAreOutAndARestartCountsEachOnce(Mode mode) {
        Vault vault = new Vault();
        JobOptions options = mode.options().journal(root.resolve("journal"));
        try (Job job = start(vault, options)) {
            feed(job, 3);
        }
        vault.refuses = row -> row.get(N) == 6;
        Job failed = start(vault, options);
        feed(failed, 6);
        assertThatThrownBy(failed::awaitEnd).isInstanceOf(JobFailedException.class);
        assertThat(failed.metrics())
                .extracting(JobMetrics::rowsOut, JobMetrics::rowsWaiting)
                .containsExactly(5L, 1L);

        vault.refuses = row -> false;
        Job again = start(vault, options);
        again.close();

        assertThat(vault.column("n")).isEqualTo(upTo(6));
        assertThat(again.metrics())
                .extracting(JobMetrics::rowsOut, JobMetrics::rowsWaiting)
                .containsExactly(6L, 0L);
    }

    @Test
    void aRefusedRowIsNamedAndCanBeSkipped() {
        Vault vault = new Vault();
        vault.refuses = row -> row.get(N) == 77;
        JournalOptions journal = JournalOptions.in(root.resolve("journal"));
        assertThatThrownBy(() -> {
                    try (Job job = start(vault, JobOptions.staged().journal(journal))) {
                        feed(job, 100);
                    }
                })
                .hasMessageStartingWith("'out' failed at sequence 77: the vault won't take it")
                .hasMessageContaining("JournalOptions.skipOutput(\"out\", 77)");
        assertThat(vault.column("n")).isEqualTo(upTo(76));

        try (Job job = start(vault, JobOptions.staged().journal(journal.skipOutput("out", 77)))) {
            feed(job, 100);
            assertThat(job.metrics().step("out").shed()).isEqualTo(1);
        }
        assertThat(vault.column("n"))
                .isEqualTo(upTo(100).stream().filter(n -> n != 77).toList());
    }

    @Test
    void skippingAWindowsResultKeepsItsNeighboursAndEveryInputRow() {
        Vault vault = new Vault();
        vault.refuses = row -> row.toMap().get("n").equals(2L);
        Pipeline pipeline = Pipeline.named("job");
        pipeline.input("in", SCHEMA, EventTime.of("n").in(TimeUnit.SECONDS))
                .keyBy("n")
                .window(tumbling(ofSeconds(4)))
                .aggregate(count())
                .to("out", Sink.committingTo(vault));
        JournalOptions journal = JournalOptions.in(root.resolve("journal"));
        Job failed = pipeline.start(JobOptions.inline().journal(journal));
        feed(failed, 4);
        assertThatThrownBy(failed::awaitEnd).hasMessageContaining("JournalOptions.skipOutput(\"out\", 2)");
        assertThat(failed.metrics().step("out").shed()).isEqualTo(2);
        assertThatThrownBy(() -> pipeline.start(JobOptions.inline().journal(journal.skipOutput("in", 2))))
                .isInstanceOf(InvalidPipelineException.class);

        pipeline.start(JobOptions.inline().journal(journal.skipOutput("out", 2)))
                .finish();
        assertThat(vault.column("n")).containsExactly(1L, 3L, 4L);
    }

    @Test
    void aSkippedEntryShiftsNoLaterRowOfASinkThatIsAhead() {
        Vault vault = new Vault();
        Path image;
        try (Job job = start(vault, JobOptions.inline().journal(root.resolve("journal")))) {
            feed(job, 5);
            image = Disks.image(root.resolve("journal"), root.resolve("image"));
        }
        try (Job job = start(
                vault,
                JobOptions.inline().journal(JournalOptions.in(image).skip(2).rebuild()))) {
            feed(job, 7);
        }
        assertThat(vault.column("n")).isEqualTo(upTo(7));
    }

    @Test
    void theRepliesOfCallsAreWrittenOnceThoughTheyBearEarlierSequences() throws Exception {
        Vault vault = new Vault();
        CompletableFuture<Boolean> answered = new CompletableFuture<>();
        Pipeline pipeline = Pipeline.named("job");
        RowStream rows = pipeline.input("in", SCHEMA);
        AsyncMapper negated = (row, out) -> answered.thenApply(unused -> out.set(N, -row.get(N)));
        rows.union(rows.mapAsync(SCHEMA, negated, 10, ofSeconds(100))).to("out", Sink.committingTo(vault));
        Vault backup;
        try (Job job = pipeline.start(JobOptions.inline().journal(root.resolve("journal")))) {
            feed(job, 3);
            job.checkpoint();
            backup = vault.copy();
            Disks.image(root.resolve("journal"), root.resolve("image"));
            answered.complete(true);
        }
        vault.restore(backup);
        pipeline.start(JobOptions.inline().journal(root.resolve("image"))).close();
        assertThat(vault.column("n")).containsExactly(1L, 2L, 3L, -1L, -2L, -3L);
    }

    @Test
    void changedCodeThatGivesATailFewerRowsLosesNoNewRow() throws Exception {
        Vault vault = new Vault();
        Path image;
        try (Job job = start(vault, JobOptions.inline().journal(root.resolve("journal")))) {
            feed(job, 10);
            image = Disks.image(root.resolve("journal"), root.resolve("image"));
        }
        Pipeline changed = Pipeline.named("job");
        changed.input("in", SCHEMA).filter(row -> row.get(N) > 8).to("out", Sink.committingTo(vault));
        try (Job job = changed.start(
                JobOptions.inline().journal(JournalOptions.in(image).recomputeTail()))) {
            feed(job, 15);
        }
        assertThat(vault.column("n")).isEqualTo(upTo(15));
    }

    @Test
    void anOlderCopyOfTheJournalIsRefused() {
        Vault vault = new Vault();
        Path image;
        try (Job job = start(vault, JobOptions.inline().journal(root.resolve("journal")))) {
            feed(job, 10);
            image = Disks.image(root.resolve("journal"), root.resolve("image"));
            feed(job, 20);
        }
        assertThatThrownBy(() -> start(vault, JobOptions.staged().journal(image)))
                .hasMessageContaining("has the rows up to sequence 20, but the journal ends at 10");
        assertThat(vault.openConnections()).isZero();
    }

    @Test
    void aPositionThatVanishesFailsTheJobUnlessItMayHaveExpired() throws Exception {
        Vault vault = new Vault();
        Job job = start(vault, JobOptions.inline().journal(root.resolve("journal")));
        for (int last = 1; last <= 2; last++) {
            feed(job, last);
            job.checkpoint();
            nowNs.addAndGet(last == 1 ? TimeUnit.DAYS.toNanos(8) : 0);
            vault.restore(new Vault());
            vault.failOnce(Vault.Fault.BEFORE_COMMIT);
        }
        feed(job, 3);
        assertThatThrownBy(job::awaitEnd)
                .hasMessageContaining("no record of its rows, and the job has written them up to sequence 2");
    }

    @Test
    void aServerThatLosesCommittedRowsFailsTheJobAndARestartFixesIt() throws Exception {
        Vault vault = new Vault();
        JobOptions options = JobOptions.inline().journal(root.resolve("journal"));
        Job job = start(vault, options);
        feed(job, 5);
        job.checkpoint();
        Vault backup = vault.copy();
        CompletableFuture<Boolean> committed = new CompletableFuture<>();
        vault.onCommit = position -> committed.complete(true);
        feed(job, 6);
        committed.join();
        vault.restore(backup);
        vault.failOnce(Vault.Fault.BEFORE_COMMIT);
        feed(job, 7);
        assertThatThrownBy(job::awaitEnd).hasMessageContaining("the server has lost some");

        start(vault, options).close();
        assertThat(vault.column("n")).isEqualTo(upTo(7));
    }

    private Job start(Vault vault, JobOptions options) {
        Pipeline pipeline = Pipeline.named("job");
        pipeline.input("in", SCHEMA).to("out", Sink.committingTo(vault));
        return RunningJob.start(pipeline.plan(options), new JobClock(nowNs::get, nowNs::addAndGet));
    }

    private static void feed(Job job, long last) {
        Publisher publisher = job.publisher("in");
        for (long n = publisher.lastPosition().orElse(0) + 1; n <= last; n++) {
            publisher.row().set(N, n);
            publisher.publish(n);
        }
    }

    private static List<Long> upTo(long last) {
        return LongStream.rangeClosed(1, last).boxed().toList();
    }

    private static long forced(Path journal) {
        try {
            return ForcedMark.read(JournalFolder.open(journal));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
