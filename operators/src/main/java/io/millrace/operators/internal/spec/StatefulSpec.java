package io.millrace.operators.internal.spec;

import io.millrace.operators.internal.descriptor.StateLayout;
import io.millrace.operators.internal.logical.Stateful;

/** A step whose operator is {@link Stateful}. */
public sealed interface StatefulSpec extends OperatorSpec permits TakeSpec, KeyedSpec {
    /** How its operator lays state out. */
    StateLayout layout();

    /** All that the meaning of its state depends on, beside the schemas of its stored rows. Journals store it, so it is never reworded. */
    String signature();
}
