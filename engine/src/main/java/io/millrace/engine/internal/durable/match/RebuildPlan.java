package io.millrace.engine.internal.durable.match;

import io.millrace.engine.internal.durable.format.Checkpoint;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.input.JobInput;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.time.InputWatermark;
import io.millrace.journal.internal.JournalFolder;
import io.millrace.journal.internal.LogSnapshot;
import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.Operator;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Which steps the journal can compute again, and from where. A step needs only the entries that its state can depend on. Immutable.
 *
 * @param start the checkpoint to play on from; null for the journal's first entry
 */
public record RebuildPlan(JournalFolder.@Nullable CheckpointName start, Set<String> steps) {
    public static final RebuildPlan NOTHING = new RebuildPlan(null, Set.of());

    /**
     * Takes the newest start that serves all the wanted steps, or else the one that serves most.
     *
     * @param history ends with the new pipeline's version
     * @param last the checkpoint that the new state is to take the place of
     */
    public static RebuildPlan of(
            VersionHistory history, Plan plan, StateMatch match, Checkpoint last, Set<String> wanted)
            throws IOException {
        RebuildPlan best = NOTHING;
        boolean canBeBounded = match.retimedInputs().isEmpty()
                && plan.nodes().stream()
                        .anyMatch(node -> wanted.contains(node.name())
                                && HistoryNeeds.reachNs(StepWork.specOf(node)) != HistoryNeeds.ALL_NS);
        for (JournalFolder.CheckpointName name :
                canBeBounded ? starts(history, last) : List.<JournalFolder.CheckpointName>of()) {
            try (Checkpoint start = Checkpoint.firstSound(history.folder(), List.of(name), new HashSet<>())) {
                Set<String> served = start == null ? Set.of() : served(history, plan, match, start, last, wanted);
                if (served.equals(wanted)) {
                    return new RebuildPlan(name, served);
                }
                best = served.size() > best.steps.size() ? new RebuildPlan(name, served) : best;
            }
        }
        return history.isWhole() ? new RebuildPlan(null, wanted) : best;
    }

    /** Whether a checkpoint's steps are those that the match is of. From any other, only the inputs' state is of use. */
    public static boolean isOfLastPipeline(VersionHistory history, StateMatch match, Checkpoint checkpoint) {
        return history.pipelineOf(checkpoint).fingerprint().equals(match.last().fingerprint());
    }

    /** Newest first. */
    private static List<JournalFolder.CheckpointName> starts(VersionHistory history, Checkpoint last)
            throws IOException {
        long first = LogSnapshot.of(history.folder()).firstSequence();
        return history.folder().checkpoints().stream()
                .filter(name -> name.version() < history.versions().size() && !history.isVoid(name))
                .filter(name -> name.sequence() >= first
                        && name.sequence() < last.name().sequence())
                .sorted(Comparator.comparingLong(JournalFolder.CheckpointName::sequence)
                        .thenComparingInt(JournalFolder.CheckpointName::version)
                        .reversed())
                .toList();
    }

    private static Set<String> served(
            VersionHistory history,
            Plan plan,
            StateMatch match,
            Checkpoint start,
            Checkpoint last,
            Set<String> wanted) {
        boolean hasSteps = isOfLastPipeline(history, match, start);
        if (!hasSteps && !match.own().callers().isEmpty()) {
            return Set.of();
        }
        Set<String> empty = match.emptySteps();
        Map<String, Long> heldNs = match.handovers().stream()
                .collect(Collectors.toMap(handover -> handover.step().name(), WindowHandover::mostHeldNs, Math::max));
        HistoryNeeds needs = new HistoryNeeds(plan.nodes(), wanted, name -> hasSteps && !empty.contains(name), heldNs);
        return plan.nodes().stream()
                .filter(node -> wanted.contains(node.name()) && needs.ofStepNs(node) != HistoryNeeds.ALL_NS)
                .filter(node -> {
                    List<String> inputs = node.roots().stream().map(Node::name).toList();
                    long goneUpToNs = inputs.stream()
                            .mapToLong(input -> timesOf(history, match, start, input)
                                    .map(InputWatermark.Saved::highestNs)
                                    .orElse(Operator.END_OF_TIME))
                            .max()
                            .orElseThrow();
                    long reachedNs = inputs.stream()
                            .mapToLong(input -> timesOf(history, match, last, input)
                                    .map(InputWatermark.Saved::watermarkNs)
                                    .orElse(Operator.NO_TIME))
                            .min()
                            .orElseThrow();
                    return goneUpToNs < Durations.plus(reachedNs, -needs.ofStepNs(node));
                })
                .map(Node::name)
                .collect(Collectors.toSet());
    }

    /** Empty if the checkpoint's pipeline lacked the input, or read its time in another way. */
    private static Optional<InputWatermark.Saved> timesOf(
            VersionHistory history, StateMatch match, Checkpoint checkpoint, String input) {
        return history.nameIn(
                        input, history.versions().size(), checkpoint.name().version())
                .flatMap(history.pipelineOf(checkpoint)::input)
                .filter(old -> match.own()
                        .input(input)
                        .filter(own -> ChangeText.ofTime(old, own).isEmpty())
                        .isPresent())
                .map(old -> JobInput.timesIn(checkpoint.manifest().fields(), old.name()));
    }
}
