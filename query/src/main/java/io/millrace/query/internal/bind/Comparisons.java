package io.millrace.query.internal.bind;

import io.millrace.query.internal.runtime.CallSite;
import io.millrace.query.internal.runtime.json.LooseComparisons;
import io.millrace.query.internal.syntax.BinaryOperator;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.FieldType;
import io.millrace.row.FieldType.Kind;
import io.millrace.row.internal.Column;
import java.math.BigDecimal;
import java.util.List;

/** Which types compare with which, and how. */
public final class Comparisons {
    private static final CallSite.Maker LOOSE = CallSite.Maker.of(LooseComparisons.class, LooseComparisons::new);

    private final Terms terms;
    private final Literals literals;
    private final Conversions conversions;

    /** A formula that is below, at or above 0 as {@code a} is below, at or above {@code b}. */
    private record Order(String java, Term a, Term b) {}

    Comparisons(Terms terms, Literals literals, Conversions conversions) {
        this.terms = terms;
        this.literals = literals;
        this.conversions = conversions;
    }

    /** Applies one of the six comparison operators. */
    public Term apply(Operand left, BinaryOperator operator, Operand right, Span span) {
        return apply(left, operator, span, right, span);
    }

    /** IS DISTINCT FROM: NULL equals only NULL, and JSON values of different types differ. The result is never NULL. */
    public Term distinct(Operand left, Operand right, Span span) {
        List<Operand> alike = conversions.withTokens(List.of(left, right));
        Term a = alike.get(0).term();
        Term b = alike.get(1).term();
        Term differ = a.kind() == Kind.JSON && b.kind() == Kind.JSON
                ? terms.formula("!scalars.sameJson(@, $0, $1)", FieldType.BOOLEAN, span, a, b)
                : apply(left, BinaryOperator.NOT_EQUAL, right, span);
        return terms.coalesce(
                List.of(
                        differ,
                        terms.formula(
                                "$0 != $1", FieldType.BOOLEAN, span, terms.isNull(a, span), terms.isNull(b, span))),
                span);
    }

    Term apply(Operand left, BinaryOperator operator, Span operatorSpan, Operand right, Span span) {
        if (left.term().isNullConstant() || right.term().isNullConstant()) {
            return terms.constant(null, FieldType.BOOLEAN, span);
        }
        if (left.term().type().holdsTokens() || right.term().type().holdsTokens()) {
            return tokens(left, operator, right, span);
        }
        Order order = order(left, operatorSpan, right, span);
        if (operator != BinaryOperator.EQUAL && operator != BinaryOperator.NOT_EQUAL && ordersAsNumbers(order)) {
            return terms.formula(LOOSE, "~.order($0, $1)" + test(operator), FieldType.BOOLEAN, span, order.a, order.b);
        }
        String test = test(operator);
        String java = switch (order.java + test) {
            case "$0.compareBytes($1) == 0" -> "$0.sameBytes($1)";
            case "$0.compareBytes($1) != 0" -> "!$0.sameBytes($1)";
            default -> order.java + test;
        };
        return terms.formula(java, FieldType.BOOLEAN, span, order.a, order.b);
    }

    /** Tokens are equal where their values are, and have no order. */
    private Term tokens(Operand left, BinaryOperator operator, Operand right, Span span) {
        for (Operand side : List.of(left, right)) {
            if (!side.term().type().isMasked()
                    || (operator != BinaryOperator.EQUAL && operator != BinaryOperator.NOT_EQUAL)) {
                Terms.refuseTokens(side.term(), span.brief(), side.span());
            }
        }
        List<Operand> alike = conversions.withTokens(List.of(left, right));
        String java = (operator == BinaryOperator.EQUAL ? "" : "!") + "$0.sameBytes($1)";
        return terms.onTokens(() -> terms.formula(
                java, FieldType.BOOLEAN, span, alike.get(0).term(), alike.get(1).term()));
    }

    /** Exchanges send prices as JSON strings. Those order by value, but are equal only as text, since "007" is not the id "7". */
    private boolean ordersAsNumbers(Order order) {
        Term a = order.a;
        Term b = order.b;
        return a.isText()
                && b.isText()
                && (mayBePrice(a) || mayBePrice(b))
                && !comparesAsTime(a, b)
                && !comparesAsTime(b, a);
    }

    private static boolean mayBePrice(Term text) {
        return text.kind() == Kind.JSON || text.type().isNumericText();
    }

    private Order order(Operand left, Span operatorSpan, Operand right, Span span) {
        Term a = left.term();
        Term b = right.term();
        if (a.isText()
                && b.isText()
                && terms.epochUnit(a) == null
                && terms.epochUnit(b) == null
                && (comparesAsTime(a, b) || comparesAsTime(b, a))) {
            return new Order("scalars.compareTimes(@, $0, $1)", a, b);
        }
        if (a.kind() == b.kind()
                && terms.epochUnit(a) == null
                && terms.epochUnit(b) == null
                && (a.kind() == Kind.STRING || a.kind() == Kind.BYTES)) {
            return new Order("$0.compareBytes($1)", a, b);
        }
        boolean dated = isEpochAndDate(a, b) || isEpochAndDate(b, a);
        if (a.isText() && b.isText() && !dated) {
            return new Order("scalars.compareJson(@, $0, $1)", a, b);
        }
        if ((a.isNumber() || a.isText()) && (b.isNumber() || b.isText()) && !dated) {
            return numbers(comparable(left, right, span), comparable(right, left, span));
        }
        if (conversions.canBeTime(a) && conversions.canBeTime(b)) {
            return new Order(
                    "Long.compare($0, $1)",
                    conversions.toTimestamp(left, "the comparison", span),
                    conversions.toTimestamp(right, "the comparison", span));
        }
        if ((a.kind() == Kind.BOOLEAN || a.kind() == Kind.JSON)
                && (b.kind() == Kind.BOOLEAN || b.kind() == Kind.JSON)) {
            return new Order(
                    "Boolean.compare($0, $1)",
                    conversions.toBoolean(left, "the comparison"),
                    conversions.toBoolean(right, "the comparison"));
        }
        throw new ValidationException(
                operatorSpan, left.described() + " and " + right.described() + ", which don't compare: " + fix(a, b));
    }

    /**
     * Whether text is compared with the stream's time or a time literal. They then compare as times, since a file may
     * format times differently from the query.
     */
    private boolean comparesAsTime(Term text, Term other) {
        return !text.isConstant()
                && (terms.isTimeText(other)
                        || (other.constant() instanceof String date && literals.parsesAsTime(date)));
    }

    /** Whether the stream's time, as a number, is compared with a date literal. */
    private boolean isEpochAndDate(Term number, Term text) {
        return terms.epochUnit(number) != null && text.constant() instanceof String date && literals.parsesAsTime(date);
    }

    /** A number, or text that must keep all its digits since the other side is exact. */
    private Term comparable(Operand operand, Operand other, Span span) {
        Term term = operand.term();
        return term.isText() && term.constant() == null && other.term().isExact()
                ? term
                : conversions.toNumber(
                        operand, "a comparison with " + other.span().brief(), span);
    }

    private Order numbers(Term left, Term right) {
        if (left.isText()) {
            return new Order("scalars.compareNumber(@, $0, #1)", left, right);
        }
        if (right.isText()) {
            return new Order("-scalars.compareNumber(@, $1, #0)", left, right);
        }
        Term a = fitted(left, right);
        Term b = fitted(right, a);
        if (a.isExact() && b.isExact()) {
            boolean alike = a.type().scale() == b.type().scale()
                    && Math.max(a.type().precision(), b.type().precision()) <= Column.MAX_NARROW_PRECISION;
            return new Order(alike ? "Long.compare($0, $1)" : "exact.compare(#0, #1)", a, b);
        }
        if (a.isExact()) {
            return new Order("-exact.compareDouble($1, #0)", a, b);
        }
        return new Order(b.isExact() ? "exact.compareDouble($0, #1)" : "compareDoubles($0, $1)", a, b);
    }

    /**
     * Converts an exact constant to the other side's type where that changes no result, so that no row has to be
     * converted.
     */
    private Term fitted(Term term, Term other) {
        Object constant = term.constant();
        if (constant == null || !term.isExact()) {
            return term;
        }
        BigDecimal value = new BigDecimal(constant.toString());
        if (!other.isExact()) {
            return Math.abs(Double.parseDouble(constant.toString())) < 0x1p53 ? conversions.toDouble(term) : term;
        }
        BigDecimal scaled = value.setScale(Math.max(value.scale(), other.type().scale()));
        return Literals.digits(scaled) <= FieldType.MAX_PRECISION ? literals.exact(scaled, term.span()) : term;
    }

    private static String test(BinaryOperator operator) {
        return switch (operator) {
            case EQUAL -> " == 0";
            case NOT_EQUAL -> " != 0";
            case LESS -> " < 0";
            case LESS_OR_EQUAL -> " <= 0";
            case GREATER -> " > 0";
            default -> " >= 0";
        };
    }

    private static String fix(Term a, Term b) {
        if (a.kind() == Kind.TIMESTAMP || b.kind() == Kind.TIMESTAMP) {
            return "compare a time with one like TIMESTAMP '2024-03-10 14:05:09'";
        }
        if (a.kind() == Kind.BOOLEAN || b.kind() == Kind.BOOLEAN) {
            return "compare a BOOLEAN with TRUE or FALSE, and text with 'text'";
        }
        return "compare BYTES with BYTES";
    }
}
