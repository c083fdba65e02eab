package io.millrace.engine.internal.durable.replay;

import io.millrace.engine.Replay;
import io.millrace.engine.internal.context.StepObserver;
import io.millrace.engine.internal.durable.format.Checkpoint;
import io.millrace.engine.internal.durable.format.JournalErrors;
import io.millrace.engine.internal.durable.format.PipelineCodec;
import io.millrace.engine.internal.durable.format.ReferenceCopies;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.engine.internal.durable.restore.MaskedJournal;
import io.millrace.engine.internal.durable.restore.Playback;
import io.millrace.engine.internal.durable.restore.RecordedDecisions;
import io.millrace.engine.internal.durable.restore.StateCompatibility;
import io.millrace.engine.internal.lifecycle.JobRemedies;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.trace.Tracer;
import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.journal.internal.JournalFolder;
import io.millrace.journal.internal.LogSnapshot;
import io.millrace.row.diagnostic.Remedy;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Plays a range of a journal as it was recorded: each span by its own pipeline, from its nearest checkpoint. One thread owns it. */
final class RecordedReplay implements Closeable {
    private final VersionHistory history;
    private final LogSnapshot log;
    private final SequenceRange range;
    private final Replay.Listener listener;
    private final boolean verifies;
    private final Queue<Part> parts = new ArrayDeque<>();
    private @Nullable Playback playback;
    private Playback.@Nullable HitListener hits;
    private @Nullable Tracer tracer;
    private long playedTo;
    private long partEnd;
    private @Nullable ReplayVerifier verification;
    private long uncheckedRows;

    private record Part(VersionHistory.Span span, Plan plan) {}

    RecordedReplay(
            VersionHistory history,
            LogSnapshot log,
            SequenceRange range,
            List<Plan> plans,
            boolean verifies,
            Replay.Listener listener) {
        plans.forEach(plan -> MaskedJournal.requireKeyFits(history, plan));
        this.history = history;
        this.log = log;
        this.range = range;
        this.listener = listener;
        this.verifies = verifies;
        List<VersionHistory.Span> spans = history.spans().stream()
                .filter(span ->
                        span.from() <= range.last() && span.to() >= range.first() && range.first() <= range.last())
                .toList();
        spans.forEach(span -> parts.add(new Part(span, planOf(span, log, plans, spans.size() == 1, verifies))));
    }

    /** The first sequence from which what is kept can be replayed. */
    static long firstReplayable(VersionHistory history, LogSnapshot log) throws IOException {
        if (log.firstSequence() == 1) {
            return 1;
        }
        return history.folder().checkpoints().stream()
                .filter(name -> !history.isVoid(name) && name.sequence() >= log.firstSequence())
                .mapToLong(name -> name.sequence() + 1)
                .min()
                .orElseThrow(() -> JournalErrors.refusal(
                        history.folder().path() + " keeps entries only from sequence " + log.firstSequence()
                                + " on, and no checkpoint among them: it can be back-tested, but not replayed"));
    }

    /** Before it has begun: the pipelines that will play the range. */
    List<Plan> plans() {
        return parts.stream().map(Part::plan).toList();
    }

    /** Before it has begun. */
    void onHits(RuleDiff.Side added) {
        hits = added;
        tracer = added.tracer();
    }

    /** The pipeline's state where it stands. */
    Optional<Playback> playback() {
        return Optional.ofNullable(playback);
    }

    /** The rows that no digest covers, because they came after the last one. */
    long uncheckedRows() {
        return uncheckedRows;
    }

    void advanceTo(long sequence, Playback.Watcher watcher) throws IOException {
        while (playedTo < sequence && (playedTo < partEnd || !parts.isEmpty())) {
            if (playedTo >= partEnd) {
                begin(parts.remove());
            }
            Playback current = Objects.requireNonNull(playback);
            playedTo = Math.min(sequence, verification == null ? partEnd : verification.nextStop());
            current.advanceTo(playedTo, watcher);
            uncheckedRows += verification == null ? 0 : verification.reached(playedTo, current);
        }
    }

    @Override
    public void close() throws IOException {
        try (Playback old = playback;
                ReplayVerifier unused = verification) {
            playback = null;
            verification = null;
        }
    }

    /** The one of the plans that plays a span. */
    static Plan planOf(VersionHistory.Span span, LogSnapshot log, List<Plan> plans, boolean isAlone, boolean verifies) {
        PipelineDescription recorded = span.version().pipeline();
        List<Plan> playable = plans.stream()
                .map(plan -> Playback.planOf(plan, recorded.maxRowBytes()))
                .toList();
        for (Plan plan : playable) {
            if (PipelineCodec.describe(plan).fingerprint().equals(recorded.fingerprint())) {
                return plan;
            }
        }
        String stretch = "sequences " + span.from() + " to "
                + Math.min(span.to(), log.end().sequence()) + " were processed by version "
                + span.version().number() + (recorded.label().isEmpty() ? "" : " (" + recorded.label() + ")");
        if (span.version().isOfEarlierRelease()
                && plans.stream()
                        .anyMatch(plan -> !StateCompatibility.miscounted(
                                        StateCompatibility.ofState(recorded, PipelineCodec.describe(plan))
                                                .keySet(),
                                        plan)
                                .isEmpty())) {
            throw JournalErrors.refusal(
                    stretch + ". An earlier release computed them, and counted every update of a running result,"
                            + " where now each replaces its key's last",
                    JobRemedies.BACK_TEST.advise("get the corrected results with"),
                    Remedy.of("leave those sequences out of the range"),
                    Remedy.of("replay a copy from before the upgrade with that release"));
        }
        if (!recorded.files().isEmpty()
                && plans.stream()
                        .noneMatch(plan -> PipelineCodec.describe(plan).files().equals(recorded.files()))) {
            throw JournalErrors.refusal(
                    stretch + ", which looked values up in other files: give the pipeline the journal's copies, "
                            + ReferenceCopies.listed(log.folder().path(), recorded) + ", or back-test it");
        }
        if (!isAlone || plans.size() != 1) {
            throw JournalErrors.refusal(stretch
                    + ", which is none of the pipelines given: give it too, or leave those sequences out of the range");
        }
        PipelineDescription given = PipelineCodec.describe(plans.get(0));
        Map<String, String> conflicts = StateCompatibility.ofState(recorded, given);
        recorded.inputs().stream()
                .filter(input -> given.input(input.name()).isEmpty())
                .forEach(input -> conflicts.put(input.name(), "input '" + input.name() + "' is gone"));
        recorded.sinks().stream()
                .filter(sink -> verifies
                        && given.sinks().stream().noneMatch(own -> own.name().equals(sink.name())))
                .forEach(sink -> conflicts.put(sink.name(), "sink '" + sink.name() + "' is gone"));
        if (!conflicts.isEmpty()) {
            throw JournalErrors.refusal(stretch + ", from which this pipeline differs: "
                    + String.join("; ", conflicts.values()) + ". Give the recorded pipeline, or back-test this one");
        }
        JournalErrors.warn(stretch + ", whose code differs from this pipeline's: its outputs may differ too");
        return playable.get(0);
    }

    /** Opens the nearest one from which a span can be played to a sequence; null for the start of the journal. */
    static @Nullable Checkpoint checkpointBefore(
            VersionHistory history, LogSnapshot log, VersionHistory.Span span, long first) throws IOException {
        if (span.version().lacksOwnBase()) {
            throw JournalErrors.refusal(
                    "the update at sequence " + (span.from() - 1) + " has yet to write its checkpoint",
                    Remedy.of("try again once it has or, if the job has died, start the new version once"));
        }
        List<JournalFolder.CheckpointName> names = history.checkpointsOf(span);
        Checkpoint from = Checkpoint.firstSound(
                history.folder(),
                names.stream().filter(name -> name.sequence() < first).toList(),
                new HashSet<>());
        // In the place of a void base, the span's pipeline computes its state from the first entry.
        boolean needsBase = span.version().base() != null && !history.hasVoidBase(span);
        if (from == null && (needsBase || log.firstSequence() > 1)) {
            throw JournalErrors.refusal(
                    "no sound checkpoint in " + history.folder().path() + " lies before sequence " + first
                            + ", and the entries that lead up to it are gone or another pipeline's: start after a later checkpoint, as 'millrace journal info' lists them");
        }
        return from;
    }

    private void begin(Part part) throws IOException {
        close();
        long first = Math.max(range.first(), part.span.from());
        partEnd = Math.min(range.last(), part.span.to());
        ReplayVerifier checks = verifies ? new ReplayVerifier(history, log, part.span, partEnd) : null;
        verification = checks;
        if (tracer != null) {
            tracer.beginVersion(part.span.version().number());
        }
        try (Checkpoint from = checkpointBefore(history, log, part.span, first)) {
            playback = new Playback(
                    part.plan,
                    history,
                    log,
                    new Playback.Start(from, part.span.droppedFrom(from), false),
                    tracer == null ? StepObserver.NONE : tracer,
                    checks == null ? listener : checks.counting(listener));
            playback.obey(part.span.version(), RecordedDecisions.Use.OUTPUTS);
            playback.runner.entryContext().repeatRecordedRun();
            playback.showFrom(first);
            if (tracer != null) {
                tracer.follow(playback.runner);
            }
            if (hits != null) {
                playback.onHits(hits);
            }
            if (checks != null) {
                checks.watch(playback, from, first);
            }
        }
    }
}
