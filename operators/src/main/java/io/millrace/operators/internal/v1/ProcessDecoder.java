package io.millrace.operators.internal.v1;

import io.millrace.operators.ListState;
import io.millrace.operators.ValueState;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.RowCells;
import io.millrace.operators.internal.descriptor.StateDescriptor;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.operators.internal.logical.NestedKey;
import io.millrace.operators.internal.logical.SavedLayout;
import io.millrace.operators.internal.logical.StateCodec;
import io.millrace.operators.internal.logical.StateCodecs;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.row.Schema;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.Blobs;
import io.millrace.state.internal.collection.Deques;
import io.millrace.state.internal.collection.TimerQueue;
import io.millrace.state.internal.map.NestedMaps;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Reads the state of a keyed function, which is how SQL's analytic functions ran too.
 *
 * <pre>
 * fields   | map of keys | expiry's timers | time before which keys have expired | twice: timers, their maps | each map state's maps | 3 times |
 * key      | time of its last row | timers' map | clock timers' map | each state | with a time to live: last use, timer |
 * state    a value: a blob's holder; a list: a deque of cells; a map: a nested map of | blob's holder | 8 unused |
 * timer    | handle in the queue | key's address |
 * </pre>
 */
final class ProcessDecoder implements SavedLayout {
    private static final int TIMERS = 8;
    private static final int STATES = TIMERS + 2 * NestedMaps.ROOT_BYTES;
    private static final int ENTRY_BYTES = 16;

    private final StateStore store;
    private final StoredMap keys;
    private final StateStruct value;
    private final List<Persistent> structures = new ArrayList<>();
    private StateValues stepValues = StateValues.NONE;

    ProcessDecoder(OperatorContext context, KeySelector keying, List<StateDescriptor<?>> specs, long ttlNs) {
        this.store = context.store();
        this.value = new StateStruct(store)
                .word("lastRow", 0)
                .field("timers", TIMERS, timers())
                .field("clockTimers", TIMERS + NestedMaps.ROOT_BYTES, timers());
        StateStruct states = new StateStruct(store);
        int offset = STATES;
        for (StateDescriptor<?> spec : specs) {
            offset += addState(states, offset, spec, context.stored(spec.values()));
        }
        boolean expires = ttlNs != Long.MAX_VALUE;
        int lastUse = offset;
        int timer = lastUse + Long.BYTES;
        this.keys = new StoredMap(store, keying, expires ? timer + Long.BYTES : lastUse);
        value.field("states", 0, states)
                .readOnly(
                        "lastUse",
                        key -> expires && store.getLong(key + timer) != StateStore.NONE
                                ? store.getLong(key + lastUse)
                                : null);
    }

    @Override
    public void persist(SavedFields fields) {
        keys.persist(fields);
        new TimerQueue(store).persist(fields);
        long expiredBeforeNs = fields.keep(0L);
        structures.forEach(structure -> structure.persist(fields));
        stepValues = StateValues.NONE
                .with("expiredBefore", expiredBeforeNs)
                .with("reached", fields.keep(0L))
                .with("clock", fields.keep(0L))
                .with("passed", fields.keep(0L));
    }

    @Override
    public StateValues stepValues() {
        return stepValues;
    }

    @Override
    public Stream<Entry> entries(long namespace) {
        return keys.entries(value);
    }

    private StateCodec timers() {
        TimerQueue queue = new TimerQueue(store);
        NestedMaps byTime = new NestedMaps(store, ENTRY_BYTES);
        structures.addAll(List.of(queue, byTime));
        return StateCodecs.map(byTime, "time", new NestedKey.OfNumber(), new StateStruct(store).timer("due", 0, queue));
    }

    /** Returns the state's size. */
    private int addState(StateStruct states, int offset, StateDescriptor<?> spec, Schema stored) {
        RowCells cells = spec.access() == ListState.class ? RowCells.of(store, stored) : RowCells.blobs(store);
        StateStruct row = new StateStruct(store).field("row", 0, StateCodecs.row(cells, stored));
        if (spec.access() == ValueState.class) {
            states.field(spec.name(), offset, row);
            return Blobs.HOLDER_BYTES;
        }
        if (spec.access() == ListState.class) {
            StateCodec list = StateCodecs.deque(new Deques(store, cells.cellBytes()), row);
            states.field(spec.name(), offset, new StateStruct(store).field("list", 0, list));
            return Deques.ROOT_BYTES;
        }
        NestedMaps maps = new NestedMaps(store, ENTRY_BYTES);
        structures.add(maps);
        StateCodec map = StateCodecs.map(maps, "key", new NestedKey.OfRow(spec.keys()), row);
        states.field(spec.name(), offset, new StateStruct(store).field("map", 0, map));
        return NestedMaps.ROOT_BYTES;
    }
}
