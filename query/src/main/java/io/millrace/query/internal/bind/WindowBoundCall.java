package io.millrace.query.internal.bind;

import io.millrace.query.internal.syntax.Expr;
import io.millrace.query.internal.syntax.Refusal;
import io.millrace.row.FieldType;

/** {@code window_start()} or {@code window_end()}, which read the field of that name in a window's result. */
record WindowBoundCall(String field) implements SqlFunction {
    @Override
    public boolean isAggregate() {
        return false;
    }

    @Override
    public Term bind(Expr.Call call, Binder binder) {
        binder.scope().requireWindow(call);
        if (call.star() || !call.arguments().isEmpty()) {
            throw new Refusal(call.span(), field + " takes no argument: write " + field + "()");
        }
        return binder.terms().of(new Operation.WindowBound(field), FieldType.TIMESTAMP, call.span());
    }
}
