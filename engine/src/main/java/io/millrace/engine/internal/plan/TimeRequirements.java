package io.millrace.engine.internal.plan;

import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.SideNode;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.graph.WindowUnions;
import io.millrace.engine.internal.time.DisorderBound;
import io.millrace.engine.internal.time.TimeSpec;
import io.millrace.operators.internal.descriptor.ChangeFields;
import io.millrace.operators.internal.keyedstate.StateTtl;
import io.millrace.operators.internal.spec.JoinSpec;
import io.millrace.operators.internal.spec.KeyedSpec;
import io.millrace.operators.internal.spec.PatternSpec;
import io.millrace.operators.internal.spec.ReorderSpec;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the steps that an input's rows reach ask of their time.
 *
 * @param usesWatermark whether a result depends on it
 * @param expiresState whether a row's own time can end a key's time to live
 * @param matchesPatterns whether a row's own time can end its key's searches, and make that key's next rows late
 * @param reorders whether rows are put in order of time
 */
public record TimeRequirements(
        @Nullable TimeSpec time,
        boolean usesWatermark,
        boolean statesLateness,
        boolean hasLateOutput,
        boolean expiresState,
        boolean matchesPatterns,
        boolean reorders,
        boolean isOfChanges) {
    public static TimeRequirements of(Plan plan, InputNode input) {
        List<Node> reached = plan.nodes().stream()
                .filter(node -> input.isTimed() && node.roots().contains(input))
                .toList();
        List<KeyedSpec> specs = reached.stream()
                .flatMap(node -> node instanceof OperatorNode step && step.work() instanceof StepWork.Keyed keyed
                        ? Stream.of(keyed.spec())
                        : Stream.empty())
                .toList();
        List<Node> ofPatterns = reached.stream()
                .filter(node -> StepWork.specOf(node) instanceof PatternSpec)
                .flatMap(TimeRequirements::stepsOfPattern)
                .toList();
        return new TimeRequirements(
                input.time(),
                reached.stream().anyMatch(node -> node.has(Node.Trait.DELAYED) || node.has(Node.Trait.USES_TIME)),
                specs.stream().anyMatch(KeyedSpec::statesLateness),
                plan.nodes().stream()
                        .flatMap(node -> node instanceof SideNode side ? side.taps().stream() : Stream.empty())
                        .anyMatch(tap -> tap.kind() != SideNode.Kind.BAD && reached.contains(tap.operator())),
                reached.stream().anyMatch(node -> expiresState(node) && !ofPatterns.contains(node)),
                !ofPatterns.isEmpty(),
                reached.stream().anyMatch(TimeRequirements::reordersRows),
                ChangeFields.of(input.schema()).isPresent());
    }

    public DisorderBound newBound() {
        if (time == null) {
            return DisorderBound.stated(0);
        }
        return time.statedDisorder() != null || statesLateness
                ? DisorderBound.stated(time.disorderNs())
                : DisorderBound.unstated(ruleWithoutSample());
    }

    /** A late output is no part of what a journal records of a pipeline, so the sequence has to carry this. */
    public long ruleWithoutSample() {
        return hasLateOutput ? DisorderBound.FIXED : DisorderBound.LIVE;
    }

    /** Whether a step has to know that a row is early. A change is never held back for that, since the next may be of the same row. */
    public boolean heedsJumps() {
        return (expiresState || matchesPatterns || reorders) && !isOfChanges;
    }

    private static boolean expiresState(Node node) {
        return StepWork.specOf(node) instanceof KeyedSpec spec
                && spec.ttlNs() != StateTtl.FOREVER_NS
                && !(spec instanceof JoinSpec);
    }

    /** A pattern's step and those since its buffer. A file's early row can wait there for its turn, whatever their time to live. */
    private static Stream<Node> stepsOfPattern(Node pattern) {
        return Stream.iterate(
                pattern,
                node -> node instanceof OperatorNode && !(StepWork.specOf(node) instanceof ReorderSpec),
                node -> node.upstream().get(0));
    }

    /** A window's result is never early. */
    private static boolean reordersRows(Node node) {
        return node instanceof OperatorNode step
                && step.work() instanceof StepWork.Keyed keyed
                && keyed.spec() instanceof ReorderSpec
                && !WindowUnions.leadTo(node.upstream().get(0));
    }
}
