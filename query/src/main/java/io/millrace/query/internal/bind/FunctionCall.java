package io.millrace.query.internal.bind;

import io.millrace.query.internal.runtime.CallSite;
import io.millrace.query.internal.syntax.Expr;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.FieldType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** One call of a function, as that function sees it while it makes its term. Arguments count from 0, and each is bound once. */
public final class FunctionCall {
    private final Expr.Call syntax;
    private final Binder binder;
    private final Map<Integer, Operand> bound = new HashMap<>();

    FunctionCall(Expr.Call syntax, Binder binder) {
        this.syntax = syntax;
        this.binder = binder;
    }

    /** The function's name as written, in lower case. */
    public String name() {
        return syntax.name().lowerCase();
    }

    public Span span() {
        return syntax.span();
    }

    public int count() {
        return syntax.arguments().size();
    }

    public Expr.Call syntax() {
        return syntax;
    }

    public Binder binder() {
        return binder;
    }

    public Terms terms() {
        return binder.terms();
    }

    public Conversions conversions() {
        return binder.conversions();
    }

    public Operand operand(int index) {
        return bound.computeIfAbsent(
                index, unused -> binder.operand(syntax.arguments().get(index)));
    }

    public List<Operand> operands() {
        return IntStream.range(0, count()).mapToObj(this::operand).toList();
    }

    /** The argument in its own type. */
    public Term value(int index) {
        return operand(index).term();
    }

    /** The argument as a BIGINT, DECIMAL or DOUBLE. */
    public Term number(int index) {
        return conversions().toNumber(operand(index), name(), span());
    }

    /** The argument as a DOUBLE. */
    public Term real(int index) {
        return conversions().toDouble(number(index));
    }

    /** The argument as a BIGINT. */
    public Term whole(int index) {
        return conversions().toWhole(operand(index), name(), span());
    }

    /** The argument as a STRING. */
    public Term text(int index) {
        return conversions().toText(value(index), span());
    }

    /** The argument as a TIMESTAMP. */
    public Term time(int index) {
        return conversions().toTimestamp(operand(index), name(), span());
    }

    /** The argument as a BOOLEAN. */
    public Term condition(int index) {
        return conversions().toBoolean(operand(index), name());
    }

    /** An argument that must be a literal: a String, Long, BigDecimal, Double or Boolean. */
    public <T> T literal(int index, Class<T> type, String wanted) {
        Object value = value(index).constant();
        if (!type.isInstance(value) || value(index).kind() == FieldType.Kind.TIMESTAMP) {
            throw refusal(
                    index,
                    "needs " + wanted + " here, but got "
                            + operand(index).span().brief());
        }
        return type.cast(value);
    }

    /** An argument that must be a whole-number literal in this range. */
    public int literalBetween(int index, int least, int most) {
        String wanted = "a whole number from " + least + " to " + most;
        long value = literal(index, Long.class, wanted);
        if (value < least || value > most) {
            throw refusal(index, "needs " + wanted + " here, but got " + value);
        }
        return (int) value;
    }

    /**
     * A refusal at an argument. Its message is the function's name and then {@code problem}, which should end with the
     * fix.
     */
    public ValidationException refusal(int index, String problem) {
        return new ValidationException(syntax.arguments().get(index).span(), name() + " " + problem);
    }

    /** See {@link Operation.Formula}. */
    public Term formula(String java, FieldType type, Term... arguments) {
        return terms().formula(java, type, span(), arguments);
    }

    public Term formula(CallSite.Maker site, String java, FieldType type, Term... arguments) {
        return terms().formula(site, java, type, span(), arguments);
    }
}
