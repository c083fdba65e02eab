package io.millrace.query.internal.function;

import io.millrace.query.internal.bind.FunctionCall;
import io.millrace.query.internal.bind.Term;
import io.millrace.row.FieldType;
import io.millrace.row.FieldType.Kind;
import java.util.List;

/** Argument conversions that several groups of functions share. */
final class CallArguments {
    private CallArguments() {}

    static Term constant(FunctionCall call, String text) {
        return call.terms().constant(text, FieldType.STRING, call.span());
    }

    static Term constant(FunctionCall call, long number) {
        return call.terms().constant(number, FieldType.BIGINT, call.span());
    }

    static Term orElse(FunctionCall call, Term value, Term otherwise) {
        return call.terms().coalesce(List.of(value, otherwise), call.span());
    }

    static Term orFalse(FunctionCall call, Term condition) {
        return call.terms().isTrue(condition, call.span());
    }

    static Term wholeOr(FunctionCall call, int index, long absent) {
        return index < call.count() ? call.whole(index) : constant(call, absent);
    }

    static Term textOrEmpty(FunctionCall call, int index) {
        return orElse(call, call.text(index), constant(call, ""));
    }

    /** BYTES as they are, and any other value as its text. */
    static Term bytes(FunctionCall call, int index) {
        return call.value(index).kind() == Kind.BYTES ? call.value(index) : call.text(index);
    }

    /** Any value as JSON, in which a STRING is a string. */
    static Term jsonValue(FunctionCall call, int index) {
        return call.conversions().toJson(call.value(index), call.span());
    }
}
