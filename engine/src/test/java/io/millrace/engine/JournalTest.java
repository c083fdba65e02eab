package io.millrace.engine;

import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.internal.job.RunningJob;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.journal.internal.ForcedMark;
import io.millrace.journal.internal.JournalFolder;
import io.millrace.journal.internal.LogSnapshot;
import io.millrace.operators.Aggregates;
import io.millrace.operators.KeyContext;
import io.millrace.operators.KeyedFunction;
import io.millrace.operators.RowEmitter;
import io.millrace.operators.Windows;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a journal promises its job's producers and sinks. */
class JournalTest {
    private static final long SECOND_NS = Payment.SECOND_NS;

    @TempDir
    Path root;

    private final Collected out = new Collected();
    private final AtomicLong nowNs = new AtomicLong();

    private Path journal() {
        return root.resolve("journal");
    }

    private static Pipeline counts(EventTime time, Sink sink) {
        Pipeline pipeline = Pipeline.named("counts");
        pipeline.input("in", Events.SCHEMA, time)
                .keyBy("key")
                .window(tumbling(ofSeconds(10)))
                .aggregate(Aggregates.sum("value"))
                .to(sink);
        return pipeline;
    }

    private static Pipeline copies(Sink sink) {
        Pipeline pipeline = Pipeline.named("copies");
        pipeline.input("in", Events.SCHEMA).to(sink);
        return pipeline;
    }

    private Job startByHand(Pipeline pipeline, JournalOptions journal) {
        return RunningJob.start(pipeline.plan(JobOptions.inline().journal(journal)), new JobClock(nowNs::get));
    }

    private Path crashAfter(Job job, String events) throws InterruptedException {
        try (job) {
            Events.publish(job.publisher("in"), events);
            job.awaitAccepted();
            return Disks.image(journal(), root.resolve("crashed"));
        }
    }

    @ParameterizedTest
    @EnumSource
    void aWindowOutlivesAKillAndFiresOnce(Mode mode) throws InterruptedException {
        Job job = counts(Events.TIME, new Collected()).start(mode.options().journal(journal()));
        Events.publish(job.publisher("in"), "a@1");
        assertThat(job.checkpoint()).isEqualTo(1);
        Path crashed = crashAfter(job, "a@2");
        for (String events : List.of("b@20", "b@21")) {
            try (Job again = counts(Events.TIME, out).start(mode.options().journal(crashed))) {
                Events.publish(again.publisher("in"), events);
            }
        }
        assertThat(out.lines()).containsExactly("a 0 10 2");
        counts(Events.TIME, out).start(mode.options().journal(crashed)).finish();
        assertThat(out.lines()).containsExactly("a 0 10 2", "b 20 30 2");
        try (Job finished = counts(Events.TIME, out).start(mode.options().journal(crashed))) {
            assertThat(finished.state()).isEqualTo(JobState.STOPPED);
            assertThatThrownBy(() -> finished.publisher("in")).hasMessageContaining("ended for good");
        }
    }

    @ParameterizedTest
    @EnumSource
    void noOutputLeavesBeforeItsInputIsInTheJournal(Mode mode) throws InterruptedException {
        List<Long> missing = new CopyOnWriteArrayList<>();
        Sink checking = Sink.of(
                (row, delivery) -> missing.add(delivery.sequence() - ForcedMark.read(JournalFolder.open(journal()))));
        try (Job job = copies(checking)
                .start(mode.options().journal(JournalOptions.in(journal()).durability(Durability.POWER_LOSS)))) {
            Events.publish(job.publisher("in"), "a@1 ".repeat(40).strip());
            assertThat(job.awaitAccepted()).isEqualTo(40).isEqualTo(job.acceptedSequence());
        }
        assertThat(missing).hasSize(40).allMatch(ahead -> ahead <= 0);
    }

    @ParameterizedTest
    @EnumSource
    void aCallbackSeesWhatMayBeARepeatOrIsSparedIt(Mode mode) throws InterruptedException {
        List<String> seen = new CopyOnWriteArrayList<>();
        Supplier<Pipeline> pipeline = () -> {
            Pipeline both = Pipeline.named("orders");
            RowStream in = both.input("in", Events.SCHEMA);
            in.to(
                    "log",
                    Sink.of((row, delivery) ->
                            seen.add(delivery.id() + row.get(Events.KEY) + (delivery.mayBeRepeat() ? "?" : ""))));
            in.to("orders", Sink.withoutRepeats(out));
            return both;
        };
        Job job = pipeline.get().start(mode.options().journal(journal()));
        Events.publish(job.publisher("in"), "a@1");
        job.checkpoint();
        try (Job again = pipeline.get().start(mode.options().journal(crashAfter(job, "b@2 c@3")))) {
            assertThat(seen).containsExactly("1a", "2b", "3c", "2b?", "3c?");
            Events.publish(again.publisher("in"), "d@4");
            assertThat(again.metrics().step("orders").shed()).isEqualTo(2);
        }
        assertThat(seen).endsWith("4d");
        assertThat(out.column("key")).containsExactly("a", "b", "c", "d");
    }

    @ParameterizedTest
    @CsvSource({"false,1", "false,3", "true,1", "true,3"})
    void aWindowThatFiresAgainSaysHowOften(boolean slides, int partitions) {
        List<String> seen = new ArrayList<>();
        Pipeline pipeline = Pipeline.named("late");
        pipeline.input("in", Events.SCHEMA, Events.TIME)
                .keyBy("key")
                .partitions(partitions)
                .window(Windows.sliding(ofSeconds(10), ofSeconds(slides ? 20 : 10)))
                .allowedLateness(ofSeconds(30))
                .aggregate(Aggregates.count().as("n"))
                .stage()
                .to(Sink.of((row, delivery) ->
                        seen.add(row.toMap().get("key") + "" + row.toMap().get("n") + "r" + delivery.revision())));
        Events.run(pipeline, Mode.STAGED, "a@1 c@21 a@2 b@3 a@4 b@5");
        assertThat(seen).containsExactly("a1r0", "a2r1", "b1r0", "a3r2", "b2r1", "c1r0");
    }

    @ParameterizedTest
    @EnumSource
    void aPublisherLearnsWhereToResume(Mode mode) throws InterruptedException {
        Job job = copies(out).start(mode.options().journal(journal()));
        Publisher in = job.publisher("in");
        assertThat(in.lastPosition()).isEmpty();
        in.publish(0);
        RowBatch batch = in.newBatch(2);
        batch.add(41);
        batch.add(42);
        in.publish(batch);
        try (Job again = copies(out).start(mode.options().journal(crashAfter(job, "a@1")))) {
            assertThat(again.publisher("in").lastPosition()).hasValue(42);
        }
    }

    @Test
    void aQuietFeedsWindowClosesAtTheSamePlaceOnReplayAndAStopIsNoSilence() {
        List<String> live = new ArrayList<>();
        EventTime time = Events.TIME.idleAfter(ofSeconds(5));
        Sink noting = Sink.of((row, delivery) -> live.add(delivery.sequence() + " " + row));
        try (Job job = startByHand(counts(time, noting), JournalOptions.in(journal()))) {
            Events.publish(job.publisher("in"), "a@1");
            nowNs.set(6 * SECOND_NS);
            job.poll();
        }
        nowNs.addAndGet(3600 * SECOND_NS);
        try (Job job = startByHand(counts(time, noting), JournalOptions.in(journal()))) {
            nowNs.addAndGet(2 * SECOND_NS);
            job.poll();
            assertThat(live).isEmpty();
            nowNs.addAndGet(SECOND_NS);
            job.poll();
        }
        List<String> replayed = new ArrayList<>();
        Replay.of(journal())
                .run((sink, row, delivery) -> replayed.add(delivery.sequence() + " " + row), counts(time, out));
        assertThat(replayed).hasSize(1).isEqualTo(live);
    }

    @Test
    void clockTimersAndProcessingTimeSurviveARestartUnderAClockThatWentBack() {
        Function<Sink, Pipeline> pipeline = sink -> {
            Pipeline timed = Pipeline.named("clock");
            timed.input("in", Events.SCHEMA)
                    .keyBy("key")
                    .process(Events.SCHEMA, new KeyedFunction() {
                        @Override
                        public void onRow(Row row, KeyContext key, RowEmitter results) {
                            key.setClockTimer(key.clockNs() + 5 * SECOND_NS);
                        }

                        @Override
                        public void onClockTimer(KeyContext key, RowEmitter results) {
                            results.add()
                                    .set(Events.TS, key.timeNs())
                                    .set(Events.KEY, key.key().get(Events.KEY));
                        }

                        @Override
                        public boolean usesClock() {
                            return true;
                        }
                    })
                    .to(sink);
            return timed;
        };
        nowNs.set(100 * SECOND_NS);
        try (Job job = startByHand(pipeline.apply(out), JournalOptions.in(journal()))) {
            Events.publish(job.publisher("in"), "a@0");
        }
        nowNs.set(50 * SECOND_NS);
        try (Job job = startByHand(pipeline.apply(out), JournalOptions.in(journal()))) {
            Events.publish(job.publisher("in"), "b@0");
            nowNs.set(105 * SECOND_NS);
            job.poll();
        }
        assertThat(out.lines()).containsExactly("105 a null", "105 b null");
        assertThat(Replay.of(journal()).verify(pipeline.apply(out))).satisfies(result -> {
            assertThat(result.difference()).isEmpty();
            assertThat(result.rows()).isEqualTo(2);
        });
    }

    @Test
    void recoveryAndReplayMakeNoCallThatHasItsReply() throws InterruptedException {
        List<String> calls = new CopyOnWriteArrayList<>();
        CompletableFuture<Boolean> service = new CompletableFuture<>();
        Function<Sink, Pipeline> pipeline = sink -> {
            Pipeline calling = Pipeline.named("calls").onBadRow(FailurePolicy.drop());
            calling.input("in", Events.SCHEMA)
                    .mapAsync(
                            Events.SCHEMA,
                            (row, reply) -> {
                                calls.add(row.get(Events.KEY));
                                Row answer = reply.set(Events.KEY, row.get(Events.KEY))
                                        .set(Events.VALUE, 10 / row.get(Events.VALUE));
                                return row.get(Events.KEY).equals("slow")
                                        ? service.thenApply(done -> answer)
                                        : CompletableFuture.completedFuture(answer);
                            },
                            1,
                            ofSeconds(100))
                    .to(sink);
            return calling;
        };
        Path crashed;
        try (Job job = pipeline.apply(new Collected()).start(JobOptions.inline().journal(journal()))) {
            Events.publish(job.publisher("in"), "a@1=5 bad@2=0 slow@3=2");
            crashed = Disks.image(journal(), root.resolve("crashed"));
            service.complete(true);
        }
        calls.clear();
        pipeline.apply(out).start(JobOptions.staged().journal(crashed)).close();
        assertThat(Replay.of(crashed).verify(pipeline.apply(out)).difference()).isEmpty();
        assertThat(calls).containsExactly("slow");
        assertThat(out.lines()).containsExactly("null a 2", "null slow 5");
    }

    @Test
    void aCheckIsJournaledAndItsAnswersAreVerified() {
        Pipeline pipeline = Pipeline.named("checks");
        RowStream totals = pipeline.input("in", Events.SCHEMA, Events.TIME)
                .keyBy("key")
                .aggregate(Aggregates.count().as("n"));
        totals.reply();
        RowWriter answer = totals.schema().newRow();
        for (long n = 1; n <= 2; n++) {
            try (Job job = pipeline.start(JobOptions.inline().journal(journal()))) {
                Publisher in = job.publisher("in");
                Events.fill(in.row(), "a@1").setNull(Events.TS);
                assertThat(in.check(answer)).isEqualTo(Verdict.BAD);
                Events.fill(in.row(), "a@1");
                assertThat(in.check(answer)).isEqualTo(Verdict.ANSWERED);
                assertThat(answer.toMap()).containsEntry("n", n);
            }
        }
        assertThat(Replay.of(journal()).verify(pipeline).rows()).isEqualTo(2);
    }

    @ParameterizedTest
    @EnumSource
    void aJobThatTakeHasEndedStaysEnded(Mode mode) throws InterruptedException {
        for (int run = 0; run < 2; run++) {
            Pipeline pipeline = Pipeline.named("take");
            pipeline.input("in", source("a@1", "b@2", "c@3")).take(2).to(out);
            pipeline.start(mode.options().journal(journal())).awaitEnd();
        }
        assertThat(out.column("key")).containsExactly("a", "b");
    }

    private static Source source(String... events) {
        return Adapter.ofRows(Events.SCHEMA)
                .source(Stream.of(events)
                        .map(event -> Events.fill(Events.SCHEMA.newRow(), event))
                        .toList());
    }

    @Test
    void aSourceGoesOnWhereItStoodUnlessWhatWasReadHasChanged() throws Exception {
        Function<Source, Job> start = source -> {
            Pipeline pipeline = Pipeline.named("source");
            pipeline.input("in", source).to(Sink.of((row, delivery) -> {
                if (!delivery.mayBeRepeat() && row.get(Events.KEY).equals("stop")) {
                    throw new IOException("the disk is gone");
                }
                out.accept(row);
            }));
            return pipeline.start(JobOptions.inline().journal(journal()));
        };
        assertThatThrownBy(start.apply(source("a@1", "stop@2", "c@3"))::awaitEnd)
                .hasMessageContaining("the disk is gone");
        Map<Path, Integer> before = Disks.contentOf(journal());
        assertThatThrownBy(() -> start.apply(source("a@9", "stop@2", "c@3")))
                .isInstanceOf(JournalException.class)
                .hasMessageContainingAll("'in' has changed", "first 2 records");
        assertThatThrownBy(() -> start.apply(source("a@1"))).hasMessageContaining("only 1 of those 2 records");
        assertThat(Disks.contentOf(journal())).isEqualTo(before);
        start.apply(source("a@1", "stop@2", "d@3")).awaitEnd();
        assertThat(out.column("key")).containsExactly("a", "a", "stop", "d");
    }

    @Test
    void checkpointsComeByTheClockAndTheLastFewStay() throws Exception {
        Ledger ledger = new Ledger();
        Semaphore forced = new Semaphore(0);
        ledger.onForce(forced::release);
        try (Job job = startByHand(
                copies(ledger),
                JournalOptions.in(journal()).checkpointEvery(ofSeconds(10)).keepCheckpoints(2))) {
            Events.publish(job.publisher("in"), "a@1");
            nowNs.addAndGet(10 * SECOND_NS);
            forced.acquire();
            for (int i = 0; i < 3; i++) {
                Events.publish(job.publisher("in"), "a@1");
                job.checkpoint();
            }
        }
        assertThat(JournalFolder.open(journal()).checkpoints())
                .extracting(JournalFolder.CheckpointName::sequence)
                .containsExactly(3L, 4L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void retentionLeavesWhatRecoveryAndReplayNeed(boolean byAge) throws Exception {
        JournalOptions options =
                JournalOptions.in(journal()).checkpointEvery(Duration.ofDays(1)).keepCheckpoints(2);
        options = byAge ? options.retainFor(ofSeconds(16)) : options.retainBytes(1 << 20);
        for (int round = 0; round < 4; round++) {
            try (Job job = startByHand(counts(Events.TIME, out), options)) {
                for (int second = 0; second < 10; second++) {
                    nowNs.addAndGet(SECOND_NS);
                    Events.publish(
                            job.publisher("in"),
                            ("a@" + (10 * round + second) + " ").repeat(1000).strip());
                    job.checkpoint();
                }
            }
        }
        LogSnapshot log = LogSnapshot.of(JournalFolder.open(journal()));
        long bytes = 0;
        for (long number : log.folder().segments()) {
            bytes += Files.size(log.folder().segmentFile(number));
        }
        assertThat(log.firstSequence()).isGreaterThan(1);
        assertThat(byAge ? log.firstSequence() <= 24_000 : bytes <= 1 << 20)
                .as("%d bytes from %d", bytes, log.firstSequence())
                .isTrue();
        ReplayResult result = Replay.of(journal()).verify(counts(Events.TIME, out));
        assertThat(result.difference()).isEmpty();
        assertThat(bytes).as("it is cut about each quarter of the limit").isGreaterThan(400_000);
        assertThat(result.firstSequence())
                .isEqualTo(log.folder().checkpoints().get(0).sequence() + 1)
                .isBetween(log.firstSequence(), log.firstSequence() + 2500);
        JournalOptions kept = options;
        assertThatThrownBy(() ->
                        startByHand(counts(Events.TIME, out), kept.skip(39_000).rebuild()))
                .hasMessageContaining("keeps them only from sequence " + log.firstSequence());
        startByHand(counts(Events.TIME, out), options).finish();
        assertThat(out.lines()).containsExactly("a 0 10 10000", "a 10 20 10000", "a 20 30 10000", "a 30 40 10000");
    }

    @Test
    void aSecondWriterIsRefusedAndTheFirstGoesOn() {
        try (Job job = copies(out).start(JobOptions.inline().journal(journal()))) {
            assertThatThrownBy(() ->
                            copies(new Collected()).start(JobOptions.staged().journal(journal())))
                    .isInstanceOf(JournalException.class)
                    .hasMessageContaining("in use by a running job");
            Events.publish(job.publisher("in"), "a@1");
        }
        assertThat(out.rows()).hasSize(1);
    }

    @Test
    void whenTheDiskReachesItsReserveInputIsRefusedAndAllAcceptedRowsReplay() throws IOException {
        // Other programs write to the disk too, so the start needs room to spare.
        long reserveBytes = Files.getFileStore(root).getUsableSpace() - (64 << 20);
        AtomicLong accepted = new AtomicLong();
        Job job = copies(row -> {})
                .start(JobOptions.inline().journal(JournalOptions.in(journal()).reserveBytes(reserveBytes)));
        Publisher in = job.publisher("in");
        in.row().set(Events.KEY, "x".repeat(100_000));
        assertThatThrownBy(() -> {
                    while (accepted.get() < 20_000) {
                        in.publish();
                        accepted.incrementAndGet();
                    }
                })
                .isInstanceOf(JobFailedException.class)
                .hasMessageContainingAll("takes no more input", "down to the reserve of " + reserveBytes);
        assertThat(job.metrics().input("in").shed()).isEqualTo(1);
        assertThat(Replay.of(journal())
                        .run((sink, row, delivery) -> {}, copies(out))
                        .rows())
                .isPositive()
                .isEqualTo(accepted.get());
    }

    @Test
    void aMissingMiddleSegmentStopsTheStartAndDamageStopsAReplay() throws IOException {
        for (int run = 0; run < 3; run++) {
            try (Job job = copies(out).start(JobOptions.inline().journal(journal()))) {
                Events.publish(job.publisher("in"), "a@1 b@2");
            }
        }
        Path second = JournalFolder.open(journal()).segmentFile(2);
        Disks.flip(second, Disks.placeOf(journal(), 3).offset() - 5);
        assertThatThrownBy(() -> Replay.of(journal()).verify(copies(out)))
                .isInstanceOf(JournalException.class)
                .hasMessageContainingAll(second.toString(), "sequence 3 is lost");
        assertThat(Replay.of(journal())
                        .until(2)
                        .run((sink, row, delivery) -> {}, copies(out))
                        .rows())
                .isEqualTo(2);
        Files.delete(second);
        assertThatThrownBy(() -> copies(out).start(JobOptions.inline().journal(journal())))
                .hasMessageContainingAll(second + " is missing", "sequences 3 to 4 are lost");
    }

    @Test
    void damageInAForcedTailIsNeverCut() throws Exception {
        try (Job job = copies(out)
                .start(JobOptions.inline().journal(JournalOptions.in(journal()).durability(Durability.POWER_LOSS)))) {
            Events.publish(job.publisher("in"), "a@1 b@2 c@3");
            Path crashed = Disks.image(journal(), root.resolve("crashed"));
            Disks.flip(
                    JournalFolder.open(crashed).segmentFile(1),
                    Disks.placeOf(crashed, 3).offset() - 5);
            assertThatThrownBy(() -> copies(out).start(JobOptions.inline().journal(crashed)))
                    .hasMessageContaining("sequence 3 is lost");
        }
    }
}
