package io.millrace.engine.internal.plan;

import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.operators.internal.spec.RulesSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * One rule of a pipeline.
 *
 * @param index its place in its step's {@link RulesSpec}
 */
public record PlacedRule(Id id, Node step, int index) {
    /**
     * What a rule is known by in another version of its pipeline, whatever becomes of its condition and of its step's name.
     *
     * @param namesakes how many earlier steps have a rule of this name
     */
    public record Id(String name, int namesakes) {}

    /** In the order of the steps, and then of their rules. */
    public static List<PlacedRule> allOf(List<Node> nodes) {
        List<PlacedRule> all = new ArrayList<>();
        Map<String, Integer> seen = new HashMap<>();
        for (Node node : nodes) {
            List<String> names = StepWork.specOf(node) instanceof RulesSpec spec ? spec.names() : List.of();
            for (int i = 0; i < names.size(); i++) {
                all.add(new PlacedRule(new Id(names.get(i), seen.merge(names.get(i), 1, Integer::sum) - 1), node, i));
            }
        }
        return all;
    }
}
