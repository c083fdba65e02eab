package io.millrace.query.internal.relation;

import io.millrace.engine.RowStream;
import io.millrace.engine.internal.fluent.GraphStream;
import io.millrace.query.internal.bind.Conversions;
import io.millrace.query.internal.bind.Operand;
import io.millrace.query.internal.bind.Scope;
import io.millrace.query.internal.bind.Term;
import io.millrace.query.internal.bind.Terms;
import io.millrace.query.internal.syntax.Select;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.Field;
import io.millrace.row.Schema;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/** UNION ALL. Columns go by position, and have the first branch's names and a type that holds every branch's values. */
public final class UnionPlanner {
    private UnionPlanner() {}

    public static Relation of(PlanContext planner, List<Select> selects, List<Relation> branches) {
        Relation first = branches.get(0);
        List<Field> names = first.stream().schema().fields();
        List<SelectStream> rows = new ArrayList<>();
        List<List<Term>> values = new ArrayList<>();
        for (int i = 0; i < branches.size(); i++) {
            Span span = selects.get(i).span();
            check(first, branches.get(i), span);
            rows.add(SelectStream.of(
                    planner, branches.get(i), null, planner.script().optionsOf(selects.get(i)), span));
            values.add(columns(branches.get(i), rows.get(i).terms(), span));
        }
        names.forEach(field -> refuseMixedMasking(field, values, selects));
        Schema.Builder builder = Schema.builder();
        Conversions conversions = rows.get(0).binder(Scope.Place.FROM).conversions();
        names.forEach(field -> builder.field(
                field.name(),
                conversions.commonType(
                        values.stream().map(each -> each.get(field.index())).toList())));
        Schema output = builder.build();
        List<RowStream> streams = new ArrayList<>();
        for (int i = 0; i < branches.size(); i++) {
            Span span = selects.get(i).span();
            Conversions own = rows.get(i).binder(Scope.Place.FROM).conversions();
            List<Term> given = values.get(i);
            List<Term> converted = output.fields().stream()
                    .map(field -> own.to(field.type(), new Operand(given.get(field.index()), span), "UNION ALL", span))
                    .toList();
            streams.add(rows.get(i).select("a branch of UNION ALL", converted, output));
        }
        return new Relation(
                GraphStream.of(
                        streams.get(0).union(streams.subList(1, streams.size()).toArray(RowStream[]::new))),
                first.times().stream()
                        .filter(time ->
                                branches.stream().allMatch(each -> each.times().contains(time)))
                        .toList(),
                branches.stream()
                        .map(Relation::kind)
                        .min(Comparator.naturalOrder())
                        .orElseThrow(),
                first.declared(),
                Set.of());
    }

    public static List<Term> columns(Relation branch, Terms terms, Span span) {
        return branch.stream().schema().fields().stream()
                .map(field -> branch.nulls().contains(field.index())
                        ? terms.constant(null, field.type(), span)
                        : terms.input(field, span))
                .toList();
    }

    private static void refuseMixedMasking(Field column, List<List<Term>> values, List<Select> selects) {
        List<Term> all = values.stream().map(each -> each.get(column.index())).toList();
        all.stream().filter(term -> term.type().holdsTokens()).findFirst().ifPresent(masked -> {
            for (int i = 0; i < all.size(); i++) {
                if (!all.get(i).isNullConstant() && !all.get(i).type().equals(masked.type())) {
                    throw new ValidationException(
                            selects.get(i).span(),
                            "the column " + Span.quote(column.name())
                                    + " is masked in another SELECT of this UNION ALL and "
                                    + all.get(i).type()
                                    + " in this one, so one value would count as two: declare the field that it comes from as STRING MASKED too");
                }
            }
        });
    }

    private static void check(Relation first, Relation branch, Span span) {
        int wanted = first.stream().schema().fields().size();
        int count = branch.stream().schema().fields().size();
        if (count != wanted) {
            throw new ValidationException(
                    span,
                    "the first SELECT of UNION ALL has " + wanted + " columns and this one " + count
                            + ": give each as many");
        }
        if (first.stream().node().isTimed() != branch.stream().node().isTimed()) {
            throw new ValidationException(
                    span,
                    "only some SELECTs of this UNION ALL have event time: give every input a TIMESTAMP option, or none");
        }
    }
}
