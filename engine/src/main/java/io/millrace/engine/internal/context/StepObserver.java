package io.millrace.engine.internal.context;

import io.millrace.engine.internal.graph.Node;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.spec.OperatorSpec;
import io.millrace.operators.internal.transaction.Outcome;
import io.millrace.row.internal.FlatRow;
import org.jspecify.annotations.Nullable;

/** Looks on as a replay runs its steps, and changes no result. A live job has {@link #NONE}, which adds nothing to its steps. */
public interface StepObserver {
    StepObserver NONE = new StepObserver() {};

    /** What to call in the place of one of a step's ports. {@code outcome} is null where no later step can take its rows back. */
    default Operator before(Node step, int port, @Nullable Outcome outcome, Operator operator) {
        return operator;
    }

    /** What to call in the place of a step's readers. */
    default Operator after(Node step, Operator readers) {
        return readers;
    }

    /** The spec to run in the place of a step's own. */
    default OperatorSpec specOf(Node step, OperatorSpec own) {
        return own;
    }

    default void onBad(String step, FlatRow row, Throwable cause) {}

    default void onLate(String step, FlatRow row, long timeNs) {}
}
