package io.millrace.engine;

import io.millrace.engine.internal.plan.JournalSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What an {@linkplain Job#update update} may do. Its consent means what the same does in {@link JournalOptions}. Immutable.
 *
 * @param dropped the steps and inputs whose state may go
 * @param renames new names, by the old ones
 * @param kept the inputs and sinks whose running source or sink goes on
 */
public record UpdateOptions(
        boolean rebuilds, boolean allowsLoss, Set<String> dropped, Map<String, String> renames, Set<String> kept) {
    /** It copies the collections. */
    public UpdateOptions {
        dropped = Set.copyOf(dropped);
        renames = Map.copyOf(renames);
        kept = Set.copyOf(kept);
    }

    /** No consent to anything. */
    public static UpdateOptions defaults() {
        return new UpdateOptions(false, false, Set.of(), Map.of(), Set.of());
    }

    /**
     * The consent that these options give a start. Their folder and settings don't count.
     *
     * @throws RestartRequiredException if they skip a row
     */
    public static UpdateOptions from(JournalOptions start) {
        JournalSettings.Fixes fixes = start.settings().fixes();
        if (!fixes.skips().isEmpty() || !fixes.skippedOutputs().isEmpty()) {
            throw new RestartRequiredException(List.of("only a start can skip a row"));
        }
        return new UpdateOptions(fixes.rebuilds(), fixes.allowsLoss(), fixes.droppable(), fixes.renames(), Set.of());
    }

    /** See {@link JournalOptions#rebuild}. The old version runs on meanwhile. */
    public UpdateOptions rebuild() {
        return new UpdateOptions(true, allowsLoss, dropped, renames, kept);
    }

    /** See {@link JournalOptions#allowLoss}. */
    public UpdateOptions allowLoss() {
        return new UpdateOptions(rebuilds, true, dropped, renames, kept);
    }

    /** See {@link JournalOptions#dropStateOf}. */
    public UpdateOptions dropStateOf(String step) {
        return new UpdateOptions(rebuilds, allowsLoss, plus(dropped, step), renames, kept);
    }

    /** See {@link JournalOptions#rename}. */
    public UpdateOptions rename(String oldName, String newName) {
        Map<String, String> more = new HashMap<>(renames);
        more.put(oldName, newName);
        return new UpdateOptions(rebuilds, allowsLoss, dropped, more, kept);
    }

    /**
     * Says that the new pipeline's source or sink of this name stands for the one that is running, such as the same file or table. The running one
     * goes on, and the new one is never opened. There is no need to say so where both pipelines hold the same object.
     */
    public UpdateOptions keep(String name) {
        return new UpdateOptions(rebuilds, allowsLoss, dropped, renames, plus(kept, name));
    }

    private static Set<String> plus(Set<String> names, String more) {
        return Stream.concat(names.stream(), Stream.of(more)).collect(Collectors.toSet());
    }
}
