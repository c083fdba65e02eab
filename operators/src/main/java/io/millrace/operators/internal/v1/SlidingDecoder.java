package io.millrace.operators.internal.v1;

import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.aggregate.Aggregator;
import io.millrace.operators.internal.aggregate.Grouping;
import io.millrace.operators.internal.logical.NestedKey;
import io.millrace.operators.internal.logical.SavedLayout;
import io.millrace.operators.internal.logical.StateCodec;
import io.millrace.operators.internal.logical.StateCodecs;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.operators.internal.spec.SlidingSpec;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.TimerQueue;
import io.millrace.state.internal.map.NestedMaps;
import java.util.stream.Stream;

/**
 * Reads a sliding window's state.
 *
 * <pre>
 * fields    | map of keys | timers | aggregates | map of firings | time reached |
 * key       | holder of a chain with three fingers | pivot | totalled up to | total since the pivot | a total for results |
 *           | timer | next window | number of the key's first row | with a lateness, the root of its firings by window |
 * pane      | chain header | own total | total up to the pivot |
 * total     | number of its first row, or 0 | aggregates |
 * </pre>
 */
final class SlidingDecoder implements SavedLayout {
    private static final int PIVOT = StoredChain.holderBytes(3);
    private static final int TOTALLED_UP_TO = PIVOT + Long.BYTES;
    private static final int SINCE_PIVOT = TOTALLED_UP_TO + Long.BYTES;

    private final StateStore store;
    private final Aggregator aggregator;
    private final boolean hasFirings;
    private final int totalBytes;
    private final int nextWindowOffset;
    private final int firingsOffset;
    private final StoredMap keys;
    private final NestedMaps firings;
    private long reachedNs;

    SlidingDecoder(OperatorContext context, SlidingSpec spec) {
        Grouping grouping = spec.grouping();
        this.store = context.store();
        this.aggregator = new Aggregator(
                context, grouping.input(), grouping.keyColumns(), grouping.aggregates(), grouping.output(), true);
        this.hasFirings = spec.latenessNs() > 0;
        this.totalBytes = Long.BYTES + aggregator.sizeBytes();
        this.nextWindowOffset = SINCE_PIVOT + 2 * totalBytes + Long.BYTES;
        this.firingsOffset = nextWindowOffset + 2 * Long.BYTES;
        this.keys = new StoredMap(store, grouping.keying(), firingsOffset + (hasFirings ? NestedMaps.ROOT_BYTES : 0));
        this.firings = new NestedMaps(store, Long.BYTES);
    }

    @Override
    public void persist(SavedFields fields) {
        keys.persist(fields);
        new TimerQueue(store).persist(fields);
        aggregator.persist(fields);
        firings.persist(fields);
        reachedNs = fields.keep(reachedNs);
    }

    @Override
    public StateValues stepValues() {
        return StateValues.NONE.with("reached", reachedNs);
    }

    @Override
    public Stream<Entry> entries(long namespace) {
        StateStruct total =
                new StateStruct(store).word("firstRow", 0).field("aggregates", Long.BYTES, aggregator.struct());
        StateStruct pane = new StateStruct(store)
                .field("own", StoredChain.HEADER_BYTES, total)
                .field("upToPivot", StoredChain.HEADER_BYTES + totalBytes, total);
        StateCodec counts =
                StateCodecs.map(firings, "window", new NestedKey.OfNumber(), new StateStruct(store).word("count", 0));
        return keys.entries(new StateStruct(store)
                .word("pivot", PIVOT)
                .word("totalledUpTo", TOTALLED_UP_TO)
                .field("sincePivot", SINCE_PIVOT, total)
                .readOnly("panes", StoredChain.of(store, pane))
                .word("nextWindow", nextWindowOffset)
                .word("firstRow", nextWindowOffset + Long.BYTES)
                .readOnly("firings", key -> hasFirings ? counts.read(key + firingsOffset) : null));
    }
}
