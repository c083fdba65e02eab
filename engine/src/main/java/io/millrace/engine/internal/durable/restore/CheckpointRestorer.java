package io.millrace.engine.internal.durable.restore;

import io.millrace.engine.internal.durable.match.ChangeText;
import io.millrace.engine.internal.runner.SavedState;
import io.millrace.engine.internal.runner.StageRunner;
import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.journal.internal.JournalFolder;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/**
 * Compares a checkpoint with a runner that has been built and has not begun, and loads what fits each step by its name.
 *
 * @param writer the pipeline whose state it is
 * @param own the runner's pipeline
 */
public record CheckpointRestorer(
        SavedState state, PipelineDescription writer, PipelineDescription own, StageRunner runner) {
    /** By the name of each step or input, why the runner has no place for its saved state. */
    private Map<String, String> conflicts() {
        Map<String, String> conflicts = StateCompatibility.ofState(writer, own);
        runner.clashesWith(state.without(conflicts.keySet()))
                .forEach((step, clash) -> conflicts.put(step, ChangeText.ofClash(step, clash)));
        return conflicts;
    }

    /** Restores all that fits, and returns the names of what didn't. Unless those are all droppable, it throws first. */
    public Set<String> restore(JournalFolder folder, Set<String> droppable) throws IOException {
        Map<String, String> conflicts = conflicts();
        Set<String> dropped = new LinkedHashSet<>(conflicts.keySet());
        conflicts.keySet().removeAll(droppable);
        if (!conflicts.isEmpty()) {
            throw StateCompatibility.refusal(folder, conflicts.values(), StateCompatibility.REBUILD);
        }
        runner.restore(state.without(dropped), !writer.fingerprint().equals(own.fingerprint()));
        return dropped;
    }
}
