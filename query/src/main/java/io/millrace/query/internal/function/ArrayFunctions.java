package io.millrace.query.internal.function;

import io.millrace.query.internal.bind.Conversions;
import io.millrace.query.internal.bind.FunctionCall;
import io.millrace.query.internal.bind.FunctionDefinition;
import io.millrace.query.internal.bind.Operation;
import io.millrace.query.internal.bind.Term;
import io.millrace.query.internal.bind.Terms;
import io.millrace.query.internal.runtime.CallSite;
import io.millrace.query.internal.runtime.json.JsonArrays;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.FieldType;
import io.millrace.row.internal.Suggestions;
import java.util.List;

/** Functions of JSON arrays, and of text that holds one. */
public final class ArrayFunctions {
    private static final FunctionDefinition.Group ARRAY = FunctionDefinition.Group.ARRAY;
    private static final CallSite.Maker ARRAYS = CallSite.Maker.of(JsonArrays.class, JsonArrays::new);

    private ArrayFunctions() {}

    /** Joins a JSON array's non-null elements into a STRING, with a separator; '' if there are none. */
    public static Term joined(Terms terms, Term jsonArray, Term separator, Span span) {
        return terms.formula(ARRAYS, "~.join($0, $1)", FieldType.STRING, span, jsonArray, separator);
    }

    static List<FunctionDefinition> all() {
        return List.of(
                ARRAY.define(
                        "array_length(array)",
                        "The number of elements. Here and below an array is JSON, or text that holds it, and any other"
                                + " value fails the row.",
                        ArrayFunctions::length),
                ARRAY.define(
                        "array_contains(array, x)",
                        "Whether an element equals x; NULL if x is. Elements compare by value: 7 equals 7.0, but not '7'.",
                        ArrayFunctions::contains),
                ARRAY.define(
                        "array_position(array, x)",
                        "The place of the first element that equals x, from 1; 0 if there is none. NULL finds a null.",
                        call -> call.formula(
                                ARRAYS, "~.position($0, $1)", FieldType.BIGINT, array(call, 0), sought(call))),
                ARRAY.define(
                        "array_remove(array, x)",
                        "The array without the elements that equal x. NULL removes nulls.",
                        call -> call.formula(ARRAYS, "~.remove($0, $1)", FieldType.JSON, array(call, 0), sought(call))),
                ARRAY.define(
                        "array_distinct(array)",
                        "The first of each set of equal elements, in order. Allocates.",
                        call -> call.formula(ARRAYS, "~.distinct($0)", FieldType.JSON, array(call, 0))),
                ofSets("union", "The distinct elements of a, and then the further ones of b."),
                ofSets("intersect", "The distinct elements of a that are in b, in order."),
                ofSets("except", "The distinct elements of a that are not in b, in order."),
                ARRAY.define(
                        "array_to_string(array, separator)",
                        "The elements as text, with the separator between them. It skips nulls.",
                        call -> joined(call.terms(), array(call, 0), call.text(1), call.span())));
    }

    private static Term contains(FunctionCall call) {
        if (call.value(0).operation() instanceof Operation.Rules rules
                && call.value(1).constant() instanceof String name
                && !rules.names().contains(name)) {
            throw new ValidationException(
                    call.operand(1).span(),
                    "there is no rule " + Span.quote(name) + ". " + Suggestions.hint(name, rules.names(), "rules"));
        }
        Term array = array(call, 0);
        if (!array.type().holdsTokens()) {
            return call.formula(
                    ARRAYS, "~.position($0, $1) > 0L", FieldType.BOOLEAN, array, CallArguments.jsonValue(call, 1));
        }
        Conversions conversions = call.conversions();
        Term sought = conversions.toElement(
                conversions.to(FieldType.MASKED_STRING, call.operand(1), call.name(), call.span()), call.span());
        return call.terms()
                .onTokens(() -> call.formula(ARRAYS, "~.position($0, $1) > 0L", FieldType.BOOLEAN, array, sought));
    }

    private static Term length(FunctionCall call) {
        Term array = array(call, 0);
        return call.terms().onTokens(() -> call.formula(ARRAYS, "~.length($0)", FieldType.BIGINT, array));
    }

    private static FunctionDefinition ofSets(String operation, String description) {
        return ARRAY.define(
                "array_" + operation + "(a, b)",
                description + " Allocates.",
                call -> call.formula(
                        ARRAYS, "~." + operation + "($0, $1)", FieldType.JSON, array(call, 0), array(call, 1)));
    }

    private static Term array(FunctionCall call, int index) {
        if (call.value(index).type().equals(FieldType.MASKED_JSON)) {
            return call.value(index);
        }
        Term array = JsonFunctions.document(call, index, "an array");
        if (call.value(index).constant() instanceof String literal
                && !literal.strip().startsWith("[")) {
            throw ArgumentBinder.invalid(call, index, "an array like '[1, 2]'");
        }
        return array;
    }

    /** The value to search for. A NULL would make the result NULL, so it is passed as an empty text. */
    private static Term sought(FunctionCall call) {
        Term empty = call.conversions().asJson(CallArguments.constant(call, ""), call.span());
        return CallArguments.orElse(call, CallArguments.jsonValue(call, 1), empty);
    }
}
