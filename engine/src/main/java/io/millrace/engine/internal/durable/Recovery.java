package io.millrace.engine.internal.durable;

import io.millrace.engine.JournalException;
import io.millrace.engine.internal.context.CheckpointBarrier;
import io.millrace.engine.internal.context.SinkDigest;
import io.millrace.engine.internal.durable.format.Checkpoint;
import io.millrace.engine.internal.durable.format.CheckpointManifest;
import io.millrace.engine.internal.durable.format.EntryCursor;
import io.millrace.engine.internal.durable.format.JournalErrors;
import io.millrace.engine.internal.durable.format.PipelineDescription;
import io.millrace.engine.internal.durable.format.PipelineVersion;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.engine.internal.durable.restore.CheckpointRestorer;
import io.millrace.engine.internal.durable.restore.EntryTranslator;
import io.millrace.engine.internal.durable.restore.Playback;
import io.millrace.engine.internal.durable.restore.StateCompatibility;
import io.millrace.engine.internal.plan.JournalSettings;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.runner.StageRunner;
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
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a start has to do with a journal as it finds it. Making one refuses what can be refused before the job is built. */
final class Recovery implements Closeable {
    final PipelineDescription own;
    final VersionHistory history;
    final LogPosition end;
    final InputPositions inputPositions;
    final Set<JournalFolder.CheckpointName> damaged = new HashSet<>();

    private final JournalFolder folder;
    private final Plan plan;
    private final JournalSettings.Fixes fixes;

    private final VersionHistory.@Nullable Span span;
    private final SkippedRows skips;
    private final boolean takesOver;
    private @Nullable Checkpoint checkpoint;

    Recovery(JournalFolder folder, Plan plan, JournalSettings.Fixes fixes) throws IOException {
        this.folder = folder;
        this.plan = plan;
        this.fixes = fixes;
        this.own = PipelineDescription.of(plan);
        this.history = VersionHistory.read(folder);
        this.span = history.lastSpan().orElse(null);
        this.skips = new SkippedRows(history, fixes);
        LogSnapshot.requireNoGap(folder);
        this.checkpoint = span == null ? null : Checkpoint.firstSound(folder, history.checkpointsOf(span), damaged);
        try {
            requireHistory();
            requireFit();
            this.inputPositions = new InputPositions(plan, history, Checkpoint.manifestOf(checkpoint));
            this.end = scanTail();
            boolean changed =
                    span == null || !span.version().pipeline().fingerprint().equals(own.fingerprint());
            if (changed && hasTail() && !fixes.rebuilds() && !fixes.recomputesTail()) {
                throw changedUnderTail();
            }
            this.takesOver = changed || fixes.rebuilds() || (fixes.recomputesTail() && hasTail());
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
        return end.sequence() > from().sequence();
    }

    /** Gives the built job its state, and returns what this start has to record so far. */
    PipelineVersion restore(StageRunner runner) throws IOException {
        int number = history.versions().size() + 1;
        folder.removeUnfinished(number - 1);
        Set<String> dropped = Set.of();
        if (checkpoint != null) {
            PipelineDescription saved =
                    history.version(checkpoint.name().version()).pipeline();
            checkpoint = fixes.rebuilds() ? rebuild(checkpoint, number) : checkpoint;
            PipelineDescription writer = fixes.rebuilds() ? own : saved;
            dropped = new CheckpointRestorer(checkpoint.state(folder, writer), writer, own, runner)
                    .restore(folder, droppable());
            if (takesOver && !fixes.rebuilds()) {
                warnOfEmptySteps(saved, dropped);
            }
        }
        boolean begins = takesOver || !alreadyDropped().containsAll(dropped);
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
                false);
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

    private Set<String> alreadyDropped() {
        return span == null ? Set.of() : span.droppedFrom(checkpoint);
    }

    private Set<String> droppable() {
        return Stream.concat(fixes.droppable().stream(), alreadyDropped().stream())
                .collect(Collectors.toSet());
    }

    private void requireHistory() throws IOException {
        if (checkpoint == null
                && span != null
                && span.version().base() != null
                && !fixes.rebuilds()
                && !fixes.recomputesTail()) {
            throw JournalErrors.refusal(
                    "no checkpoint in " + folder.path() + " is sound, and the entries before sequence " + span.from()
                            + " were another pipeline's: restore a checkpoint from a copy, or compute all state and outputs afresh with --rebuild (JournalOptions.rebuild)");
        }
        if ((checkpoint == null || fixes.rebuilds()) && !history.isWhole()) {
            throw JournalErrors.refusal(
                    (fixes.rebuilds() ? "a rebuild needs" : "with no sound checkpoint, recovery needs")
                            + " every entry, and " + folder.path() + " keeps them only from sequence "
                            + LogSnapshot.of(folder).firstSequence() + " on: "
                            + (!fixes.rebuilds()
                                    ? "restore a checkpoint from a copy,"
                                    : skips.sequences.isEmpty()
                                            ? "undo the change, let the old state go with --drop-state NAME (JournalOptions.dropStateOf),"
                                            : "go on with the rows that it has had,")
                            + " or start with a new journal folder");
        }
    }

    private void requireFit() throws IOException {
        if (span == null) {
            return;
        }
        StateCompatibility.requireReadable(folder, span.version().pipeline(), own, fixes.droppable());
        if (checkpoint != null && !fixes.rebuilds()) {
            PipelineVersion saved = history.version(checkpoint.name().version());
            Map<String, String> misfits = StateCompatibility.ofState(saved.pipeline(), own);
            misfits.keySet().removeAll(droppable());
            if (saved.isOfEarlierRelease()) {
                StateCompatibility.requireNoneMiscounted(folder, misfits.keySet(), plan, history.isWhole());
            }
            if (!misfits.isEmpty()) {
                throw StateCompatibility.refusal(folder, misfits.values());
            }
        }
    }

    /** Finds the log's end, and how far the inputs have got there. */
    private LogPosition scanTail() throws IOException {
        LogPosition from = from();
        long forced = ForcedMark.read(folder);
        checkBehind(from, Math.max(forced, from.sequence()));
        LogReader reader = new LogReader(folder, from, forced);
        try (EntryCursor entry = new EntryCursor(history, reader, Long.MAX_VALUE)) {
            Map<Integer, EntryTranslator> translations = new HashMap<>();
            while (entry.next()) {
                EntryTranslator translator = translations.computeIfAbsent(
                        entry.writer().number(),
                        number -> new EntryTranslator(entry.writer().pipeline(), own, false));
                int channel = translator.channel(entry);
                if (channel != EntryTranslator.UNUSED) {
                    inputPositions.take(entry.kind(), channel, entry.value(), translator.row(entry));
                }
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

    private JournalException changedUnderTail() {
        return JournalErrors.refusal(
                "the job in " + folder.path() + " did not stop cleanly, and its entries " + (from().sequence() + 1)
                        + " to " + end.sequence()
                        + " were processed by another version of the pipeline: start that version once more and stop it, or let this one compute their outputs again with --recompute-tail or --rebuild (JournalOptions.recomputeTail, rebuild)");
    }

    private void warnOfEmptySteps(PipelineDescription saved, Set<String> dropped) {
        for (String step : StateCompatibility.emptySteps(saved, own, dropped)) {
            JournalErrors.warn("'" + step + "' starts with no state: a rebuild would compute it from the journal");
        }
    }

    private void warnOfUnwrittenResults(long checkpointed) {
        skips.sequences.stream()
                .findFirst()
                .filter(first -> first <= checkpointed)
                .ifPresent(
                        first -> JournalErrors.warn("what the sinks got for sequences " + first + " to " + checkpointed
                                + " stays as it is. For the results without the skipped rows, run: millrace replay "
                                + folder.path() + " --from " + first + " --until " + checkpointed));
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
                false));
        try (old;
                Playback playback = new Playback(
                        plan.inline(plan.settings()),
                        skipping,
                        LogSnapshot.of(folder),
                        start,
                        (sink, row, delivery) -> {})) {
            playback.requireReplies(old.name().sequence());
            playback.advanceTo(old.name().sequence(), (sequence, timeNs) -> {});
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
