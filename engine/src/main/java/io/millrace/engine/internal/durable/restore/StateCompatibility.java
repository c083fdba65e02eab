package io.millrace.engine.internal.durable.restore;

import io.millrace.engine.JournalException;
import io.millrace.engine.internal.durable.format.JournalErrors;
import io.millrace.engine.internal.durable.match.ChangeText;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.lifecycle.JobRemedies;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.journal.internal.JournalFolder;
import io.millrace.operators.internal.RowWidener;
import io.millrace.operators.internal.descriptor.ChangeFields;
import io.millrace.operators.internal.spec.ReplacingSpec;
import io.millrace.row.Schema;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.Remedy;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Says what keeps one pipeline's saved state or entries from serving another. */
public final class StateCompatibility {
    public static final Remedy REBUILD = JobRemedies.REBUILD.advise("compute the new state from the journal with");

    private StateCompatibility() {}

    /** By the name of each step or input whose state doesn't fit its namesake. */
    public static Map<String, String> ofState(PipelineDescription saved, PipelineDescription now) {
        Map<String, String> found = new LinkedHashMap<>();
        for (PipelineDescription.Step old : saved.steps()) {
            Optional<PipelineDescription.Step> own =
                    now.step(old.name()).filter(step -> !step.signature().isEmpty());
            if (!old.signature().isEmpty()
                    && own.filter(step -> step.signature().equals(old.signature()))
                            .isEmpty()) {
                String title = "'" + old.name() + "'";
                found.put(
                        old.name(),
                        own.map(step -> ChangeText.ofOtherState(title, old, step))
                                .orElse(title + " (" + old.definition() + ") is gone"));
            }
        }
        for (PipelineDescription.Input old : saved.inputs()) {
            now.input(old.name())
                    .flatMap(input -> ChangeText.ofTime(old, input))
                    .ifPresent(text -> found.put(old.name(), text));
        }
        return found;
    }

    /** Why journaled rows can't be read under another schema. */
    public static Optional<Diagnostic> clashOf(String what, Schema recorded, Schema now) {
        Optional<ChangeFields> then = ChangeFields.of(recorded);
        Optional<ChangeFields> own = ChangeFields.of(now);
        boolean hadGroups = then.map(ChangeFields::group).isPresent();
        if ((then.isEmpty() && own.isPresent())
                || hadGroups != own.map(ChangeFields::group).isPresent()) {
            return Optional.of(Diagnostic.of(
                    Diagnostic.Code.JOURNAL_MISMATCH,
                    "the journal has " + what
                            + (then.isEmpty()
                                    ? " as plain rows, without the keys that changes need"
                                    : " as changes, by other keys than it has now"),
                    JobRemedies.START_OVER,
                    Remedy.of("to go on as before, read it so: a topic with changes="
                            + (then.isEmpty() ? "none" : hadGroups ? "shared" : "upsert")
                            + " in its address (KafkaInput.changes)")));
        }
        return RowWidener.clash(recorded, now, false)
                .map(clash -> Diagnostic.of(
                        Diagnostic.Code.JOURNAL_MISMATCH,
                        "the journal's rows of " + what + " don't fit, since " + clash,
                        Remedy.of("keep the recorded type and add a field for the new one"),
                        JobRemedies.START_OVER));
    }

    public static JournalException refusal(JournalFolder folder, Collection<String> differences, Remedy... first) {
        return JournalErrors.refusal(
                "the state in " + folder.path() + " doesn't fit this pipeline: " + String.join("; ", differences),
                Stream.concat(
                                Stream.of(first),
                                Stream.of(
                                        JobRemedies.DROP_STATE.advise("let the old go with", "NAME"),
                                        JobRemedies.ALLOW_LOSS.advise("let all of it go with"),
                                        Remedy.of("undo the change")))
                        .toArray(Remedy[]::new));
    }

    /** The steps that don't fit an earlier release's, if each is above running results. Else none. */
    public static List<String> miscounted(Set<String> conflicts, Plan plan) {
        List<String> names = plan.nodes().stream()
                .filter(node -> node instanceof OperatorNode step
                        && step.work() instanceof StepWork.Keyed keyed
                        && keyed.spec() instanceof ReplacingSpec)
                .map(Node::name)
                .filter(conflicts::contains)
                .toList();
        return names.size() < conflicts.size() ? List.of() : names;
    }
}
