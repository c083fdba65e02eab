package io.millrace.query.internal.pattern;

import io.millrace.operators.internal.automaton.Automaton;
import io.millrace.operators.internal.automaton.MatchFields;
import io.millrace.operators.internal.automaton.Navigation;
import io.millrace.query.internal.bind.Binder;
import io.millrace.query.internal.bind.FunctionDefinition;
import io.millrace.query.internal.bind.Operation;
import io.millrace.query.internal.bind.Scope;
import io.millrace.query.internal.bind.Term;
import io.millrace.query.internal.bind.Terms;
import io.millrace.query.internal.relation.SelectStream;
import io.millrace.query.internal.syntax.Expr;
import io.millrace.query.internal.syntax.Identifier;
import io.millrace.query.internal.syntax.Matching;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Binds one condition of DEFINE, or the measures. A column stands for its value in the last row of its variable, unless FIRST, LAST, PREV or an
 * aggregate around it says which rows.
 */
final class MatchBinder {
    /** In place of the variable that is defined. */
    static final int MEASURES = -1;

    private static final Set<String> NAVIGATIONS = Set.of("first", "last", "prev", "next", "running", "final");
    private static final Map<String, MatchFields.Kind> OF_MATCH = Map.of(
            "match_number",
            MatchFields.Kind.MATCH_NUMBER,
            "match_rowtime",
            MatchFields.Kind.TIME,
            "timed_out",
            MatchFields.Kind.TIMED_OUT);

    private final SelectStream rows;
    private final Terms terms;
    private final MatchTerms values;
    private final Matching matching;
    private final int defined;
    private final Binder plain;

    MatchBinder(SelectStream rows, Matching matching, int defined) {
        this.rows = rows;
        this.terms = rows.terms();
        this.values = new MatchTerms(rows);
        this.matching = matching;
        this.defined = defined;
        this.plain = rows.binder(Scope.Place.SELECT);
    }

    Term value(Expr expression) {
        return ofOneRow(plain.asking(this::ofMatch).value(expression), expression);
    }

    Term condition(Expr expression) {
        return ofOneRow(plain.asking(this::ofMatch).condition(expression, "DEFINE"), expression);
    }

    private static Term ofOneRow(Term term, Expr written) {
        if (term.uses(Term.Source.SUPPLIED) || term.uses(Term.Source.WINDOW)) {
            throw ValidationException.unsupported(
                    written.span(),
                    "an analytic function, OVER, rules or the clock inside MATCH_RECOGNIZE",
                    "use PREV for the row before, or compute the value in a subquery");
        }
        return term;
    }

    /** Null for an expression that reads the match only through its parts. */
    private @Nullable Term ofMatch(Expr expression) {
        if (expression instanceof Expr.Name || isCall(expression, "classifier")) {
            return navigated(expression, false, 0, 0, false);
        }
        if (!(expression instanceof Expr.Call call)) {
            return null;
        }
        MatchFields.Kind kind = OF_MATCH.get(call.name().lowerCase());
        if (kind != null) {
            requireArguments(call, 0, 0, "()");
            return values.cell(kind, Navigation.CURRENT, null, call.span());
        }
        return NAVIGATIONS.contains(call.name().lowerCase()) || isAggregate(call) ? ofRows(call, 0, false) : null;
    }

    private Term ofRows(Expr.Call call, int back, boolean isFinal) {
        String name = call.name().lowerCase();
        if (name.equals("next")) {
            throw ValidationException.unsupported(
                    call.span(),
                    "NEXT",
                    "a key's next row may never come, so give that row a variable of its own, and use PREV there");
        }
        if (!NAVIGATIONS.contains(name)) {
            return aggregated(call, isFinal);
        }
        boolean isReach = name.equals("running") || name.equals("final");
        requireArguments(
                call, 1, isReach ? 1 : 2, isReach ? " LAST(A.price)" : "(A.price), or with an offset after a comma");
        Expr inner = call.arguments().get(0);
        boolean picksRow = isCall(inner, "first") || isCall(inner, "last");
        if (isReach) {
            if (!picksRow
                    && !(back == 0
                            && inner instanceof Expr.Call other
                            && !NAVIGATIONS.contains(other.name().lowerCase())
                            && isAggregate(other))) {
                throw new ValidationException(
                        call.span(), "RUNNING and FINAL go before FIRST, LAST or an aggregate: leave it out here");
            }
            return ofRows((Expr.Call) inner, back, name.equals("final"));
        }
        if (!name.equals("prev")) {
            return navigated(inner, name.equals("first"), offsetOf(call, 0), back, isFinal);
        }
        return picksRow || isCall(inner, "running") || isCall(inner, "final")
                ? ofRows((Expr.Call) inner, offsetOf(call, 1), false)
                : navigated(inner, false, 0, offsetOf(call, 1), false);
    }

    /** An expression of one row, which is NULL where there is no such row. */
    private Term navigated(Expr expression, boolean fromFirst, int offset, int back, boolean isFinal) {
        Span span = expression.span();
        Navigation row = new Navigation(variablesIn(expression), fromFirst, offset, back, isFinal);
        Term ofInput = plain.asking(part -> isCall(part, "classifier") ? classifier(row, part.span()) : inside(part))
                .value(expression);
        if (defined != MEASURES && row.startsAtTestedRow(defined) && back == 0 && !isFinal) {
            return ofInput;
        }
        Term moved = terms.rewritten(
                ofInput,
                term -> term.uses(Term.Source.INPUT),
                term -> term.operation() instanceof Operation.Input input
                        ? values.cell(MatchFields.Kind.FIELD, row, input.field(), span)
                        : term);
        Term result = expression instanceof Expr.Name
                ? moved
                : terms.onlyIf(values.cell(MatchFields.Kind.EXISTS, row, null, span), moved, span);
        return terms.sameKind(result, ofInput);
    }

    /** Among all of a match's rows, the one before the last is also the last but one. A condition can read only the second. */
    private Term classifier(Navigation row, Span span) {
        boolean isOffset = row.variables() == Automaton.ALL_VARIABLES && !row.fromFirst();
        Navigation same =
                isOffset ? new Navigation(row.variables(), false, row.offset() + row.back(), 0, row.isFinal()) : row;
        return values.cell(MatchFields.Kind.CLASSIFIER, same, null, span);
    }

    private Term aggregated(Expr.Call call, boolean isFinal) {
        long variables = variablesIn(call);
        List<Expr> arguments = call.arguments().stream()
                .map(argument -> argument instanceof Expr.Star star ? new Expr.Star(null, star.span()) : argument)
                .toList();
        Expr.Call whole = new Expr.Call(call.name(), arguments, call.modifiers(), call.span());
        Term ofGroup = ofOneRow(
                plain.asking(part -> part.span().equals(whole.span()) ? null : inside(part))
                        .value(whole),
                call);
        Term result = terms.rewritten(
                ofGroup,
                term -> term.uses(Term.Source.AGGREGATE) && !(term.operation() instanceof Operation.Aggregation),
                term -> term.operation() instanceof Operation.Aggregation
                        ? values.aggregate(variables, isFinal, term)
                        : term);
        return terms.sameKind(result, ofGroup);
    }

    /** Binds a part of what a navigation or an aggregate reads of each of its rows. */
    private @Nullable Term inside(Expr part) {
        if (part instanceof Expr.Name name) {
            return plain.value(matching.ofInput(name));
        }
        if (part instanceof Expr.Call call) {
            String name = call.name().lowerCase();
            if (NAVIGATIONS.contains(name)
                    || OF_MATCH.containsKey(name)
                    || name.equals("classifier")
                    || isAggregate(call)) {
                throw ValidationException.unsupported(
                        call.span(),
                        name.toUpperCase(Locale.ROOT) + " inside an aggregate or a navigation",
                        "only PREV takes a FIRST or a LAST. Move it outside, or give ALL ROWS PER MATCH and aggregate those");
            }
        }
        return null;
    }

    /** The rows that an expression's columns are of, which have to be the same for all. */
    private long variablesIn(Expr expression) {
        Set<Long> sets = new HashSet<>();
        addVariables(expression, sets);
        if (sets.size() > 1) {
            throw new ValidationException(
                    expression.span(),
                    expression.span().brief()
                            + " reads the rows of different variables, and has to be of one: qualify each column the same way");
        }
        return sets.stream().findFirst().orElse(Automaton.ALL_VARIABLES);
    }

    private void addVariables(Expr expression, Set<Long> sets) {
        if (expression instanceof Expr.Name name) {
            sets.add(matching.variableOf(name).map(this::setOf).orElse(Automaton.ALL_VARIABLES));
        } else if (expression instanceof Expr.Star star && star.qualifier() != null) {
            sets.add(setOf(star.qualifier()));
        } else if (expression instanceof Expr.Call call && isCall(call, "classifier")) {
            requireArguments(call, 0, 1, "(), or with a variable");
            Expr variable = call.arguments().isEmpty() ? null : call.arguments().get(0);
            sets.add(
                    variable == null
                            ? Automaton.ALL_VARIABLES
                            : setOf(
                                    variable instanceof Expr.Name name
                                                    && name.parts().size() == 1
                                            ? name.parts().get(0)
                                            : new Identifier(variable.span().text(), variable.span())));
        } else {
            expression.children().forEach(child -> addVariables(child, sets));
        }
    }

    private long setOf(Identifier variable) {
        return ValidationException.at(
                variable.span(), () -> matching.variables().setOf(variable.text()));
    }

    private boolean isAggregate(Expr.Call call) {
        return call.modifiers().over() == null
                && rows.planner().script().functions().find(call).group() == FunctionDefinition.Group.AGGREGATE;
    }

    private static int offsetOf(Expr.Call call, int byDefault) {
        if (call.arguments().size() == 1) {
            return byDefault;
        }
        Span offset = call.arguments().get(1).span();
        if (!offset.text().matches("\\d{1,4}") || Integer.parseInt(offset.text()) > Navigation.MAX_OFFSET) {
            throw new ValidationException(
                    offset,
                    "the offset is " + offset.brief() + ": give a whole number from 0 to " + Navigation.MAX_OFFSET);
        }
        return Integer.parseInt(offset.text());
    }

    private static void requireArguments(Expr.Call call, int least, int most, String usage) {
        if (call.arguments().size() < least
                || call.arguments().size() > most
                || !call.modifiers().isEmpty()) {
            String name = call.name().text().toUpperCase(Locale.ROOT);
            throw new ValidationException(
                    call.span(), name + " can't be called so in MATCH_RECOGNIZE: write " + name + usage);
        }
    }

    private static boolean isCall(Expr expression, String name) {
        return expression instanceof Expr.Call call && call.name().lowerCase().equals(name);
    }
}
