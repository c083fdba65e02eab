package io.millrace.query.internal.function;

import io.millrace.query.internal.bind.Binder;
import io.millrace.query.internal.bind.FunctionCall;
import io.millrace.query.internal.bind.FunctionDefinition;
import io.millrace.query.internal.bind.Term;
import io.millrace.query.internal.runtime.CallSite;
import io.millrace.query.internal.runtime.JsonValues;
import io.millrace.query.internal.runtime.json.JsonDocuments;
import io.millrace.query.internal.runtime.json.JsonPath;
import io.millrace.query.internal.runtime.json.JsonPaths;
import io.millrace.query.internal.runtime.json.JsonSyntax;
import io.millrace.row.FieldType;
import io.millrace.row.FieldType.Kind;
import io.millrace.row.internal.Text;
import java.util.List;

/** Functions of JSON, and of text that holds it. */
final class JsonFunctions {
    static final CallSite.Maker DOCUMENTS = CallSite.Maker.of(JsonDocuments.class, JsonDocuments::new);

    private static final FunctionDefinition.Group JSON = FunctionDefinition.Group.JSON;

    private static final ArgumentBinder<JsonPath, JsonPaths> PATHS =
            new ArgumentBinder<>(JsonPaths.class, JsonPaths::new, JsonPath::parse);

    private JsonFunctions() {}

    static List<FunctionDefinition> all() {
        return List.of(
                JSON.define(
                        "json_extract(json, path)",
                        "The JSON at a path like '$.a[0].b', 'a[-1]' or '$[''x y'']', or at an index from 0; NULL if it is"
                                + " missing. Text is read as JSON, and fails the row if it is none.",
                        JsonFunctions::extract),
                JSON.define(
                        "json_extract_string(json, path)",
                        "As json_extract, but as a STRING: a JSON string's content, and other JSON as it is written.",
                        call -> call.conversions().toText(extract(call), call.span())),
                JSON.define(
                        "to_json(x)",
                        "x written as JSON in a STRING, with no white space. NULL gives 'null'.",
                        JsonFunctions::toJson),
                JSON.define(
                        "from_json(text)",
                        "The text parsed as JSON. Other text, and nesting past " + JsonValues.MAX_DEPTH
                                + " levels, fail the row.",
                        call -> parsed(call, 0)),
                JSON.define(
                        "json_valid(text)",
                        "Whether from_json takes the text. NULL gives FALSE.",
                        call -> CallArguments.orFalse(
                                call, call.formula(DOCUMENTS, "~.isValid($0)", FieldType.BOOLEAN, call.text(0)))),
                JSON.define(
                        "json_type(json)",
                        "'object', 'array', 'string', 'number' or 'boolean'; NULL for NULL. A STRING is read as JSON, and"
                                + " may also give 'null' or 'invalid'.",
                        call -> call.formula(
                                DOCUMENTS,
                                "~.type($0)",
                                FieldType.STRING,
                                call.value(0).isText() ? call.value(0) : CallArguments.jsonValue(call, 0))),
                JSON.define(
                        "json_length(json)",
                        "The number of an array's elements or an object's keys. Any other value fails the row.",
                        call -> call.formula(DOCUMENTS, "~.members($0)", FieldType.BIGINT, document(call, 0, "JSON"))));
    }

    /** An argument as JSON. A STRING, or a JSON string, is parsed and validated for the JSON that it holds. */
    static Term document(FunctionCall call, int index, String wanted) {
        Term term = call.value(index);
        if (!term.isText()) {
            throw call.refusal(
                    index,
                    "needs " + wanted + ", but " + call.operand(index).described()
                            + ": give it a JSON field, or text that holds JSON");
        }
        return term.kind() == Kind.JSON
                ? call.formula(DOCUMENTS, "~.unwrap($0)", FieldType.JSON, term)
                : parsed(call, index);
    }

    private static Term parsed(FunctionCall call, int index) {
        if (!(call.value(index).constant() instanceof String literal)) {
            return call.conversions().parseJson(call.text(index), call.span());
        }
        Text json = new JsonSyntax().compact(Text.of(literal));
        if (json == null) {
            throw ArgumentBinder.invalid(call, index, JsonSyntax.WANTED);
        }
        return call.conversions().asJson(CallArguments.constant(call, json.toString()), call.span());
    }

    private static Term extract(FunctionCall call) {
        Term json = document(call, 0, "JSON");
        return call.value(1).isText()
                ? call.formula(PATHS.at(call, 1), "~.extract($0, $1)", FieldType.JSON, json, call.value(1))
                : call.formula(Binder.PATH_STEP, "~.element($0, $1)", FieldType.JSON, json, call.whole(1));
    }

    private static Term toJson(FunctionCall call) {
        Term text = call.formula(DOCUMENTS, "~.format($0)", FieldType.STRING, CallArguments.jsonValue(call, 0));
        return CallArguments.orElse(call, text, CallArguments.constant(call, "null"));
    }
}
