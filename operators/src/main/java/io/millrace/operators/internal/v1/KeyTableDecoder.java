package io.millrace.operators.internal.v1;

import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.aggregate.Aggregator;
import io.millrace.operators.internal.aggregate.Grouping;
import io.millrace.operators.internal.logical.SavedLayout;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.operators.internal.spec.RunningSpec;
import io.millrace.operators.internal.spec.TriggeredSpec;
import io.millrace.row.Schema;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.TimerQueue;
import java.util.stream.Stream;

/**
 * Reads the state of a running aggregate or of a triggered window, which differ only in a key's header.
 *
 * <pre>
 * fields             | map of keys | timers | time before which keys have expired | aggregates |
 * key                | header | aggregates | with a time to live: last use, timer |
 * running header     | 1 |
 * triggered header   | rows | earliest time | latest time |
 * </pre>
 */
final class KeyTableDecoder implements SavedLayout {
    private static final int EARLIEST = 8;
    private static final int LATEST = 16;

    private final StateStore store;
    private final Aggregator aggregator;
    private final StoredMap keys;
    private final StateStruct value;
    private long expiredBeforeNs;

    private KeyTableDecoder(
            OperatorContext context,
            Grouping grouping,
            Schema output,
            long ttlNs,
            StateStruct header,
            int headerBytes) {
        this.store = context.store();
        this.aggregator =
                new Aggregator(context, grouping.input(), grouping.keyColumns(), grouping.aggregates(), output, false);
        boolean expires = ttlNs != Long.MAX_VALUE;
        int lastUse = headerBytes + aggregator.sizeBytes();
        int timer = lastUse + Long.BYTES;
        this.keys = new StoredMap(store, grouping.keying(), expires ? timer + Long.BYTES : lastUse);
        this.value = header.field("aggregates", headerBytes, aggregator.struct())
                .readOnly(
                        "lastUse",
                        key -> expires && store.getLong(key + timer) != StateStore.NONE
                                ? store.getLong(key + lastUse)
                                : null);
    }

    static KeyTableDecoder running(OperatorContext context, RunningSpec spec) {
        return new KeyTableDecoder(
                context,
                spec.grouping(),
                spec.grouping().runningOutput(),
                spec.ttlNs(),
                new StateStruct(context.store()),
                Long.BYTES);
    }

    static KeyTableDecoder triggered(OperatorContext context, TriggeredSpec spec) {
        StateStruct header = new StateStruct(context.store())
                .word("rows", 0)
                .word("earliest", EARLIEST)
                .word("latest", LATEST);
        return new KeyTableDecoder(
                context, spec.grouping(), spec.grouping().output(), spec.ttlNs(), header, LATEST + Long.BYTES);
    }

    @Override
    public void persist(SavedFields fields) {
        keys.persist(fields);
        new TimerQueue(store).persist(fields);
        expiredBeforeNs = fields.keep(expiredBeforeNs);
        aggregator.persist(fields);
    }

    @Override
    public StateValues stepValues() {
        return StateValues.NONE.with("expiredBefore", expiredBeforeNs);
    }

    @Override
    public Stream<Entry> entries(long namespace) {
        return keys.entries(value);
    }
}
