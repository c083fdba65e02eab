package io.millrace.operators.internal.spec;

import io.millrace.operators.internal.descriptor.StateDescriptor;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.row.Schema;
import java.util.List;

/** A step of SQL's analytic functions, which adds fields to each row. */
public sealed interface AnalyticSpec extends KeyedSpec permits LagSpec, RecurrenceSpec {
    KeySelector keying();

    /** The stream's fields, and then the added ones. */
    Schema output();

    @Override
    long ttlNs();

    /** The functions as the query spells them. */
    String text();

    /** What they mean, whatever their spelling. */
    String holds();

    /** What a key remembers, as the states that a user is shown. */
    List<StateDescriptor<?>> states();

    @Override
    default List<KeySelector> keyings() {
        return List.of(keying());
    }

    @Override
    default String definition() {
        return text() + Signatures.keys(keying().keys(), ttlNs());
    }

    @Override
    default String signature() {
        return definition() + " of " + keying().columns() + Signatures.states(states()) + holds();
    }
}
