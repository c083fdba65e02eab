package io.millrace.engine.internal.durable;

import io.millrace.engine.internal.context.CheckpointBarrier;
import io.millrace.engine.internal.context.SinkDigest;
import io.millrace.engine.internal.durable.format.Checkpoint;
import io.millrace.engine.internal.durable.format.CheckpointManifest;
import io.millrace.engine.internal.durable.format.EntryCursor;
import io.millrace.engine.internal.durable.format.JournalErrors;
import io.millrace.engine.internal.durable.format.PipelineVersion;
import io.millrace.engine.internal.durable.format.SequenceRanges;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.engine.internal.durable.restore.CheckpointRestorer;
import io.millrace.engine.internal.durable.restore.EntryTranslator;
import io.millrace.engine.internal.durable.restore.Playback;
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
import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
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
            JournalUpgradePlan upToCheckpoint =
                    JournalUpgradePlan.ofStart(history, plan, fixes, checkpoint, !skips.sequences.isEmpty());
            this.own = upToCheckpoint.own();
            this.inputPositions = new InputPositions(plan, history, Checkpoint.manifestOf(checkpoint));
            this.end = updateCheck == null ? scanTail() : from();
            this.upgrade = upToCheckpoint.endingAt(end.sequence());
            upgrade.requireOwnTail();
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
        return Checkpoint.manifestOf(checkpoint);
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
            boolean rebuilds = upgrade.fixes().rebuilds();
            checkpoint = rebuilds ? rebuild(checkpoint, number) : checkpoint;
            PipelineDescription writer = rebuilds ? own : history.pipelineOf(checkpoint);
            dropped = new CheckpointRestorer(checkpoint.state(folder, writer), writer, own, runner)
                    .restore(folder, upgrade.droppable());
            if (upgrade.takesOver()) {
                upgrade.emptyAfter(writer, dropped)
                        .forEach(step -> JournalErrors.warn(
                                "'" + step + "' starts with no state: a rebuild would compute it from the journal"));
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
                number -> new EntryTranslator(history.version(number).pipeline(), own, false));
        int channel = translator.channel(entry);
        if (channel != EntryTranslator.UNUSED) {
            inputPositions.meet(entry, channel);
            inputPositions.take(entry.kind(), channel, entry.value(), translator.row(entry));
        }
    }

    Map<String, byte[]> positions() {
        return history.positionsAt(checkpoint);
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

    /** Makes the checkpoint that this pipeline would have had in the old one's place. Sinks and sources stand where they stood. */
    private Checkpoint rebuild(Checkpoint old, int number) throws IOException {
        Playback.Start start = new Playback.Start(null, Set.of(), false);
        VersionHistory skipping = history.with(new PipelineVersion(
                number,
                0,
                end.sequence() + 1,
                0,
                null,
                Set.of(),
                skips.sequences,
                own,
                PipelineVersion.Openings.NONE,
                false,
                SequenceRanges.NONE));
        try (old;
                Playback playback = new Playback(
                        plan.inline(plan.settings()),
                        skipping,
                        LogSnapshot.of(folder),
                        start,
                        (sink, row, delivery) -> {})) {
            playback.requireReplies(old.name().sequence());
            playback.advanceTo(old.name().sequence(), (sequence, timeNs) -> {
                if (updateCheck != null) {
                    updateCheck.run();
                }
            });
            if (playback.badRows() > 0) {
                JournalErrors.warn("the rebuild passed over " + playback.badRows() + " bad rows and results");
            }
            warnOfUnwrittenResults(old.name().sequence());
            try (CheckpointBarrier barrier = playback.runner.snapshot()) {
                Predicate<String> isOutside =
                        name -> name.startsWith(SinkDigest.keyOf("")) || name.startsWith(InputPositions.KEY_PREFIX);
                barrier.fields().keySet().removeIf(isOutside);
                old.manifest().fields().entrySet().stream()
                        .filter(field -> isOutside.test(field.getKey()))
                        .forEach(field -> barrier.put(field.getKey(), field.getValue()));
                CheckpointManifest.write(
                        folder,
                        number,
                        old.file().place(),
                        barrier,
                        old.manifest().positions());
            }
        }
        return Checkpoint.open(
                folder, new JournalFolder.CheckpointName(old.name().sequence(), number));
    }
}
