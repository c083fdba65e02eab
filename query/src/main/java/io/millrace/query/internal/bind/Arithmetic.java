package io.millrace.query.internal.bind;

import io.millrace.query.internal.runtime.CallSite;
import io.millrace.query.internal.runtime.TextMath;
import io.millrace.query.internal.syntax.BinaryOperator;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.FieldType;
import io.millrace.row.internal.Column;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The types and formulas of {@code + - * / %} and the signs. */
public final class Arithmetic {
    private static final CallSite.Maker TEXT_MATH = CallSite.Maker.of(TextMath.class, TextMath::new);

    private final Terms terms;
    private final Conversions conversions;

    Arithmetic(Terms terms, Conversions conversions) {
        this.terms = terms;
        this.conversions = conversions;
    }

    /** Whether a term is arithmetic on numbers in text, or on NUMBERs whose result may not fit one. Its DOUBLE is a decimal rounded once. */
    public static boolean isRoundedDecimal(Term term) {
        return term.kind() == FieldType.Kind.DOUBLE
                && term.operation() instanceof Operation.Formula formula
                && TEXT_MATH.equals(formula.site());
    }

    public Term negate(Operand operand, Span span) {
        Term number = conversions.toNumber(operand, "-", span);
        String java = switch (number.kind()) {
            case BIGINT -> "exact.subtractLongs(@, 0L, $0)";
            case DECIMAL -> number.type().precision() > Column.MAX_NARROW_PRECISION ? "exact.negate(#0)" : "-$0";
            default -> "-$0";
        };
        return terms.formula(java, number.type(), span, number);
    }

    /** As in StreamSQL, {@code +} concatenates texts unless both are numbers, which may be known only for each row. */
    Term plus(Operand left, Span operatorSpan, Operand right, Span span) {
        Term a = left.term();
        Term b = right.term();
        if (a.kind() == FieldType.Kind.TIMESTAMP && b.isText() && !b.isConstant() && !isNonNumericText(b)) {
            return conversions.atTimeOfDay(a, b, span);
        }
        if (isNonNumericText(a) || isNonNumericText(b)) {
            return conversions.join(conversions.toText(a, span), conversions.toText(b, span), span);
        }
        boolean undecided = a.isText() && b.isText() && !a.isConstant() && !b.isConstant();
        return undecided
                ? conversions.addOrJoin(a, b, span)
                : apply(left, BinaryOperator.ADD, operatorSpan, right, span);
    }

    /** Adds an interval to a time. */
    Term shift(Operand time, long lengthNs, Span span) {
        Term start = conversions.toTimestamp(time, "an INTERVAL", span);
        return terms.formula(
                Binder.CHECKS,
                "~.shift($0, $1)",
                FieldType.TIMESTAMP,
                span,
                start,
                terms.constant(lengthNs, FieldType.BIGINT, span));
    }

    /** Applies one of {@code + - * / %}. Messages name the operator by the text of its span. */
    public Term apply(Operand left, BinaryOperator operator, Span operatorSpan, Operand right, Span span) {
        if (operator != BinaryOperator.SUBTRACT) {
            return onNumbers(left, operator, operatorSpan, right, span);
        }
        if ((isTime(left.term()) || isTime(right.term()))
                && conversions.canBeTime(left.term())
                && conversions.canBeTime(right.term())) {
            Term length = terms.formula(
                    onLongs(operator),
                    FieldType.BIGINT,
                    span,
                    conversions.toTimestamp(left, "-", span),
                    conversions.toTimestamp(right, "-", span));
            return terms.noteLength(length, TimeUnit.NANOSECONDS);
        }
        Term difference = onNumbers(left, operator, operatorSpan, right, span);
        TimeUnit unit = terms.epochUnit(left.term());
        return unit != null && unit == terms.epochUnit(right.term()) ? terms.noteLength(difference, unit) : difference;
    }

    private boolean isTime(Term term) {
        return term.kind() == FieldType.Kind.TIMESTAMP || terms.isTimeText(term);
    }

    private Term onNumbers(Operand left, BinaryOperator operator, Span operatorSpan, Operand right, Span span) {
        String symbol = operatorSpan.brief();
        Term a = conversions.toNumber(left, symbol, span);
        Term b = conversions.toNumber(right, symbol, span);
        String nullIf = operator == BinaryOperator.DIVIDE || operator == BinaryOperator.REMAINDER ? "?1" : "";
        if (operator != BinaryOperator.DIVIDE && (isReadText(left.term()) || isReadText(right.term()))) {
            Term first = isReadText(left.term()) ? left.term() : a;
            Term second = isReadText(right.term()) ? right.term() : b;
            if (first.kind() != FieldType.Kind.DOUBLE && second.kind() != FieldType.Kind.DOUBLE) {
                return roundedOnce(first, operator, second, span);
            }
        }
        if (!a.isExact() || !b.isExact()) {
            return nullIf.isEmpty() && hasExactDigits(a) && hasExactDigits(b)
                    ? roundedOnce(a, operator, b, span)
                    : onDoubles(a, operator, b, nullIf, span);
        }
        if (a.type().isElastic() || b.type().isElastic()) {
            return onElastic(a, operator, b, nullIf, span);
        }
        if (operator == BinaryOperator.DIVIDE) {
            return terms.of(new Operation.Formula("exact.divide(#0, #1)", nullIf), FieldType.DOUBLE, span, a, b);
        }
        if (a.kind() == FieldType.Kind.BIGINT && b.kind() == FieldType.Kind.BIGINT) {
            return terms.of(new Operation.Formula(onLongs(operator), nullIf), FieldType.BIGINT, span, a, b);
        }
        return terms.of(
                onDecimals(a.type(), operator, b.type(), nullIf),
                decimalType(a, operator, operatorSpan, b),
                span,
                a,
                b);
    }

    /** Whether it is exact, or a DOUBLE that was computed from exact numbers alone and rounded once. */
    private static boolean hasExactDigits(Term term) {
        return term.isExact()
                || (isRoundedDecimal(term) && term.arguments().stream().noneMatch(Term::isText));
    }

    private Term onDoubles(Term a, BinaryOperator operator, Term b, String nullIf, Span span) {
        Operation formula = new Operation.Formula(unchecked(operator), nullIf);
        return terms.of(formula, FieldType.DOUBLE, span, conversions.toDouble(a), conversions.toDouble(b));
    }

    private Term onElastic(Term a, BinaryOperator operator, Term b, String nullIf, Span span) {
        if (operator == BinaryOperator.DIVIDE) {
            // Whole numbers with no places may be too long for a double.
            return a.type().scale() == 0 && b.type().scale() == 0
                    ? terms.of(new Operation.Formula("exact.divide(#0, #1)", nullIf), FieldType.DOUBLE, span, a, b)
                    : onDoubles(a, operator, b, nullIf, span);
        }
        boolean multiplies = operator == BinaryOperator.MULTIPLY;
        FieldType type = multiplies ? ElasticTypes.product(a, b) : ElasticTypes.common(List.of(a, b));
        if (type.isElastic()) {
            return terms.of(new Operation.Formula(onWideDecimals(operator), nullIf), type, span, a, b);
        }
        return multiplies ? roundedOnce(a, operator, b, span) : onDoubles(a, operator, b, nullIf, span);
    }

    private Term roundedOnce(Term a, BinaryOperator operator, Term b, Span span) {
        String method = switch (operator) {
            case ADD -> "sum";
            case SUBTRACT -> "difference";
            case MULTIPLY -> "product";
            default -> "remainder";
        };
        String java = "~.first(" + (a.isExact() ? "#0" : "$0") + ").second(" + (b.isExact() ? "#1" : "$1") + ")."
                + method + "()";
        return terms.formula(TEXT_MATH, java, FieldType.DOUBLE, span, a, b);
    }

    /** Text whose number is known only for each row. */
    private static boolean isReadText(Term term) {
        return term.isText() && !term.isConstant();
    }

    private static boolean isNonNumericText(Term term) {
        return Conversions.isJoined(term) || (term.constant() instanceof String text && !Literals.parsesAsNumber(text));
    }

    private static FieldType decimalType(Term a, BinaryOperator operator, Span operatorSpan, Term b) {
        int scale = operator == BinaryOperator.MULTIPLY
                ? a.type().scale() + b.type().scale()
                : Math.max(a.type().scale(), b.type().scale());
        if (scale > FieldType.MAX_PRECISION) {
            throw new ValidationException(
                    operatorSpan,
                    "this product has " + scale + " digits after the point, and a DECIMAL holds 38:"
                            + " start it with 1e0 * to compute in DOUBLE");
        }
        return FieldType.decimal(FieldType.MAX_PRECISION, scale);
    }

    private static String unchecked(BinaryOperator operator) {
        return switch (operator) {
            case ADD -> "$0 + $1";
            case SUBTRACT -> "$0 - $1";
            case MULTIPLY -> "$0 * $1";
            case DIVIDE -> "$0 / $1";
            default -> "$0 % $1";
        };
    }

    private static String onLongs(BinaryOperator operator) {
        return switch (operator) {
            case ADD -> "exact.addLongs(@, $0, $1)";
            case SUBTRACT -> "exact.subtractLongs(@, $0, $1)";
            case MULTIPLY -> "exact.multiplyLongs(@, $0, $1)";
            default -> "$0 % $1";
        };
    }

    /** Skips the overflow check where no result can pass 38 digits. */
    private static Operation onDecimals(FieldType a, BinaryOperator operator, FieldType b, String nullIf) {
        int digits = Math.max(a.precision(), b.precision());
        if (digits <= Column.MAX_NARROW_PRECISION && operator == BinaryOperator.MULTIPLY) {
            return new Operation.Formula("$0 * $1", nullIf, null, false, "Math.multiplyHigh($0, $1)");
        }
        boolean adds = operator == BinaryOperator.ADD || operator == BinaryOperator.SUBTRACT;
        if (digits <= Column.MAX_NARROW_PRECISION && adds && a.kind() == b.kind() && a.scale() == b.scale()) {
            return new Operation.Formula(
                    unchecked(operator), nullIf, null, false, "(" + unchecked(operator) + ") >> 63");
        }
        return new Operation.Formula(onWideDecimals(operator), nullIf);
    }

    private static String onWideDecimals(BinaryOperator operator) {
        return switch (operator) {
            case ADD -> "exact.add(@, #0, #1)";
            case SUBTRACT -> "exact.subtract(@, #0, #1)";
            case MULTIPLY -> "exact.multiply(@, #0, #1)";
            default -> "exact.remainder(@, #0, #1)";
        };
    }
}
