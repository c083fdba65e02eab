package io.millrace.query.internal.plan;

import io.millrace.query.internal.bind.Binder;
import io.millrace.query.internal.bind.FieldScope;
import io.millrace.query.internal.bind.Scope;
import io.millrace.query.internal.bind.Term;
import io.millrace.query.internal.relation.AnalyticPlanner;
import io.millrace.query.internal.relation.Relation;
import io.millrace.query.internal.relation.SelectStream;
import io.millrace.query.internal.script.QueryOptions;
import io.millrace.query.internal.syntax.Expr;
import io.millrace.query.internal.syntax.Identifier;
import io.millrace.query.internal.syntax.Select;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.Schema;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A FROM clause, as far as it has been planned.
 *
 * @param unnests the elements of the arrays after the last join. Their steps wait until it is known what later ones read.
 * @param nearTimes the times of the right sides of its interval joins
 */
record FromClause(
        SelectStream rows,
        List<Relation.TimeColumn> times,
        Relation.Kind kind,
        QueryOptions declared,
        List<Term> unnests,
        List<NearTime> nearTimes) {

    /** A column that is later than its row's time by the time column's offset, and by up to {@code slackNs} more. */
    record NearTime(Relation.TimeColumn column, long slackNs) {}

    static FromClause of(ScriptPlanner planner, Select select) {
        return of(planner, select, planner.relationOf(select.source()));
    }

    /** With these rows for its first source. */
    static FromClause of(ScriptPlanner planner, Select select, Relation first) {
        Expr asOf = select.source().asOf();
        if (asOf != null) {
            throw ValidationException.unsupported(
                    asOf.span(),
                    "FOR SYSTEM_TIME AS OF on the first source of FROM",
                    "put it on the right side of a JOIN");
        }
        QueryOptions options = planner.script().optionsOf(select).over(first.declared());
        SelectStream rows = SelectStream.of(
                planner,
                first,
                origin(select.source(), first, 1),
                options,
                select.source().span());
        FromClause from = new FromClause(rows, first.times(), first.kind(), first.declared(), List.of(), List.of());
        for (Select.Addition addition : select.additions()) {
            FromClause left = from;
            from = addition instanceof Select.Join join
                    ? ValidationException.at(join.span(), () -> new JoinPlanner(left, select, join).plan())
                    : addition instanceof Select.Unnest unnest ? left.with(unnest) : left;
        }
        EarlyExclusions.note(planner, select, from.rows().stream().node());
        return planner.times.note(select, from);
    }

    /** The fields of a source that has this position in its FROM, counted from 1. */
    static FieldScope.Origin origin(Select.Source source, Relation relation, int position) {
        List<String> qualifiers = source.qualifiers().isEmpty() ? List.of("subquery" + position) : source.qualifiers();
        return new FieldScope.Origin(
                qualifiers, source.alias() != null, relation.stream().schema(), 0, Set.of(), relation.isTable(), null);
    }

    void unnest() {
        unnests.forEach(element -> AnalyticPlanner.supply(rows, List.of(element)));
        rows.retime();
    }

    private FromClause with(Select.Unnest unnest) {
        Binder binder = rows.binder(Scope.Place.FROM);
        Term element = binder.unnest(binder.operand(unnest.array()), unnests.size() + 1, unnest.span());
        Identifier qualifier = unnest.qualifier();
        Schema names = Schema.builder().json(unnest.column().text()).build();
        rows.addOrigin(new FieldScope.Origin(
                List.of(qualifier == null ? "unnest" + (rows.fields().origins().size() + 1) : qualifier.text()),
                qualifier != null,
                names,
                0,
                Set.of(),
                false,
                element));
        return new FromClause(
                rows,
                times,
                kind,
                declared,
                Stream.concat(unnests.stream(), Stream.of(element)).toList(),
                nearTimes);
    }
}
