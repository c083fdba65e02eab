package io.millrace.query.internal.bind;

import io.millrace.query.internal.runtime.CallSite;
import io.millrace.query.internal.runtime.PathStep;
import io.millrace.query.internal.runtime.RowChecks;
import io.millrace.query.internal.runtime.json.JsonArrays;
import io.millrace.query.internal.syntax.BinaryOperator;
import io.millrace.query.internal.syntax.DurationText;
import io.millrace.query.internal.syntax.Expr;
import io.millrace.query.internal.syntax.Identifier;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.TypeName;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.FieldType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the expressions at one place in a query into terms, or refuses them. */
public final class Binder {
    public static final CallSite.Maker CHECKS = CallSite.Maker.of(RowChecks.class, RowChecks::new);

    public static final CallSite.Maker PATH_STEP = CallSite.Maker.of(PathStep.class, PathStep::new);

    private final Terms terms;
    private final FunctionRegistry functions;
    private final Scope scope;
    private final Literals literals;
    private final Conversions conversions;
    private final Arithmetic arithmetic;
    private final Comparisons comparisons;
    private final Function<Expr, @Nullable Term> special;

    public Binder(Terms terms, FunctionRegistry functions, Scope scope) {
        this(terms, functions, scope, expression -> null);
    }

    private Binder(Terms terms, FunctionRegistry functions, Scope scope, Function<Expr, @Nullable Term> special) {
        this.special = special;
        this.terms = terms;
        this.functions = functions;
        this.scope = scope;
        this.literals = new Literals(terms);
        this.conversions = new Conversions(terms, literals);
        this.arithmetic = new Arithmetic(terms, conversions);
        this.comparisons = new Comparisons(terms, literals, conversions);
    }

    /** A binder that first asks this function about each expression, and binds as usual those for which it gives null. */
    public Binder asking(Function<Expr, @Nullable Term> first) {
        return new Binder(terms, functions, scope, first);
    }

    public Term value(Expr expression) {
        Term known = special.apply(expression);
        if (known != null) {
            return known;
        }
        if (expression instanceof Expr.Literal literal) {
            if (literal.kind() == Expr.LiteralKind.DOUBLE_QUOTED) {
                scope.checkString(literal);
            }
            return literals.of(literal);
        }
        if (expression instanceof Expr.Name name) {
            return name(name);
        }
        if (expression instanceof Expr.Unary unary) {
            return unary(unary);
        }
        if (expression instanceof Expr.Chain chain) {
            return chain(chain);
        }
        if (expression instanceof Expr.Call call) {
            return functions.find(call).function().bind(call(call));
        }
        return expression instanceof Expr.Postfix postfix ? postfix(postfix) : compound(expression);
    }

    /** Binds a condition to a BOOLEAN. {@code user} is the clause or operator, for error messages. */
    public Term condition(Expr expression, String user) {
        Operand operand = operand(expression);
        // In StreamSQL, such a call as a condition keeps the rows for which it has a value.
        boolean changes = expression instanceof Expr.Call call
                && isAnalytic(call)
                && (call.name().lowerCase().equals("changed_col")
                        || (Set.of("lag", "latest").contains(call.name().lowerCase())
                                && operand.term().kind() != FieldType.Kind.BOOLEAN));
        return changes ? terms.isPresent(operand.term(), operand.span()) : conversions.toBoolean(operand, user);
    }

    public Operand operand(Expr expression) {
        return new Operand(value(expression), expression.span());
    }

    /**
     * Checks a call's modifiers, and prepares it for its function. An aggregate with no OVER binds its arguments to
     * single rows.
     */
    public FunctionCall call(Expr.Call call) {
        FunctionDefinition.Group group = functions.find(call).group();
        Expr.Modifiers modifiers = call.modifiers();
        if (group == FunctionDefinition.Group.AGGREGATE && modifiers.over() == null) {
            scope.requireGroup(call.name().lowerCase(), call.span());
            return new FunctionCall(call, new Binder(terms, functions, scope.insideAggregate(), special));
        }
        boolean aggregates = modifiers.distinct() || modifiers.filter() != null;
        if (group != FunctionDefinition.Group.AGGREGATE
                && (group == FunctionDefinition.Group.ANALYTIC ? aggregates : !modifiers.isEmpty())) {
            throw new ValidationException(
                    call.span(),
                    call.name().lowerCase() + " is no aggregate: leave out "
                            + (aggregates ? "DISTINCT and FILTER" : "OVER and NULLS"));
        }
        return new FunctionCall(call, this);
    }

    public boolean isAnalytic(Expr.Call call) {
        return functions.find(call).group() == FunctionDefinition.Group.ANALYTIC;
    }

    /** Whether a term is a path step with a literal key or index. */
    public static boolean isPlainStep(Term term) {
        return term.operation() instanceof Operation.Formula formula
                && PATH_STEP.equals(formula.site())
                && term.arguments().get(1).isConstant();
    }

    /** The JSON value at a path of keys. */
    public Term path(Operand root, List<String> keys) {
        Term term = root.term();
        for (String key : keys) {
            term = index(
                    new Operand(term, root.span()),
                    new Operand(terms.constant(key, FieldType.STRING, root.span()), root.span()),
                    root.span());
        }
        return term;
    }

    /** Each element of an array in turn. */
    public Term unnest(Operand array, int number, Span span) {
        if (!array.term().isText()) {
            throw new ValidationException(
                    array.span(), "unnest needs an array, but " + array.described() + ": give it JSON");
        }
        Term checked = terms.formula(
                CallSite.Maker.of(JsonArrays.class, JsonArrays::new),
                "~.checked($0)",
                FieldType.JSON,
                span,
                array.term().kind() == FieldType.Kind.JSON ? array.term() : conversions.parseJson(array.term(), span));
        return terms.of(new Operation.Unnest(number), FieldType.JSON, span, checked);
    }

    /**
     * The name of a column with no alias: a field's name as written, without its qualifier, or else the expression's
     * text.
     */
    public String columnName(Expr expression) {
        Scope.Resolved resolved = expression instanceof Expr.Name name ? scope.resolve(name, terms) : null;
        if (resolved == null || !(expression instanceof Expr.Name name)) {
            return expression.span().text();
        }
        int count = name.parts().size();
        long dots = resolved.field() == null
                ? 0
                : resolved.field().name().chars().filter(unit -> unit == '.').count();
        return name.parts().subList((int) Math.max(0, count - resolved.keys().size() - 1 - dots), count).stream()
                .map(Identifier::text)
                .collect(Collectors.joining("."));
    }

    /** Converts as CAST does or, if {@code forgiving}, as TRY_CAST does. */
    public Term cast(Operand operand, TypeName type, boolean forgiving, Span span) {
        return new Casting(terms, conversions).apply(operand, type, forgiving, span);
    }

    public Scope scope() {
        return scope;
    }

    public Terms terms() {
        return terms;
    }

    public Conversions conversions() {
        return conversions;
    }

    public Arithmetic arithmetic() {
        return arithmetic;
    }

    public Comparisons comparisons() {
        return comparisons;
    }

    private Term name(Expr.Name name) {
        Scope.Resolved resolved = scope.resolve(name, terms);
        if (resolved == null) {
            return value(new Expr.Call(name.parts().get(0), List.of(), Expr.Modifiers.NONE, name.span()));
        }
        Term term = resolved.term();
        if (resolved.field() == null) {
            terms.noteReference(name.span(), List.of(term.span()));
        }
        Span soFar = name.span()
                .through(name.parts()
                        .get(name.parts().size() - resolved.keys().size() - 1)
                        .span());
        for (Identifier key : resolved.keys()) {
            Operand step = new Operand(terms.constant(key.text(), FieldType.STRING, key.span()), key.span());
            Operand parent = new Operand(term, soFar);
            soFar = name.span().through(key.span());
            term = index(parent, step, soFar);
        }
        return term;
    }

    private Term postfix(Expr.Postfix postfix) {
        Operand value = operand(postfix.base());
        for (Expr.Step step : postfix.steps()) {
            Term next = step instanceof Expr.Cast cast
                    ? cast(value, cast.type(), cast.forgiving(), step.soFar())
                    : index(value, operand(((Expr.Index) step).index()), step.soFar());
            value = new Operand(next, step.soFar());
        }
        return value.term();
    }

    private Term index(Operand parent, Operand step, Span span) {
        if (!parent.term().isText()) {
            throw new ValidationException(
                    parent.span(), parent.described() + ", which has no parts: only JSON has keys and elements");
        }

        Term json = parent.term().kind() == FieldType.Kind.JSON
                ? parent.term()
                : terms.forgiving(conversions.parseJson(parent.term(), span));
        return step.term().isText()
                ? terms.formula(
                        PATH_STEP,
                        step.term().kind() == FieldType.Kind.JSON ? "~.either($0, $1)" : "~.member($0, $1)",
                        FieldType.JSON,
                        span,
                        json,
                        step.term())
                : terms.formula(
                        PATH_STEP,
                        "~.element($0, $1)",
                        FieldType.JSON,
                        span,
                        json,
                        conversions.toWhole(step, "an index", span));
    }

    private Term compound(Expr expression) {
        Span span = expression.span();
        if (expression instanceof Expr.Case choice) {
            return choice(choice);
        }
        if (expression instanceof Expr.In in) {
            return new Membership(this).apply(operand(in.operand()), in.elements(), span);
        }
        if (expression instanceof Expr.Between between) {
            Operand value = operand(between.operand());
            return terms.all(
                    List.of(
                            comparisons.apply(
                                    value, BinaryOperator.GREATER_OR_EQUAL, beside(value, between.least()), span),
                            comparisons.apply(
                                    value, BinaryOperator.LESS_OR_EQUAL, beside(value, between.most()), span)),
                    span);
        }
        if (expression instanceof Expr.Named named) {
            throw new ValidationException(
                    named.name().span(),
                    "only the built-in rules takes names, and a function of your own hides it: rename that");
        }
        if (expression instanceof Expr.Array array) {
            return array(array);
        }
        throw new ValidationException(
                span,
                expression instanceof Expr.Star
                        ? "* is not a value: name a field"
                        : "an INTERVAL is not a value: add it to a time, take it from one, or compare it with a - b of two times in the same SELECT");
    }

    private Term choice(Expr.Case choice) {
        List<Operand> compared = choice.subject() == null
                ? List.of()
                : conversions.withTokens(Stream.concat(Stream.of(choice.subject()), choice.tests().stream())
                        .map(this::operand)
                        .toList());
        List<Term> conditions = new ArrayList<>();
        List<Operand> results = new ArrayList<>();
        for (int i = 0; i < choice.tests().size(); i++) {
            Expr test = choice.tests().get(i);
            conditions.add(
                    compared.isEmpty()
                            ? condition(test, "WHEN")
                            : comparisons.apply(
                                    compared.get(0), BinaryOperator.EQUAL, compared.get(i + 1), test.span()));
            results.add(operand(choice.results().get(i)));
        }
        Span span = choice.span();
        results.add(
                choice.otherwise() == null
                        ? new Operand(terms.constant(null, FieldType.JSON, span), span)
                        : operand(choice.otherwise()));
        return terms.choice(conditions, conversions.toOneType(results, "CASE", span), span);
    }

    private Term array(Expr.Array array) {
        Span span = array.span();
        Term text = terms.constant("[", FieldType.STRING, span);
        for (int i = 0; i < array.children().size(); i++) {
            Term json = terms.formula(
                    "$0",
                    FieldType.STRING,
                    span,
                    conversions.toJson(value(array.children().get(i)), span));
            text = i == 0 ? text : conversions.join(text, terms.constant(",", FieldType.STRING, span), span);
            text = conversions.join(
                    text, terms.coalesce(List.of(json, terms.constant("null", FieldType.STRING, span)), span), span);
        }
        return conversions.asJson(conversions.join(text, terms.constant("]", FieldType.STRING, span), span), span);
    }

    private Term unary(Expr.Unary unary) {
        Operand operand = operand(unary.operand());
        Span span = unary.span();
        return switch (unary.operator()) {
            case PLUS -> conversions.toNumber(operand, "+", span);
            case MINUS -> arithmetic.negate(operand, span);
            case NOT -> terms.not(conversions.toBoolean(operand, "NOT"), span);
            case IS_NULL -> isNull(unary.operand(), operand.term(), span);
            case IS_TRUE -> terms.isTrue(conversions.toBoolean(operand, "IS TRUE"), span);
            case IS_FALSE -> terms.isTrue(terms.not(conversions.toBoolean(operand, "IS FALSE"), span), span);
        };
    }

    /** With no match, regexp_extract gives NULL in Flink and the empty text here. A test of it for NULL can only mean Flink's. */
    private Term isNull(Expr written, Term value, Span span) {
        if (written instanceof Expr.Call call
                && call.name().lowerCase().equals("regexp_extract")
                && call.arguments().size() > 1) {
            Expr.Call matches = new Expr.Call(
                    new Identifier("regexp_matches", call.name().span()),
                    call.arguments().subList(0, 2),
                    call.modifiers(),
                    call.span());
            return terms.not(terms.isTrue(value(matches), span), span);
        }
        return terms.isNull(value, span);
    }

    private Term chain(Expr.Chain chain) {
        Expr.Link first = chain.links().get(0);
        if (first.operator() == BinaryOperator.AND || first.operator() == BinaryOperator.OR) {
            List<Term> conditions = new ArrayList<>();
            for (Expr child : chain.children()) {
                conditions.add(condition(child, first.operator().name()));
            }
            return first.operator() == BinaryOperator.OR
                    ? terms.any(conditions, chain.span())
                    : terms.all(conditions, chain.span());
        }
        boolean swaps = chain.first() instanceof Expr.Interval && first.operator() == BinaryOperator.ADD;
        Operand left = swaps
                ? operand(first.operand())
                : chain.first() instanceof Expr.Interval
                        ? beside(operand(first.operand()), chain.first())
                        : operand(chain.first());
        for (int i = 0; i < chain.links().size(); i++) {
            Expr.Link link = chain.links().get(i);
            left = new Operand(apply(left, link, swaps && i == 0 ? chain.first() : link.operand()), link.soFar());
        }
        return left.term();
    }

    private Term apply(Operand left, Expr.Link link, Expr second) {
        BinaryOperator operator = link.operator();
        Span span = link.soFar();
        if (second instanceof Expr.Interval interval
                && (operator == BinaryOperator.ADD || operator == BinaryOperator.SUBTRACT)) {
            long lengthNs = DurationText.interval(interval.text()).toNanos();
            return arithmetic.shift(left, operator == BinaryOperator.ADD ? lengthNs : -lengthNs, span);
        }
        Operand right = beside(left, second);
        return switch (operator) {
            case ADD -> arithmetic.plus(left, link.operatorSpan(), right, span);
            case SUBTRACT, MULTIPLY, DIVIDE, REMAINDER ->
                arithmetic.apply(left, operator, link.operatorSpan(), right, span);
            case CONCATENATE ->
                conversions.join(conversions.toText(left.term(), span), conversions.toText(right.term(), span), span);
            case DISTINCT -> comparisons.distinct(left, right, span);
            default -> comparisons.apply(left, operator, link.operatorSpan(), right, span);
        };
    }

    /**
     * Binds an expression that is compared or combined with {@code other}. Beside the difference of two times, an
     * INTERVAL becomes a number in that difference's unit.
     */
    private Operand beside(Operand other, Expr expression) {
        TimeUnit unit = terms.lengthUnit(other.term());
        if (unit == null || !(expression instanceof Expr.Interval interval)) {
            return operand(expression);
        }
        BigDecimal units = BigDecimal.valueOf(
                        DurationText.interval(interval.text()).toNanos())
                .divide(BigDecimal.valueOf(unit.toNanos(1)), 15, RoundingMode.HALF_UP);
        return new Operand(literals.exact(units, interval.span()), interval.span());
    }
}
