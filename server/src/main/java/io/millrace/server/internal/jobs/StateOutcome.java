package io.millrace.server.internal.jobs;

import io.millrace.engine.JournalException;
import io.millrace.engine.tooling.JournalReader;
import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.engine.tooling.PipelineGraph;
import io.millrace.engine.tooling.StepId;
import io.millrace.engine.tooling.UpgradePlan;
import io.millrace.pipelines.internal.flow.CompiledFlow;
import io.millrace.pipelines.internal.flow.FieldNames;
import io.millrace.pipelines.internal.flow.NodeOutput;
import io.millrace.query.internal.syntax.Span;
import io.millrace.row.FieldType;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.server.internal.api.Change;
import io.millrace.server.internal.api.Job;
import io.millrace.server.internal.versions.NodeMatch;
import io.millrace.server.internal.versions.RepeatedRows;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What an update does with a pipeline's state.
 *
 * @param losses what needs the user's consent, but for files
 * @param dropped the tables that are loaded anew or gone, and the steps whose state neither fits nor can be computed again
 * @param origins by the new name of each step that carries state over, its old one
 */
record StateOutcome(
        Change.State state,
        List<String> notes,
        List<String> losses,
        List<String> dropped,
        Map<String, String> origins) {
    static StateOutcome of(ManagedPipeline pipeline, NodeMatch match, CompiledFlow next) {
        if (pipeline.lacksJournal()) {
            return discarded(
                    "its journal is missing",
                    List.of("it starts from nothing, without the state of its missing journal"),
                    match);
        }
        try {
            Optional<PipelineDescription> recorded =
                    JournalReader.of(pipeline.journal()).lastPipeline();
            return recorded.isEmpty()
                    ? new StateOutcome(Change.State.KEPT, List.of(), List.of(), List.of(), Map.of())
                    : ofJournal(pipeline, recorded.get(), match, next);
        } catch (JournalException damage) {
            if (damage.diagnostic().code() != Diagnostic.Code.IO) {
                throw damage;
            }
            return discarded(
                    damage.diagnostic().message(),
                    List.of("it starts from nothing, without the state of its damaged journal"),
                    match);
        }
    }

    private static StateOutcome ofJournal(
            ManagedPipeline pipeline, PipelineDescription recorded, NodeMatch match, CompiledFlow next) {
        Optional<String> lostSource = match.lostSource();
        if (pipeline.state() == Job.State.FINISHED) {
            boolean isInItsFiles = lostSource.isEmpty()
                    && match.old().streams().stream()
                            .noneMatch(source -> source.settings().hasMessages());
            return discarded(
                    lostSource.orElse("it had read all its input, which the new version reads again"),
                    isInItsFiles ? List.of() : stateIn(recorded),
                    match);
        }
        PipelineGraph graph = next.pipeline().graph();
        Set<String> unloaded = LookupTables.gone(recorded, graph, match.renames());
        UpgradePlan upgrade = UpgradePlan.of(pipeline.journal(), graph, unloaded, match.renames());
        UpgradePlan.Decision decision = decide(upgrade, next);
        boolean discards = lostSource.isPresent() || decision.outcome() == UpgradePlan.Outcome.DISCARDED;
        List<String> losses = new ArrayList<>(discards ? stateIn(recorded) : decision.losses());
        if (upgrade.hasTail()) {
            boolean keepsInputs = !discards && decision.outcome() == UpgradePlan.Outcome.KEPT && unloaded.isEmpty();
            UnwrittenRows.loss(pipeline, match, keepsInputs).ifPresent(losses::add);
        }
        if (discards) {
            losses.addAll(RepeatedRows.inNewTargets(match.old(), match.next()));
            return discarded(lostSource.orElse(String.join("; ", decision.notes())), losses, match);
        }
        return new StateOutcome(
                Change.State.valueOf(decision.outcome().name()),
                decision.notes(),
                losses,
                decision.dropped(),
                upgrade.origins());
    }

    /** A key that only rides along to a topic is in no state. */
    static UpgradePlan.Decision decide(UpgradePlan upgrade, CompiledFlow next) {
        return upgrade.decide(field -> !onlyRides(field, next));
    }

    /** All of a journal's state as one loss, if it has any. */
    private static List<String> stateIn(PipelineDescription recorded) {
        String nodes = recorded.steps().stream()
                .filter(step -> !step.signature().isEmpty())
                .map(step -> Span.quote(StepId.of(step.name()).node()))
                .distinct()
                .collect(Collectors.joining(", "));
        return nodes.isEmpty() ? List.of() : List.of("the state of " + nodes + " is discarded");
    }

    private static boolean onlyRides(UpgradePlan.InputField field, CompiledFlow flow) {
        NodeOutput rows = flow.rows().get(field.input().name());
        return field.name().equals(FieldNames.KEY)
                && rows != null
                && rows.hidden().contains(FieldNames.KEY)
                && rows.part()
                        .schema()
                        .find(FieldNames.KEY)
                        .filter(key -> key.type().equals(FieldType.BYTES))
                        .isPresent();
    }

    private static StateOutcome discarded(String reason, List<String> lostState, NodeMatch match) {
        return new StateOutcome(
                Change.State.DISCARDED,
                List.of(reason),
                Stream.concat(lostState.stream(), RepeatedRows.in(match.old().serverTargets(), match.next()).stream())
                        .toList(),
                List.of(),
                Map.of());
    }
}
