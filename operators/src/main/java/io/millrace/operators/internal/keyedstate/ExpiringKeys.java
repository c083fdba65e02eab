package io.millrace.operators.internal.keyedstate;

import io.millrace.operators.internal.logical.SingleKeyMap;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.row.internal.FlatRow;
import java.util.function.Predicate;

/** An operator that remembers nothing beside its keys and their {@link StateTtl}. */
public interface ExpiringKeys extends SingleKeyMap {
    StateTtl expiry();

    @Override
    default StateValues stepValues() {
        return expiry().stepValues();
    }

    @Override
    default void loadStep(StateValues step, Predicate<FlatRow> share) {
        expiry().loadStep(step);
    }
}
