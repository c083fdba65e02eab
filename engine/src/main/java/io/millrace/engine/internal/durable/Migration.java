package io.millrace.engine.internal.durable;

import io.millrace.engine.JournalException;
import io.millrace.engine.internal.context.CheckpointBarrier;
import io.millrace.engine.internal.context.SinkDigest;
import io.millrace.engine.internal.durable.format.Checkpoint;
import io.millrace.engine.internal.durable.format.CheckpointManifest;
import io.millrace.engine.internal.durable.format.JournalErrors;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.engine.internal.durable.match.BackfillObstacle;
import io.millrace.engine.internal.durable.match.ChangeText;
import io.millrace.engine.internal.durable.match.RebuildPlan;
import io.millrace.engine.internal.durable.match.StateMatch;
import io.millrace.engine.internal.durable.restore.Backfill;
import io.millrace.engine.internal.durable.restore.LastProgress;
import io.millrace.engine.internal.durable.restore.Playback;
import io.millrace.engine.internal.durable.restore.RecordedDecisions;
import io.millrace.engine.internal.lifecycle.JobRemedies;
import io.millrace.engine.internal.metrics.RuleCounters;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.runner.SavedState;
import io.millrace.row.diagnostic.Remedy;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Writes the checkpoint that a changed pipeline would have had in the last one's place, under the new version's number. So whatever loads
 * it later, a replay too, finds each step's state under that step's name. Sinks and sources stand where they stood. One thread owns it.
 */
final class Migration {
    private final JournalUpgradePlan upgrade;
    private final StateMatch match;
    private final Plan plan;
    private final VersionHistory history;
    private final Checkpoint last;
    private final Runnable check;
    private final LastProgress progress;

    /**
     * @param history ends with the new version, and its skips
     * @param check runs before each entry that is played, and throws to call the work off
     */
    Migration(JournalUpgradePlan upgrade, Plan plan, VersionHistory history, Checkpoint last, Runnable check)
            throws IOException {
        this.check = check;
        this.upgrade = upgrade;
        this.match = upgrade.match();
        this.plan = plan.inline(plan.settings());
        this.history = history;
        this.last = last;
        this.progress = new LastProgress(
                match,
                plan,
                history,
                upgrade.stateIn(last),
                upgrade.fixes().rebuilds(),
                () -> load(upgrade.carry(last)));
    }

    /**
     * What has become of the state.
     *
     * @param computed the steps that are rebuilt or new, or whose added aggregates are computed
     * @param obstacles by the steps whose added aggregates turned out not to be computable
     */
    record Result(Set<String> computed, Map<String, BackfillObstacle> obstacles) {
        static final Result NOTHING = new Result(Set.of(), Map.of());
    }

    /** Computes the added aggregates as {@link #write} would, only to find the steps where that fails. */
    Map<String, BackfillObstacle> tryBackfill() throws IOException {
        try (Playback carried = load(upgrade.carry(last));
                Playback rebuilt = play(upgrade.rebuildPlan())) {
            return new Backfill(match, upgrade.rebuildPlan().steps(), carried, rebuilt).obstacles;
        }
    }

    /** Throws before it writes anything, if an added aggregate can't be computed and the user has not allowed that. */
    Result write() throws IOException {
        RebuildPlan rebuild = upgrade.rebuildPlan();
        if (upgrade.rebuildsAll()) {
            try (Playback rebuilt = play(rebuild)) {
                // Callers have had these answers, whatever the new pipeline would say.
                rebuilt.runner.restoreRequests(upgrade.stateIn(last));
                write(rebuilt, rebuilt, Set.of());
            }
            return new Result(rebuild.steps(), Map.of());
        }
        try (Playback carried = load(upgrade.carry(last));
                Playback rebuilt = rebuild.steps().isEmpty() ? null : play(rebuild)) {
            if (rebuilt == null || upgrade.fixes().rebuilds()) {
                write(carried, rebuilt == null ? carried : rebuilt, rebuild.steps());
                return new Result(rebuild.steps(), Map.of());
            }
            Backfill backfill = new Backfill(match, rebuild.steps(), carried, rebuilt);
            if (!backfill.obstacles.isEmpty() && !upgrade.fixes().allowsLoss()) {
                throw new JournalException(
                        new UpgradeRefusals(upgrade)
                                .ofUncomputed(backfill.obstacles)
                                .orElseThrow(),
                        null);
            }
            try (Playback both = backfill.mixed.isEmpty()
                    ? null
                    : load(upgrade.carry(last).onlyPagesOf(step -> !backfill.mixed.contains(step)))) {
                if (both != null) {
                    backfill.mixInto(both);
                }
                write(both == null ? carried : both, rebuilt, backfill.agreed);
            }
            warnOfBadRows(rebuilt, rebuild.steps());
            Set<String> computed = new HashSet<>(rebuild.steps());
            computed.removeAll(backfill.obstacles.keySet());
            return new Result(computed, backfill.obstacles);
        }
    }

    private Playback load(SavedState state) throws IOException {
        return new Playback(plan, history, last.file().place(), state, Map.of());
    }

    private Playback play(RebuildPlan rebuild) throws IOException {
        Playback playback;
        try (Checkpoint start = rebuild.start() == null ? null : Checkpoint.open(history.folder(), rebuild.start())) {
            playback = new Playback(
                    plan, history, Checkpoint.placeOf(start), start == null ? null : stateIn(start), progress.holds());
        }
        try {
            playback.requireReplies(last.name().sequence());
            if (!upgrade.fixes().rebuilds()) {
                // Under an edited filter, a limit that keeps its count could end the inputs before the journal does.
                playback.runner.entryContext().ignoreLimits();
            }
            long badBefore = playback.badRows();
            RecordedDecisions decisions =
                    playback.obey(history.version(history.versions().size()), RecordedDecisions.Use.STATE);
            progress.play(playback, rebuild.steps(), check);
            requireKnownRows(decisions.confusedSteps(last.name().sequence()));
            List<String> joins = ChangeText.titlesOf(match, progress.joinsThatRepeat(playback, rebuild.steps()));
            if (!joins.isEmpty() && !upgrade.fixes().allowsLoss()) {
                throw JournalErrors.refusal(
                        "a rebuild makes earlier rows wait in " + String.join(" and ", joins)
                                + ", and those that were written before that join was added are reported twice",
                        Remedy.of("start without a rebuild, and rebuild once its longest wait has passed"),
                        JobRemedies.ALLOW_LOSS.advise("accept that with"));
            }
            if (upgrade.fixes().rebuilds() && playback.badRows() > badBefore) {
                JournalErrors.warn(
                        "the rebuild passed over " + (playback.badRows() - badBefore) + " bad rows and results");
            }

            return playback;
        } catch (IOException | RuntimeException e) {
            try (playback) {
                throw e;
            }
        }
    }

    private void requireKnownRows(List<String> commits) {
        if (!commits.isEmpty() && !upgrade.fixes().allowsLoss()) {
            throw JournalErrors.refusal(
                    "the rows that '" + String.join("' and '", commits)
                            + "' refused had waited or came several at once, and since other rows now come with them, state from the journal could count the wrong ones",
                    Remedy.of("keep the steps before it, and the bound on disorder, as they were then"),
                    JobRemedies.ALLOW_LOSS.advise("accept that with"));
        }
    }

    private void warnOfBadRows(Playback rebuilt, Set<String> steps) {
        for (String step : match.emptySteps()) {
            long rows = steps.contains(step) ? Backfill.badRowsOf(step, rebuilt) : 0;
            if (rows > 0) {
                JournalErrors.warn("the new step '" + step + "' passed over " + rows + " bad rows in the journal");
            }
        }
    }

    private SavedState stateIn(Checkpoint start) {
        if (RebuildPlan.isOfLastPipeline(history, match, start)) {
            return upgrade.carry(start);
        }
        SavedState saved = start.state(history.folder(), history.pipelineOf(start));
        return saved.without(saved.steps().keySet()).moved(namesSince(start), Map.of());
    }

    private Map<String, String> namesSince(Checkpoint start) {
        Map<String, String> names = new HashMap<>();
        history.pipelineOf(start)
                .inputs()
                .forEach(input -> history.nameIn(
                                input.name(),
                                start.name().version(),
                                history.versions().size())
                        .ifPresent(now -> names.put(input.name(), now)));
        return names;
    }

    /** Writes one runner's state, with these steps' taken from another. */
    private void write(Playback base, Playback rebuilt, Set<String> taken) throws IOException {
        if (!progress.holds().isEmpty()) {
            base.runner.noteHeldWindows();
        }
        try (CheckpointBarrier barrier = base.runner.snapshot()) {
            if (!taken.isEmpty()) {
                rebuilt.jobContext.stageStates().get(0).replaceIn(barrier, taken);
            }
            // A rebuild's hits reached nobody.
            barrier.counts().keySet().stream()
                    .filter(RuleCounters::isKey)
                    .forEach(key ->
                            barrier.setCount(key, last.manifest().counts().getOrDefault(key, 0L)));
            Predicate<String> isOutside =
                    name -> name.startsWith(SinkDigest.keyOf("")) || name.startsWith(InputPositions.KEY_PREFIX);
            barrier.fields().keySet().removeIf(isOutside);
            last.manifest().renamed(match.renames()).fields().entrySet().stream()
                    .filter(field -> isOutside.test(field.getKey()))
                    .forEach(field -> barrier.put(field.getKey(), field.getValue()));
            CheckpointManifest.write(
                    history.folder(),
                    history.versions().size(),
                    last.file().place(),
                    barrier,
                    history.positionsAt(last));
        }
    }
}
