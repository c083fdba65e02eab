package io.millrace.query.internal.relation;

import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.label.FieldLabels;
import io.millrace.operators.internal.spec.AnalyticSpec;
import io.millrace.operators.internal.spec.KeyedSpec;
import io.millrace.operators.internal.spec.LagSpec;
import io.millrace.operators.internal.spec.LookBackSpec;
import io.millrace.operators.internal.spec.OperatorSpec;
import io.millrace.operators.internal.spec.RecurrenceSpec;
import io.millrace.query.internal.bind.Operation;
import io.millrace.query.internal.bind.Term;
import io.millrace.query.internal.syntax.Span;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.IntFunction;
import java.util.stream.Collectors;

/** Labels the fields that one SELECT's steps add: with the user's alias or, where there is none, with the SQL as it was written. */
public final class StepLabels {
    private final List<Added> steps = new ArrayList<>();

    /** @param inherited the fields that earlier steps of the SELECT have added */
    private record Added(Node step, Map<String, Term> own, Set<String> inherited) {}

    /** Notes where a step's rows hold the terms that it has added, and those that they had already. */
    void note(Node step, Map<Term, Integer> own, Collection<Integer> inherited) {
        IntFunction<String> nameAt =
                position -> step.schema().fields().get(position).name();
        Map<String, Term> byField = new HashMap<>();
        own.forEach((term, position) -> byField.merge(
                nameAt.apply(position),
                term,
                BinaryOperator.minBy(Comparator.comparingInt(each -> each.span().start()))));
        Added added =
                new Added(step, byField, inherited.stream().map(nameAt::apply).collect(Collectors.toSet()));
        steps.add(added);
        label(added, Map.of(), Set.of());
    }

    /** Once all steps are added. */
    public void nameAfter(SelectList list) {
        Map<Term, String> aliases = new HashMap<>();
        list.aliases().forEach((alias, term) -> aliases.putIfAbsent(term, alias));
        Set<Term> checks = new HashSet<>();
        // A check of order has the text of the first call that needed it, and is among that call's arguments.
        steps.stream()
                .flatMap(added -> added.own.values().stream())
                .forEach(term -> term.arguments().stream()
                        .filter(argument -> argument.operation() instanceof Operation.Recurrence
                                && argument.kind() == FieldType.Kind.BOOLEAN
                                && argument.span().equals(term.span()))
                        .forEach(checks::add));
        // Some calls are a formula around what is kept, such as a lag with a default.
        Map<Span, List<Term>> byCall = steps.stream()
                .flatMap(added -> added.own.values().stream())
                .filter(term -> !checks.contains(term)
                        && (term.operation() instanceof Operation.Supplied
                                || term.operation() instanceof Operation.Aggregation))
                .distinct()
                .collect(Collectors.groupingBy(Term::span));
        list.aliases()
                .forEach((alias, term) -> Optional.ofNullable(byCall.get(term.span()))
                        .filter(kept -> kept.size() == 1)
                        .ifPresent(kept -> aliases.putIfAbsent(kept.get(0), alias)));
        steps.forEach(added -> label(added, aliases, checks));
    }

    private static void label(Added added, Map<Term, String> aliases, Set<Term> checks) {
        Map<String, String> labels = new HashMap<>();
        Set<String> hidden = new HashSet<>(added.inherited);
        added.own.forEach((field, term) -> {
            labels.put(field, labelOf(field, term, aliases));
            if (!aliases.containsKey(term) && (checks.contains(term) || term.operation() instanceof Operation.Stamp)) {
                hidden.add(field);
            }
        });
        FieldLabels ofRows = new FieldLabels(labels, hidden);
        OperatorSpec spec = StepWork.specOf(added.step);
        added.step.label(ofRows, spec instanceof KeyedSpec keyed ? ofState(keyed, ofRows, aliases) : ofRows);
    }

    private static String labelOf(String field, Term term, Map<Term, String> aliases) {
        String unaliased = term.operation() instanceof Operation.WindowBound ? field : GeneratedNames.of(term);
        boolean isInputField = term.operation() instanceof Operation.Input && unaliased.equals(field);
        return isInputField ? field : aliases.getOrDefault(term, unaliased);
    }

    private static FieldLabels ofState(KeyedSpec spec, FieldLabels ofRows, Map<Term, String> aliases) {
        boolean showsRows = !(spec instanceof AnalyticSpec);
        Map<String, String> labels = new HashMap<>(showsRows ? ofRows.labels() : Map.of());
        Set<String> hidden = new HashSet<>(showsRows ? ofRows.hidden() : Set.of());
        List<String> keys = spec.keyings().get(0).keys();
        keys.forEach(hidden::remove);
        if (spec instanceof LookBackSpec lookBack && lookBack.grouping().arguments() != null) {
            // Its rows then have NULL even for their key.
            hidden.addAll(keys);
        }
        aliases.forEach((term, alias) -> {
            if (!(term.operation() instanceof Operation.Input) && keys.contains(GeneratedNames.of(term))) {
                labels.put(GeneratedNames.of(term), alias);
            }
        });
        if (spec instanceof LagSpec lag) {
            List<String> results = lastFields(lag.output(), lag.fields().size());
            for (int i = 0; i < results.size(); i++) {
                String label = ofRows.of(results.get(i));
                labels.put(LagSpec.stateName(i), labels.containsValue(label) ? label + " (" + (i + 1) + ")" : label);
            }
        } else if (spec instanceof RecurrenceSpec recurrence) {
            List<String> results =
                    lastFields(recurrence.output(), recurrence.results().size());
            int owner = -1;
            for (Field slot : recurrence.state().fields()) {
                owner += recurrence.results().contains(slot.index()) ? 1 : 0;
                int part = slot.index() - recurrence.results().get(owner) + 1;
                labels.put(slot.name(), ofRows.of(results.get(owner)) + (part == 1 ? "" : " (" + part + ")"));
                if (ofRows.hidden().contains(results.get(owner))) {
                    hidden.add(slot.name());
                }
            }
        }
        return new FieldLabels(labels, hidden);
    }

    private static List<String> lastFields(Schema schema, int count) {
        return schema.fields().stream()
                .skip(schema.fields().size() - count)
                .map(Field::name)
                .toList();
    }
}
