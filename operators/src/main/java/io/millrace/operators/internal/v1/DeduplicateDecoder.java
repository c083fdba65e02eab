package io.millrace.operators.internal.v1;

import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.key.Chain;
import io.millrace.operators.internal.key.Keying;
import io.millrace.operators.internal.logical.Codecs;
import io.millrace.operators.internal.logical.SavedLayout;
import io.millrace.operators.internal.logical.Struct;
import io.millrace.operators.internal.logical.Values;
import io.millrace.state.internal.Fields;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.TimerQueue;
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

    DeduplicateDecoder(OperatorContext context, Keying keying) {
        this.store = context.store();
        this.keys = new StoredMap(store, keying, Chain.holderBytes(1));
    }

    @Override
    public void persist(Fields fields) {
        keys.persist(fields);
        new TimerQueue(store).persist(fields);
        closedNs = fields.keep(closedNs);
    }

    @Override
    public Values stepValues() {
        return Values.NONE.with("closed", closedNs);
    }

    @Override
    public Stream<Entry> entries(long namespace) {
        Chain passed = new Chain(store, 1);
        return keys.entries(new Struct(store)
                .readOnly(
                        "passed",
                        key -> Codecs.addresses(passed.first(key), block -> passed.after(key, block))
                                .mapToObj(block -> Values.NONE.with(Codecs.START, passed.startNs(block)))
                                .toList()));
    }
}
