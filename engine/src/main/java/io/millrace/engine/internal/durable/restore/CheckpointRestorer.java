package io.millrace.engine.internal.durable.restore;

import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.context.StageState;
import io.millrace.engine.internal.durable.format.Checkpoint;
import io.millrace.engine.internal.durable.format.CheckpointManifest;
import io.millrace.engine.internal.durable.format.PipelineDescription;
import io.millrace.engine.internal.input.JobInput;
import io.millrace.engine.internal.sequence.Sequencer;
import io.millrace.journal.internal.JournalFolder;
import io.millrace.operators.internal.RowWidener;
import io.millrace.state.internal.SavedFields;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Loads a checkpoint into a job that has been built and has not begun. */
public final class CheckpointRestorer {
    private final JournalFolder folder;
    private final Checkpoint checkpoint;
    private final JobContext jobContext;
    private final Map<String, List<StageState.StepState>> steps;

    public CheckpointRestorer(
            JournalFolder folder, Checkpoint checkpoint, JobContext jobContext, Predicate<String> loads) {
        this.folder = folder;
        this.checkpoint = checkpoint;
        this.jobContext = jobContext;
        this.steps = jobContext.stageStates().stream()
                .flatMap(stageState -> stageState.steps.stream())
                .filter(step -> loads.test(step.node().name()))
                .sorted(Comparator.comparingInt(StageState.StepState::partition))
                .collect(Collectors.groupingBy(step -> step.node().name(), LinkedHashMap::new, Collectors.toList()));
    }

    /** Restores all that fits, and returns the names of what didn't. Unless those are all droppable, it throws first. */
    public Set<String> restore(
            PipelineDescription saved, PipelineDescription now, Set<String> droppable, Sequencer sequencer)
            throws IOException {
        Map<String, String> misfits = misfits(saved, now);
        List<String> refused = misfits.entrySet().stream()
                .filter(misfit -> !droppable.contains(misfit.getKey()))
                .map(Map.Entry::getValue)
                .toList();
        if (!refused.isEmpty()) {
            throw StateCompatibility.refusal(folder, refused);
        }
        CheckpointManifest manifest = checkpoint.manifest();
        Set<String> counted = new HashSet<>();
        for (StageState stageState : jobContext.stageStates()) {
            stageState.fields.forEach((name, owner) -> Optional.ofNullable(
                            manifest.fields().get(name))
                    .filter(values -> !misfits.containsKey(name.substring(name.indexOf('/') + 1)))
                    .ifPresent(values -> SavedFields.load(owner, values)));
            stageState.counts.forEach((name, counter) ->
                    counter.restore(counted.add(name) ? manifest.counts().getOrDefault(name, 0L) : 0));
        }
        for (Map.Entry<String, List<StageState.StepState>> step : steps.entrySet()) {
            CheckpointManifest.Step old = manifest.steps().get(step.getKey());
            if (old != null && !misfits.containsKey(step.getKey())) {
                new StepRestorer(folder, checkpoint, step.getValue(), old).restore();
            }
        }
        for (JobInput input : sequencer.inputs()) {
            saved.input(input.name()).ifPresent(old -> input.restoredFrom(old.schema()));
        }
        sequencer.entryContext().standAt(checkpoint.name().sequence());
        if (!saved.fingerprint().equals(now.fingerprint())) {
            sequencer.pipelineChanged();
        }
        return misfits.keySet();
    }

    /** By the name of each step or input whose saved state the job has no place for. */
    public Map<String, String> misfits(PipelineDescription saved, PipelineDescription now) {
        Map<String, String> misfits = StateCompatibility.ofState(saved, now);
        checkpoint.manifest().steps().forEach((name, old) -> {
            List<StageState.StepState> own = steps.get(name);
            for (int i = 0;
                    own != null
                            && !misfits.containsKey(name)
                            && i < old.stored().size();
                    i++) {
                RowWidener.clash(old.stored().get(i), own.get(0).stored().get(i), true)
                        .ifPresent(clash -> misfits.put(name, "in the rows that '" + name + "' keeps, " + clash));
            }
        });
        return misfits;
    }
}
