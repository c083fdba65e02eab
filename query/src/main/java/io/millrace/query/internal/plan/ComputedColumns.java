package io.millrace.query.internal.plan;

import io.millrace.engine.internal.fluent.GraphStream;
import io.millrace.query.internal.bind.Binder;
import io.millrace.query.internal.bind.FieldScope;
import io.millrace.query.internal.bind.Operation;
import io.millrace.query.internal.bind.Scope;
import io.millrace.query.internal.bind.Term;
import io.millrace.query.internal.bind.Terms;
import io.millrace.query.internal.relation.GeneratedNames;
import io.millrace.query.internal.relation.Relation;
import io.millrace.query.internal.relation.SelectStream;
import io.millrace.query.internal.relation.TermWalker;
import io.millrace.query.internal.script.ComputedTime;
import io.millrace.query.internal.script.InputDeclaration;
import io.millrace.query.internal.syntax.Identifier;
import io.millrace.query.internal.syntax.Script;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.Field;
import io.millrace.row.Schema;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives an input's rows the order of columns that its declaration has, and the columns that it computes. One that nothing reads is only checked. */
final class ComputedColumns {
    private ComputedColumns() {}

    /** {@code time} is null unless one of them is the time. */
    static Relation add(ScriptPlanner planner, InputDeclaration read, Relation input, @Nullable ComputedTime time) {
        Schema own = input.stream().schema();
        SelectStream rows = SelectStream.of(
                planner,
                input,
                new FieldScope.Origin(List.of(read.name()), false, own, 0, Set.of(), false, null),
                read.options(),
                read.span());
        List<Field> ordered = Stream.concat(
                        planner.script().firstColumnsOf(read).stream()
                                .flatMap(column -> own.find(column.name()).stream()),
                        own.fields().stream())
                .distinct()
                .toList();
        List<Map.Entry<String, Term>> columns = ordered.stream()
                .filter(field -> read.computed().stream()
                        .noneMatch(column -> column.name().text().equalsIgnoreCase(field.name())))
                .map(field -> Map.entry(field.name(), rows.terms().input(field, read.span())))
                .collect(Collectors.toCollection(ArrayList::new));
        Map<String, Term> earlier = new LinkedHashMap<>();
        // In ORDER BY, as here, an alias hides a field of its name.
        Binder binder = rows.binder(new Scope(Scope.Place.ORDER_BY, rows.fields(), earlier, Set.of(), false));
        List<String> texts = new ArrayList<>();
        for (Script.Computed column : read.computed()) {
            Term term = ofOneRow(binder.value(column.expression()));
            earlier.put(column.name().text(), term);
            if (read.reads(column)) {
                // A row that this fails on has no time. It gets here only to be tried against WHERE.
                boolean isTime = time != null
                        && time.name().text().equalsIgnoreCase(column.name().text());
                columns.add(
                        Math.min(column.position(), columns.size()),
                        Map.entry(column.name().text(), isTime ? forgiving(rows.terms(), term) : term));
                texts.add(column.name().text() + " AS "
                        + column.expression().span().text());
            }
        }
        if (!ordered.equals(own.fields())) {
            texts.add("the columns of " + read.name());
        }
        if (texts.isEmpty()) {
            return input;
        }
        Schema.Builder output = Schema.builder();
        columns.forEach(
                column -> output.field(column.getKey(), column.getValue().type()));
        List<Term> values = columns.stream().map(Map.Entry::getValue).toList();
        List<Relation.TimeColumn> times = new ArrayList<>();
        for (int i = 0; i < values.size(); i++) {
            for (Relation.TimeColumn kept : input.times()) {
                if (values.get(i).equals(rows.terms().input(own.fields().get(kept.index()), read.span()))) {
                    times.add(new Relation.TimeColumn(i, kept.path(), kept.offsetNs(), kept.unit()));
                }
            }
            List<String> path = time == null
                    ? List.of()
                    : time.reference().parts().stream().map(Identifier::text).toList();
            if (!path.isEmpty() && path.get(0).equalsIgnoreCase(columns.get(i).getKey())) {
                times.add(new Relation.TimeColumn(
                        i,
                        path.subList(1, path.size()),
                        0,
                        read.options().unit().orElse(null)));
            }
        }
        GraphStream stream = rows.select(GeneratedNames.detail(String.join(", ", texts)), values, output.build());
        return new Relation(stream, times, input.kind(), input.declared(), Set.of());
    }

    /** The same value, or NULL where it would fail. */
    private static Term forgiving(Terms terms, Term value) {
        return terms.rewritten(
                value,
                term -> true,
                term -> term.operation() instanceof Operation.Formula formula && formula.hasErrorsOfItsOwn()
                        ? terms.forgiving(term)
                        : term);
    }

    private static Term ofOneRow(Term column) {
        for (Term other : TermWalker.outermost(
                List.of(column),
                term -> false,
                term -> term.operation() instanceof Operation.Aggregation
                        || (term.operation() instanceof Operation.Supplied
                                && !(term.operation() instanceof Operation.Stamp
                                        || term.operation() instanceof Operation.Rules)))) {
            throw new ValidationException(
                    other.span(),
                    "a computed column has one value from one row, so "
                            + other.span().brief() + " can't stand in it: compute that in a view");
        }
        return column;
    }
}
