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

    /** The functions as the query writes them. */
    String text();

    /** A canonical text of what the functions compute, however they are written. It is part of the signature. */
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
