package io.millrace.operators.internal;

/** An operator that takes its left stream itself, and its right stream through another. */
public interface TwoInputOperator extends Operator {
    Operator right();
}
