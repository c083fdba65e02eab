package io.millrace.engine.internal.durable.match;

import io.millrace.engine.internal.durable.format.StepIdentity;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.plan.JournalSettings;
import io.millrace.engine.tooling.PipelineDescription.Step;
import io.millrace.row.Field;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Pairs the stateful steps of two pipelines. The surest evidence goes first, and a step that has no sure partner gets none:
 *
 * <ol>
 *   <li>a rename, or a name that the user gave the step;
 *   <li>the whole computation, filters included;
 *   <li>the name of its view or node, and its shape, so that an edited filter keeps its state;
 *   <li>being the only one left of its shape.
 * </ol>
 */
final class StepMatcher {
    /** The old step of each new one that has one. */
    final Map<Step, Step> origins = new LinkedHashMap<>();

    /** For each old step with no partner, the new ones with none that may have taken its place. */
    final Map<Step, List<Step>> successors = new LinkedHashMap<>();

    private final DescribedPipeline old;
    private final DescribedPipeline now;
    private final JournalSettings.Fixes fixes;
    private final UnionBranches branches;
    private final Map<String, String> before = new HashMap<>();
    private final Map<String, String> after = new HashMap<>();
    private final Map<String, String> oldSelections = new HashMap<>();
    private final Map<String, String> newSelections = new HashMap<>();
    private final Map<String, Set<String>> oldRoots = new HashMap<>();
    private final Map<String, Set<String>> newRoots = new HashMap<>();
    private final Map<String, Set<String>> oldLandmarks = new HashMap<>();
    private final Map<String, Set<String>> newLandmarks = new HashMap<>();

    /** By each new step's name, the fields that it needs in the rows that it holds, since NULL would be wrong there. */
    private final Map<String, Set<String>> heldFields = new HashMap<>();

    private final List<Step> olds = new ArrayList<>();
    private final List<Step> news = new ArrayList<>();

    /** For an unchanged pipeline, where each step is its own partner and there is nothing to compare. */
    StepMatcher(DescribedPipeline same, JournalSettings.Fixes fixes) {
        this.old = same;
        this.now = same;
        this.fixes = fixes;
        this.branches = new UnionBranches(Map.of(), Map.of());
        same.statefulSteps().forEach(step -> origins.put(step, step));
    }

    /** @param nodes the new pipeline's */
    StepMatcher(
            DescribedPipeline old,
            DescribedPipeline now,
            List<Node> nodes,
            Map<String, String> inputNames,
            JournalSettings.Fixes fixes) {
        this.old = old;
        this.now = now;
        this.fixes = fixes;
        before.putAll(old.computations(inputNames, old.knowsMeanings()));
        after.putAll(now.computations(Map.of(), old.knowsMeanings()));
        oldSelections.putAll(old.selections(inputNames, old.knowsMeanings()));
        newSelections.putAll(now.selections(Map.of(), old.knowsMeanings()));
        oldRoots.putAll(old.roots(inputNames));
        newRoots.putAll(now.roots(Map.of()));
        oldLandmarks.putAll(old.landmarks(inputNames, old.knowsMeanings()));
        newLandmarks.putAll(now.landmarks(Map.of(), old.knowsMeanings()));
        this.branches = new UnionBranches(
                UnionBranches.sidesOf(old, oldSelections, oldRoots, oldLandmarks),
                UnionBranches.sidesOf(now, newSelections, newRoots, newLandmarks));
        Set<String> oldFields = old.description().inputs().stream()
                .flatMap(input -> input.schema().fields().stream())
                .map(Field::name)
                .collect(Collectors.toSet());
        FieldLineage lineage = new FieldLineage();
        nodes.forEach(node -> heldFields.put(node.name(), lineage.heldWithPast(node, oldFields)));
        Set<String> named = nodes.stream()
                .filter(node -> node.provenance().isNamed())
                .map(Node::name)
                .collect(Collectors.toSet());
        olds.addAll(old.statefulSteps());
        news.addAll(now.statefulSteps());
        pairByName((from, to) -> to.name().equals(fixes.renames().get(from.name())));
        pairByName((from, to) -> sameName(from, to) && named.contains(to.name()));
        Set<Step> pairedByName = Set.copyOf(origins.keySet());
        pairByMeaning();
        partWhatMayHaveTraded(pairedByName);
        olds.forEach(lost -> successors.put(lost, successorsOf(lost)));
    }

    boolean sameComputation(Step from, Step to) {
        return sameComputation(from.name(), to.name());
    }

    boolean sameComputation(String from, String to) {
        return Objects.equals(before.get(from), after.get(to));
    }

    boolean sameFeed(Step from, Step to) {
        return DescribedPipeline.feedOf(from, before).equals(DescribedPipeline.feedOf(to, after));
    }

    /** Whether both get the same rows, perhaps with other fields. */
    boolean sameRows(Step from, Step to) {
        return DescribedPipeline.feedOf(from, oldSelections).equals(DescribedPipeline.feedOf(to, newSelections));
    }

    boolean sameScope(Step from, Step to) {
        return !scopeOf(from).isEmpty()
                && scopeOf(from).equals(now.identityOf(to).scope());
    }

    /** Whether the one's state could serve the other, wherever their rows come from. */
    boolean fits(Step from, Step to) {
        return hasShapeOf(from, to)
                && missingField(from, to).isEmpty()
                && liftedFilter(from, to).isEmpty()
                && (to.name().equals(fixes.renames().get(from.name()))
                        || (redefinedField(from, to).isEmpty()
                                && doubtfulField(from, to).isEmpty()));
    }

    /** A field that both read, and that a step before now computes in another way. */
    Optional<String> redefinedField(Step from, Step to) {
        return branches.redefinedField(old.identityOf(from), now.identityOf(to));
    }

    /** A field that a union's branches compute in different ways, where nothing tells any more which branch is which. */
    Optional<String> doubtfulField(Step from, Step to) {
        return branches.doubtfulField(old.identityOf(from), now.identityOf(to));
    }

    /** A field that the rows in the old step lack, though the new pipeline would have given them a value for it. */
    Optional<String> missingField(Step from, Step to) {
        StepIdentity saved = old.identityOf(from);
        boolean areKnown = !saved.meaning().equals(DescribedPipeline.UNKNOWN_MEANING);
        return heldFields.getOrDefault(to.name(), Set.of()).stream()
                .filter(field -> areKnown && !saved.fields().containsKey(field))
                .sorted()
                .findFirst();
    }

    /** A condition by which the old step left out rows that the new one may need. */
    Optional<String> liftedFilter(Step from, Step to) {
        return old.identityOf(from).filters().stream()
                .filter(condition -> !now.identityOf(to).filters().contains(condition))
                .findFirst();
    }

    boolean hasShapeOf(Step from, Step to) {
        StepIdentity saved = old.identityOf(from);
        StepIdentity own = now.identityOf(to);
        return (saved.shape().isEmpty() || saved.shape().equals(own.shape()))
                && AggregateChange.unreadable(saved.grouping(), own.grouping()).isEmpty()
                && (sameSignature(from, to) || AggregateChange.of(saved, own).isPresent());
    }

    /** Whether the user lets its state go, by its own name or by its view's. */
    boolean isDroppable(Step step) {
        return fixes.droppable().contains(step.name())
                || fixes.droppable().contains(old.identityOf(step).scope());
    }

    /** Whether each of the old pipeline's branches is still there as it was, so that any other is new. */
    boolean keepsAllBranches() {
        return now.branchEnds(after).containsAll(old.branchEnds(before));
    }

    /** A union remembers each side's watermark by its place. */
    boolean keepsUnionsInPlace() {
        return now.description().steps().stream()
                .filter(DescribedPipeline::isUnion)
                .flatMap(union -> union.upstream().stream())
                .allMatch(side -> !oldRoots.containsKey(side) || sameSide(side));
    }

    private boolean sameSide(String side) {
        return Objects.equals(oldRoots.get(side), newRoots.get(side))
                && (newRoots.values().stream().distinct().count() == 1
                        || Objects.equals(before.get(side), after.get(side)));
    }

    private void pairByName(BiPredicate<Step, Step> suits) {
        Pairing.ofFirst(olds, news, suits, (from, to) -> {
            if (fits(from, to)) {
                origins.put(to, from);
            } else {
                successors.put(from, List.of(to));
            }
        });
    }

    private void pairByMeaning() {
        BiConsumer<Step, Step> pair = (from, to) -> origins.put(to, from);
        BiPredicate<Step, Step> fit =
                (from, to) -> (!isDroppable(from) || sameName(from, to)) && sharesInputs(from, to) && fits(from, to);
        BiPredicate<Step, Step> identical = both((from, to) -> sameComputation(from, to), fit);
        for (BiPredicate<Step, Step> suits : List.of(
                identical.and(this::sameScope).and(StepMatcher::sameName),
                identical.and(this::sameScope),
                identical.and(StepMatcher::sameName),
                identical)) {
            Pairing.ofFirst(olds, news, suits, pair);
        }
        for (BiPredicate<Step, Step> evidence : List.<BiPredicate<Step, Step>>of(
                both(this::sameFeed, this::sameScope),
                this::sameFeed,
                this::sameScope,
                both(this::sameRows, (from, to) -> !hasOwnView(from)),
                this::mayHaveMoved)) {
            BiPredicate<Step, Step> suits = evidence.and(fit);
            Pairing.ofSole(olds, news, suits.and(StepMatcher::sameSignature).and(this::sameMeaning), pair);
            Pairing.ofSole(olds, news, suits, pair);
        }
    }

    /** Steps of one shape and view whose filters have all been edited were paired by their formulas alone, and those may have been traded. */
    private void partWhatMayHaveTraded(Set<Step> pairedByName) {
        Map<List<String>, List<Step>> rivals = new LinkedHashMap<>();
        origins.forEach((to, from) -> {
            StepIdentity saved = old.identityOf(from);
            if (!pairedByName.contains(to)
                    && !sameRows(from, to)
                    && !DescribedPipeline.isReorderBuffer(to)
                    && !saved.shape().isEmpty()) {
                rivals.computeIfAbsent(
                                List.of(
                                        saved.shape(),
                                        saved.scope(),
                                        now.identityOf(to).scope()),
                                kind -> new ArrayList<>())
                        .add(to);
            }
        });
        for (List<Step> steps : rivals.values()) {
            List<Branch> was = new ArrayList<>();
            List<Branch> are = new ArrayList<>();
            for (Step to : steps) {
                Step from = Objects.requireNonNull(origins.get(to));
                was.add(new Branch(
                        to.name(),
                        List.of(DescribedPipeline.feedOf(from, oldSelections)),
                        oldLandmarks.getOrDefault(from.name(), Set.of())));
                are.add(new Branch(
                        to.name(),
                        List.of(DescribedPipeline.feedOf(to, newSelections)),
                        newLandmarks.getOrDefault(to.name(), Set.of())));
            }
            if (Branch.mayHaveTraded(was, are)) {
                steps.forEach(to -> olds.add(origins.remove(to)));
                news.addAll(steps);
            }
        }
    }

    private List<Step> successorsOf(Step lost) {
        List<Step> kin = news.stream()
                .filter(step -> DescribedPipeline.isReorderBuffer(step) == DescribedPipeline.isReorderBuffer(lost))
                .toList();
        boolean isOnlyOne = kin.size() == 1
                && olds.stream()
                                .filter(step -> !DescribedPipeline.isReorderBuffer(step))
                                .count()
                        == 1;
        Predicate<Step> isAlike = step -> (old.identityOf(lost).isWindow()
                        && now.identityOf(step).isWindow())
                || (lost.upstream().size() > 1 && step.upstream().size() > 1)
                || old.identityOf(lost).outline().equals(now.identityOf(step).outline());
        return Stream.<Predicate<Step>>of(
                        isAlike.and(step -> sameScope(lost, step)),
                        isAlike.and(step -> sameFeed(lost, step)),
                        step -> sameScope(lost, step),
                        isAlike,
                        step -> isOnlyOne || sameFeed(lost, step))
                .map(suits -> kin.stream().filter(suits).toList())
                .filter(found -> !found.isEmpty())
                .findFirst()
                .orElse(List.of());
    }

    /**
     * Being the last of a shape says nothing where there is a better heir that merely has another shape: the same view, a step that reads the
     * same rows, or a twin that now reads running results.
     */
    private boolean mayHaveMoved(Step from, Step to) {
        boolean hasHeir = !DescribedPipeline.isReorderBuffer(from)
                && (news.stream()
                                .anyMatch(step -> !DescribedPipeline.isReorderBuffer(step)
                                        && !fits(from, step)
                                        && (sameFeed(from, step)
                                                || now.identityOf(step)
                                                        .outline()
                                                        .equals(from.definition())))
                        || olds.stream()
                                .anyMatch(step -> !DescribedPipeline.isReorderBuffer(step)
                                        && !fits(step, to)
                                        && sameFeed(step, to)));
        return sameScope(from, to) || (!hasHeir && !hasOwnView(from));
    }

    private boolean hasOwnView(Step from) {
        return now.statefulSteps().stream().anyMatch(step -> sameScope(from, step));
    }

    /** State that came from one input says nothing of another, unless that has taken the first one's place. */
    private boolean sharesInputs(Step from, Step to) {
        Set<String> roots = oldRoots.getOrDefault(from.name(), Set.of());
        return !Collections.disjoint(roots, newRoots.getOrDefault(to.name(), Set.of()))
                || roots.stream()
                        .allMatch(input -> now.description().input(input).isEmpty());
    }

    private boolean sameMeaning(Step from, Step to) {
        return !old.knowsMeanings()
                || old.identityOf(from).meaning().equals(now.identityOf(to).meaning());
    }

    /** An old step's scope, under the user's renames of views and nodes. */
    private String scopeOf(Step step) {
        return Stream.of(old.identityOf(step).scope().split("/", -1))
                .map(name -> fixes.renames().getOrDefault(name, name))
                .collect(Collectors.joining("/"));
    }

    private static boolean sameName(Step from, Step to) {
        return from.name().equals(to.name());
    }

    private static boolean sameSignature(Step from, Step to) {
        return from.signature().equals(to.signature());
    }

    private static BiPredicate<Step, Step> both(BiPredicate<Step, Step> one, BiPredicate<Step, Step> other) {
        return one.and(other);
    }
}
