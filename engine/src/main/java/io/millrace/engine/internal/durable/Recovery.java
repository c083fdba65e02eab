package io.millrace.engine.internal.durable;

import io.millrace.engine.RestartRequiredException;
import io.millrace.engine.internal.durable.format.Checkpoint;
import io.millrace.engine.internal.durable.format.CheckpointManifest;
import io.millrace.engine.internal.durable.format.EntryCursor;
import io.millrace.engine.internal.durable.format.JournalErrors;
import io.millrace.engine.internal.durable.format.PipelineVersion;
import io.millrace.engine.internal.durable.format.SequenceRanges;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.engine.internal.durable.match.BackfillObstacle;
import io.millrace.engine.internal.durable.match.StateMatch;
import io.millrace.engine.internal.durable.restore.CheckpointRestorer;
import io.millrace.engine.internal.durable.restore.EntryTranslator;
import io.millrace.engine.internal.plan.JournalSettings;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.runner.StageRunner;
import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.journal.internal.DamageException;
import io.millrace.journal.internal.ForcedMark;
import io.millrace.journal.internal.JournalFolder;
import io.millrace.journal.internal.LogPosition;
import io.millrace.journal.internal.LogReader;
import io.millrace.journal.internal.LogSnapshot;
import io.millrace.row.diagnostic.Diagnostic;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Carries out a start's {@link JournalUpgradePlan}: it finds the checkpoint and the log's end, and restores or rebuilds the state. */
final class Recovery implements Closeable {
    final PipelineDescription own;
    final VersionHistory history;
    final LogPosition end;
    final InputPositions inputPositions;
    final Set<JournalFolder.CheckpointName> damaged = new HashSet<>();

    private final JournalFolder folder;
    private final Plan plan;

    private final SkippedRows skips;
    private final JournalUpgradePlan upgrade;
    private final Map<Integer, EntryTranslator> translations = new HashMap<>();

    /** Null at a start. An update's throws once it is called off. */
    private final @Nullable Runnable updateCheck;

    private @Nullable Checkpoint checkpoint;

    /** Refuses what can be refused before the job is built. */
    Recovery(JournalFolder folder, Plan plan, JournalSettings.Fixes fixes) throws IOException {
        this(folder, plan, fixes, null);
    }

    /** For an update, it takes the log to end at the last checkpoint, as after a clean stop there. */
    Recovery(JournalFolder folder, Plan plan, JournalSettings.Fixes fixes, @Nullable Runnable updateCheck)
            throws IOException {
        this.updateCheck = updateCheck;
        this.folder = folder;
        this.plan = plan;

        this.history = VersionHistory.read(folder);

        this.skips = new SkippedRows(history, fixes);
        LogSnapshot.requireNoGap(folder);
        this.checkpoint = history.lastCheckpoint(damaged);
        try {
            this.upgrade = JournalUpgradePlan.ofStart(history, plan, fixes, checkpoint, !skips.sequences.isEmpty());
            if (updateCheck != null && fixes.rebuilds() && !upgrade.match().holdsByTimeAlone()) {
                throw new RestartRequiredException(List.of(
                        "a session window or a timed join is rebuilt, and owes results for the rows that wait in it"));
            }
            if (updateCheck != null
                    && !upgrade.rebuildPlan().steps().isEmpty()
                    && !upgrade.match().insertedBuffers().isEmpty()) {
                throw new RestartRequiredException(
                        List.of("rows that are now written at once would wait to be put in order of time"));
            }
            this.own = upgrade.own();
            this.inputPositions = new InputPositions(plan, upgrade.ahead(), saved());
            this.end = updateCheck == null ? scanTail() : from();
            upgrade.endingAt(end.sequence()).requireOwnTail();
        } catch (IOException | RuntimeException e) {
            try (Recovery closing = this) {
                throw e;
            }
        }
    }

    LogPosition from() {
        return Checkpoint.placeOf(checkpoint);
    }

    CheckpointManifest saved() {
        CheckpointManifest manifest = Checkpoint.manifestOf(checkpoint);
        return checkpoint != null
                        && checkpoint.name().version() > history.versions().size()
                ? manifest
                : manifest.renamed(upgrade.match().renames());
    }

    /** The history with this pipeline's version at its end, so that it knows the new names. */
    VersionHistory ahead() {
        return upgrade.ahead();
    }

    StateMatch match() {
        return upgrade.match();
    }

    /** Those of {@link StateMatch#emptySteps} that are not computed from the journal either. */
    Set<String> emptySteps() {
        Set<String> empty = new HashSet<>(upgrade.match().emptySteps());
        if (checkpoint != null && upgrade.migrates()) {
            empty.removeAll(upgrade.rebuildPlan().steps());
        }
        return empty;
    }

    /** The checkpoint's counts. Until {@link #restore}, they have the last pipeline's names. */
    Map<String, Long> savedCounts() {
        return Checkpoint.manifestOf(checkpoint).counts();
    }

    /** The name that servers know an input or a sink by. */
    String lastingNameOf(String name) {
        return upgrade.ahead().lastingNameOf(name);
    }

    /**
     * The state that the start would lose without consent, and then these other losses. Where there is any, it also tries to compute the
     * added aggregates, since consent to what a refusal names would cover their loss too.
     */
    List<Diagnostic> losses(List<Diagnostic> others) {
        Map<String, BackfillObstacle> obstacles = new HashMap<>();
        if (checkpoint != null) {
            obstacles.putAll(upgrade.forecast().knownObstacles(upgrade.fixes().rebuilds()));
        }
        if (upgrade.refusedLoss().isPresent()
                || !others.isEmpty()
                || !upgrade.staleSinks().isEmpty()
                || !obstacles.isEmpty()) {
            upgrade.forecast().triedObstacles().forEach(obstacles::putIfAbsent);
        }
        return Stream.of(
                        new UpgradeRefusals(upgrade).ofStateAndSinks().stream(),
                        new UpgradeRefusals(upgrade).ofUncomputed(obstacles).stream(),
                        others.stream())
                .flatMap(losses -> losses)
                .toList();
    }

    boolean hasTail() {
        return upgrade.hasTail();
    }

    /** Gives the built job its state, and returns what this start has to record so far. */
    PipelineVersion restore(StageRunner runner) throws IOException {
        int number = history.versions().size() + 1;
        folder.removeUnfinished(number - 1);
        Set<String> dropped = Set.of();
        if (checkpoint != null) {
            Migration.Result migrated = Migration.Result.NOTHING;
            PipelineDescription writer = upgrade.migrates() ? own : history.pipelineOf(checkpoint);
            if (upgrade.migrates()) {
                try (Checkpoint last = checkpoint) {
                    migrated = new Migration(
                                    upgrade,
                                    plan,
                                    history.with(upgrade.version(end.sequence() + 1, skips.sequences)),
                                    last,
                                    Objects.requireNonNullElse(updateCheck, () -> {}))
                            .write();
                    checkpoint = Checkpoint.open(
                            folder, new JournalFolder.CheckpointName(last.name().sequence(), number));
                }
                warnOfUnwrittenResults(checkpoint.name().sequence());
            }
            Set<String> unloaded = new CheckpointRestorer(checkpoint.state(folder, writer), writer, own, runner)
                    .restore(folder, upgrade.droppable());
            dropped = upgrade.migrates() ? upgrade.dropped() : unloaded;
            if (upgrade.takesOver()) {
                new UpgradeReport(upgrade).warnOfChanges(migrated);
            }
        }
        boolean begins = upgrade.beginsSpan(dropped);
        return new PipelineVersion(
                number,
                runner.jobContext().clock().peekNs(),
                end.sequence() + 1,
                begins ? from().sequence() + 1 : 0,
                begins && checkpoint != null ? checkpoint.name() : null,
                dropped,
                skips.sequences,
                own,
                upgrade.match()
                        .lineage((upgrade.migrates() || updateCheck != null)
                                && !upgrade.fixes().rebuilds()),
                PipelineVersion.Openings.NONE,
                false,
                SequenceRanges.NONE);
    }

    /** The checkpoint that the state was loaded from, which a rebuild has made. */
    JournalFolder.@Nullable CheckpointName loaded() {
        return checkpoint == null ? null : checkpoint.name();
    }

    /** Moves the inputs' positions past an entry after the checkpoint. */
    void track(EntryCursor entry) {
        EntryTranslator translator = translations.computeIfAbsent(
                entry.writer().number(),
                number -> new EntryTranslator(upgrade.ahead(), history.version(number), own, false));
        int channel = translator.channel(entry);
        if (channel != EntryTranslator.UNUSED) {
            inputPositions.meet(entry, channel);
            inputPositions.take(entry.kind(), channel, entry.value(), translator.row(entry));
        }
    }

    Map<String, byte[]> positions() {
        return upgrade.ahead().positionsAt(checkpoint);
    }

    @Override
    public void close() throws IOException {
        if (checkpoint != null) {
            checkpoint.close();
        }
    }

    /** Finds the log's end, and how far the inputs have got there. */
    private LogPosition scanTail() throws IOException {
        LogPosition from = from();
        long forced = ForcedMark.read(folder);
        checkBehind(from, Math.max(forced, from.sequence()));
        LogReader reader = new LogReader(folder, from, forced);
        try (EntryCursor entry = new EntryCursor(history, reader, Long.MAX_VALUE)) {
            while (entry.next()) {
                track(entry);
                skips.meet(entry);
            }
        }
        LogPosition last = reader.place();
        skips.check(from.sequence(), last.sequence());
        reader.tear()
                .ifPresent(tear -> JournalErrors.warn("the journal ends in a torn tail, and all after sequence "
                        + last.sequence() + " is cut: " + tear));
        inputPositions.onAccepted();
        return last;
    }

    /** The checkpoint's segment has to reach it. Damage on the way there costs recovery nothing, but replay can't pass it. */
    private void checkBehind(LogPosition from, long forced) throws IOException {
        if (from.segment() == 0) {
            return;
        }
        boolean reaches = folder.segmentFile(from.segment()).toFile().length() >= from.offset();
        try (LogReader reader = reaches
                ? LogReader.ofSegment(folder, from.segment(), forced)
                : new LogReader(folder, LogPosition.START, forced)) {
            boolean more = true;
            while (more && reader.lastSequence() < from.sequence()) {
                more = reader.next();
            }
        } catch (DamageException e) {
            if (!reaches) {
                throw e;
            }
            JournalErrors.warn(e.getMessage() + ". Recovery goes on, since the checkpoint at sequence "
                    + from.sequence() + " lies past the damage");
        }
    }

    private void warnOfUnwrittenResults(long checkpointed) {
        skips.sequences.stream()
                .findFirst()
                .filter(first -> first <= checkpointed)
                .ifPresent(
                        first -> JournalErrors.warn("what the sinks got for sequences " + first + " to " + checkpointed
                                + " stays as it is. For the results without the skipped rows, replay the journal in "
                                + folder.path() + " from sequence " + first + " until " + checkpointed));
    }
}
