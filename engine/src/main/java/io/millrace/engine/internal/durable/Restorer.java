package io.millrace.engine.internal.durable;

import io.millrace.engine.internal.flow.Holding;
import io.millrace.engine.internal.flow.Input;
import io.millrace.engine.internal.flow.JobParts;
import io.millrace.engine.internal.flow.Sequencer;
import io.millrace.journal.internal.Folder;
import io.millrace.operators.internal.RowWidener;
import io.millrace.state.internal.Fields;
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
final class Restorer {
    private final Folder folder;
    private final Checkpoint checkpoint;
    private final JobParts parts;
    private final Map<String, List<Holding.StepState>> steps;

    Restorer(Folder folder, Checkpoint checkpoint, JobParts parts, Predicate<String> loads) {
        this.folder = folder;
        this.checkpoint = checkpoint;
        this.parts = parts;
        this.steps = parts.holdings().stream()
                .flatMap(holding -> holding.steps.stream())
                .filter(step -> loads.test(step.node().name()))
                .sorted(Comparator.comparingInt(Holding.StepState::partition))
                .collect(Collectors.groupingBy(step -> step.node().name(), LinkedHashMap::new, Collectors.toList()));
    }

    /** Restores all that fits, and returns the names of what didn't. Unless those are all droppable, it throws first. */
    Set<String> restore(Description saved, Description now, Set<String> droppable, Sequencer sequencer)
            throws IOException {
        Map<String, String> misfits = misfits(saved, now);
        List<String> refused = misfits.entrySet().stream()
                .filter(misfit -> !droppable.contains(misfit.getKey()))
                .map(Map.Entry::getValue)
                .toList();
        if (!refused.isEmpty()) {
            throw Differences.refusal(folder, refused);
        }
        Manifest manifest = checkpoint.manifest();
        Set<String> counted = new HashSet<>();
        for (Holding holding : parts.holdings()) {
            holding.fields.forEach((name, owner) -> Optional.ofNullable(
                            manifest.fields().get(name))
                    .filter(values -> !misfits.containsKey(name.substring(name.indexOf('/') + 1)))
                    .ifPresent(values -> Fields.load(owner, values)));
            holding.counts.forEach((name, counter) ->
                    counter.restore(counted.add(name) ? manifest.counts().getOrDefault(name, 0L) : 0));
        }
        for (Map.Entry<String, List<Holding.StepState>> step : steps.entrySet()) {
            Manifest.Step old = manifest.steps().get(step.getKey());
            if (old != null && !misfits.containsKey(step.getKey())) {
                new StepRestorer(folder, checkpoint, step.getValue(), old).restore();
            }
        }
        for (Input input : sequencer.inputs()) {
            saved.input(input.name()).ifPresent(old -> input.restoredFrom(old.schema()));
        }
        sequencer.trace().standAt(checkpoint.name().sequence());
        if (!saved.fingerprint().equals(now.fingerprint())) {
            sequencer.pipelineChanged();
        }
        return misfits.keySet();
    }

    /** By the name of each step or input whose saved state the job has no place for. */
    Map<String, String> misfits(Description saved, Description now) {
        Map<String, String> misfits = Differences.ofState(saved, now);
        checkpoint.manifest().steps().forEach((name, old) -> {
            List<Holding.StepState> own = steps.get(name);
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
