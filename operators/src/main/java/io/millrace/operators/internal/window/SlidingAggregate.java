package io.millrace.operators.internal.window;

import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.aggregate.Grouping;
import io.millrace.operators.internal.descriptor.WindowGrid;
import io.millrace.operators.internal.logical.KeyAccess;
import io.millrace.operators.internal.logical.KeyedValues;
import io.millrace.operators.internal.logical.SingleKeyMap;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.row.BadRowException;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.TimerQueue;
import io.millrace.state.internal.map.OffHeapMap;
import java.util.List;
import java.util.function.Predicate;

/**
 * Aggregates sliding windows. A row goes into one of its key's {@link Panes}, and each key has one timer: for its next window that holds a
 * row or, after the last, for forgetting the key.
 *
 * <pre>
 * key   | the panes' fields | timer | next window | number of the key's first row | with a lateness, its windows' firings |
 * </pre>
 */
public final class SlidingAggregate implements Operator, SingleKeyMap {
    private static final long NO_WINDOW = Long.MAX_VALUE;

    private final OperatorContext context;
    private final Operator next;
    private final WindowGrid grid;
    private final long latenessNs;
    private final WindowGroups groups;
    private final StateStore store;
    private final Panes panes;
    private final int timerOffset;
    private final int nextWindowOffset;
    private final int firstRowOffset;
    private final int firingsOffset;
    private final FiringCounts firings;
    private final OffHeapMap keys;
    private final TimerQueue timers;

    /** The keys of the window that is firing, by their first row. */
    private final TimerQueue firing;

    /** The same keys in timer order, which is the cheapest order in which to set their next timers. */
    private final TimerQueue fired;

    private long reachedNs = NO_TIME;
    private long lastRowNumber;

    // The last row's pane, which is nearly always the next row's too: its times, and its first and last window.
    private long paneStartNs;
    private long paneEndNs;
    private long first;
    private long last;
    private long firstEndNs;
    private long lateFromNs;

    public SlidingAggregate(
            OperatorContext context, WindowGrid grid, long latenessNs, Grouping grouping, Operator next) {
        this.context = context;
        this.next = next;
        this.grid = grid;
        this.latenessNs = latenessNs;
        this.groups = new WindowGroups(context, grouping, true);
        this.store = groups.store;
        this.panes = new Panes(groups);
        this.timerOffset = panes.keyBytes();
        this.nextWindowOffset = timerOffset + Long.BYTES;
        this.firstRowOffset = nextWindowOffset + Long.BYTES;
        this.firingsOffset = firstRowOffset + Long.BYTES;
        this.firings = new FiringCounts(store);
        this.keys = groups.keys.newMap(store, firingsOffset + (latenessNs > 0 ? FiringCounts.ROOT_BYTES : 0));
        this.timers = new TimerQueue(store);
        this.firing = new TimerQueue(store);
        this.fired = new TimerQueue(store);
    }

    @Override
    public void onRow(FlatRow row, long timeNs) {
        if (timeNs < paneStartNs || timeNs >= paneEndNs) {
            moveToPaneOf(timeNs);
        }
        // A file's row that misses only its earlier windows counts as late, or their results would silently be short.
        boolean late =
                first <= last && (lateFromNs <= reachedNs || (firstEndNs <= reachedNs && context.mustNotBeLate()));
        long key;
        try {
            grid.check(timeNs);
            // With a slide longer than the size, a row can lie between windows.
            key = late || first > last ? StateStore.NONE : add(row, timeNs);
        } catch (Throwable cause) {
            context.reject(row, cause);
            return;
        }
        if (late) {
            context.late(row, timeNs);
        } else if (key != StateStore.NONE && latenessNs > 0) {
            fireAgain(
                    key, Math.max(first, firstKeptAt(reachedNs)), Math.min(last, grid.firstEndingAfter(reachedNs) - 1));
        }
    }

    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        reachedNs = Operator.reachedNs(reachedNs, watermarkNs, silenceNs);
        while (timers.isDue(reachedNs)) {
            // Where clocks go forward, several windows end at one instant.
            long timeNs = timers.nextTimeNs();
            for (long round = OperatorContext.FIRST_ROUND; timers.isDue(timeNs); round++) {
                fireAt(timeNs, round);
            }
        }
        Operator.passOn(next, watermarkNs, silenceNs, !timers.isEmpty());
    }

    @Override
    public long nextResultNs() {
        return timers.nextTimeNs();
    }

    @Override
    public void persist(SavedFields fields) {
        keys.persist(fields);
        timers.persist(fields);
        groups.aggregator.persist(fields);
        firings.persist(fields);
        reachedNs = fields.keep(reachedNs);
    }

    @Override
    public StateValues stepValues() {
        return StateValues.NONE.with("reached", reachedNs);
    }

    @Override
    public void loadStep(StateValues step, Predicate<FlatRow> share) {
        reachedNs = step.number("reached");
    }

    @Override
    public KeyedValues keyedValues() {
        StateStruct struct = panes.struct()
                .timer("timer", timerOffset, timers)
                .word("nextWindow", nextWindowOffset)
                .word("firstRow", firstRowOffset)
                .derived(StateValues.RESULTS, this::nextResult);
        return new KeyedValues(
                groups.keying,
                KeyAccess.of(groups.keys, keys),
                latenessNs > 0 ? struct.field("firings", firingsOffset, firings.codec()) : struct);
    }

    private List<FlatRow> nextResult(long key) {
        long window = store.getLong(key + nextWindowOffset);
        if (window == NO_WINDOW) {
            return List.of();
        }
        try {
            panes.totalAfresh(key, grid.startNs(window), grid.endNs(window));
            return List.of(groups.result(keys, key, panes.resultState(key), grid.startNs(window), grid.endNs(window))
                    .copy());
        } finally {
            panes.dropResult(key);
        }
    }

    private void moveToPaneOf(long timeNs) {
        first = grid.firstEndingAfter(timeNs);
        last = grid.lastStartingBy(timeNs);
        firstEndNs = grid.endNs(first);
        lateFromNs = Durations.plus(grid.endNs(last), latenessNs);
        paneStartNs = Math.max(grid.startNs(last), grid.endNs(first - 1));
        paneEndNs = Math.min(grid.startNs(last + 1), firstEndNs);
    }

    private long add(FlatRow row, long timeNs) {
        FlatRow values = groups.valuesOf(row);
        if (values == null) {
            return StateStore.NONE;
        }
        long key = groups.keys.findOrInsert(keys, values);
        boolean newKey = panes.isEmpty(key);
        long rowNumber = context.rowNumber();
        lastRowNumber = rowNumber;
        try {
            panes.add(key, paneStartNs, values, timeNs, rowNumber);
        } catch (RuntimeException refused) {
            if (newKey) {
                keys.removeAt(key);
            }
            throw refused;
        }
        long firstOpen = firstEndNs > reachedNs ? first : grid.firstEndingAfter(reachedNs);
        long window = firstOpen <= last ? firstOpen : NO_WINDOW;
        if (newKey) {
            store.putLong(key + firstRowOffset, rowNumber);
            schedule(key, window);
        } else if (window < store.getLong(key + nextWindowOffset)) {
            timers.cancel(store.getLong(key + timerOffset));
            schedule(key, window);
        }
        return key;
    }

    private void schedule(long key, long window) {
        long timeNs = window != NO_WINDOW
                ? grid.endNs(window)
                : Durations.plus(grid.endNs(grid.lastStartingBy(panes.lastStartNs(key))), latenessNs);
        store.putLong(key + nextWindowOffset, window);
        store.putLong(key + timerOffset, timers.add(timeNs, store.getLong(key + firstRowOffset), key));
    }

    private void fireAt(long timeNs, long round) {
        while (timers.isDue(timeNs)) {
            long key = timers.nextPayload();
            context.firing(
                    timeNs, round, Long.MIN_VALUE + timers.nextOrder()); // Bad results come before all good ones.
            timers.removeNext();
            fired.add(timeNs, 0, key);
            if (total(key, store.getLong(key + nextWindowOffset))) {
                firing.add(timeNs, panes.resultFirstRow(key), key);
            }
        }
        while (!firing.isEmpty()) {
            long key = firing.nextPayload();
            context.firing(timeNs, round, firing.nextOrder());
            firing.removeNext();
            groups.emit(
                    keys,
                    key,
                    panes.resultState(key),
                    grid.startNs(store.getLong(key + nextWindowOffset)),
                    timeNs,
                    next);
            panes.dropResult(key);
        }
        while (!fired.isEmpty()) {
            long key = fired.nextPayload();
            fired.removeNext();
            moveOn(key, timeNs);
        }
    }

    private boolean total(long key, long window) {
        if (window == NO_WINDOW) {
            return false;
        }
        try {
            panes.totalNext(key, grid.startNs(window), grid.endNs(window));
            return true;
        } catch (BadRowException overflow) {
            groups.reject(keys, key, grid.startNs(window), grid.endNs(window), overflow);
            return false;
        }
    }

    /** Fires windows again for a late row. The panes that they all share are added up once. */
    private void fireAgain(long key, long from, long to) {
        if (from > to) {
            return;
        }
        firings.forgetBefore(key + firingsOffset, firstKeptAt(reachedNs));
        panes.share(key, grid.startNs(to), from < to ? grid.endNs(from) : grid.startNs(to));
        for (long window = from; window <= to; window++) {
            try {
                panes.totalAround(key, grid.startNs(window), grid.endNs(window));
            } catch (BadRowException overflow) {
                groups.reject(keys, key, grid.startNs(window), grid.endNs(window), overflow);
                continue;
            }
            context.revision(firings.count(key + firingsOffset, window, panes.resultFirstRow(key) != lastRowNumber));
            groups.emit(keys, key, panes.resultState(key), grid.startNs(window), grid.endNs(window), next);
            context.revision(0);
        }
        panes.dropResult(key);
        panes.dropShared();
    }

    private void moveOn(long key, long timeNs) {
        panes.dropResult(key);
        long window = store.getLong(key + nextWindowOffset);
        long nextPaneNs = window == NO_WINDOW ? END_OF_TIME : panes.firstStartFromNs(key, grid.startNs(window + 1));
        if (nextPaneNs != END_OF_TIME) {
            panes.dropBefore(key, grid.startNs(Math.min(window + 1, firstKeptAt(timeNs))));
            schedule(key, Math.max(window + 1, grid.firstEndingAfter(nextPaneNs)));
        } else if (Durations.plus(grid.endNs(grid.lastStartingBy(panes.lastStartNs(key))), latenessNs) > timeNs) {
            panes.dropBefore(key, grid.startNs(firstKeptAt(timeNs)));
            schedule(key, NO_WINDOW);
        } else {
            panes.dropBefore(key, END_OF_TIME);
            if (latenessNs > 0) {
                firings.forgetBefore(key + firingsOffset, NO_WINDOW);
            }
            keys.removeAt(key);
        }
    }

    /** The first window that can still take a row. */
    private long firstKeptAt(long timeNs) {
        return grid.firstEndingAfter(Durations.plus(timeNs, -latenessNs));
    }
}
