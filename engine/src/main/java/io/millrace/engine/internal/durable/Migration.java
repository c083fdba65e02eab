package io.millrace.engine.internal.durable;

import io.millrace.engine.internal.context.CheckpointBarrier;
import io.millrace.engine.internal.context.SinkDigest;
import io.millrace.engine.internal.context.StageState;
import io.millrace.engine.internal.durable.format.Checkpoint;
import io.millrace.engine.internal.durable.format.CheckpointManifest;
import io.millrace.engine.internal.durable.format.JournalErrors;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.engine.internal.durable.match.AggregateChange;
import io.millrace.engine.internal.durable.match.RebuildPlan;
import io.millrace.engine.internal.durable.match.StateMatch;
import io.millrace.engine.internal.durable.restore.Playback;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.runner.SavedState;
import io.millrace.operators.internal.aggregate.AggregateSpec;
import io.millrace.operators.internal.logical.KeyCopy;
import io.millrace.operators.internal.logical.MixedAggregates;
import io.millrace.operators.internal.logical.StateSource;
import io.millrace.operators.internal.logical.Stateful;
import io.millrace.operators.internal.spec.GroupingSpec;
import io.millrace.operators.internal.spec.RunningSpec;
import io.millrace.row.BadRowException;
import io.millrace.row.internal.FlatRow;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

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
    private final Map<String, Long> oldWatermarksNs;
    private final Map<String, LongUnaryOperator> holds;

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
        SavedState saved = upgrade.stateIn(last);
        this.holds = upgrade.fixes().rebuilds() ? match.holds(saved) : Map.of();
        this.oldWatermarksNs = match.oldWatermarksNs(saved);
    }

    /** Returns the steps whose state it has computed from the journal. */
    Set<String> write() throws IOException {
        RebuildPlan rebuild = upgrade.rebuildPlan();
        if (upgrade.rebuildsAll()) {
            try (Playback rebuilt = play(rebuild)) {
                write(rebuilt, rebuilt, Set.of());
            }
            return rebuild.steps();
        }
        try (Playback carried = load(upgrade.carry(last));
                Playback rebuilt = rebuild.steps().isEmpty() ? null : play(rebuild)) {
            Set<String> taken = new HashSet<>(rebuild.steps());
            if (rebuilt == null || upgrade.fixes().rebuilds()) {
                write(carried, rebuilt == null ? carried : rebuilt, taken);
                return taken;
            }
            taken.removeIf(step -> !agree(step, carried, rebuilt));
            Set<String> mixed = new HashSet<>(rebuild.steps());
            mixed.removeIf(step -> taken.contains(step)
                    || !match.takesAggregatesApart(step)
                    || badRowsOf(step, rebuilt) > badRowsOf(step, carried));
            try (Playback both =
                    mixed.isEmpty() ? null : load(upgrade.carry(last).onlyPagesOf(step -> !mixed.contains(step)))) {
                for (String step : mixed) {
                    StateSource source = new MixedAggregates(
                            stateOf(step, carried).operator(),
                            stateOf(step, rebuilt).operator(),
                            Objects.requireNonNull(match.aggregateChanges().get(step))
                                    .added(),
                            specOf(step, carried) instanceof RunningSpec);
                    stateOf(step, Objects.requireNonNull(both)).operator().load(List.of(source), key -> true);
                }
                write(both == null ? carried : both, rebuilt, taken);
            }
            taken.addAll(mixed);
            return taken;
        }
    }

    private Playback load(SavedState state) throws IOException {
        return new Playback(plan, history, last.file().place(), state, Map.of());
    }

    private static long badRowsOf(String step, Playback playback) {
        return playback.jobContext
                .counters()
                .step(stateOf(step, playback).node())
                .bad()
                .get();
    }

    private static GroupingSpec specOf(String step, Playback playback) {
        return (GroupingSpec) ((StepWork.Keyed) stateOf(step, playback).node().work()).spec();
    }

    private Playback play(RebuildPlan rebuild) throws IOException {
        Playback playback;
        try (Checkpoint start = rebuild.start() == null ? null : Checkpoint.open(history.folder(), rebuild.start())) {
            playback = new Playback(
                    plan, history, Checkpoint.placeOf(start), start == null ? null : stateIn(start), holds);
        }
        try {
            playback.requireReplies(last.name().sequence());
            long badBefore = playback.badRows();
            playback.advanceTo(last.name().sequence(), (sequence, timeNs) -> check.run());
            // Under a looser bound on disorder, what the old version has closed would be written again.
            playback.runner.raiseWatermarks(oldWatermarksNs);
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

    /**
     * An added aggregate is computed along with the others, which must stay as they are. They come out differently if the step once started
     * empty, or a filter before it has been edited.
     */
    private boolean agree(String step, Playback carried, Playback rebuilt) {
        AggregateChange change = Objects.requireNonNull(match.aggregateChanges().get(step));
        StageState.StepState saved = stateOf(step, carried);
        Stateful computed = stateOf(step, rebuilt).operator();
        List<AggregateSpec> aggregates = specOf(step, carried).grouping().aggregates();
        List<String> kept =
                change.carried().stream().map(i -> aggregates.get(i).name()).toList();
        BiFunction<Stateful, FlatRow, List<List<@Nullable Object>>> results =
                (operator, key) -> KeyCopy.of(operator, key).rows().stream()
                        .map(row -> kept.stream()
                                .<@Nullable Object>map(
                                        name -> row.value(row.schema().field(name)))
                                .toList())
                        .toList();
        try {
            return (change.keepsOtherKeys()
                            || saved.operator().keys().count()
                                    == computed.keys().count())
                    && saved.operator().keys().allMatch(key -> {
                        List<List<@Nullable Object>> again = results.apply(computed, key);
                        return (again.isEmpty() && change.keepsOtherKeys())
                                || isSame(again, results.apply(saved.operator(), key));
                    });
        } catch (BadRowException unwritable) {
            return false;
        }
    }

    private static boolean isSame(List<List<@Nullable Object>> rows, List<List<@Nullable Object>> others) {
        return Arrays.deepEquals(
                rows.stream().map(List::toArray).toArray(),
                others.stream().map(List::toArray).toArray());
    }

    private static StageState.StepState stateOf(String step, Playback playback) {
        return playback.jobContext.stageStates().get(0).steps.stream()
                .filter(each -> each.node().name().equals(step))
                .findFirst()
                .orElseThrow();
    }

    /** Writes one runner's state, with these steps' taken from another. */
    private void write(Playback base, Playback rebuilt, Set<String> taken) throws IOException {
        if (!holds.isEmpty()) {
            base.runner.noteHeldWindows();
        }
        try (CheckpointBarrier barrier = base.runner.snapshot()) {
            if (!taken.isEmpty()) {
                rebuilt.jobContext.stageStates().get(0).replaceIn(barrier, taken);
            }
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
