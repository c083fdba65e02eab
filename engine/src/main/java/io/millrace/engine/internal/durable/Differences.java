package io.millrace.engine.internal.durable;

import io.millrace.engine.JournalException;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.Work;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.journal.internal.Folder;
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
final class Differences {
    private Differences() {}

    /** By the name of each step or input that doesn't fit. */
    static Map<String, String> ofState(Description saved, Description now) {
        Map<String, String> found = new LinkedHashMap<>();
        for (Description.Step old : saved.steps()) {
            String signature =
                    now.step(old.name()).map(Description.Step::signature).orElse("");
            if (!old.signature().isEmpty() && !old.signature().equals(signature)) {
                found.put(
                        old.name(),
                        "'" + old.name() + "' was \"" + old.signature() + "\" and "
                                + (signature.isEmpty() ? "is gone" : "is now \"" + signature + "\""));
            }
        }
        for (Description.Feed old : saved.inputs()) {
            now.input(old.name())
                    .filter(input -> !timeOf(input).equals(timeOf(old)))
                    .ifPresent(input -> found.put(
                            old.name(),
                            "input '" + old.name() + "' was on " + timeOf(old) + " and is now on " + timeOf(input)));
        }
        return found;
    }

    /** The steps that have state, and get none from what was saved. */
    static List<String> emptySteps(Description saved, Description now, Set<String> dropped) {
        return now.steps().stream()
                .filter(step -> !step.signature().isEmpty())
                .map(Description.Step::name)
                .filter(name -> dropped.contains(name)
                        || saved.step(name)
                                .filter(old -> !old.signature().isEmpty())
                                .isEmpty())
                .toList();
    }

    /** Throws unless the entries that one pipeline journaled can be read by another, which has every input that is not droppable. */
    static void requireReadable(Folder folder, Description writer, Description reader, Set<String> droppable) {
        for (Description.Feed old : writer.inputs()) {
            reader.input(old.name())
                    .ifPresent(input -> requireNoClash("input '" + old.name() + "'", old.schema(), input.schema()));
        }
        for (Description.Feed old : writer.inputs()) {
            if (reader.input(old.name()).isEmpty() && !droppable.contains(old.name())) {
                throw Problems.refusal(
                        "the journal " + folder.path() + " has an input '" + old.name()
                                + "', which this pipeline lacks: keep that name, or let the input go with --drop-state NAME (JournalOptions.dropStateOf)");
            }
        }
    }

    static void requireNoClash(String what, Schema recorded, Schema now) {
        RowWidener.clash(recorded, now, false).ifPresent(clash -> {
            throw Problems.refusal("the journal's rows of " + what + " don't fit, since " + clash
                    + ": keep the recorded type and add a field for the new one, or start with a new journal folder");
        });
    }

    static JournalException refusal(Folder folder, Collection<String> differences) {
        return Problems.refusal(
                "the state in " + folder.path() + " doesn't fit this pipeline: " + String.join("; ", differences)
                        + ". Compute the new state from the journal with --rebuild (JournalOptions.rebuild), let the old go with --drop-state NAME (JournalOptions.dropStateOf), or undo the change");
    }

    /** The steps that don't fit an earlier release's, if each is above running results. Else none. */
    static List<String> miscounted(Set<String> misfits, Plan plan) {
        List<String> names = plan.nodes().stream()
                .filter(node -> node instanceof OperatorNode step
                        && step.work() instanceof Work.Keyed keyed
                        && keyed.spec() instanceof ReplacingSpec)
                .map(Node::name)
                .filter(misfits::contains)
                .toList();
        return names.size() < misfits.size() ? List.of() : names;
    }

    /** Throws if the state of an earlier release doesn't fit only because these steps are above running results. */
    static void requireNoneMiscounted(Folder folder, Set<String> misfits, Plan plan, boolean canRebuild) {
        List<String> names = miscounted(misfits, plan);
        if (names.isEmpty()) {
            return;
        }
        throw Problems.refusal("the state of '" + String.join("' and '", names) + "' in " + folder.path()
                + " is an earlier release's, which counted every update of a running result, where now each replaces its key's last. "
                + (canRebuild
                        ? "Compute the right state from the journal with --rebuild (JournalOptions.rebuild)"
                        : "The journal no longer has every entry to compute the right state from: let the old go with --drop-state "
                                + String.join(" --drop-state ", names)
                                + " (JournalOptions.dropStateOf), after which a key counts only from its next row on"));
    }

    private static String timeOf(Description.Feed input) {
        return input.timeField().isEmpty()
                ? "processing time"
                : ("event time " + input.timeField() + " "
                                + input.timeNotation().strip().toLowerCase(Locale.ROOT))
                        .strip();
    }
}
