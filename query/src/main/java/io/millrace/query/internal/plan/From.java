package io.millrace.query.internal.plan;

import io.millrace.query.internal.bind.Binder;
import io.millrace.query.internal.bind.Fields;
import io.millrace.query.internal.bind.Scope;
import io.millrace.query.internal.bind.Term;
import io.millrace.query.internal.syntax.Select;
import io.millrace.query.internal.syntax.Word;
import io.millrace.row.Schema;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A FROM clause, as far as it has been planned.
 *
 * @param unnests the elements of the arrays after the last join. Their steps wait until it is known what later ones read.
 */
record From(Rows rows, List<Relation.TimeColumn> times, Relation.Kind kind, Options declared, List<Term> unnests) {

    static From of(ScriptPlanner planner, Select select) {
        Relation first = planner.relationOf(select.source());
        Options options = planner.script.optionsOf(select).over(first.declared());
        Rows rows = Rows.of(
                planner,
                first,
                origin(select.source(), first, 1),
                options,
                select.source().span());
        From from = new From(rows, first.times(), first.kind(), first.declared(), List.of());
        for (Select.Addition addition : select.additions()) {
            From left = from;
            from = addition instanceof Select.Join join
                    ? ScriptPlanner.at(
                            join.span(), () -> new JoinPlanner(left, join, planner.script.mentionsOf(select)).plan())
                    : left.with((Select.Unnest) addition);
        }
        return from;
    }

    /** The fields of a source that has this position in its FROM, counted from 1. */
    static Fields.Origin origin(Select.Source source, Relation relation, int position) {
        List<String> qualifiers = source.qualifiers().isEmpty() ? List.of("subquery" + position) : source.qualifiers();
        return new Fields.Origin(
                qualifiers, source.alias() != null, relation.stream().schema(), 0, Set.of(), relation.isTable(), null);
    }

    void unnest() {
        unnests.forEach(element -> Suppliers.supply(rows, List.of(element)));
    }

    private From with(Select.Unnest unnest) {
        Binder binder = rows.binder(Scope.Place.FROM);
        Term element = binder.unnest(binder.operand(unnest.array()), unnests.size() + 1, unnest.span());
        Word qualifier = unnest.qualifier();
        Schema names = Schema.builder().json(unnest.column().text()).build();
        rows.addOrigin(new Fields.Origin(
                List.of(qualifier == null ? "unnest" + (rows.fields().origins().size() + 1) : qualifier.text()),
                qualifier != null,
                names,
                0,
                Set.of(),
                false,
                element));
        return new From(
                rows,
                times,
                kind,
                declared,
                Stream.concat(unnests.stream(), Stream.of(element)).toList());
    }
}
