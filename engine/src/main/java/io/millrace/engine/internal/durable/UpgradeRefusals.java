package io.millrace.engine.internal.durable;

import io.millrace.engine.JournalException;
import io.millrace.engine.internal.durable.format.JournalErrors;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.engine.internal.durable.match.BackfillObstacle;
import io.millrace.engine.internal.durable.match.ChangeText;
import io.millrace.engine.internal.durable.match.StateMatch;
import io.millrace.engine.internal.durable.restore.StateCompatibility;
import io.millrace.engine.internal.lifecycle.JobRemedies;
import io.millrace.engine.internal.plan.JournalSettings;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.journal.internal.JournalFolder;
import io.millrace.journal.internal.LogSnapshot;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.Remedy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Throws where a start would lose state without consent, or lacks the entries that it needs. Each refusal says how to get past it. */
final class UpgradeRefusals {
    private final JournalUpgradePlan upgrade;
    private final VersionHistory history;
    private final JournalFolder.@Nullable CheckpointName checkpoint;
    private final boolean isWhole;

    /** The steps that a rebuild would compute. */
    private final Set<String> rebuilt;

    UpgradeRefusals(JournalUpgradePlan upgrade) {
        this.upgrade = upgrade;
        this.history = upgrade.history();
        this.checkpoint = upgrade.checkpoint();
        this.isWhole = upgrade.isWhole();
        this.rebuilt = upgrade.computedSteps(true);
    }

    void requireHistory(boolean skipsAnew) throws IOException {
        JournalSettings.Fixes fixes = upgrade.fixes();
        StateMatch match = upgrade.match();
        Optional<VersionHistory.Span> based =
                history.lastSpan().filter(span -> span.version().base() != null);
        if (checkpoint == null && based.isPresent() && !upgrade.recomputes()) {
            throw JournalErrors.refusal(
                    "no checkpoint in " + history.folder().path() + " is sound, and the entries before sequence "
                            + based.get().from()
                            + " were another pipeline's",
                    Remedy.of("restore a checkpoint from a copy"),
                    JobRemedies.REBUILD.advise("compute all state and outputs afresh with"));
        }
        boolean rebuildsNothing = rebuilt.isEmpty()
                && !match.doubtfulSteps().isEmpty()
                && match.conflicts().isEmpty();
        if (!isWhole && (checkpoint == null || (fixes.rebuilds() && (skipsAnew || rebuildsNothing)))) {
            String problem = (fixes.rebuilds() ? "a rebuild needs" : "with no sound checkpoint, recovery needs")
                    + " every entry, and " + history.folder().path() + " keeps them only from sequence "
                    + LogSnapshot.of(history.folder()).firstSequence() + " on";
            Remedy anew = JobRemedies.START_OVER;
            if (fixes.rebuilds() && !skipsAnew) {
                throw JournalErrors.refusal(problem, Remedy.of("start without a rebuild"), anew);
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

    /** Returns the state that would be lost without consent, for the start to refuse together with its other losses. */
    Optional<Diagnostic> requireFit(Plan plan) {
        JournalSettings.Fixes fixes = upgrade.fixes();
        StateMatch match = upgrade.match();
        upgrade.unreadable().ifPresent(obstacle -> {
            throw new JournalException(obstacle, null);
        });
        Map<String, String> conflicts = upgrade.conflicts();
        conflicts.keySet().removeIf(name -> fixes.rebuilds() && upgrade.canRebuild(name));
        if (checkpoint == null || conflicts.isEmpty() || fixes.allowsLoss()) {
            return Optional.empty();
        }
        List<String> miscounted = StateCompatibility.miscounted(conflicts.keySet(), plan);
        if (miscounted.isEmpty() || !history.version(checkpoint.version()).isOfEarlierRelease()) {
            List<String> reasons = new ArrayList<>(conflicts.values());
            List<Remedy> remedies = new ArrayList<>();
            conflicts.keySet().stream()
                    .filter(match::isAmbiguous)
                    .findFirst()
                    .ifPresent(name -> remedies.add(JobRemedies.RENAME.advise("say which with", name + "=NEW")));
            if (conflicts.keySet().stream().allMatch(upgrade::canRebuild)) {
                remedies.add(StateCompatibility.REBUILD);
                reasons.addAll(costsOfRebuild());
            } else {
                reasons.add(BackfillObstacle.SHORT_JOURNAL.reason());
            }
            return Optional.of(StateCompatibility.refusal(history.folder(), reasons, remedies.toArray(Remedy[]::new))
                    .diagnostic());
        }
        String problem = "the state of '" + String.join("' and '", miscounted) + "' in "
                + history.folder().path()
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

    /** The refusal of state that doesn't fit and of sinks that would no longer follow a table's changes. A rebuild alone gets past no such sink. */
    Optional<Diagnostic> ofStateAndSinks() {
        if (upgrade.staleSinks().isEmpty()) {
            return upgrade.refusedLoss();
        }
        List<String> reasons = new ArrayList<>(upgrade.staleSinks());
        List<Remedy> remedies = new ArrayList<>(List.of(
                JobRemedies.START_OVER,
                Remedy.of("undo the change"),
                JobRemedies.ALLOW_LOSS.advise("follow only later changes with")));
        if (upgrade.refusedLoss().isPresent()) {
            reasons.addAll(upgrade.conflicts().values());
            if (upgrade.conflicts().keySet().stream().allMatch(upgrade::canRebuild)) {
                remedies.add(JobRemedies.REBUILD.advise("do that with state computed from the journal by adding"));
                reasons.addAll(costsOfRebuild());
            }
        }
        return Optional.of(JournalErrors.refusal(String.join("; ", reasons), remedies.toArray(Remedy[]::new))
                .diagnostic());
    }

    /** The refusal of added aggregates that would lack the earlier rows; empty if there are none. */
    Optional<Diagnostic> ofUncomputed(Map<String, BackfillObstacle> obstacles) {
        if (obstacles.isEmpty()) {
            return Optional.empty();
        }
        List<String> reasons = new ArrayList<>(ChangeText.ofUncomputed(upgrade.match(), obstacles));
        List<Remedy> remedies = new ArrayList<>();
        if (obstacles.containsValue(BackfillObstacle.BAD_ROWS)) {
            remedies.add(Remedy.of("write it so that it takes those rows"));
        }
        if (obstacles.values().stream().allMatch(BackfillObstacle.OTHER_HISTORY::equals)
                && rebuilt.containsAll(obstacles.keySet())) {
            remedies.add(JobRemedies.REBUILD.advise("compute it and that state from the journal with"));
            reasons.addAll(costsOfRebuild());
        }
        remedies.add(JobRemedies.ALLOW_LOSS.advise("let it count from now on with"));
        remedies.add(Remedy.of("undo the change"));
        return Optional.of(JournalErrors.refusal(String.join("; ", reasons), remedies.toArray(Remedy[]::new))
                .diagnostic());
    }

    /** What consent to a rebuild is consent to as well. */
    private List<String> costsOfRebuild() {
        return Stream.concat(
                        ChangeText.ofRepeats(upgrade.match(), rebuilt).stream(),
                        ChangeText.ofUnwritten(upgrade.match(), rebuilt).stream())
                .map(cost -> "after a rebuild, " + cost)
                .toList();
    }
}
