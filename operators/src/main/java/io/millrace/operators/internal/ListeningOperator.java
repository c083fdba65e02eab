package io.millrace.operators.internal;

import java.util.List;

/** An operator that also hears what steps further up its stream do, in the order in which one thread would do it. */
public interface ListeningOperator extends Operator {
    /** Itself, and then one operator for each thing that it listens for. */
    List<Operator> ports();
}
