package io.millrace.operators.internal.v1;

import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.aggregate.Aggregator;
import io.millrace.operators.internal.aggregate.Grouping;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.operators.internal.logical.SavedLayout;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.operators.internal.window.GroupOrder;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.TimerQueue;
import io.millrace.state.internal.map.LongKeyMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a tumbling window's state.
 *
 * <pre>
 * fields   | count of windows | for each: number, map of groups | timers | late firings by group's address | aggregates | time reached |
 * group    | in a partition, the number of its first row | aggregates |
 * </pre>
 */
final class TumblingDecoder implements SavedLayout {
    private final StateStore store;
    private final KeySelector keying;
    private final boolean isPartition;
    private final int aggregatesOffset;
    private final Aggregator aggregator;
    private final LongKeyMap firings;
    private final Map<Long, StoredMap> windows = new TreeMap<>();
    private long reachedNs;

    TumblingDecoder(OperatorContext context, Grouping grouping) {
        this.store = context.store();
        this.keying = grouping.keying();
        this.isPartition = context.isPartition();
        this.aggregatesOffset = isPartition ? Long.BYTES : 0;
        this.aggregator = new Aggregator(
                context, grouping.input(), grouping.keyColumns(), grouping.aggregates(), grouping.output(), false);
        this.firings = new LongKeyMap(store, Long.BYTES);
    }

    @Override
    public void persist(SavedFields fields) {
        for (int left = fields.keep(0); left > 0; left--) {
            StoredMap groups = new StoredMap(store, keying, aggregatesOffset + aggregator.sizeBytes());
            windows.put(fields.keep(0L), groups);
            groups.persist(fields);
        }
        new TimerQueue(store).persist(fields);
        firings.persist(fields);
        aggregator.persist(fields);
        reachedNs = fields.keep(reachedNs);
    }

    @Override
    public StateValues stepValues() {
        return StateValues.NONE.with("reached", reachedNs);
    }

    @Override
    public List<Long> namespaces() {
        return List.copyOf(windows.keySet());
    }

    @Override
    public Stream<Entry> entries(long window) {
        StoredMap groups = windows.get(window);
        if (groups == null) {
            return Stream.empty();
        }
        StateStruct group = new StateStruct(store)
                .field("aggregates", aggregatesOffset, aggregator.struct())
                .readOnly("firings", this::firingsOf);
        return isPartition
                ? groups.entries(group.word(GroupOrder.FIRST_ROW, 0))
                : GroupOrder.byPlace(groups.entries(group), groups.size());
    }

    private @Nullable Long firingsOf(long group) {
        long count = firings.find(group);
        return count == StateStore.NONE ? null : store.getLong(count);
    }
}
