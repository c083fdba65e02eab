package io.millrace.operators.internal.key;

import io.millrace.operators.internal.logical.SingleKeyMap;
import io.millrace.operators.internal.logical.Values;
import io.millrace.row.internal.FlatRow;
import java.util.function.Predicate;

/** An operator that remembers nothing beside its keys and their {@link Expiry}. */
public interface ExpiringKeys extends SingleKeyMap {
    Expiry expiry();

    @Override
    default Values stepValues() {
        return expiry().stepValues();
    }

    @Override
    default void loadStep(Values step, Predicate<FlatRow> share) {
        expiry().loadStep(step);
    }
}
