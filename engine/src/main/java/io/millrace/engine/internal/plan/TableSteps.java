package io.millrace.engine.internal.plan;

import io.millrace.engine.internal.adapt.StoredSource;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.operators.internal.spec.AnalyticSpec;
import io.millrace.operators.internal.spec.LookupJoinSpec;
import io.millrace.operators.internal.spec.OperatorSpec;
import io.millrace.operators.internal.spec.RunningSpec;
import io.millrace.operators.internal.spec.StatefulSpec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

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

    public static TableSteps of(Plan plan, InputNode table) {
        Set<Node> reached = new HashSet<>(Set.of(table));
        List<OperatorNode> keepers = new ArrayList<>();
        List<Node> obstacles = new ArrayList<>();
        for (Node node : plan.nodes()) {
            if (Collections.disjoint(reached, node.upstream())) {
                continue;
            }
            OperatorSpec spec = node instanceof OperatorNode step && step.work() instanceof StepWork.ByOperator work
                    ? work.spec()
                    : null;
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
