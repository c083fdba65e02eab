package io.millrace.engine.internal.durable;

import io.millrace.engine.JournalException;
import io.millrace.engine.JournalOptions;
import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.context.StageOutputs;
import io.millrace.engine.internal.durable.format.Checkpoint;
import io.millrace.engine.internal.durable.format.JournalErrors;
import io.millrace.engine.internal.durable.format.PipelineCodec;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.engine.internal.durable.restore.CheckpointRestorer;
import io.millrace.engine.internal.durable.restore.Playback;
import io.millrace.engine.internal.durable.restore.StateCompatibility;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.lifecycle.JobRemedies;
import io.millrace.engine.internal.plan.JournalSettings;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.runner.StageRunner;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.engine.tooling.StepId;
import io.millrace.engine.tooling.UpgradePlan;
import io.millrace.journal.internal.JournalFolder;
import io.millrace.journal.internal.LogSnapshot;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.Remedy;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The only implementation of {@link UpgradePlan}. It also makes a start's own decisions: whether to refuse, and whether to begin a new span.
 *
 * @param checkpoint the one that the start goes on from; null if none is sound
 * @param savedConflicts between that checkpoint and the pipeline
 * @param droppedBefore the steps whose state in that checkpoint an earlier start has let go
 * @param lastSequence that of the log's end or, until a start has found that, of the checkpoint
 */
public record JournalUpgradePlan(
        VersionHistory history,
        PipelineDescription own,
        JournalSettings.Fixes fixes,
        JournalFolder.@Nullable CheckpointName checkpoint,
        Map<String, String> savedConflicts,
        Set<String> droppedBefore,
        boolean isWhole,
        long lastSequence)
        implements UpgradePlan {
    /** See {@link UpgradePlan#of}. */
    public static UpgradePlan preview(Path journal, Graph graph, Set<String> dropped, Map<String, String> renames) {
        Plan plan = Playback.planOf(graph);
        PipelineDescription own = PipelineCodec.describe(plan);
        JournalSettings.Fixes fixes =
                new JournalSettings.Fixes(Set.of(), Set.of(), Set.copyOf(dropped), Set.of(), Map.copyOf(renames));
        if (!JournalFolder.isJournal(journal)) {
            VersionHistory none = new VersionHistory(new JournalFolder(journal, 0), List.of());
            return new JournalUpgradePlan(none, own, fixes, null, Map.of(), Set.of(), true, 0);
        }
        return JournalErrors.wording(() -> {
            JournalFolder folder = JournalFolder.open(journal);
            LogSnapshot log = LogSnapshot.of(folder);
            VersionHistory history = VersionHistory.read(folder);
            try (Checkpoint last = history.lastCheckpoint(new HashSet<>())) {
                Map<String, String> conflicts = last == null ? Map.of() : conflictsOfBuilt(plan, own, history, last);
                return of(history, own, fixes, last, conflicts)
                        .endingAt(log.end().sequence());
            }
        });
    }

    /** Plans a start, and throws what can be refused before the log's tail is read. The built job finds the clashes in stored rows. */
    static JournalUpgradePlan ofStart(
            VersionHistory history,
            Plan plan,
            JournalSettings.Fixes fixes,
            @Nullable Checkpoint checkpoint,
            boolean skipsAnew)
            throws IOException {
        PipelineDescription own = PipelineCodec.describe(plan);
        Map<String, String> conflicts = checkpoint == null || fixes.rebuilds()
                ? Map.of()
                : StateCompatibility.ofState(history.pipelineOf(checkpoint), own);
        JournalUpgradePlan upgrade = of(history, own, fixes, checkpoint, conflicts);
        upgrade.requireHistory(skipsAnew);
        upgrade.requireFit(plan);
        return upgrade;
    }

    private static JournalUpgradePlan of(
            VersionHistory history,
            PipelineDescription own,
            JournalSettings.Fixes fixes,
            @Nullable Checkpoint checkpoint,
            Map<String, String> conflicts)
            throws IOException {
        return new JournalUpgradePlan(
                history,
                own,
                fixes,
                checkpoint == null ? null : checkpoint.name(),
                conflicts,
                history.lastSpan().map(span -> span.droppedFrom(checkpoint)).orElse(Set.of()),
                history.isWhole(),
                Checkpoint.placeOf(checkpoint).sequence());
    }

    /** Only a built operator says what rows it keeps. */
    private static Map<String, String> conflictsOfBuilt(
            Plan plan, PipelineDescription own, VersionHistory history, Checkpoint checkpoint) {
        JobContext jobContext = JobContext.of(plan, JobContext.Purpose.REPLAY, JobClock.system());
        PipelineDescription writer = history.pipelineOf(checkpoint);
        try (StageRunner runner = new StageRunner(jobContext, StageOutputs.DISCARD)) {
            return new CheckpointRestorer(checkpoint.state(history.folder(), writer), writer, own, runner).conflicts();
        } finally {
            jobContext.discard();
        }
    }

    JournalUpgradePlan endingAt(long sequence) {
        return new JournalUpgradePlan(
                history, own, fixes, checkpoint, savedConflicts, droppedBefore, isWhole, sequence);
    }

    @Override
    public boolean isSame() {
        return history.lastPipeline().map(PipelineDescription::fingerprint).equals(Optional.of(own.fingerprint()));
    }

    @Override
    public Optional<Diagnostic> unreadable() {
        Stream<Diagnostic> clashes = last().inputs().stream()
                .flatMap(old -> own
                        .input(old.name())
                        .flatMap(input ->
                                StateCompatibility.clashOf("input '" + old.name() + "'", old.schema(), input.schema()))
                        .stream());
        Stream<Diagnostic> lost = last().inputs().stream()
                .filter(old ->
                        own.input(old.name()).isEmpty() && !fixes.droppable().contains(old.name()))
                .map(old -> Diagnostic.of(
                        Diagnostic.Code.JOURNAL_MISMATCH,
                        "the journal " + path() + " has an input '" + old.name() + "', which this pipeline lacks",
                        Remedy.of("keep that name"),
                        JobRemedies.DROP_STATE.advise("let the input go with", old.name())));
        return Stream.concat(clashes, lost).findFirst();
    }

    @Override
    public Map<String, String> conflicts() {
        Map<String, String> conflicts = new LinkedHashMap<>(savedConflicts);
        conflicts.keySet().removeAll(droppedBefore);
        if (hasTail()) {
            // The checkpoint that a stop writes will be the last pipeline's.
            conflicts.putAll(StateCompatibility.ofState(last(), own));
        }
        conflicts.keySet().removeAll(fixes.droppable());
        return conflicts;
    }

    @Override
    public List<StepId> emptySteps() {
        return emptyAfter(last(), Set.of());
    }

    @Override
    public List<InputField> unrecorded() {
        return own.inputs().stream()
                .flatMap(input -> input.schema().fields().stream()
                        .filter(field -> history.versions().stream()
                                .anyMatch(version -> version.pipeline()
                                        .input(input.name())
                                        .flatMap(old -> old.schema().find(field.name()))
                                        .isEmpty()))
                        .map(field -> new InputField(StepId.of(input.name()), field.name())))
                .toList();
    }

    @Override
    public List<String> reshapedSinks() {
        return own.sinks().stream()
                .filter(sink -> last().sinks().stream()
                        .anyMatch(old ->
                                old.name().equals(sink.name()) && !old.schema().equals(sink.schema())))
                .map(PipelineDescription.Port::name)
                .toList();
    }

    @Override
    public boolean hasTail() {
        return lastSequence > checkpointSequence();
    }

    @Override
    public Decision decide(Predicate<InputField> isNeeded) {
        List<StepId> shifted = emptySteps().stream()
                .filter(step -> !step.isOfTableLoad() && step.isNumbered())
                .toList();
        Optional<InputField> lacking = unrecorded().stream().filter(isNeeded).findFirst();
        List<String> dropped = new ArrayList<>(new TreeSet<>(fixes.droppable()));
        Outcome outcome;
        if (unreadable().isPresent()) {
            outcome = Outcome.DISCARDED;
        } else if (conflicts().isEmpty() && shifted.isEmpty()) {
            outcome = Outcome.KEPT;
        } else if (!isWhole && shifted.isEmpty()) {
            outcome = Outcome.PARTLY_KEPT;
            dropped.addAll(conflicts().keySet());
        } else {
            outcome = isWhole && lacking.isEmpty() ? Outcome.REBUILT : Outcome.DISCARDED;
        }
        List<String> notes = unreadable()
                .map(why -> List.of(why.message()))
                .orElse(List.copyOf(conflicts().values()));
        return new Decision(
                outcome,
                notes,
                outcome == Outcome.KEPT || outcome == Outcome.REBUILT ? List.of() : notes,
                List.copyOf(dropped));
    }

    @Override
    public JournalOptions applyTo(JournalOptions options) {
        JournalOptions fixed = options;
        for (String step : fixes.droppable()) {
            fixed = fixed.dropStateOf(step);
        }
        for (Map.Entry<String, String> rename : fixes.renames().entrySet()) {
            fixed = fixed.rename(rename.getKey(), rename.getValue());
        }
        return !conflicts().isEmpty() ? fixed.rebuild() : !isSame() && hasTail() ? fixed.recomputeTail() : fixed;
    }

    /** Throws if another pipeline processed the tail, unless the user lets this one compute its outputs again. */
    void requireOwnTail() {
        if (!isSame() && hasTail() && !recomputes()) {
            throw JournalErrors.refusal(
                    "the job in " + path() + " did not stop cleanly, and its entries " + (checkpointSequence() + 1)
                            + " to " + lastSequence
                            + " were processed by another version of the pipeline",
                    Remedy.of("start that version once more and stop it"),
                    JobRemedies.RECOMPUTE_TAIL.advise("let this one compute their outputs again with"),
                    JobRemedies.REBUILD.advise("compute all state again with"));
        }
    }

    /** Whether the outputs after the checkpoint are this start's, whatever was recorded of them. */
    boolean takesOver() {
        return !isSame() || fixes.rebuilds() || (fixes.recomputesTail() && hasTail());
    }

    /** Whether a start that has let go of this state begins a new span. */
    boolean beginsSpan(Set<String> dropped) {
        return takesOver() || !droppedBefore.containsAll(dropped);
    }

    /** The steps and inputs whose state the start may let go. */
    Set<String> droppable() {
        return Stream.concat(fixes.droppable().stream(), droppedBefore.stream()).collect(Collectors.toSet());
    }

    /** The steps that have state, and get none from what a pipeline saved. */
    List<StepId> emptyAfter(PipelineDescription saved, Set<String> dropped) {
        return own.steps().stream()
                .filter(step -> !step.signature().isEmpty())
                .map(PipelineDescription.Step::name)
                .filter(name -> dropped.contains(name)
                        || saved.step(name)
                                .filter(old -> !old.signature().isEmpty())
                                .isEmpty())
                .map(StepId::of)
                .toList();
    }

    private void requireHistory(boolean skipsAnew) throws IOException {
        Optional<VersionHistory.Span> based =
                history.lastSpan().filter(span -> span.version().base() != null);
        if (checkpoint == null && based.isPresent() && !recomputes()) {
            throw JournalErrors.refusal(
                    "no checkpoint in " + path() + " is sound, and the entries before sequence "
                            + based.get().from()
                            + " were another pipeline's",
                    Remedy.of("restore a checkpoint from a copy"),
                    JobRemedies.REBUILD.advise("compute all state and outputs afresh with"));
        }
        if ((checkpoint == null || fixes.rebuilds()) && !isWhole) {
            String problem = (fixes.rebuilds() ? "a rebuild needs" : "with no sound checkpoint, recovery needs")
                    + " every entry, and " + path() + " keeps them only from sequence "
                    + LogSnapshot.of(history.folder()).firstSequence() + " on";
            Remedy anew = Remedy.of("start with a new journal folder");
            if (fixes.rebuilds() && !skipsAnew) {
                throw JournalErrors.refusal(
                        problem,
                        Remedy.of("undo the change"),
                        JobRemedies.DROP_STATE.advise("let the old state go with", "NAME"),
                        anew);
            }
            throw JournalErrors.refusal(
                    problem,
                    Remedy.of(
                            fixes.rebuilds()
                                    ? "go on with the rows that it has had"
                                    : "restore a checkpoint from a copy"),
                    anew);
        }
    }

    private void requireFit(Plan plan) {
        unreadable().ifPresent(obstacle -> {
            throw new JournalException(obstacle, null);
        });
        Map<String, String> conflicts = conflicts();
        if (checkpoint == null || conflicts.isEmpty()) {
            return;
        }
        List<String> miscounted = StateCompatibility.miscounted(conflicts.keySet(), plan);
        if (miscounted.isEmpty() || !history.version(checkpoint.version()).isOfEarlierRelease()) {
            throw StateCompatibility.refusal(history.folder(), conflicts.values());
        }
        String problem = "the state of '" + String.join("' and '", miscounted) + "' in " + path()
                + " is an earlier release's, which counted every update of a running result, where now each replaces its key's last";
        if (isWhole) {
            throw JournalErrors.refusal(
                    problem, JobRemedies.REBUILD.advise("compute the right state from the journal with"));
        }
        throw JournalErrors.refusal(
                problem
                        + ". The journal no longer has every entry to compute the right state from, and without the old a key counts only from its next row on",
                miscounted.size() == 1
                        ? JobRemedies.DROP_STATE.advise("let it go with", miscounted.get(0))
                        : JobRemedies.DROP_STATE.advise("let each go with", "NAME"));
    }

    /** The pipeline that ran last. Where none has, this one stands in, so that nothing differs. */
    private PipelineDescription last() {
        return history.lastPipeline().orElse(own);
    }

    private boolean recomputes() {
        return fixes.rebuilds() || fixes.recomputesTail();
    }

    private long checkpointSequence() {
        return checkpoint == null ? 0 : checkpoint.sequence();
    }

    private Path path() {
        return history.folder().path();
    }
}
