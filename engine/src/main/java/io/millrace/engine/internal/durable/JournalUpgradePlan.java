package io.millrace.engine.internal.durable;

import io.millrace.engine.JournalOptions;
import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.context.StageOutputs;
import io.millrace.engine.internal.durable.format.Checkpoint;
import io.millrace.engine.internal.durable.format.JournalErrors;
import io.millrace.engine.internal.durable.format.PipelineVersion;
import io.millrace.engine.internal.durable.format.ReferenceCopies;
import io.millrace.engine.internal.durable.format.SequenceRanges;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.engine.internal.durable.match.NewSteps;
import io.millrace.engine.internal.durable.match.RebuildPlan;
import io.millrace.engine.internal.durable.match.StateMatch;
import io.millrace.engine.internal.durable.restore.MaskedJournal;
import io.millrace.engine.internal.durable.restore.Playback;
import io.millrace.engine.internal.durable.restore.StateCompatibility;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.lifecycle.JobRemedies;
import io.millrace.engine.internal.plan.JournalSettings;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.runner.SavedState;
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
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The only implementation of {@link UpgradePlan}. It also makes a start's own decisions: whether to refuse, and whether to begin a new span. */
public final class JournalUpgradePlan implements UpgradePlan {
    private final VersionHistory history;
    private final BackfillForecast forecast;
    private final JournalSettings.Fixes fixes;
    private final StateMatch match;
    private final Optional<Diagnostic> maskObstacle;

    /** The history with the new pipeline's version at its end, so that it knows the new names. */
    private final VersionHistory ahead;

    /** The one that the start goes on from; null if none is sound. */
    private final JournalFolder.@Nullable CheckpointName checkpoint;

    /** The steps whose state in that checkpoint an earlier start has let go. */
    private final Set<String> droppedBefore;

    private final boolean isWhole;

    /** The sinks' positions at the checkpoint, by their new names. */
    private final Map<String, byte[]> positions;

    /** What a rebuild would compute; planned only if one is asked for, there is a conflict, or a step gains an aggregate. */
    private final RebuildPlan rebuild;

    private final NewSteps newSteps;

    /** What computing the new steps and the added aggregates would, where nothing else is rebuilt. */
    private final RebuildPlan backfill;

    /** That of the log's end or, until a start has found that, of the checkpoint. */
    private long lastSequence;

    private Optional<Diagnostic> refusedLoss = Optional.empty();

    private JournalUpgradePlan(
            VersionHistory history,
            Plan plan,
            JournalSettings.Fixes fixes,
            @Nullable Checkpoint last,
            boolean isPreview)
            throws IOException {
        this.history = history;
        this.forecast = new BackfillForecast(this, plan);
        this.fixes = fixes;
        this.match = new StateMatch(history, plan, fixes);
        this.maskObstacle = MaskedJournal.obstacle(history, plan, match::inputFor);
        this.checkpoint = last == null ? null : last.name();
        this.droppedBefore =
                history.lastSpan().map(span -> span.droppedFrom(last)).orElse(Set.of());
        this.isWhole = history.versions().isEmpty() || history.isWhole();
        this.lastSequence = checkpointSequence();
        // A start of the same pipeline meets any clash as it restores, and need not be built twice.
        if (last != null && (isPreview || !isSame()) && unreadable().isEmpty()) {
            findClashes(plan, last);
        }
        this.ahead = history.with(version(Long.MAX_VALUE, List.of()));
        this.positions = ahead.positionsAt(last);
        Set<String> gaining = match.gainingSteps();
        boolean mayRebuild = fixes.rebuilds() || !match.conflicts().isEmpty() || !gaining.isEmpty();
        if (!mayRebuild || isWhole) {
            this.rebuild = mayRebuild ? new RebuildPlan(null, match.statefulSteps()) : RebuildPlan.NOTHING;
        } else {
            this.rebuild = last == null
                    ? RebuildPlan.NOTHING
                    : RebuildPlan.of(ahead, plan, match, last, match.doubtfulSteps());
        }

        boolean hasNewSteps = !match.emptySteps().isEmpty();
        this.newSteps = new NewSteps(
                match,
                plan.nodes(),
                fixes.droppable(),
                hasNewSteps ? forecast.unrecordedInputs() : Set.of(),
                hasNewSteps && lacksReplies());
        Set<String> wanted = new HashSet<>(gaining);
        wanted.addAll(newSteps.computable());
        if (wanted.isEmpty() || fixes.rebuilds() || lacksReplies()) {
            this.backfill = RebuildPlan.NOTHING;
        } else {
            this.backfill =
                    last == null ? new RebuildPlan(null, wanted) : RebuildPlan.of(ahead, plan, match, last, wanted);
        }
    }

    /** See {@link UpgradePlan#of}. */
    public static JournalUpgradePlan preview(
            Path journal, Graph graph, Set<String> dropped, Map<String, String> renames) {
        Plan plan = Playback.planOf(graph);
        JournalSettings.Fixes fixes =
                new JournalSettings.Fixes(Set.of(), Set.of(), Set.copyOf(dropped), Set.of(), Map.copyOf(renames));
        return JournalErrors.wording(() -> {
            if (!JournalFolder.isJournal(journal)) {
                return new JournalUpgradePlan(
                        new VersionHistory(new JournalFolder(journal, 0), List.of()), plan, fixes, null, true);
            }
            JournalFolder folder = JournalFolder.open(journal);
            LogSnapshot log = LogSnapshot.of(folder);
            VersionHistory history = VersionHistory.read(folder);
            try (Checkpoint last = history.lastCheckpoint(new HashSet<>())) {
                return new JournalUpgradePlan(history, plan, fixes, last, true)
                        .endingAt(log.end().sequence());
            }
        });
    }

    /** Plans a start, and throws what can be refused before the log's tail is read. */
    static JournalUpgradePlan ofStart(
            VersionHistory history,
            Plan plan,
            JournalSettings.Fixes fixes,
            @Nullable Checkpoint checkpoint,
            boolean skipsAnew)
            throws IOException {
        JournalUpgradePlan upgrade = new JournalUpgradePlan(history, plan, fixes, checkpoint, false);
        UpgradeRefusals refusals = new UpgradeRefusals(upgrade);
        refusals.requireHistory(skipsAnew);
        upgrade.refusedLoss = refusals.requireFit(plan);
        return upgrade;
    }

    /** Only a built operator says what rows it keeps. */
    private void findClashes(Plan plan, Checkpoint last) {
        JobContext jobContext = JobContext.of(
                Playback.planOf(plan, plan.settings().maxRowBytes()), JobContext.Purpose.REPLAY, JobClock.system());
        try (StageRunner runner = new StageRunner(jobContext, StageOutputs.DISCARD)) {
            match.refuse(runner.clashesWith(carry(last)));
        } finally {
            jobContext.discard();
        }
    }

    /** Takes the log's end, once that has been found. */
    JournalUpgradePlan endingAt(long sequence) {
        lastSequence = sequence;
        return this;
    }

    PipelineDescription own() {
        return match.own();
    }

    JournalSettings.Fixes fixes() {
        return fixes;
    }

    /** The state that a start would lose without consent. It has to refuse that before it restores anything. */
    Optional<Diagnostic> refusedLoss() {
        return refusedLoss;
    }

    VersionHistory history() {
        return history;
    }

    JournalFolder.@Nullable CheckpointName checkpoint() {
        return checkpoint;
    }

    /** Whether the journal has every entry. */
    boolean isWhole() {
        return isWhole;
    }

    Map<String, byte[]> positions() {
        return positions;
    }

    long lastSequence() {
        return lastSequence;
    }

    /** The steps that a rebuild would compute or, in none, those that are new or gain aggregates, and that the journal has the rows for. */
    Set<String> computedSteps(boolean rebuilds) {
        return (rebuilds ? rebuild : backfill).steps();
    }

    /** See {@link StateMatch#staleSinks}. */
    List<String> staleSinks() {
        return lastSequence == 0 ? List.of() : match.staleSinks();
    }

    NewSteps newSteps() {
        return newSteps;
    }

    BackfillForecast forecast() {
        return forecast;
    }

    boolean lacksReplies() {
        return Playback.missingReplies(ahead, own(), lastSequence).isPresent();
    }

    StateMatch match() {
        return match;
    }

    VersionHistory ahead() {
        return ahead;
    }

    /** The new pipeline's version, before it is known what it takes over from. */
    PipelineVersion version(long firstSequence, List<Long> skips) {
        return new PipelineVersion(
                history.versions().size() + 1,
                0,
                firstSequence,
                0,
                null,
                Set.of(),
                skips,
                own(),
                match.lineage(false),
                PipelineVersion.Openings.NONE,
                false,
                SequenceRanges.NONE);
    }

    /** What the start computes from the journal. */
    RebuildPlan rebuildPlan() {
        return fixes.rebuilds() ? rebuild : backfill;
    }

    /** Whether it takes nothing from a checkpoint. */
    boolean rebuildsAll() {
        return fixes.rebuilds() && isWhole;
    }

    /** Whether it needs a checkpoint of its own, since the last one's state is not in place. */
    boolean migrates() {
        return fixes.rebuilds() || !match.isInPlace() || !backfill.steps().isEmpty();
    }

    /** A checkpoint of the last pipeline, or the one that this took over from, as the new pipeline loads it. */
    SavedState carry(Checkpoint saved) {
        return match.carry(stateIn(saved));
    }

    /** The same, as the last pipeline loaded it. */
    SavedState stateIn(Checkpoint saved) {
        PipelineDescription writer = history.pipelineOf(saved);
        return saved.state(history.folder(), writer)
                .without(StateCompatibility.ofState(writer, match.last()).keySet());
    }

    @Override
    public boolean isSame() {
        return !history.versions().isEmpty() && match.isSame();
    }

    @Override
    public Optional<Diagnostic> unreadable() {
        Stream<Diagnostic> clashes = match.last().inputs().stream()
                .flatMap(old -> match
                        .inputFor(old.name())
                        .flatMap(input ->
                                StateCompatibility.clashOf("input '" + old.name() + "'", old.schema(), input.schema()))
                        .stream());
        Stream<Diagnostic> lost = match.last().inputs().stream()
                .filter(old -> match.inputFor(old.name()).isEmpty()
                        && !fixes.allowsLoss()
                        && !fixes.droppable().contains(old.name()))
                .map(old -> Diagnostic.of(
                        Diagnostic.Code.JOURNAL_MISMATCH,
                        "the journal " + path() + " has an input '" + old.name() + "', which this pipeline lacks",
                        Remedy.of("keep that name"),
                        JobRemedies.RENAME.advise("give its new one with", old.name() + "=NEW"),
                        JobRemedies.DROP_STATE.advise("let the input go with", old.name())));
        return maskObstacle.or(() -> Stream.concat(clashes, lost).findFirst());
    }

    @Override
    public Map<String, String> conflicts() {
        Map<String, String> conflicts = checkpoint == null && !hasTail() ? new LinkedHashMap<>() : match.conflicts();
        // With a tail, the checkpoint that a stop writes will have their state again.
        conflicts.keySet().removeAll(hasTail() ? Set.of() : droppedBefore);
        conflicts.keySet().removeAll(fixes.droppable());
        conflicts.keySet().removeAll(match.droppable());
        return conflicts;
    }

    @Override
    public List<InputField> unrecorded() {
        return own().inputs().stream()
                .flatMap(input -> input.schema().fields().stream()
                        .filter(field -> ahead.schemasOf(input.name()).stream()
                                .anyMatch(schema -> schema.flatMap(old -> old.find(field.name()))
                                        .isEmpty()))
                        .map(field -> new InputField(StepId.of(input.name()), field.name())))
                .toList();
    }

    @Override
    public Map<String, String> origins() {
        return match.origins();
    }

    @Override
    public boolean hasTail() {
        return lastSequence > checkpointSequence();
    }

    @Override
    public Decision decide(Predicate<InputField> isNeeded) {
        return new UpgradeReport(this).decide(isNeeded);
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
        boolean rebuilds =
                !conflicts().isEmpty() || (unrecorded().isEmpty() && new UpgradeReport(this).rebuildsForAggregates());
        return rebuilds ? fixed.rebuild() : !isSame() && hasTail() ? fixed.recomputeTail() : fixed;
    }

    /** Throws if another pipeline processed the tail, unless the user lets this one compute its outputs again. */
    void requireOwnTail() {
        if (!isSame() && hasTail() && !recomputes() && refusedLoss.isEmpty()) {
            throw JournalErrors.refusal(
                    "the job in " + path() + " did not stop cleanly, and its entries " + (checkpointSequence() + 1)
                            + " to " + lastSequence
                            + " were processed by another version of the pipeline" + otherFiles(),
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

    /** The steps and inputs whose state the start lets go. It has refused if any lacked consent. */
    Set<String> dropped() {
        Set<String> names = new HashSet<>(match.homeless());
        names.removeIf(name -> fixes.rebuilds() && canRebuild(name));
        return names;
    }

    /** Those, and the ones that an earlier start let go. */
    Set<String> droppable() {
        Set<String> names = new HashSet<>(dropped());
        names.addAll(droppedBefore);
        names.addAll(fixes.droppable());
        if (fixes.allowsLoss()) {
            match.last().steps().forEach(step -> names.add(step.name()));
        }
        return names;
    }

    /** Whether a rebuild computes all that takes the place of an old step or input. */
    boolean canRebuild(String name) {
        return isWhole
                || (match.last().step(name).isPresent() && rebuild.steps().containsAll(match.successorsOf(name)));
    }

    boolean recomputes() {
        return fixes.rebuilds() || fixes.recomputesTail();
    }

    long checkpointSequence() {
        return checkpoint == null ? 0 : checkpoint.sequence();
    }

    private String otherFiles() {
        return match.last().files().isEmpty()
                        || match.last().files().equals(match.own().files())
                ? ""
                : ", whose files to look values up in are kept as " + ReferenceCopies.listed(path(), match.last());
    }

    private Path path() {
        return history.folder().path();
    }
}
