package io.millrace.engine.internal.durable;

import io.millrace.engine.internal.durable.format.JournalErrors;
import io.millrace.engine.internal.durable.match.BackfillObstacle;
import io.millrace.engine.internal.durable.match.ChangeText;
import io.millrace.engine.internal.durable.match.StateMatch;
import io.millrace.engine.tooling.StepId;
import io.millrace.engine.tooling.UpgradePlan;
import io.millrace.engine.tooling.UpgradePlan.Decision;
import io.millrace.engine.tooling.UpgradePlan.InputField;
import io.millrace.engine.tooling.UpgradePlan.Outcome;
import io.millrace.row.diagnostic.Diagnostic;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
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

/** Says what becomes of the state under a plan: beforehand as a decision, and at a start as warnings. */
record UpgradeReport(JournalUpgradePlan upgrade) {
    private static final String TOO_SHORT = BackfillObstacle.SHORT_JOURNAL.reason();

    /** See {@link UpgradePlan#decide}. */
    Decision decide(Predicate<InputField> isNeeded) {
        List<String> dropped = new ArrayList<>(new TreeSet<>(upgrade.fixes().droppable()));
        Optional<String> unreadable = upgrade.unreadable().map(Diagnostic::message);
        if (unreadable.isPresent()) {
            return new Decision(Outcome.DISCARDED, List.of(unreadable.get()), List.of(unreadable.get()), dropped);
        }
        Map<String, String> conflicts = upgrade.conflicts();
        Optional<String> lacking = upgrade.unrecorded().stream()
                .filter(isNeeded)
                .findFirst()
                .map(field -> "the journal lacks '" + field + "' for its earlier rows");
        Map<String, String> lost = new LinkedHashMap<>(conflicts);
        lost.keySet().removeIf(name -> !isGone(name) && lacking.isEmpty() && upgrade.canRebuild(name));
        List<String> notes = new ArrayList<>(conflicts.values());
        if (!conflicts.keySet().stream().allMatch(this::isGone) && lacking.isPresent() && upgrade.isWhole()) {
            notes.add(lacking.get());
            return new Decision(
                    Outcome.DISCARDED, notes, List.of("all state, since " + String.join(", and ", notes)), dropped);
        }
        if (!lost.keySet().stream().allMatch(this::isGone)) {
            notes.add(lacking.orElse(TOO_SHORT));
        }
        boolean rebuilds = lost.size() < conflicts.size();
        if (!rebuilds && lacking.isEmpty() && rebuildsForAggregates()) {
            rebuilds = true;
            ChangeText.titlesOf(upgrade.match(), upgrade.forecast().stepsWithOtherHistory())
                    .forEach(step ->
                            notes.add(step + " gains an aggregate, and " + BackfillObstacle.OTHER_HISTORY.reason()));
        }
        Map<String, BackfillObstacle> obstacles = obstaclesOf(rebuilds);
        notes.addAll(notesOf(rebuilds, obstacles.keySet()));
        List<String> losses = new ArrayList<>();
        lost.values().forEach(why -> losses.add(why + ", so its state is lost"));
        Set<String> rebuilt = rebuilds ? upgrade.computedSteps(true) : Set.of();
        if (rebuilds || !conflicts.isEmpty()) {
            losses.addAll(ChangeText.ofUnwritten(upgrade.match(), rebuilt));
        }
        losses.addAll(ChangeText.ofRepeats(upgrade.match(), rebuilt));
        losses.addAll(ChangeText.ofUncomputed(upgrade.match(), obstacles));
        upgrade.staleSinks().forEach(why -> losses.add(why + ", unless the job starts over with new outputs"));
        dropped.addAll(lost.keySet());
        Outcome outcome = !lost.isEmpty() && !(rebuilds && upgrade.isWhole())
                ? Outcome.PARTLY_KEPT
                : rebuilds ? Outcome.REBUILT : Outcome.KEPT;
        return new Decision(outcome, notes, losses, dropped);
    }

    /** Whether an added aggregate needs a rebuild, and the journal has the rows for one. */
    boolean rebuildsForAggregates() {
        return !Collections.disjoint(upgrade.forecast().stepsWithOtherHistory(), upgrade.computedSteps(true));
    }

    /** Tells of all that differs from the state that this pipeline would have had. No row has been written yet. */
    void warnOfChanges(Migration.Result migrated) {
        StateMatch match = upgrade.match();
        Set<String> computed = migrated.computed();
        boolean rebuilds = upgrade.fixes().rebuilds();
        String advice = Stream.concat(
                        Stream.of(": a rebuild would compute it from the journal"),
                        ChangeText.ofRepeats(match, match.statefulSteps()).stream())
                .collect(Collectors.joining(", but "));
        ofEmpty(computed, rebuilds, upgrade.isWhole() ? advice : "").forEach(JournalErrors::warn);
        Map<String, BackfillObstacle> obstacles = new HashMap<>(migrated.obstacles());
        obstacles.putAll(upgrade.forecast().knownObstacles(rebuilds));
        ChangeText.ofUncomputed(match, obstacles).forEach(JournalErrors::warn);
        upgrade.staleSinks().forEach(JournalErrors::warn);
        ChangeText.ofUnwritten(match, rebuilds ? computed : Set.of()).forEach(JournalErrors::warn);
        if (rebuilds) {
            Set<String> kept = new HashSet<>(match.doubtfulSteps());
            kept.removeAll(computed);
            kept.removeAll(match.emptySteps());
            ChangeText.titlesOf(match, kept)
                    .forEach(step -> JournalErrors.warn(step + " keeps its state as it is, since " + TOO_SHORT));
            ChangeText.ofRepeats(match, computed).forEach(JournalErrors::warn);
        } else {
            ChangeText.ofHeirs(match).forEach(JournalErrors::warn);
        }
    }

    private Map<String, BackfillObstacle> obstaclesOf(boolean rebuilds) {
        Map<String, BackfillObstacle> obstacles = new HashMap<>();
        if (!rebuilds) {
            upgrade.forecast()
                    .stepsWithOtherHistory()
                    .forEach(step -> obstacles.put(step, BackfillObstacle.OTHER_HISTORY));
            obstacles.putAll(upgrade.forecast().triedObstacles());
        }
        obstacles.putAll(upgrade.forecast().knownObstacles(rebuilds));
        return obstacles;
    }

    private List<String> notesOf(boolean rebuilds, Set<String> uncomputed) {
        StateMatch match = upgrade.match();
        Set<String> computed = new HashSet<>(upgrade.computedSteps(rebuilds));
        List<String> notes = new ArrayList<>();
        if (rebuilds) {
            String steps = upgrade.isWhole() ? "" : " of " + String.join(" and ", ChangeText.titlesOf(match, computed));
            notes.add("the state" + steps + " is computed again from the journal");
        } else {
            computed.removeAll(uncomputed);
        }
        notes.addAll(ChangeText.ofKept(match, computed, rebuilds));
        if (!rebuilds) {
            Set<String> added = new HashSet<>(match.emptySteps());
            added.retainAll(computed);
            ChangeText.titlesOf(match, added)
                    .forEach(step -> notes.add(step + " is new, and its state is computed from the journal"));
        }
        if (!match.isSame()) {
            notes.addAll(ofEmpty(computed, rebuilds, ""));
        }
        return notes;
    }

    /** Names each step that starts with no state, with the reason or else with this advice. */
    private List<String> ofEmpty(Set<String> computed, boolean rebuilds, String advice) {
        List<String> texts = new ArrayList<>();
        for (String name : upgrade.match().emptySteps()) {
            if (!computed.contains(name) && !StepId.of(name).isOfTableLoad()) {
                String ending = rebuilds
                        ? ", since " + TOO_SHORT
                        : upgrade.newSteps()
                                .obstacleOf(name)
                                .map(obstacle -> ", since " + obstacle.reason())
                                .orElse(advice);
                ChangeText.titlesOf(upgrade.match(), Set.of(name))
                        .forEach(step -> texts.add(step + " starts with no state" + ending));
            }
        }
        return texts;
    }

    /** Whether nothing takes an old step's place. */
    private boolean isGone(String name) {
        return upgrade.match().last().step(name).isPresent()
                && upgrade.match().successorsOf(name).isEmpty();
    }
}
