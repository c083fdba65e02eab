package io.millrace.operators.internal;

import java.util.List;

/** An operator that is also told of events in upstream steps, in the order in which one thread would see them. */
public interface ListeningOperator extends Operator {
    /** The operator itself, and then one port for each kind of upstream event. */
    List<Operator> ports();
}
