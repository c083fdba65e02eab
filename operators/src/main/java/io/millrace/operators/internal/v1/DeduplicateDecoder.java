package io.millrace.operators.internal.v1;

import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.operators.internal.logical.SavedLayout;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.TimerQueue;
import java.util.stream.Stream;

/**
 * Reads a deduplicator's state.
 *
 * <pre>
 * fields   | map of keys | timers | time before which rows are late |
 * key      | holder of a chain with one finger, whose blocks start at the times of the rows that passed |
 * </pre>
 */
final class DeduplicateDecoder implements SavedLayout {
    private final StateStore store;
    private final StoredMap keys;
    private long closedNs;

    DeduplicateDecoder(OperatorContext context, KeySelector keying) {
        this.store = context.store();
        this.keys = new StoredMap(store, keying, StoredChain.holderBytes(1));
    }

    @Override
    public void persist(SavedFields fields) {
        keys.persist(fields);
        new TimerQueue(store).persist(fields);
        closedNs = fields.keep(closedNs);
    }

    @Override
    public StateValues stepValues() {
        return StateValues.NONE.with("closed", closedNs);
    }

    @Override
    public Stream<Entry> entries(long namespace) {
        return keys.entries(new StateStruct(store).readOnly("passed", StoredChain.of(store, new StateStruct(store))));
    }
}
