package io.millrace.query.internal.bind;

import io.millrace.query.internal.syntax.Refusal;
import io.millrace.query.internal.syntax.Span;
import io.millrace.row.FieldType;

/**
 * The conversions that SQL makes unasked. A literal converts now, so that a wrong one is refused with its position. Other
 * text converts for each row, and a failure then names {@code site}.
 */
final class Conversions {
    private final Terms terms;
    private final Literals literals;

    Conversions(Terms terms, Literals literals) {
        this.terms = terms;
        this.literals = literals;
    }

    /** A BIGINT, DOUBLE or DECIMAL, for an operator or function that the message calls {@code user}. */
    Term toNumber(Operand operand, String user, Span site) {
        Term term = operand.term();
        if (term.isNumber()) {
            return term;
        }
        if (term.isNullConstant()) {
            return terms.constant(null, FieldType.BIGINT, operand.span());
        }
        if (term.constant() instanceof String text) {
            if (!Literals.spellsNumber(text)) {
                throw new Refusal(
                        operand.span(),
                        user + " needs a number, but " + Span.quote(text) + " is not one: "
                                + (user.equals("+")
                                        ? "joining text is not supported"
                                        : "write a number or, for a field, its name in `backticks`"));
            }
            return literals.number(text, operand.span());
        }
        if (term.isText()) {
            return terms.formula("scalars.toDouble(@, $0)", FieldType.DOUBLE, site, term);
        }
        throw new Refusal(
                operand.span(),
                user + " needs a number, but " + operand.described() + ": "
                        + (term.kind() == FieldType.Kind.TIMESTAMP
                                ? "arithmetic on times is not supported"
                                : "give it a number, or text that spells one"));
    }

    /** The nearest DOUBLE to a number. */
    Term toDouble(Term number) {
        if (number.kind() == FieldType.Kind.DOUBLE) {
            return number;
        }
        Object constant = number.constant();
        if (constant != null) {
            return terms.constant(Double.parseDouble(constant.toString()), FieldType.DOUBLE, number.span());
        }
        String java = number.kind() == FieldType.Kind.BIGINT ? "(double) $0" : "exact.toDouble(#0)";
        return terms.formula(java, FieldType.DOUBLE, number.span(), number);
    }

    Term toBoolean(Operand operand, String user) {
        Term term = operand.term();
        if (term.kind() == FieldType.Kind.BOOLEAN) {
            return term;
        }
        if (term.isNullConstant()) {
            return terms.constant(null, FieldType.BOOLEAN, operand.span());
        }
        if (term.kind() == FieldType.Kind.JSON) {
            return terms.formula("scalars.toBoolean(@, $0)", FieldType.BOOLEAN, operand.span(), term);
        }
        throw new Refusal(
                operand.span(),
                user + " needs a condition, but " + operand.described() + ": compare it with something");
    }

    /** The operand is a TIMESTAMP or text. */
    Term toTimestamp(Operand operand, Span site) {
        Term term = operand.term();
        if (term.constant() instanceof String text) {
            return literals.timestamp(text, operand.span());
        }
        return term.isText() ? terms.formula("scalars.toTimestamp(@, $0)", FieldType.TIMESTAMP, site, term) : term;
    }
}
