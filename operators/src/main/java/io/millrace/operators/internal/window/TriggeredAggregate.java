package io.millrace.operators.internal.window;

import io.millrace.operators.RowPredicate;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.OffHeapMap;
import io.millrace.state.internal.StateStore;
import org.jspecify.annotations.Nullable;

/**
 * Aggregates windows that a row fires: a key's n-th, or the one with which its result meets a condition.
 *
 * <pre>
 * key   | rows | earliest time | latest time | aggregates |
 * </pre>
 */
final class TriggeredAggregate implements Operator {
    private static final int EARLIEST = 8;
    private static final int LATEST = 16;
    private static final int AGGREGATES = 24;

    private final OperatorContext context;
    private final Operator next;
    private final long rowsToFire;
    private final @Nullable RowPredicate trigger;
    private final Groups groups;
    private final StateStore store;
    private final OffHeapMap keys;

    /** Where a row is tried first, so that a trigger that throws leaves its key as it was. */
    private final long trial;

    TriggeredAggregate(
            OperatorContext context,
            long rowsToFire,
            @Nullable RowPredicate trigger,
            Grouping grouping,
            Operator next) {
        this.context = context;
        this.next = next;
        this.rowsToFire = rowsToFire;
        this.trigger = trigger;
        this.groups = new Groups(context, grouping, false);
        this.store = groups.store;
        this.keys = groups.keys.newMap(store, AGGREGATES + groups.aggregator.sizeBytes());
        this.trial = store.allocate(Long.BYTES + groups.aggregator.sizeBytes());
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
            key = groups.keys.findOrInsert(keys, values);
            fires = add(key, values, timeNs);
        } catch (Throwable cause) {
            if (key != StateStore.NONE && store.getLong(key) == 0) {
                keys.removeAt(key);
            }
            context.reject(row, cause);
            return;
        }
        if (fires) {
            groups.emit(
                    keys, key, key + AGGREGATES, store.getLong(key + EARLIEST), store.getLong(key + LATEST) + 1, next);
            groups.aggregator.release(key + AGGREGATES);
            keys.removeAt(key);
        }
    }

    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        next.onWatermark(watermarkNs, silenceNs);
    }

    private boolean add(long key, FlatRow values, long timeNs) {
        long rows = store.getLong(key) + 1;
        long earliestNs = rows == 1 ? timeNs : Math.min(store.getLong(key + EARLIEST), timeNs);
        long latestNs = rows == 1 ? timeNs : Math.max(store.getLong(key + LATEST), timeNs);
        boolean fires = rows == rowsToFire;
        if (trigger != null) {
            groups.aggregator.clear(trial);
            groups.aggregator.merge(trial, key + AGGREGATES);
            groups.add(values, timeNs, trial);
            fires = trigger.test(groups.result(keys, key, trial, earliestNs, latestNs + 1));
        }
        groups.add(values, timeNs, key + AGGREGATES);
        store.putLong(key, rows);
        store.putLong(key + EARLIEST, earliestNs);
        store.putLong(key + LATEST, latestNs);
        return fires;
    }
}
