package io.millrace.query.internal.bind;

import io.millrace.query.internal.syntax.Expr;

/** Something that a query can call. */
interface SqlFunction {
    /** Whether its arguments are evaluated for each row of a group, and so see fields and no aliases. */
    boolean isAggregate();

    /** Checks a call, binds its arguments, and gives its term. */
    Term bind(Expr.Call call, Binder binder);
}
