package io.millrace.query.internal.function;

import io.millrace.operators.CustomAggregate;
import io.millrace.operators.RowMapper;
import io.millrace.query.internal.bind.AggregateRecipe;
import io.millrace.query.internal.bind.FunctionCall;
import io.millrace.query.internal.bind.FunctionDefinition;
import io.millrace.query.internal.bind.FunctionDefinition.Group;
import io.millrace.query.internal.bind.Operation;
import io.millrace.query.internal.bind.Term;
import io.millrace.query.internal.runtime.CallSite;
import io.millrace.query.internal.runtime.UserCall;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import java.util.List;
import java.util.stream.Collectors;

/** Makes definitions of a user's functions. */
public final class UserFunctions {
    public static final int MAX_ARGUMENTS = 100;

    private UserFunctions() {}

    public static FunctionDefinition scalar(
            String name, Schema arguments, Schema result, RowMapper function, Object code) {
        check(name, arguments, result);
        CallSite.Maker site = new CallSite.Maker(
                UserCall.class, function, context -> new UserCall(context, name, arguments, result, function));
        Operation operation = new Operation.UserFunction(site, arguments, result);
        return Group.USER.define(usage(name, arguments), "", call -> {
            call.terms().noteUsersCode(code);
            return call.terms().of(operation, result.fields().get(0).type(), call.span(), values(call, arguments));
        });
    }

    public static FunctionDefinition aggregate(String name, Schema arguments, CustomAggregate function) {
        check(name, arguments, function.resultSchema());
        AggregateRecipe recipe = fields -> new UserAggregate(name, arguments, function, fields);
        FieldType type = function.resultSchema().fields().get(0).type();
        return Group.AGGREGATE.define(usage(name, arguments), "", call -> {
            call.terms().noteUsersCode(function);
            return AggregateFunctions.conditional(call, recipe, type, values(call, arguments));
        });
    }

    private static List<Term> values(FunctionCall call, Schema arguments) {
        return arguments.fields().stream()
                .map(field ->
                        call.conversions().to(field.type(), call.operand(field.index()), call.name(), call.span()))
                .toList();
    }

    private static String usage(String name, Schema arguments) {
        return arguments.fields().stream()
                .map(field -> field.name().replaceAll("\\W", "_"))
                .collect(Collectors.joining(", ", name + "(", ")"));
    }

    private static void check(String name, Schema arguments, Schema result) {
        if (!name.matches("[\\p{L}_][\\p{L}\\d_]*")) {
            throw new IllegalArgumentException(
                    "a function can't be named '" + name + "': use letters, digits and underscores");
        }
        if (arguments.fields().size() > MAX_ARGUMENTS) {
            throw new IllegalArgumentException(
                    "the function " + name + " has " + arguments.fields().size() + " arguments, past the limit of "
                            + MAX_ARGUMENTS + ": pass some as one JSON array");
        }
        if (result.fields().size() != 1) {
            throw new IllegalArgumentException("the result of " + name + " has "
                    + result.fields().size() + " fields: give it one, which may be JSON");
        }
    }
}
