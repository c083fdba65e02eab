package io.millrace.engine.internal.durable.match;

import io.millrace.engine.internal.durable.format.Lineage;
import io.millrace.engine.internal.durable.format.SavedLag;
import io.millrace.engine.internal.durable.format.StepIdentity;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.input.JobInput;
import io.millrace.engine.internal.plan.JournalSettings;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.runner.SavedState;
import io.millrace.engine.internal.runner.StepRestorer;
import io.millrace.engine.internal.time.InputWatermark;
import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.engine.tooling.PipelineDescription.Step;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.aggregate.AggregateSpec;
import io.millrace.operators.internal.aggregate.SavedGrouping;
import io.millrace.operators.internal.spec.GroupingSpec;
import io.millrace.operators.internal.spec.OperatorSpec;
import io.millrace.operators.internal.spec.RunningSpec;
import io.millrace.operators.internal.spec.TumblingSpec;
import io.millrace.row.MaskKey;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.LongUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What becomes of the last pipeline's state in a new one, if nothing is computed again. One thread owns it. */
public final class StateMatch {
    final DescribedPipeline old;
    final DescribedPipeline now;
    final StepMatcher steps;
    private final boolean isSame;
    private final String maskKeyCheck;
    private final Map<String, Lineage.Commit> commits;
    private final List<String> staleSinks;
    private final boolean hasStaleSteps;
    private final List<Node> nodes;
    private final Map<String, String> portNames;

    /** Why the rows that an old step keeps don't fit its partner. */
    private final Map<Step, String> clashes = new HashMap<>();

    /** By the new names of the steps whose aggregates or lags have changed. */
    private final Map<String, AggregateChange> aggregateChanges = new LinkedHashMap<>();

    @SuppressWarnings("ReferenceEquality") // An unchanged pipeline is described once.
    public StateMatch(VersionHistory history, Plan plan, JournalSettings.Fixes fixes) {
        this.nodes = plan.nodes();
        this.maskKeyCheck = plan.maskedField()
                .flatMap(field -> plan.maskKey().find())
                .map(MaskKey::checkValue)
                .orElse("");
        this.now = DescribedPipeline.of(plan);
        this.old = DescribedPipeline.lastOf(history, plan, now);
        this.isSame = old == now;
        // A rename that is still in a start script has been made already.
        this.portNames = isSame ? Map.of() : Renames.of(old, now, plan, fixes);
        this.steps = isSame
                ? new StepMatcher(now, fixes.withoutRenames())
                : new StepMatcher(old, now, nodes, portNames, fixes);
        steps.origins.forEach((to, from) -> {
            if (!from.signature().equals(to.signature())) {
                aggregateChanges.put(
                        to.name(),
                        AggregateChange.of(old.identityOf(from), now.identityOf(to))
                                .orElseThrow());
            }
        });
        this.commits = CommitMatch.of(this, history, nodes);
        TableEdits edits = new TableEdits(this, isSame ? List.of() : nodes);
        Map<String, String> stale = edits.clashes(fixes.renames());
        this.staleSinks = edits.staleSinks(fixes.renames());
        this.hasStaleSteps = !stale.isEmpty();
        refuse(stale);
    }

    /** For each sink that would no longer follow a table's changes, why. */
    public List<String> staleSinks() {
        return staleSinks;
    }

    public boolean isSame() {
        return isSame;
    }

    public PipelineDescription last() {
        return old.description();
    }

    public PipelineDescription own() {
        return now.description();
    }

    /** The new names of inputs, sinks and calling steps, by the old ones. */
    public Map<String, String> renames() {
        Map<String, String> names = new HashMap<>(portNames);
        steps.origins.forEach((to, from) -> {
            if (!from.name().equals(to.name())
                    && own().callers().stream().anyMatch(caller -> caller.name().equals(to.name()))) {
                names.put(from.name(), to.name());
            }
        });
        return names;
    }

    public Lineage lineage(boolean isMigrated) {
        return new Lineage(renames(), isMigrated, now.identities(), commits, maskKeyCheck);
    }

    /** The new pipeline's input for an old one. */
    public Optional<PipelineDescription.Input> inputFor(String oldName) {
        return portNames.containsValue(oldName) && !portNames.containsKey(oldName)
                ? Optional.empty()
                : own().input(portNames.getOrDefault(oldName, oldName));
    }

    /** Takes note, by the new steps' names, of stored rows that don't fit. Only built operators can tell. */
    public void refuse(Map<String, String> byNewName) {
        byNewName.forEach((name, clash) -> {
            Step to = own().step(name).orElseThrow();
            Step from = Objects.requireNonNull(steps.origins.remove(to));
            steps.successors.put(from, List.of(to));
            clashes.put(from, clash);
            aggregateChanges.remove(name);
        });
    }

    /** By the old name of each step or input whose state has no place, why. */
    public Map<String, String> conflicts() {
        Map<String, String> found = new LinkedHashMap<>();
        // A reorder buffer comes and goes with the step that it is for.
        boolean onlyBuffers = steps.successors.keySet().stream().allMatch(DescribedPipeline::isReorderBuffer);
        steps.successors.forEach((lost, successors) -> {
            if (onlyBuffers || !DescribedPipeline.isReorderBuffer(lost)) {
                found.put(lost.name(), ChangeText.ofConflict(this, lost, successors, clashes.get(lost)));
            }
        });
        found.putAll(retimedInputs());
        return found;
    }

    /** By their old names, how the time of inputs has changed. */
    public Map<String, String> retimedInputs() {
        Map<String, String> found = new LinkedHashMap<>();
        last().inputs()
                .forEach(input -> inputFor(input.name())
                        .flatMap(own -> ChangeText.ofTime(input, own))
                        .ifPresent(text -> found.put(input.name(), text)));
        return found;
    }

    /** The old steps that the user lets go, by their own names. */
    public Set<String> droppable() {
        return namesOf(old.statefulSteps().stream().filter(steps::isDroppable));
    }

    /** The new steps that may have taken an old one's place, without its state. */
    public Set<String> successorsOf(String oldName) {
        return namesOf(
                last().step(oldName).stream().flatMap(lost -> steps.successors.getOrDefault(lost, List.of()).stream()));
    }

    /** Whether an old step could be any of several new ones, so that only a rename can tell. */
    public boolean isAmbiguous(String oldName) {
        return last().step(oldName).filter(lost -> !clashes.containsKey(lost)).stream()
                .anyMatch(lost -> steps.successors.getOrDefault(lost, List.of()).stream()
                        .anyMatch(step -> steps.fits(lost, step)));
    }

    /** The old steps and inputs whose state has no place. */
    public Set<String> homeless() {
        Set<String> names = namesOf(steps.successors.keySet().stream());
        names.addAll(retimedInputs().keySet());
        return names;
    }

    public Set<String> statefulSteps() {
        return namesOf(now.statefulSteps().stream());
    }

    /** The old step whose state each new one gets, by their names. */
    public Map<String, String> origins() {
        Map<String, String> names = new HashMap<>();
        steps.origins.forEach((to, from) -> names.put(to.name(), from.name()));
        return names;
    }

    /** By the name of each reorder buffer that is not new, those of the old ones whose place it takes. */
    public Map<String, Set<String>> earlierBuffers() {
        Map<String, Set<String>> earlier = new HashMap<>();
        BiConsumer<Step, Step> add = (to, from) -> {
            if (DescribedPipeline.isReorderBuffer(to)) {
                earlier.computeIfAbsent(to.name(), name -> new HashSet<>()).add(from.name());
            }
        };
        steps.origins.forEach(add);
        steps.successors.forEach((lost, successors) -> successors.forEach(step -> add.accept(step, lost)));
        return earlier;
    }

    /** Whether a step with no origin is in a branch of its own beside all the old ones, so that none of its rows has been written. */
    boolean isOfNewBranch(Step step) {
        return steps.keepsAllBranches()
                && own().steps().stream()
                        .filter(DescribedPipeline::isUnion)
                        .noneMatch(union -> now.after(union.name()).contains(step.name()));
    }

    /** The reorder buffers that are put into an old branch, which has written its rows at once. */
    public Set<String> insertedBuffers() {
        Set<String> earlier = earlierBuffers().keySet();
        return namesOf(now.statefulSteps().stream()
                .filter(step -> DescribedPipeline.isReorderBuffer(step)
                        && !earlier.contains(step.name())
                        && !isOfNewBranch(step)));
    }

    /** The new steps that get no state. */
    public Set<String> emptySteps() {
        return namesOf(now.statefulSteps().stream().filter(step -> !steps.origins.containsKey(step)));
    }

    /** The new steps whose state might be another if this pipeline had always run. For an unchanged pipeline, that is taken of all. */
    public Set<String> doubtfulSteps() {
        boolean hasOtherCode = isSame
                || !last().functions().equals(own().functions())
                || !last().files().equals(own().files())
                || !last().label().equals(own().label());
        return namesOf(now.statefulSteps().stream()
                .filter(step -> hasOtherCode
                        || !steps.origins.containsKey(step)
                        || !steps.sameComputation(steps.origins.get(step), step)));
    }

    /** How the aggregates or lags of one of the {@link #gainingSteps} have changed. */
    public AggregateChange changeOf(String step) {
        return Objects.requireNonNull(aggregateChanges.get(step));
    }

    Optional<AggregateChange> changeOf(Step step) {
        return Optional.ofNullable(aggregateChanges.get(step.name()));
    }

    /** The new steps with an aggregate that their saved state doesn't answer. */
    public Set<String> gainingSteps() {
        return aggregateChanges.entrySet().stream()
                .filter(change -> !change.getValue().added().isEmpty())
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }

    /** Whether loading each step's state by its name gives this match, so that the old checkpoint serves as it is. */
    public boolean isInPlace() {
        return portNames.isEmpty()
                && !hasStaleSteps
                && steps.origins.entrySet().stream().allMatch(pair -> isNamesake(pair.getValue(), pair.getKey()))
                && steps.successors.keySet().stream()
                        .noneMatch(lost -> !clashes.containsKey(lost)
                                && now.statefulSteps().stream().anyMatch(step -> isNamesake(lost, step)))
                && steps.keepsUnionsInPlace();
    }

    /** The last pipeline's saved state, as the new one loads it. */
    public SavedState carry(SavedState saved) {
        Map<String, String> names = new HashMap<>(portNames);
        Map<String, SavedState.Change> changes = new HashMap<>();
        steps.origins.forEach((to, from) -> {
            names.put(from.name(), to.name());
            changeOf(to).ifPresent(change -> changes.put(from.name(), change.saved()));
        });
        Set<String> lost = new HashSet<>(saved.steps().keySet());
        lost.removeAll(names.keySet());
        lost.addAll(retimedInputs().keySet());
        return saved.without(lost).moved(names, changes);
    }

    /** By the name of each new window, how far its time may go in a rebuild: to the last window end that the old step had closed. */
    public Map<String, LongUnaryOperator> holds() {
        Map<String, LongUnaryOperator> holds = new HashMap<>();
        handovers()
                .forEach(handover -> holds.merge(
                        handover.step().name(),
                        handover.limit(),
                        (one, other) -> timeNs -> Math.min(one.applyAsLong(timeNs), other.applyAsLong(timeNs))));
        return holds;
    }

    /**
     * The same, for a rebuild up to a checkpoint. No step goes past the start of an old session that was open there. Under another bound on
     * disorder, none goes past the old watermark.
     *
     * @param watermarksNs by the inputs whose watermarks the new bound would take further, where they stood
     */
    public Map<String, LongUnaryOperator> holds(SavedState last, Map<String, Long> watermarksNs) throws IOException {
        Map<String, LongUnaryOperator> holds = holds();
        BiConsumer<Step, Long> cap = (step, limitNs) -> holds.put(
                step.name(),
                holds.getOrDefault(step.name(), LongUnaryOperator.identity())
                        .andThen(timeNs -> Math.min(timeNs, limitNs)));
        for (WindowHandover handover : handovers()) {
            SavedGrouping grouping = handover.from().grouping();
            if (handover.from().waits() == StepIdentity.Wait.SESSION && grouping != null) {
                cap.accept(
                        handover.step(),
                        StepRestorer.firstSessionStartNs(last, handover.lost().name(), grouping.toGrouping()));
            }
        }

        Map<String, Set<String>> roots = now.roots(Map.of());
        for (Step step : now.statefulSteps()) {
            if (now.identityOf(step).waits() != StepIdentity.Wait.NOTHING || DescribedPipeline.isReorderBuffer(step)) {
                roots.getOrDefault(step.name(), Set.of()).stream()
                        .filter(watermarksNs::containsKey)
                        .map(watermarksNs::get)
                        .min(Comparator.naturalOrder())
                        .ifPresent(limitNs -> cap.accept(step, limitNs));
            }
        }
        return holds;
    }

    /** Whether {@link #holds()} is all that a rebuild needs, so that a running job can be held too. */
    public boolean holdsByTimeAlone() {
        return handovers().stream().allMatch(handover -> handover.from().waits() == StepIdentity.Wait.GRID);
    }

    /** By their new names, where the inputs stood whose time is read as before. */
    public Map<String, InputWatermark.Saved> oldTimes(SavedState last) {
        Map<String, InputWatermark.Saved> times = new HashMap<>();
        for (PipelineDescription.Input input : last().inputs()) {
            InputWatermark.Saved saved = JobInput.timesIn(last.fields(), input.name());
            inputFor(input.name())
                    .filter(own -> !own.timeField().isEmpty()
                            && ChangeText.ofTime(input, own).isEmpty())
                    .filter(own -> saved.watermarkNs() != Operator.NO_TIME)
                    .ifPresent(own -> times.put(own.name(), saved));
        }
        return times;
    }

    /** Whether a step keeps its state, and nothing before it gives its results at other times than it did. */
    public boolean keepsPace(String step) {
        return !emptySteps().contains(step)
                && now.statefulSteps().stream()
                        .filter(other -> now.after(other.name()).contains(step))
                        .allMatch(steps.origins::containsKey);
    }

    /** Whether an added aggregate can be put beside a step's saved ones, which takes groups that are the same whatever rows they have had. */
    public boolean takesAggregatesApart(String step) {
        OperatorSpec spec = StepWork.specOf(nodeOf(step));
        return spec instanceof RunningSpec || spec instanceof TumblingSpec;
    }

    /** Whether a step that keeps its state gets the rows that the old one would, as far as the pipelines tell. */
    public boolean getsSameRows(String step) {
        Step to = own().step(step).orElseThrow();
        return steps.sameRows(Objects.requireNonNull(steps.origins.get(to)), to);
    }

    /** Whether an aggregate or a lag that a SQL step gains is made of this field of one of its inputs. */
    public boolean gainsFrom(String step, String input, String field) {
        Node node = nodeOf(step);
        OperatorSpec spec = StepWork.specOf(node);
        List<String> results = spec instanceof GroupingSpec own
                ? own.grouping().aggregates().stream().map(AggregateSpec::name).toList()
                : now.identityOf(own().step(step).orElseThrow()).lags().stream()
                        .map(SavedLag::name)
                        .toList();
        FieldLineage lineage = new FieldLineage();
        return node.roots().stream().anyMatch(root -> root.name().equals(input))
                && IntStream.range(0, results.size())
                        .filter(i -> !changeOf(step).carried().contains(i))
                        .anyMatch(i -> lineage.sourcesOf(node, results.get(i)).contains(field));
    }

    private Node nodeOf(String step) {
        return nodes.stream()
                .filter(node -> node.name().equals(step))
                .findFirst()
                .orElseThrow();
    }

    /** Those that a rebuild holds back. */
    List<WindowHandover> handovers() {
        return takeovers().stream().filter(WindowHandover::canHold).toList();
    }

    /** Each new step that, once rebuilt, would not give its results just when the old one would have. */
    List<WindowHandover> takeovers() {
        List<WindowHandover> all = new ArrayList<>();
        BiConsumer<Step, Step> add =
                (from, to) -> all.add(new WindowHandover(from, old.identityOf(from), to, now.identityOf(to)));
        steps.successors.forEach((lost, successors) -> successors.forEach(step -> add.accept(lost, step)));
        steps.origins.forEach((to, from) -> {
            if (!steps.sameFeed(from, to)) {
                add.accept(from, to);
            }
        });
        all.removeIf(handover -> handover.isInStep()
                || (steps.sameFeed(handover.lost(), handover.step())
                        && handover.from().outline().equals(handover.to().outline())));
        return all;
    }

    private static boolean isNamesake(Step from, Step to) {
        return from.name().equals(to.name()) && from.signature().equals(to.signature());
    }

    private static Set<String> namesOf(Stream<Step> all) {
        return all.map(Step::name).collect(Collectors.toCollection(LinkedHashSet::new));
    }
}
