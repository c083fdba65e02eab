package io.millrace.query.internal.plan;

import io.millrace.query.internal.bind.Binder;
import io.millrace.query.internal.bind.FieldScope;
import io.millrace.query.internal.bind.Operand;
import io.millrace.query.internal.bind.Operation;
import io.millrace.query.internal.bind.Scope;
import io.millrace.query.internal.bind.Term;
import io.millrace.query.internal.relation.SelectStream;
import io.millrace.query.internal.relation.TermWalker;
import io.millrace.query.internal.script.ProcessingTimes;
import io.millrace.query.internal.syntax.BinaryOperator;
import io.millrace.query.internal.syntax.Expr;
import io.millrace.query.internal.syntax.Identifier;
import io.millrace.query.internal.syntax.Select;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads a join's condition from ON, USING and FOR SYSTEM_TIME AS OF. A join that would lack keys or bounds without WHERE takes them from
 * there too. WHERE itself stays whole.
 */
final class JoinClause {
    private final JoinSides sides;
    private final Select.Join join;
    private final SelectStream left;
    private final FieldScope.Origin origin;
    private final List<Select.Addition> later;

    /** Null after a comma or CROSS JOIN. */
    private final @Nullable Expr written;

    JoinClause(JoinSides sides) {
        List<Select.Addition> all = sides.select().additions();
        this.sides = sides;
        this.join = sides.join();
        this.left = sides.left();
        this.origin = sides.origin();
        this.later = all.subList(all.indexOf(join) + 1, all.size());
        this.written = join.using().isEmpty() ? join.condition() : using();
    }

    /** The word before JOIN, or the one that FOR SYSTEM_TIME AS OF stands for. */
    static Select.Mode modeOf(JoinSides sides) {
        Expr asOf = sides.join().source().asOf();
        if (asOf == null) {
            return sides.join().mode();
        }
        if (sides.join().mode() != Select.Mode.PLAIN) {
            throw new ValidationException(
                    asOf.span(),
                    sides.join().mode() + " and FOR SYSTEM_TIME AS OF both say which row matches: keep one");
        }
        SelectStream left = sides.left();
        Term time = ProcessingTimes.isCall(asOf)
                ? null
                : left.binder(Scope.Place.FROM).value(asOf);
        if (sides.joined().isTable()) {
            return Select.Mode.PLAIN;
        }
        if (time == null || new ProcessingTimes(left.planner().script()).holds(sides.select(), asOf)) {
            return Select.Mode.LOOKUP;
        }
        if (left.terms().timeOffsetNs(time) == null) {
            throw new ValidationException(
                    asOf.span(),
                    "FOR SYSTEM_TIME AS OF takes the left side's event time, or PROCTIME(), and "
                            + asOf.span().brief()
                            + " is neither: name it in the TIMESTAMP option, or write PROCTIME() for each key's latest row");
        }
        return Select.Mode.ASOF;
    }

    Span span() {
        return written == null ? join.span() : written.span();
    }

    /** @param isLoaded whether the table never changes */
    JoinCondition ofLookup(boolean isLoaded) {
        JoinCondition on = parse(false, isLoaded);
        if (written == null) {
            requireLink();
            where().stream()
                    .filter(part -> part.term.uses(Term.Source.RIGHT_INPUT))
                    .forEach(part -> on.add(part.text));
        }
        on.keyByConstants(JoinCondition.conjuncts(written));
        return on;
    }

    /** A version of a key is picked by its time alone, so nothing may filter the versions first. */
    JoinCondition ofAsOf() {
        Expr asOf = join.source().asOf();
        if (asOf == null) {
            return parse(true, true);
        }
        JoinCondition on = ofLookup(false);
        on.mostNs = left.terms().timeOffsetNs(left.binder(Scope.Place.FROM).value(asOf));
        return on;
    }

    /** It has both bounds on time or else none, and then compares times as it does any values. */
    JoinCondition ofStreams() {
        JoinCondition on = parse(true, true);
        if (on.isBounded() || withWhere(on).isBounded()) {
            return on;
        }
        JoinCondition near = empty(true, true);
        Binder binder = left.binder(Scope.Place.FROM);
        for (FromClause.NearTime time : sides.from().nearTimes()) {
            Term column = left.terms()
                    .input(left.fields().row().fields().get(time.column().index()), join.span());
            near.noteNear(
                    binder.path(new Operand(column, join.span()), time.column().path()), time);
        }
        JoinCondition.conjuncts(written).forEach(near::add);
        if (withWhere(near).isBounded()) {
            return near;
        }
        requireLink();
        return withWhere(parse(false, true));
    }

    private JoinCondition empty(boolean timed, boolean filtersRight) {
        return new JoinCondition(
                left.binder(Scope.of(Scope.Place.FROM, sides.both())),
                sides.right().binder(Scope.Place.FROM),
                timed,
                filtersRight);
    }

    private JoinCondition parse(boolean timed, boolean filtersRight) {
        JoinCondition on = empty(timed, filtersRight);
        JoinCondition.conjuncts(written).forEach(on::add);
        return on;
    }

    private JoinCondition withWhere(JoinCondition on) {
        where().stream().filter(Part::linksSides).forEach(part -> on.addBoundOrKey(part.text, join.isLeft()));
        return on;
    }

    private void requireLink() {
        Binder binder = left.binder(Scope.of(Scope.Place.FROM, sides.both()));
        if (where().stream().noneMatch(Part::linksSides)
                && JoinCondition.conjuncts(written).stream()
                        .noneMatch(text -> new Part(text, binder.condition(text, "ON")).linksSides())) {
            throw ValidationException.unsupported(
                    join.span(),
                    "a cross join, of every row with every row,",
                    "use JOIN with ON, or WHERE, to compare " + sides.rightName()
                            + " with a source that stands before it"
                            + (sides.joined().isTable() ? ". For a table of one row, write JOIN ... ON TRUE" : ""));
        }
    }

    /** One of the conditions that AND joins. */
    private record Part(Expr text, Term term) {
        boolean linksSides() {
            return term.uses(Term.Source.INPUT) && term.uses(Term.Source.RIGHT_INPUT);
        }
    }

    /** The conditions of WHERE that a pair of this join settles by itself. */
    private List<Part> where() {
        Binder binder = left.binder(Scope.of(Scope.Place.WHERE, sides.both()));
        List<Part> parts = new ArrayList<>();
        for (Expr text : JoinCondition.conjuncts(sides.select().where())) {
            try {
                Term term = binder.condition(text, "WHERE");
                if (!needsLaterStep(term) && !mayNameLaterSource(text)) {
                    parts.add(new Part(text, term));
                }
            } catch (ValidationException unbound) {
                // Only WHERE itself knows later sources, and the names that USING merges.
                if (later.isEmpty() && join.using().isEmpty()) {
                    throw unbound;
                }
            }
        }
        return parts;
    }

    private boolean needsLaterStep(Term term) {
        return !TermWalker.outermost(
                        List.of(term),
                        sides.from().unnests()::contains,
                        each -> each.operation() instanceof Operation.Supplied)
                .isEmpty();
    }

    /** Whether a name that has a meaning here can have another once all of FROM is known. */
    private boolean mayNameLaterSource(Expr expression) {
        if (!(expression instanceof Expr.Name name)) {
            return expression.children().stream().anyMatch(this::mayNameLaterSource);
        }
        Identifier first = name.parts().get(0);
        boolean qualifies = name.parts().size() > 1;
        boolean canYield = !qualifies
                && sides.both()
                        .find(first)
                        .filter(found ->
                                found.origin().isTable() || !found.name().equals(first.text()))
                        .isPresent();
        return later.stream().anyMatch(addition -> {
            if (addition instanceof Select.Join next) {
                return qualifies
                        ? next.source().qualifiers().stream().limit(1).anyMatch(first.text()::equalsIgnoreCase)
                        : canYield
                                && left.planner().relationOf(next.source()).stream()
                                        .schema()
                                        .find(first.text())
                                        .isPresent();
            }
            return canYield && ((Select.Unnest) addition).column().text().equalsIgnoreCase(first.text());
        });
    }

    /** USING as a condition. As in DuckDB, an as-of join's last name is its time. */
    private Expr using() {
        List<Expr> parts = new ArrayList<>();
        for (Identifier name : join.using()) {
            FieldScope.Found field = left.fields()
                    .find(name)
                    .orElseThrow(() -> Scope.noField(name, left.fields().names()));
            boolean isTime = join.mode() == Select.Mode.ASOF
                    && parts.size() == join.using().size() - 1;
            Expr.Link link = new Expr.Link(
                    isTime ? BinaryOperator.GREATER_OR_EQUAL : BinaryOperator.EQUAL,
                    name.span(),
                    qualified(origin, name),
                    name.span());
            parts.add(new Expr.Chain(qualified(field.origin(), name), List.of(link), name.span()));
        }
        Span span = parts.get(0).span().through(parts.get(parts.size() - 1).span());
        return parts.size() == 1
                ? parts.get(0)
                : new Expr.Chain(
                        parts.get(0),
                        parts.stream()
                                .skip(1)
                                .map(part -> new Expr.Link(BinaryOperator.AND, span, part, span))
                                .toList(),
                        span);
    }

    private static Expr qualified(FieldScope.Origin source, Identifier name) {
        return new Expr.Name(List.of(new Identifier(source.label(), name.span()), name), name.span());
    }
}
