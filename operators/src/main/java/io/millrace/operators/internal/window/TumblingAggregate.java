package io.millrace.operators.internal.window;

import io.millrace.operators.Window;
import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.Stateful;
import io.millrace.operators.internal.aggregate.AggregateSpec;
import io.millrace.operators.internal.aggregate.Computations;
import io.millrace.operators.internal.logical.Codec;
import io.millrace.operators.internal.logical.KeyAccess;
import io.millrace.operators.internal.logical.KeyedValues;
import io.millrace.operators.internal.logical.StateSource;
import io.millrace.operators.internal.logical.Struct;
import io.millrace.operators.internal.logical.Values;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Fields;
import io.millrace.state.internal.LongKeyMap;
import io.millrace.state.internal.OffHeapMap;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.TimerQueue;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Aggregates tumbling windows as rows arrive. Each open window has a map of its own, so a row costs one lookup, and firing is one pass over
 * that window's groups in the order in which they began.
 */
public final class TumblingAggregate implements Operator, Stateful {
    // A timer's order says what it is for, and its payload is the window.
    private static final long FIRE = 0;
    private static final long FORGET = 1;

    private final OperatorContext context;
    private final Operator next;
    private final Grid grid;
    private final long latenessNs;
    private final Groups groups;
    private final CurrentWindow current;
    private final Operator front;
    private final @Nullable Sweep sweep;
    private final OpenWindows windows;
    private final TimerQueue timers;

    /** How often each group that has fired late has fired in all, by its address. */
    private final LongKeyMap firings;

    /** Where a group's first row is tried, if a user's code may refuse it; else NONE. */
    private final long trial;

    private long reachedNs = NO_TIME;

    public TumblingAggregate(OperatorContext context, Grid grid, long latenessNs, Grouping grouping, Edge next) {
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

        this.windows = new OpenWindows(groups);
        this.timers = new TimerQueue(context.store());
        this.firings = new LongKeyMap(context.store(), Long.BYTES);
        this.current = new CurrentWindow(groups);
        this.front = trial == StateStore.NONE ? current.front(context, this) : this;
        this.sweep = context.isPartition() ? null : groups.sweep(next);
    }

    @Override
    public Operator front() {
        return front;
    }

    @Override
    public void onRow(FlatRow row, long timeNs) {
        try {
            if (current.holds(timeNs) || moveToWindowOf(timeNs)) {
                addWarily(current.map(), row, timeNs);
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
                forget(window);
            }
        }
        Operator.passOn(next, watermarkNs, silenceNs, !timers.isEmpty());
    }

    @Override
    public void persist(Fields fields) {
        windows.persist(fields);
        timers.persist(fields);
        firings.persist(fields);
        groups.aggregator.persist(fields);
        reachedNs = fields.keep(reachedNs);
    }

    @Override
    public Values stepValues() {
        return Values.NONE.with("reached", reachedNs);
    }

    @Override
    public List<Long> namespaces() {
        return windows.numbers();
    }

    @Override
    public Stream<Entry> entries(long window) {
        OffHeapMap map = windows.find(window);
        if (map == null) {
            return Stream.empty();
        }
        Stream<Entry> entries =
                keyedValues(map, window, groups.aggregator.struct()).entries();
        return context.isPartition() ? entries : GroupOrder.byPlace(entries, map.size());
    }

    @Override
    public @Nullable Values find(long window, FlatRow key) {
        OffHeapMap map = windows.find(window);
        long group = map == null ? StateStore.NONE : groups.keys.find(map, key);
        if (map == null || group == StateStore.NONE) {
            return null;
        }
        KeyedValues keyed = keyedValues(map, window, groups.aggregator.struct());
        Values values = keyed.struct().read(group);
        return context.isPartition()
                ? values
                : values.withLazy(
                        GroupOrder.FIRST_ROW,
                        () -> keyed.keys()
                                        .addresses()
                                        .takeWhile(other -> other != group)
                                        .count()
                                - map.size());
    }

    @Override
    public void load(List<? extends StateSource> sources, Predicate<FlatRow> share) {
        reachedNs = sources.get(0).stepValues().number("reached");
        Struct aggregates = groups.aggregator.struct();
        for (long window : sources.stream()
                .flatMap(source -> source.namespaces().stream())
                .distinct()
                .sorted()
                .toList()) {
            KeyedValues own = keyedValues(open(window, grid.endNs(window)), window, aggregates);
            GroupOrder.merge(sources, window, group -> {
                if (share.test(group.key())) {
                    own.load(group.key(), group.values());
                }
            });
        }
    }

    private KeyedValues keyedValues(OffHeapMap map, long window, Struct aggregates) {
        StateStore store = groups.store;
        Codec lateFirings = Codec.of(
                group -> {
                    long count = firings.find(group);
                    return count == StateStore.NONE ? null : store.getLong(count);
                },
                (count, group, same) -> store.putLong(firings.findOrInsert(group), (Long) count));
        Struct struct = new Struct(store)
                .field("aggregates", 0, aggregates)
                .field("firings", 0, lateFirings)
                .derived(
                        Values.RESULTS,
                        group -> List.of(groups.result(map, group, group, grid.startNs(window), grid.endNs(window))
                                .copy()));
        return new KeyedValues(
                groups.keying,
                KeyAccess.of(groups.keys, map),
                context.isPartition() ? struct.word(GroupOrder.FIRST_ROW, 0) : struct);
    }

    private void forget(long window) {
        OffHeapMap map = Objects.requireNonNull(windows.find(window));
        for (long group = map.first(); !firings.isEmpty() && group != StateStore.NONE; group = map.next(group)) {
            firings.remove(group);
        }
        windows.close(window);
    }

    /** Returns false if that window has fired. */
    private boolean moveToWindowOf(long timeNs) {
        grid.check(timeNs);
        long window = grid.lastStartingBy(timeNs);
        long endNs = grid.endNs(window);
        if (endNs <= reachedNs) {
            return false;
        }
        current.moveTo(open(window, endNs), grid.startNs(window), endNs);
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
        int revision;
        try {
            map = open(window, endNs);
            int groupsBefore = map.size();
            group = addWarily(map, row, timeNs);
            revision = group == StateStore.NONE
                    ? 0
                    : Firings.count(groups.store, firings.findOrInsert(group), map.size() == groupsBefore);
        } catch (Throwable cause) {
            context.reject(row, cause);
            return;
        }
        if (group != StateStore.NONE) {
            context.revision(revision);
            groups.emit(map, group, group, grid.startNs(window), endNs, next);
            context.revision(0);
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
            groups.store.zero(trial, groups.aggregator.sizeBytes());
        }
        return group;
    }

    private void fire(long window) {
        OffHeapMap map = Objects.requireNonNull(windows.find(window));
        long startNs = grid.startNs(window);
        long endNs = grid.endNs(window);
        current.leave();
        for (long group = map.first(); group != StateStore.NONE; group = map.next(group)) {
            if (sweep != null) {
                group = sweep.emitFrom((LongKeyMap) map, group, startNs, endNs);
                continue;
            }
            if (context.isPartition()) {
                context.firing(endNs, groups.store.getLong(group));
            }
            groups.emit(map, group, group, startNs, endNs, next);
        }
    }
}
