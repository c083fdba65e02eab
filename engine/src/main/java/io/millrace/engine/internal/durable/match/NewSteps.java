package io.millrace.engine.internal.durable.match;

import io.millrace.engine.internal.durable.format.StepIdentity;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.engine.tooling.PipelineDescription.Step;
import io.millrace.operators.internal.spec.TakeSpec;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The stateful steps that take no old one's place. Each gets its state from the journal, unless something stands in the way. Immutable. */
public final class NewSteps {
    private final Set<String> computable = new HashSet<>();
    private final Map<String, BackfillObstacle> obstacles = new HashMap<>();

    /**
     * @param letGo the names of steps and views that the user wants to start empty
     * @param unrecorded the inputs whose earlier rows may have had more than the journal holds
     */
    public NewSteps(
            StateMatch match, List<Node> nodes, Set<String> letGo, Set<String> unrecorded, boolean lacksReplies) {
        Set<String> empty = match.emptySteps();
        Set<String> heirs = match.steps.successors.values().stream()
                .flatMap(List::stream)
                .map(Step::name)
                .collect(Collectors.toSet());
        Set<String> oldInputs = match.last().inputs().stream()
                .flatMap(old -> match.inputFor(old.name()).stream())
                .map(PipelineDescription.Input::name)
                .collect(Collectors.toSet());
        boolean hasNewLimit = nodes.stream()
                .anyMatch(node -> empty.contains(node.name()) && StepWork.specOf(node) instanceof TakeSpec);
        Set<String> afterEmpty = new HashSet<>();
        for (Node node : nodes) {
            String name = node.name();
            if (!empty.contains(name) || StepWork.specOf(node) instanceof TakeSpec || StepIdentities.isOfTable(node)) {
                continue;
            }
            Step step = match.own().step(name).orElseThrow();
            boolean isBuffer = DescribedPipeline.isReorderBuffer(step);
            // What only a new input feeds has no past, and a new table is loaded as the job starts.
            Node feed = node.upstream().get(node.upstream().size() - 1);
            boolean hasNoPast = readsNone(StepIdentities.isOfTable(feed) ? feed : node, oldInputs);
            if (hasNoPast || (isBuffer && !match.isOfNewBranch(step))) {
                continue;
            }
            if (heirs.contains(name)
                    || letGo.contains(name)
                    || letGo.contains(match.now.identityOf(step).scope())
                    || !match.retimedInputs().isEmpty()) {
                afterEmpty.addAll(match.now.after(name));
                continue;
            }
            BackfillObstacle obstacle = null;
            if (lacksReplies) {
                obstacle = BackfillObstacle.NO_REPLIES;
            } else if (!readsNone(node, unrecorded)) {
                obstacle = BackfillObstacle.UNRECORDED_INPUT;
            } else if (hasNewLimit) {
                obstacle = BackfillObstacle.NEW_LIMIT;
            } else if (afterEmpty.contains(name)) {
                obstacle = BackfillObstacle.EMPTY_FEED;
            } else if (wouldRepeatRows(match, step)) {
                obstacle = BackfillObstacle.PASSED_ROWS;
            }
            if (obstacle == null) {
                computable.add(name);
            } else {
                obstacles.put(name, obstacle);
                afterEmpty.addAll(match.now.after(name));
            }
        }
    }

    /** Those that the journal can compute, if it reaches back far enough. */
    public Set<String> computable() {
        return Set.copyOf(computable);
    }

    /** Why a step that is not computed starts empty. There is no reason to give for one that has no past, or whose state the user lets go. */
    public Optional<BackfillObstacle> obstacleOf(String step) {
        return computable.contains(step)
                ? Optional.of(BackfillObstacle.SHORT_JOURNAL)
                : Optional.ofNullable(obstacles.get(step));
    }

    /** A join that waits would write its rows again, and a window would give them again to the state after it. */
    private static boolean wouldRepeatRows(StateMatch match, Step step) {
        StepIdentity.Wait waits = match.now.identityOf(step).waits();
        return waits != StepIdentity.Wait.NOTHING
                && !match.isOfNewBranch(step)
                && (waits == StepIdentity.Wait.PARTNER
                        || !Collections.disjoint(
                                match.now.after(step.name()), match.origins().keySet()));
    }

    private static boolean readsNone(Node node, Set<String> inputs) {
        return node.roots().stream().map(Node::name).noneMatch(inputs::contains);
    }
}
