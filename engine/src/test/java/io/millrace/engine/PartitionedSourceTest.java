package io.millrace.engine;

import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.PartitionedSource.Epoch;
import io.millrace.engine.internal.job.RunningJob;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.journal.internal.JournalFolder;
import io.millrace.journal.internal.LogSnapshot;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class PartitionedSourceTest {
    private static final EventTime TIME = EventTime.of("ts");
    private static final EventTime IDLING = TIME.idleAfter(ofSeconds(5));

    @TempDir
    Path root;

    private final AtomicLong nowNs = new AtomicLong();
    private final Collected counts = new Collected();

    @ParameterizedTest
    @EnumSource(Mode.class)
    void aPartitionThatIsReadAnHourAheadMakesNothingLate(Mode mode) throws Exception {
        ScriptedLogs logs = new ScriptedLogs("t", 2);
        long[] hour = LongStream.range(0, 3600).toArray();
        logs.rows(0, hour).rows(1, hour).end();
        Job job = start(logs, TIME, mode.options());
        job.awaitEnd();
        assertThat(job.metrics().input("in").late()).isZero();
        assertThat(counts.column("n")).hasSize(360).containsOnly(20L);
        assertThat(logs.commits).last().isEqualTo(Map.of(0, 3600L, 1, 3600L));
        assertThat(logs.closed).isCompleted();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3})
    void theWatermarkIsTheLeastOfThePartitionsThatHaveNotEnded(int seed) {
        Random random = new Random(seed);
        int size = 2 + 2 * seed;
        ScriptedLogs logs = new ScriptedLogs("t", size);
        long[] highest = new long[size];
        boolean[] ended = new boolean[size];
        try (Job job = start(logs, TIME.outOfOrderBy(ofSeconds(3)), JobOptions.inline())) {
            IntStream.range(0, size).forEach(partition -> logs.rows(partition, 0, 0));
            for (int step = 0; step < 500; step++) {
                int partition = random.nextInt(size);
                if (!ended[partition] && partition > 0 && random.nextInt(150) == 0) {
                    ended[partition] = true;
                    logs.ended(partition);
                } else if (!ended[partition]) {
                    long second = highest[partition] + random.nextInt(9) - 3;
                    highest[partition] = Math.max(highest[partition], second);
                    logs.rows(partition, second);
                }
                logs.await();
                long least = IntStream.range(0, size)
                        .filter(each -> !ended[each])
                        .mapToLong(each -> highest[each])
                        .min()
                        .orElseThrow();
                assertThat(job.metrics().input("in").watermark()).contains(Instant.ofEpochSecond(least - 3));
            }
        }
    }

    @Test
    void aWildTimeIsDoubtedInItsOwnPartition() throws Exception {
        ScriptedLogs logs = new ScriptedLogs("t", 2);
        long wild = Duration.ofDays(9000).toSeconds();
        logs.rows(0, 1, 2, wild).rows(1, 1, 2, wild).rows(0, 3).rows(1, 3).end();
        start(logs, TIME, JobOptions.staged()).awaitEnd();
        assertThat(counts.column("n")).containsExactly(6L, 2L);
    }

    @Test
    void aPartitionIsIdleOnlyAfterSilenceThatItsServerConfirms() {
        ScriptedLogs logs = new ScriptedLogs("t", 2);
        try (Job job = start(logs, IDLING, JobOptions.inline())) {
            quiet(logs.rows(0, 1, 2, 25).then(() -> pass(60)), 4, 1);
            job.poll();
            assertThat(counts.lines()).isEmpty();

            quiet(logs, 1, 1);
            assertThat(counts.lines()).containsExactly("0 10 2");

            logs.behind(1).rows(0, 45).rows(1, 5, 26, 27).await();
            assertThat(job.metrics().input("in").late()).isEqualTo(1);
            assertThat(job.metrics().input("in").watermark()).contains(Instant.ofEpochSecond(27));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aQuietTopicClosesItsWindowsButNotWhileItIsUnavailableOrTheJobIsPaused(int failedAttempts) {
        ScriptedLogs logs = new ScriptedLogs("t", 2);
        try (Job job = start(logs, IDLING, JobOptions.inline())) {
            quiet(logs.rows(0, 1), 6, 0, 1);
            logs.unavailable(failedAttempts).then(() -> pass(100)).await();
            job.poll();
            quiet(logs, 4, 0, 1);
            assertThat(counts.lines()).isEmpty();

            // The watermark is 2 s and the silence.
            quiet(logs.rows(1, 2), 7, 0, 1);
            assertThat(counts.lines()).isEmpty();
            quiet(logs, 1, 0, 1);
            assertThat(counts.lines()).containsExactly("0 10 2");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSourceThatIsSlowToBeginIsNotIdleEvenIfItWasBeforeTheRestart(boolean restarts) {
        JobOptions options = JobOptions.inline().journal(root.resolve("journal"));
        if (restarts) {
            ScriptedLogs idle = new ScriptedLogs("u", 1);
            try (Job job = startBoth(new ScriptedLogs("t", 1), idle, options)) {
                quiet(idle, 6, 0);
            }
        }
        ScriptedLogs quick = new ScriptedLogs("t", 1);
        ScriptedLogs slow = new ScriptedLogs("u", 1);
        slow.mayBegin = new CompletableFuture<>();
        try (Job job = startBoth(quick, slow, options)) {
            quick.then(() -> pass(60)).rows(0, 1, 2, 50).await();
            slow.mayBegin.complete(true);
            slow.rows(0, 3).await();
            assertThat(job.metrics().input("slow").late()).isZero();
        }
    }

    @Test
    void aNewPartitionHoldsTheWatermarkFromThenOn() {
        ScriptedLogs logs = new ScriptedLogs("t", 1);
        try (Job job = start(logs, TIME, JobOptions.inline())) {
            logs.rows(0, 1, 2).behind(1).rows(0, 30).rows(1, 3, 12).await();
            assertThat(counts.lines()).containsExactly("0 10 3");
            assertThat(job.metrics().input("in").late()).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void offsetsAndWatermarksOutliveACrashAndReplayNeedsNoSource(boolean checkpoints) throws Exception {
        ScriptedLogs first = new ScriptedLogs("t", 3);
        Path image;
        try (Job job = start(first, TIME, JobOptions.staged().journal(root.resolve("first")))) {
            first.rows(0, 1, 2, 50).rows(1, 3, 4).ended(2).await();
            if (checkpoints) {
                job.checkpoint();
            }
            first.unreadable(1).await();
            job.awaitAccepted();
            image = Disks.image(root.resolve("first"), root.resolve("image"));
        }
        assertThat(first.commits).last().isEqualTo(Map.of(0, 3L, 1, 3L, 2, 0L));

        ScriptedLogs second = new ScriptedLogs("t", 3);
        try (Job job = start(second, TIME, JobOptions.inline().journal(image))) {
            second.ended(2).rows(1, 5, 11).await();
            assertThat(second.resumedAt).isCompletedWithValue(Map.of(0, 3L, 1, 3L, 2, 0L));
            assertThat(counts.lines()).containsExactly("0 10 5");
            assertThat(job.metrics().input("in").bad()).isEqualTo(1);
        }
        assertThat(backTest(image)).containsExactly(5L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void epochsAndAnOffsetThatWentBackOutliveACrash(boolean checkpoints) throws Exception {
        Epoch early = new Epoch(0, 0, -1);
        Epoch afterCut = new Epoch(Integer.MAX_VALUE, 1, Long.MIN_VALUE);
        ScriptedLogs first = new ScriptedLogs("t", 3);
        Path image;
        try (Job job = start(first, TIME, JobOptions.staged().journal(root.resolve("first")))) {
            first.entered(0, early).rows(0, 1).entered(2, early).rows(2, 2, 3, 4);
            first.entered(2, afterCut).await();
            job.awaitAccepted();
            if (checkpoints) {
                job.checkpoint();
            }
            image = Disks.image(root.resolve("first"), root.resolve("image"));
        }

        ScriptedLogs second = new ScriptedLogs("t", 3);
        second.end();
        start(second, TIME, JobOptions.inline().journal(image)).awaitEnd();
        assertThat(second.resumedAt).isCompletedWithValue(Map.of(0, 1L, 1, 0L, 2, 1L));
        assertThat(second.resumedIn).isEqualTo(Map.of(0, early, 2, afterCut));
        assertThat(backTest(image)).containsExactly(4L);
    }

    @Test
    void aPartitionThatIsHeldIsNotIdleAndALongWaitIsToldEveryFiveMinutes() {
        List<String> warnings = new CopyOnWriteArrayList<>();
        Logger log = Logger.getLogger("io.millrace.engine");
        log.setFilter(warning -> !warnings.add(warning.getMessage()));
        ScriptedLogs logs = new ScriptedLogs("t", 2);
        try (Job job = start(logs, IDLING, JobOptions.inline())) {
            quiet(logs, 6, 0, 1);
            // The first wait is too short to tell of.
            logs.held(1, 0).rows(0, 1, 25).then(() -> pass(4)).held(1, 0);
            for (int second = 0; second <= 400; second++) {
                logs.held(1, 7).caughtUp(0).then(() -> pass(1));
            }
            logs.rows(1, 2, 26).await();
            assertThat(counts.lines()).containsExactly("0 10 2");
            assertThat(job.metrics().input("in").late()).isZero();
        } finally {
            log.setFilter(null);
        }
        assertThat(warnings)
                .containsExactly("'in' has waited 5s for the lock at 7", "'in' has waited 5m5s for the lock at 7");
    }

    @Test
    void aTableThatIsHeldForTooLongFailsTheStart() {
        ScriptedLogs logs = new ScriptedLogs("t", 1);
        logs.held(0, 3).then(() -> pass(19)).held(0, 3).then(() -> pass(1)).held(0, 3);
        Pipeline pipeline = Pipeline.named("logs");
        pipeline.table("in", logs).to(counts);
        assertThatThrownBy(() -> RunningJob.start(
                                pipeline.plan(JobOptions.staged().retryFor(ofSeconds(20))), new JobClock(nowNs::get))
                        .awaitEnd())
                .hasMessageContaining("the table has waited 20s for the lock at 3")
                .hasMessageContaining("JobOptions.retryFor");
    }

    @Test
    void aBackTestKnowsThePartitionsAfterTheFirstEntriesHaveGone() throws Exception {
        Path folder = root.resolve("journal");
        JournalOptions journal = JournalOptions.in(folder).keepCheckpoints(1).retainFor(ofSeconds(8));
        ScriptedLogs logs = new ScriptedLogs("t", 2);
        try (Job job = start(logs, TIME, JobOptions.inline().journal(journal))) {
            while (LogSnapshot.of(JournalFolder.open(folder)).firstSequence() == 1) {
                logs.then(() -> pass(10)).rows(0, -100).await();
                job.checkpoint();
            }
            logs.rows(0, 1, 2, 50).rows(1, 3, 4, 50).await();
        }
        assertThat(backTest(folder)).last().isEqualTo(4L);
    }

    @Test
    void theOffsetsOfOtherLogsAreRefused() {
        JobOptions options = JobOptions.staged().journal(root.resolve("journal"));
        ScriptedLogs logs = new ScriptedLogs("t", 1);
        try (Job job = start(logs, TIME, options)) {
            logs.rows(0, 1).await();
        }
        ScriptedLogs other = new ScriptedLogs("u", 1);
        assertThatThrownBy(() -> start(other, TIME, options))
                .isInstanceOf(JobFailedException.class)
                .hasMessageContaining("'in' failed: the journal's offsets are those of another source");
        assertThat(other.closed).isCompleted();
        assertThat(other.resumedAt).isNotDone();
        assertThatThrownBy(() -> withoutSource().start(options)).hasMessageContaining("those of another source");
    }

    @Test
    void anOutageIsRetriedWithBackOffAndShowsInTheMetrics() {
        ScriptedLogs logs = new ScriptedLogs("t", 1);
        Job job = start(logs, TIME, JobOptions.staged().retryFor(ofSeconds(20)));
        logs.rows(0, 1).unavailable(4).await();
        assertThat(job.metrics().step("in").retries()).isEqualTo(4);
        assertThat(job.metrics().step("in").outage()).isEqualTo(ofMillis(100 + 200 + 400 + 800));

        logs.rows(0, 2).await();
        assertThat(job.metrics().step("in").outage()).isZero();

        logs.unavailable(100);
        assertThatThrownBy(job::awaitEnd)
                .hasMessageContaining("the server is unavailable. It has been unavailable for 21.3s")
                .hasMessageContaining("JobOptions.retryFor");
        assertThat(job.metrics().input("in").processed()).isEqualTo(2);
    }

    /** Reports some partitions as caught up, now and after each of so many seconds. */
    private void quiet(ScriptedLogs logs, int seconds, int... partitions) {
        for (int second = 0; second <= seconds; second++) {
            logs.then(second == 0 ? () -> {} : () -> pass(1));
            Arrays.stream(partitions).forEach(logs::caughtUp);
        }
        logs.await();
    }

    private Job startBoth(ScriptedLogs quick, ScriptedLogs slow, JobOptions options) {
        Pipeline pipeline = Pipeline.named("logs");
        countIn(pipeline.input("quick", quick, IDLING).union(pipeline.input("slow", slow, IDLING)));
        return RunningJob.start(pipeline.plan(options), new JobClock(nowNs::get));
    }

    private void pass(long seconds) {
        nowNs.addAndGet(seconds * Payment.SECOND_NS);
    }

    private Job start(ScriptedLogs logs, EventTime time, JobOptions options) {
        Pipeline pipeline = Pipeline.named("logs").onBadRow(FailurePolicy.drop());
        countIn(pipeline.input("in", logs, time));
        return RunningJob.start(pipeline.plan(options), new JobClock(nowNs::get, nowNs::addAndGet));
    }

    private Pipeline withoutSource() {
        Pipeline pipeline = Pipeline.named("logs").onBadRow(FailurePolicy.drop());
        countIn(pipeline.input("in", ScriptedLogs.SCHEMA, TIME));
        return pipeline;
    }

    private void countIn(RowStream rows) {
        rows.keyBy().window(tumbling(ofSeconds(10))).aggregate(count().as("n")).to(counts);
    }

    private List<Object> backTest(Path journal) {
        List<Object> found = new ArrayList<>();
        Replay.of(journal)
                .backTest(
                        withoutSource(),
                        (sink, row, delivery) -> found.add(row.toMap().get("n")));
        return found;
    }
}
