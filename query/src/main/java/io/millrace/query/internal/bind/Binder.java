package io.millrace.query.internal.bind;

import io.millrace.query.internal.syntax.BinaryOperator;
import io.millrace.query.internal.syntax.Expr;
import io.millrace.query.internal.syntax.Span;
import io.millrace.row.FieldType;
import java.util.ArrayList;
import java.util.List;

/** Turns the expressions at one place in a query into terms, or refuses them. */
public final class Binder {
    private final Terms terms;
    private final Functions functions;
    private final Scope scope;
    private final Literals literals;
    private final Conversions conversions;
    private final Arithmetic arithmetic;
    private final Comparisons comparisons;

    public Binder(Terms terms, Functions functions, Scope scope) {
        this.terms = terms;
        this.functions = functions;
        this.scope = scope;
        this.literals = new Literals(terms);
        this.conversions = new Conversions(terms, literals);
        this.arithmetic = new Arithmetic(terms, conversions);
        this.comparisons = new Comparisons(terms, literals, conversions);
    }

    public Term value(Expr expression) {
        if (expression instanceof Expr.Literal literal) {
            if (literal.kind() == Expr.LiteralKind.DOUBLE_QUOTED) {
                scope.checkString(literal);
            }
            return literals.of(literal);
        }
        if (expression instanceof Expr.Name name) {
            return scope.resolve(name, terms, functions);
        }
        if (expression instanceof Expr.Unary unary) {
            return unary(unary);
        }
        if (expression instanceof Expr.Call call) {
            return functions.find(call).function().bind(new Call(call, this));
        }
        return chain((Expr.Chain) expression);
    }

    /** A BOOLEAN, for the clause or operator that the message calls {@code user}. */
    public Term condition(Expr expression, String user) {
        return conversions.toBoolean(operand(expression), user);
    }

    public Operand operand(Expr expression) {
        return new Operand(value(expression), expression.span());
    }

    public Binder within(Scope inner) {
        return new Binder(terms, functions, inner);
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

    private Term unary(Expr.Unary unary) {
        Operand operand = operand(unary.operand());
        Span span = unary.span();
        return switch (unary.operator()) {
            case PLUS -> conversions.toNumber(operand, "+", span);
            case MINUS -> arithmetic.negate(operand, span);
            case NOT -> not(conversions.toBoolean(operand, "NOT"), span);
            case IS_NULL -> isNull(operand.term(), span);
            case IS_NOT_NULL -> not(isNull(operand.term(), span), span);
        };
    }

    private Term not(Term condition, Span span) {
        return terms.formula("!$0", FieldType.BOOLEAN, span, condition);
    }

    private Term isNull(Term term, Span span) {
        return terms.of(new Operation.IsNull(), FieldType.BOOLEAN, span, term);
    }

    private Term chain(Expr.Chain chain) {
        BinaryOperator first = chain.links().get(0).operator();
        if (first == BinaryOperator.AND || first == BinaryOperator.OR) {
            List<Operand> conditions = new ArrayList<>();
            for (Expr child : chain.children()) {
                conditions.add(new Operand(condition(child, first.name()), child.span()));
            }
            return logic(new Operation.Logic(first == BinaryOperator.OR), conditions);
        }
        Operand left = operand(chain.first());
        for (Expr.Link link : chain.links()) {
            Operand right = operand(link.operand());
            Term result = switch (link.operator()) {
                case ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER ->
                    arithmetic.apply(left, link.operator(), link.operatorSpan(), right, link.soFar());
                default -> comparisons.apply(left, link.operator(), link.operatorSpan(), right, link.soFar());
            };
            left = new Operand(result, link.soFar());
        }
        return left.term();
    }

    /** A balanced tree, so that a row which is decided early skips the rest in a few jumps. */
    private Term logic(Operation operation, List<Operand> conditions) {
        int count = conditions.size();
        if (count == 1) {
            return conditions.get(0).term();
        }
        return terms.of(
                operation,
                FieldType.BOOLEAN,
                conditions.get(0).span().through(conditions.get(count - 1).span()),
                logic(operation, conditions.subList(0, count / 2)),
                logic(operation, conditions.subList(count / 2, count)));
    }
}
