package io.millrace.engine.internal.durable.replay;

import io.millrace.engine.RuleChange;
import io.millrace.engine.RuleChange.Presence;
import io.millrace.engine.internal.durable.restore.Playback;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.Provenance;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.graph.Transactions;
import io.millrace.engine.internal.plan.PlacedRule;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.operators.internal.spec.GroupingSpec;
import io.millrace.operators.internal.spec.ReorderSpec;
import io.millrace.row.Field;
import io.millrace.row.internal.RowText;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Finds the hits that only one of two runs had. A hit cancels the other run's hit of that rule for the same row. A row is known by the values
 * that it still has from its input, and by its sequence or, where it waits for others and so may be tested at another, by its time.
 */
final class RuleDiff {
    /** Past this many open differences the oldest is final, which bounds the heap. */
    private static final int MAX_OPEN = 1 << 20;

    private final Map<PlacedRule.Id, Tally> tallies = new LinkedHashMap<>();

    /** How many more hits the back-test has had than the recorded run; never 0. */
    private final Map<Hit, Long> open = new LinkedHashMap<>();

    private record Hit(PlacedRule.Id rule, long when, List<String> values) {}

    private record Change(String name, Presence presence, long recordedHits, long hits, long gained, long lost)
            implements RuleChange {}

    private static final class Tally {
        /** For each step that has the rule, the fields of its rows by the input's fields that they are. */
        final Map<Node, Map<String, Field>> fields = new HashMap<>();

        List<String> shared = List.of();
        boolean goesByTime;
        boolean isRecorded;
        boolean isTried;
        long recordedHits;
        long hits;
        long gained;
        long lost;
    }

    RuleDiff(Plan tried, List<Plan> recorded) {
        PlacedRule.allOf(tried.nodes()).forEach(rule -> add(rule).isTried = true);
        recorded.forEach(plan -> PlacedRule.allOf(plan.nodes()).forEach(rule -> add(rule).isRecorded = true));
        for (Tally tally : tallies.values()) {
            Set<Node> steps = tally.fields.keySet();
            tally.goesByTime =
                    steps.stream().allMatch(Node::isTimed) && steps.stream().anyMatch(RuleDiff::waits);
            tally.shared = tally.fields.values().iterator().next().keySet().stream()
                    .filter(name -> tally.fields.values().stream().allMatch(own -> own.containsKey(name)))
                    .toList();
        }
    }

    Playback.HitListener side(boolean isTried) {
        return (rule, row, timeNs, sequence) -> {
            Tally tally = Objects.requireNonNull(tallies.get(rule.id()));
            tally.hits += isTried ? 1 : 0;
            tally.recordedHits += isTried ? 0 : 1;
            if (!tally.isTried || !tally.isRecorded) {
                settle(rule.id(), isTried ? 1 : -1);
                return;
            }
            Map<String, Field> fields = Objects.requireNonNull(tally.fields.get(rule.step()));
            List<String> values = tally.shared.stream()
                    .map(name -> Objects.requireNonNull(fields.get(name)))
                    .map(field -> row.isNull(field) ? "" : RowText.value(row, field))
                    .toList();
            open.merge(
                    new Hit(rule.id(), tally.goesByTime ? timeNs : sequence, values),
                    isTried ? 1L : -1L,
                    (sum, more) -> sum + more == 0 ? null : sum + more);
            if (open.size() > MAX_OPEN) {
                Hit oldest = open.keySet().iterator().next();
                settle(oldest.rule, Objects.requireNonNull(open.remove(oldest)));
            }
        };
    }

    List<RuleChange> finish() {
        open.forEach((hit, more) -> settle(hit.rule, more));
        open.clear();
        List<RuleChange> changes = new ArrayList<>();
        tallies.forEach((rule, tally) -> changes.add(new Change(
                rule.name(),
                !tally.isRecorded ? Presence.ADDED : tally.isTried ? Presence.BOTH : Presence.REMOVED,
                tally.recordedHits,
                tally.hits,
                tally.gained,
                tally.lost)));
        return List.copyOf(changes);
    }

    private Tally add(PlacedRule rule) {
        Tally tally = tallies.computeIfAbsent(rule.id(), unused -> new Tally());
        Map<String, Field> fields = new HashMap<>();
        rule.step()
                .schema()
                .fields()
                .forEach(field ->
                        inputFieldOf(rule.step(), field.name()).ifPresent(name -> fields.putIfAbsent(name, field)));
        tally.fields.put(rule.step(), fields);
        return tally;
    }

    private void settle(PlacedRule.Id rule, long more) {
        Tally tally = Objects.requireNonNull(tallies.get(rule));
        tally.gained += Math.max(0, more);
        tally.lost += Math.max(0, -more);
    }

    private static boolean waits(Node step) {
        return step.has(Node.Trait.DELAYED)
                || step.has(Node.Trait.CALLED)
                || Transactions.upstreamOf(step).stream()
                        .anyMatch(node -> StepWork.specOf(node) instanceof ReorderSpec);
    }

    /** Empty for a field that is computed, or comes from a join's right side. A user's function is taken to copy each field whose name it keeps. */
    private static Optional<String> inputFieldOf(Node node, String field) {
        if (node.upstream().isEmpty()) {
            return Optional.of(field);
        }
        Node before = node.upstream().get(0);
        Provenance.Formula formula = node.provenance().formulas().get(field);
        if (StepWork.specOf(node) instanceof GroupingSpec spec
                && spec.grouping().aggregates().stream()
                        .anyMatch(aggregate -> aggregate.name().equals(field))) {
            return Optional.empty();
        }
        if (formula != null) {
            return formula.text().isEmpty() && formula.port() == 0
                    ? inputFieldOf(before, formula.reads().get(0))
                    : Optional.empty();
        }
        return before.schema().find(field).isPresent() ? inputFieldOf(before, field) : Optional.empty();
    }
}
