package io.millrace.query.internal.bind;

import io.millrace.operators.internal.aggregate.AggregateFunction;
import io.millrace.query.internal.syntax.Expr;
import io.millrace.query.internal.syntax.Refusal;
import io.millrace.row.FieldType;

/** One of the operators' aggregates, as SQL calls it. */
public record AggregateCall(AggregateFunction function) implements SqlFunction {

    @Override
    public Term bind(Call made) {
        Expr.Call call = made.syntax();
        Binder binder = made.binder();
        binder.scope().requireWindow(call);
        boolean counts = function == AggregateFunction.COUNT;
        Operation operation = new Operation.Aggregation(new Recipe.Plain(function));
        if (counts && call.star()) {
            return binder.terms().of(operation, FieldType.BIGINT, call.span());
        }
        if (call.arguments().size() != 1) {
            throw new Refusal(
                    call.span(),
                    function.sqlName() + " takes one argument: write " + (counts ? "count(*) or " : "")
                            + function.sqlName() + "(x)");
        }
        Operand operand = binder.within(binder.scope().insideAggregate())
                .operand(call.arguments().get(0));
        Term argument = operand.term();
        if (counts && argument.constant() != null) {
            return binder.terms().of(operation, FieldType.BIGINT, call.span());
        }
        if (argument.constant() instanceof String && resultType(operand).kind() == FieldType.Kind.DOUBLE) {
            operand = new Operand(
                    binder.conversions().toNumber(operand, function.sqlName(), call.span()), operand.span());
        }
        return binder.terms().of(operation, resultType(operand), call.span(), operand.term());
    }

    private FieldType resultType(Operand argument) {
        try {
            return function.resultType(argument.term().type());
        } catch (IllegalArgumentException e) {
            throw new Refusal(argument.span(), argument.described() + ", and " + e.getMessage());
        }
    }
}
