package io.millrace.operators.internal.spec;

import io.millrace.operators.RowCombiner;
import io.millrace.operators.State;
import io.millrace.operators.internal.descriptor.StateDescriptor;
import io.millrace.operators.internal.descriptor.StateLayout;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.row.Schema;
import java.util.List;
import java.util.function.Supplier;

/**
 * Computes a key's next state from its row and its last state, and adds some of that state to the row.
 *
 * @param combiners compute the next state from a row and the last state, which is all NULL at first
 * @param results the positions in the state of the fields that are added
 */
public record RecurrenceSpec(
        KeySelector keying,
        Schema output,
        long ttlNs,
        String text,
        String holds,
        Schema state,
        Supplier<RowCombiner> combiners,
        List<Integer> results)
        implements AnalyticSpec {
    public static final String STATE = "last";

    @Override
    public boolean isCompiled() {
        return true;
    }

    @Override
    public List<StateDescriptor<?>> states() {
        return List.of((StateDescriptor<?>) State.value(STATE, state));
    }

    @Override
    public StateLayout layout() {
        return new StateLayout("recurrence", 2);
    }
}
