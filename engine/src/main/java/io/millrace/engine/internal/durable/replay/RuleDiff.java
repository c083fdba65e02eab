package io.millrace.engine.internal.durable.replay;

import io.millrace.engine.RuleChange;
import io.millrace.engine.RuleChange.Presence;
import io.millrace.engine.internal.durable.restore.Playback;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.Provenance;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.graph.Transactions;
import io.millrace.engine.internal.plan.PlacedRule;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.trace.Origin;
import io.millrace.engine.internal.trace.Tracer;
import io.millrace.operators.internal.spec.GroupingSpec;
import io.millrace.operators.internal.spec.IntervalJoinSpec;
import io.millrace.operators.internal.spec.PatternSpec;
import io.millrace.operators.internal.spec.ReorderSpec;
import io.millrace.operators.internal.spec.SessionSpec;
import io.millrace.operators.internal.spec.SlidingSpec;
import io.millrace.operators.internal.spec.TriggeredSpec;
import io.millrace.operators.internal.spec.TumblingSpec;
import io.millrace.row.Field;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.RowText;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds the hits that only one of two runs had. A hit cancels the other run's hit of that rule for the same row. A row is known by the values
 * that it still has from its input, and by its sequence or, where it waits for others and so may be tested at another, by its time. Where rows
 * wait, they are also traced to the input row or the window's key that they come of, since those values may not tell them apart.
 */
final class RuleDiff {
    /** Past this many open differences the oldest is final, which bounds the heap. */
    private static final int MAX_OPEN = 1 << 20;

    private final Map<PlacedRule.Id, Tally> tallies = new LinkedHashMap<>();

    /** How many more hits the back-test has had than the recorded run; never 0. */
    private final Map<Hit, Long> open = new LinkedHashMap<>();

    private record Hit(PlacedRule.Id rule, long when, List<String> values, List<String> origin) {}

    private record Change(String name, Presence presence, long recordedHits, long hits, long gained, long lost)
            implements RuleChange {}

    private static final class Tally {
        /** For each step that has the rule, the fields of its rows by the input's fields that they are. */
        final Map<Node, Map<String, Field>> fields = new HashMap<>();

        List<String> shared = List.of();
        boolean goesByTime;
        boolean goesByOrigin;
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
            tally.goesByOrigin = tally.isTried
                    && tally.isRecorded
                    && tally.goesByTime
                    && steps.stream().map(RuleDiff::combinersBefore).distinct().count() == 1;
            tally.shared = tally.fields.values().iterator().next().keySet().stream()
                    .filter(name -> tally.fields.values().stream().allMatch(own -> own.containsKey(name)))
                    .toList();
        }
    }

    /** Hears of one run's hits. */
    final class Side implements Playback.HitListener {
        private final boolean isTried;
        private final @Nullable Tracer tracer;

        private Side(boolean isTried) {
            this.isTried = isTried;
            this.tracer = tallies.values().stream().anyMatch(tally -> tally.goesByOrigin)
                    ? new Tracer(new Tracer.Listener() {
                        @Override
                        public void onOrigin(Origin origin) {
                            if (origin.id().isResult()) {
                                origin.kept();
                            }
                        }
                    })
                    : null;
        }

        /** It has to follow the run. Null where no rule needs one. */
        @Nullable
        Tracer tracer() {
            return tracer;
        }

        @Override
        public void onHit(PlacedRule rule, FlatRow row, long timeNs, long sequence) {
            Tally tally = Objects.requireNonNull(tallies.get(rule.id()));
            tally.hits += isTried ? 1 : 0;
            tally.recordedHits += isTried ? 0 : 1;
            if (!tally.isTried || !tally.isRecorded) {
                settle(rule.id(), isTried ? 1 : -1);
                return;
            }
            Map<String, Field> fields = Objects.requireNonNull(tally.fields.get(rule.step()));
            List<String> values = tally.shared.stream()
                    .map(name -> textOf(row, Objects.requireNonNull(fields.get(name))))
                    .toList();
            List<String> origin = tracer != null && tally.goesByOrigin ? marksOf(tracer.origin()) : List.of();
            note(new Hit(rule.id(), tally.goesByTime ? timeNs : sequence, values, origin), isTried ? 1 : -1);
            if (open.size() > MAX_OPEN) {
                Hit oldest = open.keySet().iterator().next();
                settle(oldest.rule, Objects.requireNonNull(open.remove(oldest)));
            }
        }
    }

    Side side(boolean isTried) {
        return new Side(isTried);
    }

    List<RuleChange> finish() {
        cancelThoseOfUnknownOrigin();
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

    private void note(Hit hit, long hits) {
        open.merge(hit, hits, (sum, more) -> sum + more == 0 ? null : sum + more);
    }

    /** The recorded run can start from a checkpoint, which doesn't say where its waiting rows came from. */
    private void cancelThoseOfUnknownOrigin() {
        for (Hit hit : List.copyOf(open.keySet())) {
            Hit unknown = new Hit(hit.rule, hit.when, hit.values, List.of());
            long cancelled = Math.min(open.getOrDefault(hit, 0L), -open.getOrDefault(unknown, 0L));
            if (cancelled > 0) {
                note(hit, -cancelled);
                note(unknown, cancelled);
            }
        }
    }

    /** An input row's sequence, or a window's key in no order of fields; else empty. */
    private static List<String> marksOf(Origin origin) {
        Node giver = origin.giver();
        if (giver instanceof InputNode) {
            return List.of(Long.toString(origin.id().sequence()));
        }
        if (giver != null && StepWork.specOf(giver) instanceof GroupingSpec window) {
            return giver.schema().fields().stream()
                    .limit(window.grouping().keying().columns().size())
                    .map(key -> textOf(origin.row(), key))
                    .sorted()
                    .toList();
        }
        return List.of();
    }

    /** The kinds of step that make one row of several. Origins can be compared only between runs that have the same. */
    private static Set<Class<?>> combinersBefore(Node step) {
        return Transactions.upstreamOf(step).stream()
                .map(StepWork::specOf)
                .filter(spec -> spec instanceof IntervalJoinSpec
                        || spec instanceof PatternSpec
                        || spec instanceof TriggeredSpec
                        || spec instanceof TumblingSpec
                        || spec instanceof SlidingSpec
                        || spec instanceof SessionSpec)
                .<Class<?>>map(spec -> Objects.requireNonNull(spec).getClass())
                .collect(Collectors.toSet());
    }

    private static String textOf(FlatRow row, Field field) {
        return row.isNull(field) ? "" : RowText.value(row, field);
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
