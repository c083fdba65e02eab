package io.millrace.query.internal.bind;

import io.millrace.query.internal.runtime.ExactMath;
import io.millrace.query.internal.syntax.Expr;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.FieldType;
import io.millrace.row.internal.convert.NumberText;
import io.millrace.row.internal.convert.TimestampText;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.charset.StandardCharsets;
import org.agrona.concurrent.UnsafeBuffer;

/** Gives literals their values and types. */
final class Literals {
    private static final int MAX_NUMBER_CHARS = 1000;

    private final Terms terms;

    Literals(Terms terms) {
        this.terms = terms;
    }

    Term of(Expr.Literal literal) {
        Span span = literal.span();
        terms.noteLiteral(literal);
        return switch (literal.kind()) {
            case NUMBER -> number(literal.text(), span);
            case STRING, DOUBLE_QUOTED -> terms.constant(literal.text(), FieldType.STRING, span);
            case TIMESTAMP -> timestamp(literal.text(), span);
            case TRUE -> terms.constant(true, FieldType.BOOLEAN, span);
            case FALSE -> terms.constant(false, FieldType.BOOLEAN, span);
            case NULL -> terms.constant(null, FieldType.JSON, span);
        };
    }

    static boolean parsesAsNumber(String text) {
        UnsafeBuffer bytes = new UnsafeBuffer(text.getBytes(StandardCharsets.UTF_8));
        return new NumberText().parse(bytes, 0, bytes.capacity());
    }

    /** A DOUBLE if the text has an exponent, and otherwise exact. */
    Term number(String text, Span span) {
        if (text.indexOf('e') >= 0 || text.indexOf('E') >= 0) {
            double value = Double.parseDouble(text);
            if (Double.isInfinite(value)) {
                throw new ValidationException(span, span.brief() + " is too large for a DOUBLE: stay below 1.8e308");
            }
            return terms.constant(value, FieldType.DOUBLE, span);
        }
        BigDecimal value = text.length() > MAX_NUMBER_CHARS ? null : new BigDecimal(text.trim());
        if (value == null || digits(value) > FieldType.MAX_PRECISION) {
            throw new ValidationException(
                    span, span.brief() + " has more than the 38 digits of a DECIMAL: add e0 to make it a DOUBLE");
        }
        return exact(value, span);
    }

    /** A BIGINT or DECIMAL constant, for a value of at most 38 {@link #digits}. */
    Term exact(BigDecimal value, Span span) {
        return value.scale() == 0 && value.unscaledValue().bitLength() < Long.SIZE
                ? terms.constant(value.longValue(), FieldType.BIGINT, span)
                : terms.constant(value, FieldType.decimal(digits(value), value.scale()), span);
    }

    /** A constant number in a BIGINT or DECIMAL type. */
    Term rescaled(Term number, FieldType type, RoundingMode mode, String user, Span span) {
        BigDecimal value = ExactMath.fitted(
                new BigDecimal(String.valueOf(number.constant())), type.precision(), type.scale(), mode);
        if (value == null) {
            throw new ValidationException(
                    span,
                    user + " needs " + ExactMath.wanted(type.precision(), type.scale()) + ", but got " + span.brief()
                            + ": change the number");
        }
        return type.kind() == FieldType.Kind.BIGINT ? exact(value, span) : terms.constant(value, type, span);
    }

    boolean parsesAsTime(String text) {
        return new TimestampText().parse(text) != TimestampText.INVALID;
    }

    static int digits(BigDecimal value) {
        return Math.max(value.precision(), value.scale());
    }

    Term timestamp(String text, Span span) {
        long timeNs = new TimestampText(terms.zone()).parse(text);
        if (timeNs == TimestampText.INVALID) {
            throw new ValidationException(
                    span,
                    Span.quote(text) + " is not a time in the years 1678 to 2261: write it like '2024-03-10 14:05:09'");
        }
        return terms.constant(timeNs, FieldType.TIMESTAMP, span);
    }
}
