package io.millrace.operators.internal;

/** Makes a fresh operator, for one job and one thread. */
@FunctionalInterface
public interface OperatorFactory {
    Operator create(OperatorContext context, Edge next);
}
