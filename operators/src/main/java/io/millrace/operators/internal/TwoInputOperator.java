package io.millrace.operators.internal;

/** An operator that receives its left stream itself, and its right stream through {@link #right}. */
public interface TwoInputOperator extends Operator {
    Operator right();
}
