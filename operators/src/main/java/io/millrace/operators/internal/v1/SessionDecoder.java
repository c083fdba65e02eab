package io.millrace.operators.internal.v1;

import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.aggregate.Aggregator;
import io.millrace.operators.internal.aggregate.Grouping;
import io.millrace.operators.internal.logical.SavedLayout;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.TimerQueue;
import java.util.stream.Stream;

/**
 * Reads a session window's state.
 *
 * <pre>
 * fields    | map of keys | timers | aggregates | time before which rows are late |
 * key       | holder of a chain with one finger |
 * session   | chain header | end | number of its first row | timer | key's address | aggregates |
 * </pre>
 */
final class SessionDecoder implements SavedLayout {
    private static final int END = StoredChain.HEADER_BYTES;
    private static final int FIRST_ROW = END + Long.BYTES;
    private static final int AGGREGATES = FIRST_ROW + 3 * Long.BYTES;

    private final StateStore store;
    private final Aggregator aggregator;
    private final StoredMap keys;
    private long closedNs;

    SessionDecoder(OperatorContext context, Grouping grouping) {
        this.store = context.store();
        this.aggregator = new Aggregator(
                context, grouping.input(), grouping.keyColumns(), grouping.aggregates(), grouping.output(), false);
        this.keys = new StoredMap(store, grouping.keying(), StoredChain.holderBytes(1));
    }

    @Override
    public void persist(SavedFields fields) {
        keys.persist(fields);
        new TimerQueue(store).persist(fields);
        aggregator.persist(fields);
        closedNs = fields.keep(closedNs);
    }

    @Override
    public StateValues stepValues() {
        return StateValues.NONE.with("closed", closedNs);
    }

    @Override
    public Stream<Entry> entries(long namespace) {
        StateStruct session = new StateStruct(store)
                .word("end", END)
                .word("firstRow", FIRST_ROW)
                .field("aggregates", AGGREGATES, aggregator.struct());
        return keys.entries(new StateStruct(store).readOnly("sessions", StoredChain.of(store, session)));
    }
}
