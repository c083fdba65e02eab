package io.millrace.query.internal.function;

import io.millrace.operators.internal.spec.RulesSpec;
import io.millrace.query.internal.bind.FunctionCall;
import io.millrace.query.internal.bind.FunctionDefinition;
import io.millrace.query.internal.bind.Operand;
import io.millrace.query.internal.bind.Operation;
import io.millrace.query.internal.bind.Term;
import io.millrace.query.internal.runtime.CallSite;
import io.millrace.query.internal.runtime.json.JsonType;
import io.millrace.query.internal.runtime.json.LooseComparisons;
import io.millrace.query.internal.syntax.BinaryOperator;
import io.millrace.query.internal.syntax.Expr;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.FieldType;
import io.millrace.row.FieldType.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Functions that choose among values, or test a value's type. */
final class ConditionalFunctions {
    private static final FunctionDefinition.Group CONDITIONAL = FunctionDefinition.Group.CONDITIONAL;
    private static final CallSite.Maker LOOSE = CallSite.Maker.of(LooseComparisons.class, LooseComparisons::new);

    private ConditionalFunctions() {}

    static List<FunctionDefinition> all() {
        return Stream.concat(choices().stream(), tests().stream()).toList();
    }

    private static List<FunctionDefinition> choices() {
        return List.of(
                CONDITIONAL.define(
                        "coalesce(x, ...)",
                        "The first value that is not NULL; later ones are not computed. Values of unlike types give JSON.",
                        ConditionalFunctions::coalesce),
                CONDITIONAL
                        .define(
                                "if_null(x, default)",
                                "The same as coalesce(x, default).",
                                ConditionalFunctions::coalesce)
                        .alsoNamed("ifnull", "nvl"),
                CONDITIONAL
                        .define(
                                "null_if(x, y)",
                                "NULL if x equals y, and else x. JSON of another type than y just differs from it.",
                                ConditionalFunctions::nullIf)
                        .alsoNamed("nullif"),
                CONDITIONAL
                        .define(
                                "if(condition, then[, else])",
                                "The second argument if the condition is TRUE, and else the third or NULL.",
                                ConditionalFunctions::choice)
                        .alsoNamed("iif"),
                CONDITIONAL.define(
                        "case_when(condition, value, ...)",
                        "The value after the first condition that is TRUE. If none is, a last argument that has no"
                                + " condition, or else NULL.",
                        ConditionalFunctions::choice),
                CONDITIONAL.define(
                        "rules(condition, ...)",
                        "The names of the conditions that are TRUE, as a JSON array: rules(n > 5 AS velocity, amount > 500 AS large). Each has a hit counter.",
                        ConditionalFunctions::rules),
                CONDITIONAL.define(
                        "greatest(x, ...)",
                        "The greatest value; NULL if any is. Two numeric texts compare as numbers.",
                        call -> extreme(call, true)),
                CONDITIONAL.define(
                        "least(x, ...)",
                        "The least value; NULL if any is. Two numeric texts compare as numbers.",
                        call -> extreme(call, false)));
    }

    private static List<FunctionDefinition> tests() {
        return List.of(
                CONDITIONAL.define(
                        "is_null(x)",
                        "Whether x is NULL, missing or JSON's null.",
                        call -> call.terms().isNull(call.value(0), call.span())),
                CONDITIONAL.define(
                        "is_not_null(x)",
                        "Whether x has a value.",
                        call -> call.terms().isPresent(call.value(0), call.span())),
                test("is_numeric", "a number, which the text '12' is not", JsonType.NUMBER, Term::isNumber),
                test("is_string", "a STRING or a JSON string", JsonType.STRING, x -> x.kind() == Kind.STRING),
                test("is_bool", "TRUE or FALSE", JsonType.BOOLEAN, x -> x.kind() == Kind.BOOLEAN),
                test("is_array", "a JSON array, which a STRING never is", JsonType.ARRAY, x -> false),
                test("is_object", "a JSON object, which a STRING never is", JsonType.OBJECT, x -> false));
    }

    private static FunctionDefinition test(String name, String what, JsonType type, Predicate<Term> typed) {
        String types = JsonType.class.getName();
        return CONDITIONAL.define(name + "(x)", "Whether x is " + what + ". NULL gives FALSE.", call -> {
            Term x = call.value(0);
            String java = x.kind() == Kind.JSON
                    ? types + ".of($0) == " + types + "." + type.name()
                    : Boolean.toString(typed.test(x));
            return CallArguments.orFalse(call, call.formula(java, FieldType.BOOLEAN, x));
        });
    }

    private static Term coalesce(FunctionCall call) {
        return call.terms().coalesce(inOneType(call, call.operands()), call.span());
    }

    private static Term rules(FunctionCall call) {
        List<String> names = new ArrayList<>();
        List<String> texts = new ArrayList<>();
        List<Term> conditions = new ArrayList<>();
        for (Expr argument : call.syntax().arguments()) {
            Expr condition = argument instanceof Expr.Named named ? named.value() : argument;
            if (argument instanceof Expr.Named named) {
                names.add(named.name().text());
            } else if (argument instanceof Expr.Name) {
                names.add(call.binder().columnName(argument));
            } else {
                throw call.refusal(
                        names.size(),
                        "needs a name for each condition: write "
                                + argument.span().brief() + " AS name");
            }
            texts.add(condition.span().text());
            conditions.add(call.binder().condition(condition, "a rule"));
        }
        return ValidationException.at(call.span(), () -> {
            RulesSpec.check(names);
            return call.terms().of(new Operation.Rules(names, texts), FieldType.JSON, call.span(), conditions);
        });
    }

    private static Term nullIf(FunctionCall call) {
        Term x = call.conversions().withTokens(call.operands()).get(0).term();
        List<Kind> kinds = List.of(x.kind(), call.value(1).kind());
        Term equal = kinds.contains(Kind.JSON) && !x.type().holdsTokens() && !kinds.contains(Kind.TIMESTAMP)
                ? call.formula(
                        LOOSE,
                        "~.equal($0, $1)",
                        FieldType.BOOLEAN,
                        CallArguments.jsonValue(call, 0),
                        CallArguments.jsonValue(call, 1))
                : call.binder()
                        .comparisons()
                        .apply(call.operand(0), BinaryOperator.EQUAL, call.operand(1), call.span());
        return call.terms().choice(equal, call.terms().constant(null, x.type(), call.span()), x, call.span());
    }

    private static Term choice(FunctionCall call) {
        List<Term> conditions = new ArrayList<>();
        List<Operand> values = new ArrayList<>();
        for (int i = 0; i + 1 < call.count(); i += 2) {
            conditions.add(call.condition(i));
            values.add(call.operand(i + 1));
        }
        values.add(
                call.count() % 2 == 1
                        ? call.operand(call.count() - 1)
                        : new Operand(call.terms().constant(null, FieldType.JSON, call.span()), call.span()));
        return call.terms().choice(conditions, inOneType(call, values), call.span());
    }

    private static Term extreme(FunctionCall call, boolean greatest) {
        List<Term> values = comparable(call);
        Term best = values.get(0);
        FieldType type = best.type();
        String direction = greatest ? "1)" : "-1)";
        for (Term next : values.subList(1, values.size())) {
            best = switch (type.kind()) {
                case BOOLEAN -> call.formula(greatest ? "$0 || $1" : "$0 && $1", type, best, next);
                case BIGINT, TIMESTAMP ->
                    call.formula(greatest ? "Math.max($0, $1)" : "Math.min($0, $1)", type, best, next);
                case DOUBLE ->
                    call.formula(
                            MathFunctions.DOUBLES + (greatest ? ".greatest($0, $1)" : ".least($0, $1)"),
                            type,
                            best,
                            next);
                case DECIMAL -> call.formula(MathFunctions.EXACT, "~.extreme(#0, #1, " + direction, type, best, next);
                case STRING, JSON -> call.formula(LOOSE, "~.extreme($0, $1, " + direction, type, best, next);
                case BYTES -> call.formula(LOOSE, "~.extremeBytes($0, $1, " + direction, type, best, next);
            };
        }
        return best;
    }

    /** If one argument is a time, number or condition, the others are converted to that too, as in a comparison. */
    private static List<Term> comparable(FunctionCall call) {
        List<Term> given = call.operands().stream().map(Operand::term).toList();
        IntFunction<Term> converted = call::value;
        if (given.stream().anyMatch(term -> term.kind() == Kind.TIMESTAMP)) {
            converted = call::time;
        } else if (given.stream().anyMatch(Term::isNumber)) {
            converted = call::number;
        } else if (given.stream().anyMatch(term -> term.kind() == Kind.BOOLEAN)) {
            converted = call::condition;
        }
        List<Operand> operands = new ArrayList<>();
        for (int i = 0; i < call.count(); i++) {
            operands.add(new Operand(converted.apply(i), call.operand(i).span()));
        }
        return inOneType(call, operands);
    }

    private static List<Term> inOneType(FunctionCall call, List<Operand> operands) {
        return call.conversions().toOneType(operands, call.name(), call.span());
    }
}
