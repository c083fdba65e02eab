package io.millrace.operators.internal.window;

import io.millrace.operators.RowPredicate;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.key.KeyTable;
import io.millrace.operators.internal.logical.KeyedValues;
import io.millrace.operators.internal.logical.SingleKeyMap;
import io.millrace.operators.internal.logical.Struct;
import io.millrace.operators.internal.logical.Values;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Fields;
import io.millrace.state.internal.StateStore;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Aggregates windows that a row fires: a key's n-th, or the one with which its result meets a condition.
 *
 * <pre>
 * key   | rows | earliest time | latest time | aggregates |
 * </pre>
 */
public final class TriggeredAggregate implements Operator, SingleKeyMap {
    private static final int EARLIEST = 8;
    private static final int LATEST = 16;
    private static final int AGGREGATES = 24;

    private final OperatorContext context;
    private final Operator next;
    private final long rowsToFire;
    private final @Nullable RowPredicate trigger;
    private final Groups groups;
    private final StateStore store;
    private final KeyTable keys;

    /** Lets a trigger that throws leave its key as it was. */
    private final long backUp;

    public TriggeredAggregate(
            OperatorContext context,
            long rowsToFire,
            @Nullable RowPredicate trigger,
            Grouping grouping,
            long ttlNs,
            Operator next) {
        this.context = context;
        this.next = next;
        this.rowsToFire = rowsToFire;
        this.trigger = trigger;
        this.groups = new Groups(context, grouping, false);
        this.store = groups.store;
        this.keys = new KeyTable(store, groups.keys, AGGREGATES + groups.aggregator.sizeBytes(), ttlNs, this::forget);
        this.backUp = store.allocate(Long.BYTES + groups.aggregator.sizeBytes());
    }

    @Override
    public void onRow(FlatRow row, long timeNs) {
        long key = StateStore.NONE;
        boolean fires;
        try {
            if (timeNs == END_OF_TIME) {
                throw Groups.outOfRange(timeNs);
            }
            FlatRow values = groups.valuesOf(row);
            if (values == null) {
                return;
            }
            key = keys.findAlive(values, timeNs);
            fires = add(key, values, timeNs);
            keys.use(key, timeNs);
        } catch (Throwable cause) {
            if (key != StateStore.NONE && !keys.revive(key) && store.getLong(key) == 0) {
                forget(key);
                keys.remove(key);
            }
            context.reject(row, cause);
            return;
        }
        if (fires) {
            groups.emit(
                    keys.map(),
                    key,
                    key + AGGREGATES,
                    store.getLong(key + EARLIEST),
                    store.getLong(key + LATEST) + 1,
                    next);
            groups.aggregator.release(key + AGGREGATES);
            keys.remove(key);
        }
    }

    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        keys.expireBefore(Operator.reachedNs(NO_TIME, watermarkNs, silenceNs));
        next.onWatermark(watermarkNs, silenceNs);
    }

    @Override
    public void persist(Fields fields) {
        keys.persist(fields);
        groups.aggregator.persist(fields);
    }

    @Override
    public Values stepValues() {
        return keys.stepValues();
    }

    @Override
    public void loadStep(Values step, Predicate<FlatRow> share) {
        keys.loadStep(step);
    }

    @Override
    public KeyedValues keyedValues() {
        return keys.keyedValues(
                groups.keying,
                new Struct(store)
                        .word("rows", 0)
                        .word("earliest", EARLIEST)
                        .word("latest", LATEST)
                        .field("aggregates", AGGREGATES, groups.aggregator.struct())
                        .derived(Values.RESULTS, this::results));
    }

    private List<FlatRow> results(long key) {
        long endNs = store.getLong(key + LATEST) + 1;
        return List.of(groups.result(keys.map(), key, key + AGGREGATES, store.getLong(key + EARLIEST), endNs)
                .copy());
    }

    private boolean forget(long key) {
        groups.aggregator.clear(key + AGGREGATES);
        store.putLong(key, 0);
        return true;
    }

    private boolean add(long key, FlatRow values, long timeNs) {
        long rows = store.getLong(key) + 1;
        long earliestNs = rows == 1 ? timeNs : Math.min(store.getLong(key + EARLIEST), timeNs);
        long latestNs = rows == 1 ? timeNs : Math.max(store.getLong(key + LATEST), timeNs);
        boolean fires = rows == rowsToFire;
        if (trigger != null) {
            groups.aggregator.backUp(backUp, key + AGGREGATES);
        }
        groups.add(values, timeNs, key + AGGREGATES);
        try {
            fires = fires
                    || (trigger != null
                            && trigger.test(
                                    groups.result(keys.map(), key, key + AGGREGATES, earliestNs, latestNs + 1)));
        } catch (RuntimeException refused) {
            groups.aggregator.restore(key + AGGREGATES, backUp, values);
            throw refused;
        }
        store.putLong(key, rows);
        store.putLong(key + EARLIEST, earliestNs);
        store.putLong(key + LATEST, latestNs);
        return fires;
    }
}
