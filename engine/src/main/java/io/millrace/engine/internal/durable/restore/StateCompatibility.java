package io.millrace.engine.internal.durable.restore;

import io.millrace.engine.JournalException;
import io.millrace.engine.internal.durable.format.JournalErrors;
import io.millrace.engine.internal.durable.format.PipelineDescription;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.journal.internal.JournalFolder;
import io.millrace.operators.internal.RowWidener;
import io.millrace.operators.internal.spec.ReplacingSpec;
import io.millrace.row.Schema;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Says what keeps one pipeline's saved state or entries from serving another. */
public final class StateCompatibility {
    private StateCompatibility() {}

    /** By the name of each step or input that doesn't fit. */
    public static Map<String, String> ofState(PipelineDescription saved, PipelineDescription now) {
        Map<String, String> found = new LinkedHashMap<>();
        for (PipelineDescription.Step old : saved.steps()) {
            String signature = now.step(old.name())
                    .map(PipelineDescription.Step::signature)
                    .orElse("");
            if (!old.signature().isEmpty() && !old.signature().equals(signature)) {
                found.put(
                        old.name(),
                        "'" + old.name() + "' was \"" + old.signature() + "\" and "
                                + (signature.isEmpty() ? "is gone" : "is now \"" + signature + "\""));
            }
        }
        for (PipelineDescription.Feed old : saved.inputs()) {
            now.input(old.name())
                    .filter(input -> !timeOf(input).equals(timeOf(old)))
                    .ifPresent(input -> found.put(
                            old.name(),
                            "input '" + old.name() + "' was on " + timeOf(old) + " and is now on " + timeOf(input)));
        }
        return found;
    }

    /** The steps that have state, and get none from what was saved. */
    public static List<String> emptySteps(PipelineDescription saved, PipelineDescription now, Set<String> dropped) {
        return now.steps().stream()
                .filter(step -> !step.signature().isEmpty())
                .map(PipelineDescription.Step::name)
                .filter(name -> dropped.contains(name)
                        || saved.step(name)
                                .filter(old -> !old.signature().isEmpty())
                                .isEmpty())
                .toList();
    }

    /** Throws unless the entries that one pipeline journaled can be read by another, which has every input that is not droppable. */
    public static void requireReadable(
            JournalFolder folder, PipelineDescription writer, PipelineDescription reader, Set<String> droppable) {
        for (PipelineDescription.Feed old : writer.inputs()) {
            reader.input(old.name())
                    .ifPresent(input -> requireNoClash("input '" + old.name() + "'", old.schema(), input.schema()));
        }
        for (PipelineDescription.Feed old : writer.inputs()) {
            if (reader.input(old.name()).isEmpty() && !droppable.contains(old.name())) {
                throw JournalErrors.refusal(
                        "the journal " + folder.path() + " has an input '" + old.name()
                                + "', which this pipeline lacks: keep that name, or let the input go with --drop-state NAME (JournalOptions.dropStateOf)");
            }
        }
    }

    static void requireNoClash(String what, Schema recorded, Schema now) {
        RowWidener.clash(recorded, now, false).ifPresent(clash -> {
            throw JournalErrors.refusal("the journal's rows of " + what + " don't fit, since " + clash
                    + ": keep the recorded type and add a field for the new one, or start with a new journal folder");
        });
    }

    public static JournalException refusal(JournalFolder folder, Collection<String> differences) {
        return JournalErrors.refusal(
                "the state in " + folder.path() + " doesn't fit this pipeline: " + String.join("; ", differences)
                        + ". Compute the new state from the journal with --rebuild (JournalOptions.rebuild), let the old go with --drop-state NAME (JournalOptions.dropStateOf), or undo the change");
    }

    /** The steps that don't fit an earlier release's, if each is above running results. Else none. */
    public static List<String> miscounted(Set<String> misfits, Plan plan) {
        List<String> names = plan.nodes().stream()
                .filter(node -> node instanceof OperatorNode step
                        && step.work() instanceof StepWork.Keyed keyed
                        && keyed.spec() instanceof ReplacingSpec)
                .map(Node::name)
                .filter(misfits::contains)
                .toList();
        return names.size() < misfits.size() ? List.of() : names;
    }

    /** Throws if the state of an earlier release doesn't fit only because these steps are above running results. */
    public static void requireNoneMiscounted(JournalFolder folder, Set<String> misfits, Plan plan, boolean canRebuild) {
        List<String> names = miscounted(misfits, plan);
        if (names.isEmpty()) {
            return;
        }
        throw JournalErrors.refusal("the state of '" + String.join("' and '", names) + "' in " + folder.path()
                + " is an earlier release's, which counted every update of a running result, where now each replaces its key's last. "
                + (canRebuild
                        ? "Compute the right state from the journal with --rebuild (JournalOptions.rebuild)"
                        : "The journal no longer has every entry to compute the right state from: let the old go with --drop-state "
                                + String.join(" --drop-state ", names)
                                + " (JournalOptions.dropStateOf), after which a key counts only from its next row on"));
    }

    private static String timeOf(PipelineDescription.Feed input) {
        return input.timeField().isEmpty()
                ? "processing time"
                : ("event time " + input.timeField() + " "
                                + input.timeNotation().strip().toLowerCase(Locale.ROOT))
                        .strip();
    }
}
