package io.millrace.operators.internal.v1;

import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.RowCells;
import io.millrace.operators.internal.aggregate.AggregateSpec;
import io.millrace.operators.internal.aggregate.Aggregator;
import io.millrace.operators.internal.aggregate.Computation;
import io.millrace.operators.internal.logical.SavedLayout;
import io.millrace.operators.internal.logical.StateCodec;
import io.millrace.operators.internal.logical.StateCodecs;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.operators.internal.spec.LookBackSpec;
import io.millrace.row.Schema;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.Deques;
import io.millrace.state.internal.collection.TimerQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Reads a look-back's state. It has a history for its spans of time and one for its spans of rows, if it has such spans. Bags follow
 * from the rows, and are left out.
 *
 * <pre>
 * fields    | each history | watermark | time before which rows are late |
 * history   | map of keys | timers | time before which keys have expired | each group's aggregates |
 * key       | list of rows | position of the first | each span | with a time to live: last use, timer |
 * row       | time | cell |
 * span      | a position | of bounded aggregates, the address of their totals | of bags: two positions, aggregates |
 * totals    | pivot | list of those before it | list of those after it |
 * </pre>
 */
final class LookBackDecoder implements SavedLayout {
    private final StateStore store;
    private final List<History> histories = new ArrayList<>();
    private long reachedNs;
    private long closedNs;

    LookBackDecoder(OperatorContext context, LookBackSpec spec) {
        this.store = context.store();
        for (boolean byTime : List.of(true, false)) {
            if (!spec.byLength(byTime).isEmpty()) {
                histories.add(new History(context, spec, byTime));
            }
        }
    }

    @Override
    public void persist(SavedFields fields) {
        for (History history : histories) {
            history.keys.persist(fields);
            new TimerQueue(store).persist(fields);
            history.expiredBeforeNs = fields.keep(history.expiredBeforeNs);
            history.groups.forEach(group -> group.persist(fields));
        }
        reachedNs = fields.keep(reachedNs);
        closedNs = fields.keep(closedNs);
    }

    @Override
    public StateValues stepValues() {
        StateValues step = StateValues.NONE.with("reached", reachedNs).with("closed", closedNs);
        for (History history : histories) {
            step = step.with(history.name, StateValues.NONE.with("expiredBefore", history.expiredBeforeNs));
        }
        return step;
    }

    /** A key that is in both histories comes once for each. */
    @Override
    public Stream<Entry> entries(long namespace) {
        return histories.stream().flatMap(history -> {
            StateStruct key = new StateStruct(store);
            histories.forEach(
                    each -> key.readOnly(each.name, address -> each.equals(history) ? each.value.read(address) : null));
            return history.keys.entries(key);
        });
    }

    private final class History {
        final String name;
        final List<Aggregator> groups = new ArrayList<>();
        final StoredMap keys;
        final StateStruct value;
        long expiredBeforeNs;

        History(OperatorContext context, LookBackSpec spec, boolean byTime) {
            this.name = LookBackSpec.historyName(byTime);
            Schema kept = spec.trimmer(byTime).schema();
            StateStruct history = rows(context.stored(kept));
            int offset = Deques.ROOT_BYTES + Long.BYTES;
            for (List<AggregateSpec> span : spec.byLength(byTime).values()) {
                offset += Long.BYTES;
                for (Computation.Footprint footprint : Computation.Footprint.values()) {
                    List<AggregateSpec> alike = span.stream()
                            .filter(each -> each.computation().footprint() == footprint)
                            .toList();
                    if (alike.isEmpty()) {
                        continue;
                    }
                    Aggregator group = new Aggregator(context, kept, List.of(), alike, spec.output(), true);
                    groups.add(group);
                    if (footprint == Computation.Footprint.BOUNDED) {
                        history.field("totals of " + group.calls(), offset, totals(group));
                        offset += Long.BYTES;
                    } else if (footprint == Computation.Footprint.BAG) {
                        offset += 2 * Long.BYTES + group.sizeBytes();
                    }
                }
            }
            boolean expires = byTime || spec.ttlNs() != Long.MAX_VALUE;
            int lastUse = offset;
            int timer = lastUse + Long.BYTES;
            this.keys = new StoredMap(store, spec.grouping().keying(), expires ? timer + Long.BYTES : lastUse);
            this.value = new StateStruct(store)
                    .field(LookBackSpec.HISTORY, 0, history)
                    .readOnly(
                            "lastUse",
                            key -> expires && store.getLong(key + timer) != StateStore.NONE
                                    ? store.getLong(key + lastUse)
                                    : null);
        }

        private StateStruct rows(Schema stored) {
            RowCells cells = RowCells.of(store, stored);
            StateStruct row =
                    new StateStruct(store).word("time", 0).field("row", Long.BYTES, StateCodecs.row(cells, stored));
            return new StateStruct(store)
                    .word("firstPosition", Deques.ROOT_BYTES)
                    .field("rows", 0, StateCodecs.deque(new Deques(store, Long.BYTES + cells.cellBytes()), row));
        }

        private StateCodec totals(Aggregator group) {
            StateCodec stack = StateCodecs.deque(new Deques(store, group.sizeBytes()), group.struct());
            StateStruct totals = new StateStruct(store)
                    .word("pivot", 0)
                    .field("before", Long.BYTES, stack)
                    .field("after", Long.BYTES + Deques.ROOT_BYTES, stack);
            return StateCodecs.pointer(store, Long.BYTES + 2 * Deques.ROOT_BYTES, totals);
        }
    }
}
