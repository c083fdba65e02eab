package io.millrace.query.internal.pattern;

import io.millrace.engine.internal.fluent.GraphKeyedStream;
import io.millrace.engine.internal.fluent.GraphStream;
import io.millrace.engine.internal.graph.Provenance;
import io.millrace.operators.internal.automaton.Automaton;
import io.millrace.operators.internal.automaton.MatchFields;
import io.millrace.operators.internal.automaton.MatchRules;
import io.millrace.operators.internal.automaton.Navigation;
import io.millrace.operators.internal.automaton.PatternDefinition;
import io.millrace.query.internal.bind.Binder;
import io.millrace.query.internal.bind.Operation;
import io.millrace.query.internal.bind.Scope;
import io.millrace.query.internal.bind.Term;
import io.millrace.query.internal.bind.Terms;
import io.millrace.query.internal.codegen.Programs;
import io.millrace.query.internal.function.OverPartition;
import io.millrace.query.internal.relation.AnalyticPlanner;
import io.millrace.query.internal.relation.Relation;
import io.millrace.query.internal.relation.SelectStream;
import io.millrace.query.internal.script.QueryOptions;
import io.millrace.query.internal.syntax.Expr;
import io.millrace.query.internal.syntax.Identifier;
import io.millrace.query.internal.syntax.Matching;
import io.millrace.query.internal.syntax.Over;
import io.millrace.query.internal.syntax.Select;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.Field;
import io.millrace.row.Schema;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Adds the steps of one MATCH_RECOGNIZE: those that put its rows in order, and the pattern's own. */
public final class PatternPlanner {
    private final SelectStream rows;
    private final Terms terms;
    private final Matching matching;
    private final List<Relation.TimeColumn> inputTimes;
    private final Binder binder;
    private final MatchTerms values;
    private final Schema input;

    /** The result's columns, in order. */
    private final Map<String, Term> columns = new LinkedHashMap<>();

    public PatternPlanner(SelectStream rows, Matching matching, List<Relation.TimeColumn> inputTimes) {
        this.rows = rows;
        this.terms = rows.terms();
        this.matching = matching;
        this.inputTimes = inputTimes;
        this.binder = rows.binder(Scope.Place.FROM);
        this.values = new MatchTerms(rows);
        this.input = rows.stream().schema();
    }

    public Relation plan(Relation.Kind kind, QueryOptions declared) {
        List<Term> keys = matching.keys().stream().map(binder::value).toList();
        addColumns(keys);
        Automaton automaton = matching.variables().automaton();
        Map<Integer, Term> tests = new LinkedHashMap<>();
        for (Matching.Named condition : matching.conditions()) {
            int variable = ValidationException.at(
                    condition.name().span(),
                    () -> automaton.variable(condition.name().text()));
            tests.put(variable, new MatchBinder(rows, matching, variable).condition(condition.expression()));
        }
        putInOrder();
        GraphKeyedStream keyed = rows.expiring(rows.keyBy(keys));
        PatternDefinition pattern = definition(tests);
        terms.usersCode().forEach(code -> rows.stream().graph().note(code, "function"));
        Map<String, Provenance.Formula> formulas = new HashMap<>();
        columns.forEach((name, term) -> formulas.put(
                name,
                new Provenance.Formula(
                        rows.has(term) ? "" : pattern.text(),
                        rows.has(term) ? rows.formulas().readBy(List.of(term)) : pattern.kept(),
                        0)));
        List<String> read = Stream.concat(pattern.kept().stream(), rows.formulas().readBy(tests.values()).stream())
                .distinct()
                .toList();
        GraphStream matches = keyed.matching(pattern, false)
                .noting(step -> step.computing(formulas).reading(read));
        rows.planner().lateRows().add(matches, 0, rows.ownFields(), matching.span());
        return new Relation(matches, times(automaton), kind, declared, Set.of());
    }

    /** In the standard's order: the keys, what orders all rows, the measures, and those rows' other columns. */
    private void addColumns(List<Term> keys) {
        boolean givesAllRows = matching.rules().rows() != MatchRules.Rows.ONE;
        for (int i = 0; i < keys.size(); i++) {
            Expr key = matching.keys().get(i);
            add(new Identifier(nameOf(keys.get(i)).orElse(binder.columnName(key)), key.span()), keys.get(i));
        }
        for (Select.Ordering entry : givesAllRows ? matching.order() : List.<Select.Ordering>of()) {
            Term column = binder.value(entry.expression());
            nameOf(column).ifPresent(name -> columns.putIfAbsent(name, column));
        }
        MatchBinder measures = new MatchBinder(rows, matching, MatchBinder.MEASURES);
        for (Matching.Named measure : matching.measures()) {
            Span span = measure.expression().span();
            Term value = measures.value(measure.expression());
            Term inMatch =
                    terms.isPresent(values.cell(MatchFields.Kind.TIMED_OUT, Navigation.CURRENT, null, span), span);
            if (givesAllRows && input.find(measure.name().text()).isPresent()) {
                throw repeated(measure.name());
            }
            add(
                    measure.name(),
                    matching.rules().rows() == MatchRules.Rows.ALL_AND_UNMATCHED
                            ? terms.onlyIf(inMatch, value, span)
                            : value);
        }
        for (Field field : givesAllRows ? input.fields() : List.<Field>of()) {
            columns.putIfAbsent(field.name(), terms.input(field, matching.span()));
        }
    }

    private void add(Identifier name, Term value) {
        if (columns.putIfAbsent(name.text(), value) != null) {
            throw repeated(name);
        }
    }

    private static ValidationException repeated(Identifier name) {
        return new ValidationException(
                name.span(),
                "a match would have two columns named " + name.quoted() + ": rename the measure, or leave one out");
    }

    private static Optional<String> nameOf(Term term) {
        return term.operation() instanceof Operation.Input column
                ? Optional.of(column.field().name())
                : Optional.empty();
    }

    /** Rows wait to be in order of time. Any further order is checked, as that of an OVER is. */
    private void putInOrder() {
        boolean isTimed = rows.stream().node().isTimed();
        if (isTimed) {
            rows.inOrderOfTime(List.of(), false);
        }
        if (matching.order().isEmpty()) {
            return;
        }
        Expr first = matching.order().get(0).expression();
        if (matching.order().get(0).descending()) {
            throw ValidationException.unsupported(
                    first.span(),
                    "DESC in MATCH_RECOGNIZE",
                    "rows are matched as time goes on, so write the pattern that way");
        }
        Term time = binder.value(first);
        boolean isByTime =
                terms.isTime(time) || rows.planner().script().impliedTimes().isProcessingTime(first);
        if (!isByTime && (isTimed || matching.rules().withinNs() != MatchRules.NO_BOUND)) {
            throw new ValidationException(
                    first.span(),
                    "a pattern goes by the stream's time, and " + first.span().brief()
                            + " is not that: start ORDER BY with the time, or make this the stream's time with WITH (TIMESTAMP = 'name')");
        }
        if (!isByTime || matching.order().size() > 1) {
            Span span = first.span()
                    .through(matching.order()
                            .get(matching.order().size() - 1)
                            .expression()
                            .span());
            Over over = new Over(matching.keys(), matching.order(), null, null, List.of());
            Expr.Call numbering = new Expr.Call(
                    new Identifier("row_number", span), List.of(), new Expr.Modifiers(false, null, null, over), span);
            List<Term> checks = OverPartition.checksOf(binder.call(numbering));
            long withinNs = matching.rules().withinNs();
            if (withinNs == MatchRules.NO_BOUND) {
                AnalyticPlanner.supply(rows, checks);
            } else {
                checks.forEach(check -> AnalyticPlanner.supplyOrderCheck(rows, check, Duration.ofNanos(withinNs)));
            }
        }
    }

    private PatternDefinition definition(Map<Integer, Term> tests) {
        List<Term> results = List.copyOf(columns.values());
        MatchTerms.LaidOut measures = values.layOut(results);
        Set<String> kept = new LinkedHashSet<>(rows.formulas().readBy(results));
        kept.addAll(measures.ofEarlierRows());
        List<PatternDefinition.Condition> conditions = new ArrayList<>();
        tests.forEach((variable, test) -> {
            MatchTerms.LaidOut read = values.layOut(List.of(test));
            kept.addAll(read.ofEarlierRows());
            // Such a condition is asked again about kept rows.
            kept.addAll(read.values().readsHistory(variable) ? rows.formulas().readBy(List.of(test)) : List.of());
            conditions.add(new PatternDefinition.Condition(
                    variable, read.values(), Programs.pairPredicate(test, read.layout())));
        });
        Schema.Builder builder = Schema.builder();
        columns.forEach((name, term) -> builder.field(name, term.type()));
        Schema output = builder.build();
        return new PatternDefinition(
                matching.variables().automaton(),
                List.copyOf(conditions),
                matching.rules(),
                measures.values(),
                output,
                Programs.combiner(results, output, measures.layout()),
                List.copyOf(kept),
                matching.span().text() + (terms.zone().equals(ZoneOffset.UTC) ? "" : " in " + terms.zone()));
    }

    /** The columns that hold a result's time, by which a later window or join can go. */
    private List<Relation.TimeColumn> times(Automaton automaton) {
        boolean givesAllRows = matching.rules().rows() != MatchRules.Rows.ONE;
        List<Relation.TimeColumn> times = new ArrayList<>();
        List<Term> results = List.copyOf(columns.values());
        for (int i = 0; i < results.size(); i++) {
            Term term = results.get(i);
            Optional<String> copied = givesAllRows
                    ? nameOf(term)
                    : MatchTerms.ofLastRow(term, automaton.lastVariables())
                            .filter(unused -> !matching.rules().showsTimeouts())
                            .map(Field::name);
            if (MatchTerms.isResultTime(term) && rows.stream().node().isTimed()) {
                times.add(new Relation.TimeColumn(i, List.of(), 0, null));
            }
            for (Relation.TimeColumn time : inputTimes) {
                if (copied.equals(Optional.of(input.fields().get(time.index()).name()))) {
                    times.add(new Relation.TimeColumn(i, time.path(), time.offsetNs(), time.unit()));
                }
            }
        }
        return times;
    }
}
