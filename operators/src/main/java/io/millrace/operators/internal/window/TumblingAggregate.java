package io.millrace.operators.internal.window;

import io.millrace.operators.Window;
import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.Inspectable;
import io.millrace.operators.internal.KeyCopy;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.aggregate.Adder;
import io.millrace.operators.internal.aggregate.AggregateSpec;
import io.millrace.operators.internal.aggregate.Computations;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.OffHeapMap;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.TimerQueue;
import java.util.List;
import java.util.Objects;

/**
 * Aggregates tumbling windows as rows arrive. Each open window has a map of its own, so a row costs one lookup, and firing is one pass over
 * that window's groups in the order in which they began.
 */
final class TumblingAggregate implements Operator, Inspectable {
    // A timer's order says what it is for, and its payload is the window.
    private static final long FIRE = 0;
    private static final long FORGET = 1;

    private final OperatorContext context;
    private final Operator next;
    private final Grid grid;
    private final long latenessNs;
    private final Groups groups;
    private final Adder adder;
    private final OpenWindows windows;
    private final TimerQueue timers;

    /** Where a group's first row is tried, if a user's code may refuse it; else NONE. */
    private final long trial;

    private long reachedNs = NO_TIME;

    // The unfired window of the last row, which is nearly always the next row's too.
    private OffHeapMap current;
    private long currentStartNs;
    private long currentEndNs;

    TumblingAggregate(OperatorContext context, Grid grid, long latenessNs, Grouping grouping, Operator next) {
        this.context = context;
        this.next = next;
        this.grid = grid;
        this.latenessNs = latenessNs;
        this.groups = new Groups(
                context,
                grouping,
                false,
                context.isPartition()
                        ? List.of(AggregateSpec.of(new Computations.FirstRow()).as(Window.START))
                        : List.of());
        this.trial = groups.aggregator.runsUserCode()
                ? context.store().allocate(groups.aggregator.sizeBytes())
                : StateStore.NONE;
        this.adder = groups.adder;
        this.windows = new OpenWindows(groups);
        this.timers = new TimerQueue(context.store());
        this.current = groups.keys.newMap(context.store(), 0);
    }

    @Override
    public void onRow(FlatRow row, long timeNs) {
        try {
            if ((timeNs >= currentStartNs && timeNs < currentEndNs) || moveToWindowOf(timeNs)) {
                if (trial == StateStore.NONE) {
                    adder.add(current, row, timeNs);
                } else {
                    addWarily(current, row, timeNs);
                }
                return;
            }
        } catch (Throwable cause) {
            context.reject(row, cause);
            return;
        }
        onRowOfFiredWindow(row, timeNs);
    }

    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        reachedNs = Operator.reachedNs(reachedNs, watermarkNs, silenceNs);
        while (timers.isDue(reachedNs)) {
            long window = timers.nextPayload();
            boolean fires = timers.nextOrder() == FIRE;
            timers.removeNext();
            if (fires) {
                fire(window);
            } else {
                windows.close(window);
            }
        }
        Operator.passOn(next, watermarkNs, silenceNs, !timers.isEmpty());
    }

    @Override
    public void inspect(FlatRow keyRow, KeyCopy copy) {
        for (long window : windows.numbers()) {
            OffHeapMap map = Objects.requireNonNull(windows.find(window));
            long group = groups.keys.find(map, keyRow);
            if (group != StateStore.NONE) {
                copy.rows()
                        .add(groups.result(map, group, group, grid.startNs(window), grid.endNs(window))
                                .copy());
            }
        }
    }

    /** Returns false if that window has fired. */
    private boolean moveToWindowOf(long timeNs) {
        grid.check(timeNs);
        long window = grid.lastStartingBy(timeNs);
        long endNs = grid.endNs(window);
        if (endNs <= reachedNs) {
            return false;
        }
        current = open(window, endNs);
        currentStartNs = grid.startNs(window);
        currentEndNs = endNs;
        return true;
    }

    private OffHeapMap open(long window, long endNs) {
        OffHeapMap map = windows.find(window);
        if (map != null) {
            return map;
        }
        if (endNs > reachedNs) {
            timers.add(endNs, FIRE, window);
        }
        timers.add(Durations.plus(endNs, latenessNs), FORGET, window);
        return windows.open(window);
    }

    private void onRowOfFiredWindow(FlatRow row, long timeNs) {
        long window = grid.lastStartingBy(timeNs);
        long endNs = grid.endNs(window);
        if (Durations.plus(endNs, latenessNs) <= reachedNs) {
            context.late(row, timeNs);
            return;
        }
        OffHeapMap map;
        long group;
        try {
            map = open(window, endNs);
            group = addWarily(map, row, timeNs);
        } catch (Throwable cause) {
            context.reject(row, cause);
            return;
        }
        if (group != StateStore.NONE) {
            groups.emit(map, group, group, grid.startNs(window), endNs, next);
        }
    }

    /** Returns the row's group, or NONE. A bad row leaves no empty group, which a recycled map could not remove. */
    private long addWarily(OffHeapMap map, FlatRow row, long timeNs) {
        FlatRow values = groups.valuesOf(row);
        if (values == null) {
            return StateStore.NONE;
        }
        long group = trial == StateStore.NONE ? groups.keys.findOrInsert(map, values) : groups.keys.find(map, values);
        groups.add(values, timeNs, group == StateStore.NONE ? trial : group);
        if (group == StateStore.NONE) {
            group = groups.keys.findOrInsert(map, values);
            groups.store.copy(trial, group, groups.aggregator.sizeBytes());
            StateStore.zero(groups.store.write(trial), StateStore.offset(trial), groups.aggregator.sizeBytes());
        }
        return group;
    }

    private void fire(long window) {
        OffHeapMap map = Objects.requireNonNull(windows.find(window));
        long startNs = grid.startNs(window);
        long endNs = grid.endNs(window);
        currentEndNs = currentStartNs;
        for (long group = map.first(); group != StateStore.NONE; group = map.next(group)) {
            if (context.isPartition()) {
                context.firing(endNs, groups.store.getLong(group));
            }
            groups.emit(map, group, group, startNs, endNs, next);
        }
    }
}
