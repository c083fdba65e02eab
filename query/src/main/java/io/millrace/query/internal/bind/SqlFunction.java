package io.millrace.query.internal.bind;

/** Something that a query can call. */
@FunctionalInterface
public interface SqlFunction {
    /** Binds a call, whose number of arguments has been checked, and returns its term. */
    Term bind(FunctionCall call);
}
