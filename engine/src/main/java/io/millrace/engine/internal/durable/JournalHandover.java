package io.millrace.engine.internal.durable;

import io.millrace.engine.JournalException;
import io.millrace.engine.internal.context.CheckpointBarrier;
import io.millrace.engine.internal.context.SinkWriter;
import io.millrace.engine.internal.durable.format.CheckpointStore;
import io.millrace.engine.internal.durable.format.EntryCursor;
import io.millrace.engine.internal.durable.format.JournalErrors;
import io.millrace.engine.internal.durable.format.PipelineVersion;
import io.millrace.engine.internal.durable.format.SilentVerdicts;
import io.millrace.engine.internal.durable.format.SwitchEntry;
import io.millrace.engine.internal.durable.format.SwitchPoint;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.engine.internal.durable.restore.EntryPlayer;
import io.millrace.engine.internal.durable.restore.RecordedDecisions;
import io.millrace.engine.internal.entry.EntryTarget;
import io.millrace.engine.internal.plan.JournalSettings;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.runner.StageRunner;
import io.millrace.engine.internal.sequence.Handover;
import io.millrace.engine.internal.sequence.RestoringJournal;
import io.millrace.engine.internal.tap.EarlierFilters;
import io.millrace.engine.internal.tap.Taps;
import io.millrace.journal.internal.JournalFolder;
import io.millrace.journal.internal.LogPosition;
import io.millrace.journal.internal.LogWriter;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateLimitException;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** The only implementation of {@link Handover}. */
final class JournalHandover implements Handover {
    /** A pause copies so many bytes of verdicts. The bound doubles whenever they are sealed, so that a slow disk can't put the switch off for ever. */
    private static final long FIRST_UNSEALED_BYTES = 1 << 12;

    private final JobJournal running;
    private final JobJournal next;
    private final Recovery recovery;
    private final JournalFolder folder;
    private final LogWriter log;
    private final Checkpointer checkpointer;
    private final Plan plan;
    private final Runnable check;
    private final Consumer<EntryCursor> play = this::play;
    private final Map<String, byte[]> positions;
    private final Map<String, LongUnaryOperator> holds;
    private final Map<String, Long> savedCounts;
    private Map<String, Integer> sealedBytes = Map.of();
    private long maxUnsealedBytes = FIRST_UNSEALED_BYTES;
    private @Nullable Loaded loaded;
    private @Nullable SwitchEntry handedOver;
    private @Nullable FlatRow draft;
    private @Nullable SwitchPoint change;
    private @Nullable CheckpointBarrier base;
    private boolean mayHaveSwitched;

    /** @param version what a start at the checkpoint would record */
    private record Loaded(
            StageRunner runner,
            PipelineVersion version,
            EntryPlayer player,
            LogFollower follower,
            RecordedDecisions decisions) {}

    JournalHandover(JobJournal running, JobJournal next, Plan plan, Runnable check) {
        this.running = running;
        this.next = next;
        this.recovery = next.recovery;
        this.folder = recovery.history.folder();
        this.log = running.running().log();
        this.checkpointer = running.checkpointer();
        this.plan = plan;
        this.check = check;
        this.savedCounts = recovery.savedCounts();
        this.holds = Objects.requireNonNull(plan.settings().journal()).fixes().rebuilds()
                ? recovery.match().holds()
                : Map.of();
        this.positions = new HashMap<>(recovery.positions());
    }

    @Override
    public RestoringJournal journal() {
        return next;
    }

    @Override
    public Optional<String> newNameOf(String name) {
        int last = recovery.history.versions().size();
        return recovery.ahead().nameIn(name, last, last + 1);
    }

    @Override
    public Map<String, LongUnaryOperator> holds() {
        return holds;
    }

    @Override
    public Map<String, String> origins() {
        return recovery.match().origins();
    }

    @Override
    public Set<String> gainingSteps() {
        return recovery.match().gainingSteps();
    }

    @Override
    public Set<String> emptySteps() {
        return recovery.emptySteps();
    }

    @Override
    public Map<String, Long> savedCounts() {
        return savedCounts;
    }

    @Override
    public boolean warmUp(EarlierFilters earlier) {
        return JournalErrors.wording(() -> JournalWarmUp.run(
                plan, recovery.own, recovery.ahead(), recovery.from().sequence(), earlier, check));
    }

    @Override
    public void restore(StageRunner runner, List<SinkWriter> newSinks) {
        try (recovery) {
            PipelineVersion started = next.restoreBeside(running, runner, newSinks);
            PipelineVersion version = started.placed(
                    started.number(), started.firstSequence(), started.firstSequence(), recovery.loaded());
            VersionHistory history = SwitchRecovery.catchingUp(recovery.history, version, Long.MAX_VALUE);
            loaded = new Loaded(
                    runner,
                    version,
                    new EntryPlayer(runner, recovery.own, history, false),
                    new LogFollower(history, running.running().recorder()::settledSequence, recovery.from()),
                    new RecordedDecisions(
                            history,
                            history.version(version.number()),
                            recovery.from(),
                            RecordedDecisions.Use.CATCHING_UP,
                            runner.jobContext().decisions()));
            next.running().recorder().gatherDecisions(version);
        } catch (IOException e) {
            throw JournalErrors.of(e);
        } catch (StateLimitException e) {
            throw new JournalException(String.valueOf(e.getMessage()), e);
        }
    }

    @Override
    public long lag() {
        return loaded().follower.lag();
    }

    @Override
    public void catchUp(long maxEntries) {
        try {
            loaded().follower.read(maxEntries, play);
        } catch (IOException e) {
            throw JournalErrors.of(e);
        }
    }

    @Override
    public void announce(List<SinkWriter> newSinks) {
        try {
            for (SinkWriter sink : newSinks) {
                CheckpointBarrier.Position opening = sink.opening().orElse(null);
                if (opening != null && opening.bytes().length > 0) {
                    CheckpointStore.force(opening);
                    positions.put(opening.name(), opening.bytes());
                }
            }
            SwitchPoint.announce(folder, loaded().version);
        } catch (IOException e) {
            throw JournalErrors.of(e);
        }
    }

    @Override
    public boolean sealVerdicts() {
        Taps taps = loaded().runner.jobContext().taps();
        long unsealedBytes = taps.verdictsByGate().entrySet().stream()
                .mapToLong(gate -> gate.getValue().fullBytes() - (long) sealedBytes.getOrDefault(gate.getKey(), 0))
                .sum();
        if (unsealedBytes <= maxUnsealedBytes) {
            return false;
        }
        sealedBytes = JournalErrors.wording(() -> SilentVerdicts.seal(folder, taps, recovery.from()));
        maxUnsealedBytes *= 2;
        return true;
    }

    @Override
    public CompletableFuture<Boolean> force(List<CheckpointBarrier.Position> reached) {
        return checkpointer.force(reached);
    }

    @Override
    public void draft(
            Map<String, long[]> fields,
            Map<String, Long> counts,
            Map<String, byte[]> reached,
            Map<String, byte[]> unforcedRows) {
        CheckpointBarrier inputs = new CheckpointBarrier(0);
        recovery.inputPositions.saveTo(inputs);
        Map<String, long[]> allFields = new HashMap<>(fields);
        allFields.putAll(inputs.fields());
        Map<String, byte[]> allPositions = new HashMap<>(positions);
        allPositions.putAll(reached);
        handedOver = new SwitchEntry(
                allFields,
                counts,
                allPositions,
                unforcedRows,
                holds.isEmpty()
                        ? JournalSettings.Fixes.NONE
                        : Objects.requireNonNull(plan.settings().journal()).fixes(),
                SilentVerdicts.of(loaded().runner.jobContext().taps(), sealedBytes));
        draft = handedOver.toRow();
    }

    @Override
    public EntryTarget commit() {
        StageRunner runner = loaded().runner;
        mayHaveSwitched = true;
        if (running.running().recorder().appendSwitch(loaded().version.number(), Objects.requireNonNull(draft))) {
            catchUp(Long.MAX_VALUE);
        }
        LogPosition place = log.end();
        change = new SwitchPoint(place, Objects.requireNonNull(handedOver));
        runner.entryContext().standAt(place.sequence());
        runner.jobContext().clock().enterFrame(place.timeNs());
        if (!holds.isEmpty()) {

            runner.noteHeldWindows();
        }
        recovery.inputPositions.onAccepted();
        FrameRecorder recorder = next.running().recorder();
        recorder.passOverDigests();
        loaded().decisions.release();
        recorder.settle(place.timeNs());
        return recorder;
    }

    @Override
    public void beginBase() {
        base = checkpointer.beginBase(loaded().runner, recovery.inputPositions);
    }

    @Override
    public long record() {
        SwitchPoint made = Objects.requireNonNull(change);
        checkpointer.writeBase(Objects.requireNonNull(base), made, recovery.history, loaded().version);
        return made.place().sequence();
    }

    @Override
    public void close() {
        try (recovery;
                LogFollower unused = loaded == null ? null : loaded.follower;
                RecordedDecisions decisions = loaded == null ? null : loaded.decisions) {
            if (!mayHaveSwitched) {
                SwitchPoint.withdraw(folder);
                SilentVerdicts.discard(folder);
                folder.removeUnfinished(recovery.history.versions().size());
            }
        } catch (IOException e) {
            JournalErrors.warn("an update left files in " + folder.path() + ", which the next start removes: " + e);
        } finally {
            running.endHandover();
        }
    }

    private void play(EntryCursor entry) {
        recovery.track(entry);
        loaded().player.play(entry);
    }

    private Loaded loaded() {
        return Objects.requireNonNull(loaded);
    }
}
