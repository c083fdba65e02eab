package io.millrace.engine.internal.durable;

import io.millrace.engine.JournalException;
import io.millrace.engine.internal.context.CheckpointBarrier;
import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.context.SinkDigest;
import io.millrace.engine.internal.context.SinkWriter;
import io.millrace.engine.internal.context.StageState;
import io.millrace.engine.internal.durable.format.CheckpointManifest;
import io.millrace.engine.internal.durable.format.CheckpointStore;
import io.millrace.engine.internal.durable.format.EntryCursor;
import io.millrace.engine.internal.durable.format.JournalErrors;
import io.millrace.engine.internal.durable.format.PipelineVersion;
import io.millrace.engine.internal.durable.format.ReferenceCopies;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.engine.internal.durable.restore.DigestCheck;
import io.millrace.engine.internal.durable.restore.EntryPlayer;
import io.millrace.engine.internal.durable.restore.RecordedDecisions;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.engine.internal.entry.EntryTarget;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.input.JobInput;
import io.millrace.engine.internal.lifecycle.JobFailures;
import io.millrace.engine.internal.lifecycle.JobRemedies;
import io.millrace.engine.internal.lifecycle.JobThreads;
import io.millrace.engine.internal.lifecycle.UpdateWaits;
import io.millrace.engine.internal.plan.JournalSettings;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.runner.StageRunner;
import io.millrace.engine.internal.sequence.Handover;
import io.millrace.engine.internal.sequence.RestoringJournal;
import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.journal.internal.FolderLock;
import io.millrace.journal.internal.LogOptions;
import io.millrace.journal.internal.LogReader;
import io.millrace.journal.internal.LogWriter;
import io.millrace.journal.internal.Retention;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.Remedy;
import io.millrace.state.internal.StateLimitException;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One job's hold on its journal, from its recovery to its last checkpoint. An update passes it to another of these, for the next version. */
public final class JobJournal implements RestoringJournal {
    private final JournalSettings settings;
    private final FolderLock lock;
    final Recovery recovery;

    /** Held by an update while it may write to the folder, which a close therefore waits for. */
    private final ReentrantLock updating;

    private final LastRun lastRun;
    private final boolean[] hadEnded;
    private final List<Integer> reloaded = new ArrayList<>();
    private final List<Closeable> readers = new ArrayList<>();
    private @Nullable Running running;
    private boolean closed;

    private @Nullable Checkpointer checkpointer;

    record Running(
            JobContext jobContext,
            StageRunner runner,
            Requests requests,
            PipelineVersion version,
            Retention retention,
            LogWriter log,
            FrameRecorder recorder) {}

    private JobJournal(Plan plan, FolderLock lock, Recovery recovery, LastRun lastRun, ReentrantLock updating) {
        this.settings = Objects.requireNonNull(plan.settings().journal());
        this.lock = lock;
        this.recovery = recovery;
        this.updating = updating;
        this.lastRun = lastRun;
        this.hadEnded = new boolean[plan.inputs().size()];
        noteEndedInputs();
    }

    /** Takes the folder, and checks it against the plan. It changes no file of an existing journal, but for those that an update left half done. */
    public static RestoringJournal open(Plan plan) {
        JournalSettings settings = Objects.requireNonNull(plan.settings().journal());
        return JournalErrors.wording(() -> {
            FolderLock lock = FolderLock.take(settings.folder());
            try {
                SwitchRecovery.finish(lock.folder(), plan);
                Recovery recovery = new Recovery(lock.folder(), plan, settings.fixes());
                return new JobJournal(
                        plan, lock, recovery, new LastRun(lock.folder(), recovery.end.sequence()), new ReentrantLock());
            } catch (IOException | RuntimeException | Error e) {
                try (lock) {
                    throw e;
                }
            }
        });
    }

    @Override
    public void restore(StageRunner runner, Requests requests) {
        JobContext jobContext = runner.jobContext();
        try (recovery) {
            SourceResumption sources = recovery.inputPositions.resumeSources(
                    jobContext.plan(), recovery.from().sequence(), recovery.end);
            OutputLosses outputs = checkOutputs(
                    jobContext.purpose() == JobContext.Purpose.LIVE
                            ? jobContext.plan().nodes()
                            : List.of(),
                    sources.losses);
            sources.warnings.forEach(JournalErrors::warn);
            reloaded.addAll(sources.reloaded);
            noteEndedInputs();
            PipelineVersion version = recovery.restore(runner).withdrawing(sources.withdrawn);
            JournalSettings.Keeping keeping = settings.keeping();
            Retention retention = new Retention(keeping.checkpoints(), keeping.ageNs(), keeping.bytes());
            LogOptions options = new LogOptions(
                    settings.forcesEachFrame(),
                    retention.segmentBytes(),
                    retention.segmentNs(),
                    keeping.reserveBytes(),
                    (name, work) ->
                            JobThreads.helper("millrace-" + jobContext.plan().name() + "-" + name, work));
            LogWriter log = LogWriter.open(lock.folder(), options, recovery.from(), recovery.end);
            running = new Running(
                    jobContext,
                    runner,
                    requests,
                    version,
                    retention,
                    log,
                    new FrameRecorder(log, runner, recovery.own, recovery.inputPositions));
            prepareOutputs(jobContext, recovery.history.with(version), outputs);
        } catch (IOException e) {
            throw JournalErrors.of(e);
        } catch (StateLimitException e) {
            throw new JournalException(String.valueOf(e.getMessage()), e);
        }
    }

    @Override
    public Handover handOver(Plan next, Runnable check) throws InterruptedException {
        checkpointer().hold(true);
        try {
            checkpoint();
            updating.lockInterruptibly();
            check.run();
            JournalSettings.Fixes fixes =
                    Objects.requireNonNull(next.settings().journal()).fixes();
            JobJournal successor = new JobJournal(
                    next,
                    lock,
                    JournalErrors.wording(() -> new Recovery(lock.folder(), next, fixes, check)),
                    lastRun,
                    updating);
            return new JournalHandover(this, successor, next, check);
        } catch (InterruptedException | RuntimeException | Error e) {
            endHandover();
            throw e;
        }
    }

    void endHandover() {
        checkpointer().hold(false);
        if (updating.isHeldByCurrentThread()) {
            updating.unlock();
        }
    }

    /** In place of {@link #restore} and {@link #recover}, for a version that shares the running one's log. It returns what a start would record. */
    PipelineVersion restoreBeside(JobJournal earlier, StageRunner runner, List<SinkWriter> newSinks)
            throws IOException {
        Running job = earlier.running();
        Set<String> opened = newSinks.stream().map(SinkWriter::name).collect(Collectors.toSet());
        OutputLosses outputs = checkOutputs(
                runner.jobContext().plan().nodes().stream()
                        .filter(node -> opened.contains(node.name()))
                        .toList(),
                List.of());
        PipelineVersion version = recovery.restore(runner);
        ReferenceCopies.keep(recovery.history, runner.jobContext().plan().code().files());
        checkpointer = earlier.checkpointer;
        running = new Running(
                runner.jobContext(),
                runner,
                job.requests,
                version,
                job.retention,
                job.log,
                new FrameRecorder(job.log, runner, recovery.own, recovery.inputPositions));
        runner.jobContext().stageStates().forEach(StageState::rehearse);
        for (SinkWriter sink : newSinks) {
            sink.resume(recovery.saved().rowsOf(sink.name()), outputs.positionOf(sink.name()), 0);
        }
        return version;
    }

    @Override
    public boolean isDurable() {
        return true;
    }

    @Override
    public EntryTarget recover(EntryTarget runner) {
        Running job = running();
        VersionHistory history = JournalErrors.wording(() -> record(job));
        CheckpointStore checkpointStore =
                new CheckpointStore(history, job.retention, recovery.damaged, recovery.positions());
        checkpointer = new Checkpointer(
                job.jobContext,
                job.requests,
                job.log,
                recovery.inputPositions,
                checkpointStore,
                recovery.from().sequence(),
                settings.periodNs());
        EntryPlayer player = new EntryPlayer(job.runner, recovery.own, history, false);
        PipelineVersion version = history.version(history.versions().size());
        job.recorder.gatherDecisions(version);
        try (EntryCursor entry = tail(history);
                RecordedDecisions decisions = new RecordedDecisions(
                        history, version, recovery.from(), RecordedDecisions.Use.OUTPUTS, job.jobContext.decisions())) {
            while (entry.next()) {
                job.jobContext.lifecycle().throwIfFailed();
                player.play(entry);
            }
            decisions.release();
        } catch (IOException e) {
            throw JournalErrors.of(e);
        }
        job.jobContext.clock().enterFrame(recovery.end.timeNs());
        job.recorder.settle(recovery.end.timeNs());
        reloaded.forEach(table -> job.recorder.accept(EntryKind.TABLE_RELOAD, table, 0, null));
        job.recorder.commit();
        for (JobInput input : job.runner.inputs()) {
            input.loading(input.hasEnded() && !recovery.inputPositions.hasEnded(input.index()));
        }
        return job.recorder;
    }

    @Override
    public void awaitRecovery() {
        if (checkpointer != null) {
            checkpointer.start(recovery.hasTail());
        }
    }

    @Override
    public void finish() {
        checkpointer().finish(running().runner);
    }

    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        JobContext job = running == null ? null : running.jobContext;
        if (job == null) {
            letGoAfterUpdate();
        } else if (UpdateWaits.tryLock(updating, job.plan().settings().closeTimeout())) {
            try {
                letGo();
            } finally {
                updating.unlock();
            }
        } else {
            job.lifecycle()
                    .fail(UpdateWaits.timedOut(
                            job.plan().name(), job.plan().settings().closeTimeout()));
            // The update may still write to the folder, so no other job can have that until it has ended.
            JobThreads.helper("millrace-" + job.plan().name() + "-closer", this::letGoAfterUpdate)
                    .start();
        }
    }

    private void letGoAfterUpdate() {
        updating.lock();
        try {
            letGo();
        } finally {
            updating.unlock();
        }
    }

    private void letGo() {
        Running job = running;
        try (lock;
                recovery;
                LogWriter log = job == null ? null : job.log) {
            if (checkpointer != null) {
                checkpointer.close();
            }
            for (Closeable reader : readers) {
                reader.close();
            }
            if (job != null) {
                lastRun.end(job.jobContext, acceptedSequence());
            }
        } catch (IOException | UncheckedIOException e) {
            if (job != null) {
                job.jobContext.lifecycle().fail("journal", 0, e);
            }
        }
    }

    @Override
    public long checkpoint() throws InterruptedException {
        return checkpointer().takeNow();
    }

    @Override
    public long acceptedSequence() {
        return running().log.lastSequence();
    }

    @Override
    public void force() throws IOException {
        running().log.forceIfBehind();
    }

    @Override
    public Optional<String> nameFor(String step) {
        return Optional.of(VersionHistory.nameOnServers(lock.folder(), recovery.lastingNameOf(step)));
    }

    @Override
    public OptionalLong lastPosition(int input) {
        return recovery.inputPositions.lastPosition(input);
    }

    @Override
    public boolean hadEnded(int input) {
        return hadEnded[input];
    }

    Checkpointer checkpointer() {
        return Objects.requireNonNull(checkpointer);
    }

    Running running() {
        return Objects.requireNonNull(running);
    }

    /** Only a start whose sinks have all opened counts, and it is on disk before any of them gets a row. */
    private VersionHistory record(Running job) throws IOException {
        Map<String, byte[]> saved = recovery.positions();
        Map<String, byte[]> moved = new HashMap<>();
        List<CheckpointBarrier.Position> openings = job.jobContext.stageStates().stream()
                .flatMap(stageState -> stageState.sinkWriters.stream())
                .flatMap(sinkWriter -> sinkWriter.opening().stream())
                .filter(opening -> opening.bytes().length > 0)
                .toList();
        for (CheckpointBarrier.Position opening : openings) {
            if (!Arrays.equals(opening.bytes(), saved.get(opening.name()))) {
                CheckpointStore.force(opening);
                moved.put(opening.name(), opening.bytes());
            }
        }
        warnOfGaps(job.jobContext, openings, moved.keySet());
        PipelineVersion version =
                job.version.with(new PipelineVersion.Openings(recovery.from().sequence(), moved));
        ReferenceCopies.keep(recovery.history, job.jobContext.plan().code().files());
        lastRun.begin(version);
        if (!version.saysAnything() && !recovery.history.endsInEarlierRelease()) {
            return recovery.history;
        }
        version.write(lock.folder());
        return recovery.history.with(version);
    }

    private void warnOfGaps(JobContext jobContext, List<CheckpointBarrier.Position> openings, Set<String> moved) {
        long sequence = recovery.from().sequence();
        for (String sink : sequence == 0 ? Set.<String>of() : moved) {
            JournalErrors.warn("'" + sink + "' has another output than before, which gets the rows from after sequence "
                    + sequence + " on. After a crash, the old one may end with some of those too");
        }
        Set<String> left = new TreeSet<>(recovery.positions().keySet());
        recovery.history.versions().stream()
                .flatMap(version -> version.pipeline().sinks().stream())
                .map(PipelineDescription.Port::name)
                .filter(name -> !jobContext.digests().containsKey(name))
                .forEach(left::remove);
        openings.forEach(opening -> left.remove(opening.name()));
        left.forEach(sink -> JournalErrors.warn("'" + sink
                + "' wrote to an output that this start lacks, so that will miss the rows from after sequence "
                + sequence + " on"));
    }

    private void noteEndedInputs() {
        for (int input = 0; input < hadEnded.length; input++) {
            hadEnded[input] = recovery.inputPositions.hasEnded(input) && !reloaded.contains(input);
        }
    }

    /** Throws unless the user allows all that opening these sinks destroys. */
    private OutputLosses checkOutputs(List<Node> sinks, List<Diagnostic> otherLosses) throws IOException {
        OutputLosses outputs = new OutputLosses(
                lock.folder(), sinks, recovery.positions(), recovery.from().sequence(), recovery.end.sequence());
        List<Diagnostic> losses = settings.fixes().allowsLoss()
                ? List.of()
                : recovery.losses(Stream.concat(otherLosses.stream(), outputs.all().stream())
                        .toList());
        if (!losses.isEmpty()) {
            throw OutputLosses.refusal(losses);
        }
        return outputs;
    }

    private EntryCursor tail(VersionHistory history) throws IOException {
        return new EntryCursor(
                history,
                new LogReader(lock.folder(), recovery.from(), recovery.end.sequence()),
                recovery.end.sequence());
    }

    private void prepareOutputs(JobContext jobContext, VersionHistory history, OutputLosses outputs)
            throws IOException {
        CheckpointManifest saved = recovery.saved();

        for (StageState stageState : jobContext.stageStates()) {
            stageState.rehearse();
            stageState.sinkWriters.forEach(sinkWriter -> sinkWriter.resume(
                    saved.rowsOf(sinkWriter.name()), outputs.positionOf(sinkWriter.name()), recovery.end.sequence()));
        }
        for (SinkDigest sinkDigest : recovery.hasTail() ? jobContext.digests().values() : List.<SinkDigest>of()) {
            if (sinkDigest.sink().takesResults()) {
                DigestCheck check = new DigestCheck(
                        history,
                        tail(history),
                        sinkDigest,
                        recovery.end.sequence(),
                        (divergence, isOfEarlierRelease) -> JobFailures.of(
                                sinkDigest.sink().name(),
                                sinkDigest.sequence(),
                                null,
                                isOfEarlierRelease
                                        ? JournalErrors.refusal(
                                                "in recovery, " + divergence,
                                                JobRemedies.RECOMPUTE_TAIL.advise("to go on, accept new outputs with"))
                                        : JournalErrors.refusal(
                                                "in recovery, " + divergence
                                                        + ". Something that the pipeline uses has changed, or it reads a clock or the like",
                                                Remedy.of("put it back"),
                                                JobRemedies.RECOMPUTE_TAIL.advise("accept new outputs with"))));
                readers.add(check);
                sinkDigest.checkWith(check);
            }
        }
    }
}
