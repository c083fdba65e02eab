package io.millrace.query.internal.bind;

import io.millrace.query.internal.syntax.Expr;
import io.millrace.query.internal.syntax.Refusal;
import io.millrace.row.FieldType;

/** {@code window_start()} or {@code window_end()}, which read the field of that name in a window's result. */
public record WindowBoundCall(String field) implements SqlFunction {

    @Override
    public Term bind(Call made) {
        Expr.Call call = made.syntax();
        Binder binder = made.binder();
        binder.scope().requireWindow(call);
        if (call.star() || !call.arguments().isEmpty()) {
            throw new Refusal(call.span(), field + " takes no argument: write " + field + "()");
        }
        return binder.terms().of(new Operation.WindowBound(field), FieldType.TIMESTAMP, call.span());
    }
}
