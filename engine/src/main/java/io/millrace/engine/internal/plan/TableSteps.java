package io.millrace.engine.internal.plan;

import io.millrace.engine.internal.adapt.StoredSource;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.operators.internal.descriptor.ChangeFields;
import io.millrace.operators.internal.spec.AnalyticSpec;
import io.millrace.operators.internal.spec.ChangeTableSpec;
import io.millrace.operators.internal.spec.FilterSpec;
import io.millrace.operators.internal.spec.LookupJoinSpec;
import io.millrace.operators.internal.spec.OperatorSpec;
import io.millrace.operators.internal.spec.ReplacingSpec;
import io.millrace.operators.internal.spec.RunningSpec;
import io.millrace.operators.internal.spec.StatefulSpec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Where a table's rows end up.
 *
 * @param keepers the steps that keep its rows and no others, and can forget them
 * @param obstacle a step that gets its rows and could not forget them, such as a window or a sink
 */
public record TableSteps(List<OperatorNode> keepers, Optional<Node> obstacle) {
    /** Whether a start can load each of the plan's tables anew under the name that it has. */
    public static boolean canReloadAll(Plan plan) {
        return plan.nodes().stream()
                .allMatch(node -> !(node instanceof InputNode table && table.loadsFirst())
                        || (table.source() instanceof StoredSource stored
                                && stored.canRewind()
                                && of(plan, table).obstacle().isEmpty()));
    }

    /** Why an input can't start over from its first row; empty if the steps can forget its rows so far. */
    public static Optional<String> againstStartingOver(Plan plan, InputNode input) {
        Optional<Node> obstacle = input.loadsFirst()
                ? of(plan, input).obstacle()
                : plan.readersOf(input).stream().findFirst();
        return obstacle.map(
                step -> "the reading of '" + input.name() + "' was interrupted and can only start over, but '"
                        + step.name()
                        + "' can't take back the rows so far, so it would have them twice, and keep any that were deleted meanwhile");
    }

    /** The fields that lookups and keyed sinks go by, if an input is a table's changes and those are all that its rows reach. */
    public static Optional<List<String>> lastRowFields(Plan plan, InputNode input) {
        Set<String> fields = new TreeSet<>();
        return ChangeFields.of(input.schema()).isPresent() && addKeysAfter(plan, input, fields) && !fields.isEmpty()
                ? Optional.of(List.copyOf(fields))
                : Optional.empty();
    }

    private static boolean addKeysAfter(Plan plan, Node node, Set<String> fields) {
        for (Node reader : plan.readersOf(node)) {
            OperatorSpec spec = specOf(reader);
            if (spec instanceof ReplacingSpec last
                    && (last.front() == ReplacingSpec.Front.LAST_ROW || last.front() == ReplacingSpec.Front.CHANGE)
                    && !last.grouping().keys().isEmpty()) {
                fields.addAll(last.grouping().keys());
            } else if (!(spec instanceof ChangeTableSpec || spec instanceof FilterSpec)
                    || !addKeysAfter(plan, reader, fields)) {
                return false;
            }
        }
        return true;
    }

    private static @Nullable OperatorSpec specOf(Node node) {
        return node instanceof OperatorNode step && step.work() instanceof StepWork.ByOperator work
                ? work.spec()
                : null;
    }

    public static TableSteps of(Plan plan, InputNode table) {
        Set<Node> reached = new HashSet<>(Set.of(table));
        List<OperatorNode> keepers = new ArrayList<>();
        List<Node> obstacles = new ArrayList<>();
        for (Node node : plan.nodes()) {
            if (Collections.disjoint(reached, node.upstream())) {
                continue;
            }
            OperatorSpec spec = specOf(node);
            if (spec instanceof LookupJoinSpec
                    && !reached.contains(node.upstream().get(0))) {
                keepers.add((OperatorNode) node);
            } else if (spec instanceof RunningSpec || spec instanceof AnalyticSpec) {
                keepers.add((OperatorNode) node);
                reached.add(node);
            } else if (spec != null && !(spec instanceof StatefulSpec)) {
                reached.add(node);
            } else {
                obstacles.add(node);
            }
        }
        return new TableSteps(List.copyOf(keepers), obstacles.stream().findFirst());
    }
}
