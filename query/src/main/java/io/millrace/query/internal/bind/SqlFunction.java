package io.millrace.query.internal.bind;

/** Something that a query can call. */
@FunctionalInterface
public interface SqlFunction {
    /** Binds the arguments of a call, whose number is right, and gives its term. */
    Term bind(FunctionCall call);
}
