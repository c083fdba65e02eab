package io.millrace.operators.internal.window;

import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.aggregate.Aggregator;
import io.millrace.operators.internal.aggregate.Grouping;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.operators.internal.codegen.StepCompiler;
import io.millrace.operators.internal.codegen.Subclass;
import io.millrace.operators.internal.descriptor.WindowGrid;
import io.millrace.operators.internal.logical.KeyedValues;
import io.millrace.operators.internal.logical.SingleKeyMap;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.operators.internal.spec.SlidingSpec;
import io.millrace.row.BadRowException;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.RecordArray;
import io.millrace.state.internal.map.KeyTable;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/**
 * Aggregates sliding windows. A row goes into one of its key's {@link Panes}, nearly always the newest, which lies in the key's slot. Each key is {@linkplain
 * DueKeys due} once: for its next window that holds a row or, after the last, for being forgotten. A firing adds up the window of each key that is due,
 * and then emits those totals in the order of their first rows.
 *
 * <pre>
 * key      | the panes' fields | next window | timer, or NONE | number of the key's first row | with a lateness, its windows' firings |
 * result   | total | its key's address | its window's start |
 * </pre>
 */
public abstract class SlidingAggregate extends WindowStep implements SingleKeyMap {
    private static final long NO_WINDOW = FiringWindow.NONE;

    // Offsets from the end of the panes' fields.
    private static final int NEXT_WINDOW = 0;
    private static final int TIMER = 8;
    private static final int FIRST_ROW = 16;
    private static final int FIRINGS = 24;

    // Offsets from the end of a result's total.
    private static final int RESULT_KEY = 0;
    private static final int RESULT_START = 8;
    private static final int RESULT_BYTES = 16;

    private final WindowGrid grid;
    private final long latenessNs;
    private final boolean isPartition;
    private final KeyTable table;
    private final Panes panes;
    private final DueKeys due;
    private final FiringCounts firings;
    private final RowPane pane;
    private final FiringWindow firing;

    /** Room for the total of one window outside a firing. */
    private final long spare;

    private long reachedNs = NO_TIME;
    private long lastRowNumber;

    // What one firing gathers.
    private final long[] firingKeys = new long[KeyTable.ID_RUN];
    private final RecordArray results;
    private final FirstRowSorter order;
    private final List<Overflow> overflows = new ArrayList<>();
    private int resultCount;

    /** {@code schedule} is where the panes' fields end in a key's value. */
    record Shape(GroupLayout groups, Panes.Shape panes, int schedule) implements StepCompiler.Shape {
        @Override
        public void writeMethods(Subclass subclass) {
            Bounds.writeMethods(subclass, groups);
            groups.keys().implementHit(subclass, "hit", !groups.aggregates().isPure());
        }
    }

    /** A window whose panes could not be added up. */
    private record Overflow(long keyFirstRow, long key, long startNs, BadRowException problem) {}

    SlidingAggregate(OperatorContext context, SlidingSpec spec, WindowGrid grid, Aggregator aggregator, Edge next) {
        super(context, spec.grouping(), aggregator, next);
        this.grid = grid;
        this.latenessNs = spec.latenessNs();
        this.isPartition = context.isPartition();
        this.table = groups().keys().newTable(store);
        this.panes = Panes.of(context.compiler(), shape().panes(), aggregator);
        this.due = new DueKeys(store, grid);
        this.firings = new FiringCounts(store);
        this.pane = new RowPane(grid, latenessNs);
        this.firing = new FiringWindow(grid, latenessNs);
        this.spare = store.allocate(shape().panes().totalBytes());
        this.results = new RecordArray(store, shape().panes().totalBytes() + RESULT_BYTES);
        this.order = new FirstRowSorter(store);
    }

    public static Operator of(OperatorContext context, SlidingSpec spec, Edge next) {
        Grouping grouping = spec.grouping();
        WindowGrid grid = spec.window().grid();
        Aggregator aggregator = Aggregator.inPanes(context, grouping);
        Panes.Shape panes = Panes.Shape.of(aggregator, grid);
        int valueBytes = panes.keyBytes() + FIRINGS + (spec.latenessNs() > 0 ? FiringCounts.ROOT_BYTES : 0);
        Shape shape = new Shape(layoutOf(grouping, aggregator, Panes.OWN, valueBytes), panes, panes.keyBytes());
        return context.compiler()
                .newInstance(
                        MethodHandles.lookup(), SlidingAggregate.class, shape, context, spec, grid, aggregator, next);
    }

    abstract Shape shape();

    @PerStep
    @Override
    public void onRow(FlatRow row, long timeNs) {
        if (!pane.holds(timeNs) || pane.plainUntilNs <= reachedNs) {
            onRowOfOtherPane(row, timeNs);
            return;
        }
        try {
            FlatRow values = valuesOf(row);
            if (values == null) {
                return;
            }
            long key = hit(table, values);
            if (key == 0) {
                addToOtherKey(values, timeNs);
            } else if (Memory.getLong(key) == pane.startNs) {
                addToNewest(key, values, timeNs);
            } else {
                addToOtherPane(key, values, timeNs);
            }
        } catch (Throwable cause) {
            context.reject(row, cause);
        }
    }

    @PerStep
    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        reachedNs = silenceNs == 0
                ? Math.max(reachedNs, watermarkNs)
                : Operator.reachedNs(reachedNs, watermarkNs, silenceNs);
        if (due.nextNs() <= reachedNs) {
            fireDue();
        }
        passOn(watermarkNs, silenceNs, silenceNs != 0 && !due.isEmpty());
    }

    @Override
    public final long nextResultNs() {
        return due.nextNs();
    }

    @Override
    public final void persist(SavedFields fields) {
        table.persist(fields);
        due.persist(fields);
        results.persist(fields);
        aggregator.persist(fields);
        firings.persist(fields);
        reachedNs = fields.keep(reachedNs);
    }

    @Override
    public final StateValues stepValues() {
        return StateValues.NONE.with("reached", reachedNs);
    }

    @Override
    public final void loadStep(StateValues step, Predicate<FlatRow> share) {
        reachedNs = step.number("reached");
        due.advanceTo(reachedNs);
    }

    @Override
    public final KeyedValues keyedValues() {
        int schedule = shape().schedule();
        StateStruct struct = panes.struct()
                .word("nextWindow", schedule + NEXT_WINDOW)
                .word("firstRow", schedule + FIRST_ROW)
                .onLoad((values, key, same) -> {
                    panes.pointAt(key);
                    schedule(pointerTo(key), values.number("nextWindow"));
                })
                .derived(StateValues.RESULTS, this::nextResult);
        return new KeyedValues(
                keying,
                access(groups().keys(), table),
                latenessNs > 0 ? struct.field("firings", schedule + FIRINGS, firings.codec()) : struct);
    }

    /** Adds to the newest pane of the key that was last looked up. */
    @PerStep
    void addToNewest(long key, FlatRow values, long timeNs) {
        long address = groups().aggregates().isPure() ? StateStore.NONE : table.addressAt(key) + Panes.OWN;
        add(aggregator, values, timeNs, key + Panes.OWN, address);
    }

    /** For a key that is long or new. */
    @PerStep(inlined = false)
    void addToOtherKey(FlatRow values, long timeNs) {
        long key = findOrInsert(table, values);
        if (Memory.getLong(key) == pane.startNs && Memory.getLong(key + shape().schedule() + FIRST_ROW) != 0) {
            addToNewest(key, values, timeNs);
        } else {
            addToAnyPane(key, values, timeNs);
        }
    }

    /** Nearly always, the row begins the key's next pane, and the key is due early enough. */
    @PerStep(inlined = false)
    void addToOtherPane(long key, FlatRow values, long timeNs) {
        if (groups().aggregates().isPure()
                && Memory.getLong(key + shape().schedule() + NEXT_WINDOW) <= pane.first
                && panes.tryBeginPane(key, pane.startNs)) {
            addToNewest(key, values, timeNs);
            panes.noteFirstRow(key, context.rowNumber());
        } else {
            addToAnyKey(values, timeNs);
        }
    }

    @PerStep(inlined = false)
    long addToAnyKey(FlatRow values, long timeNs) {
        return addToAnyPane(findOrInsert(table, values), values, timeNs);
    }

    /** Adds to the key that was last looked up, and returns its address. A bad row leaves no empty key. */
    @PerStep
    long addToAnyPane(long key, FlatRow values, long timeNs) {
        long address = table.addressAt(key);
        long fields = key + shape().schedule();
        boolean isNew = Memory.getLong(fields + FIRST_ROW) == 0;
        long rowNumber = context.rowNumber();
        lastRowNumber = rowNumber;
        panes.pointAt(address);
        try {
            panes.add(isNew, pane.startNs, values, timeNs, rowNumber);
        } catch (Throwable refused) { // Kotlin and Scala throw checked exceptions undeclared.
            if (isNew) {
                table.removeAt(address);
            }
            throw refused;
        }
        long firstOpen = pane.firstEndNs > reachedNs ? pane.first : grid.firstEndingAfter(reachedNs);
        long window = firstOpen <= pane.last ? firstOpen : NO_WINDOW;
        if (isNew) {
            Memory.putLong(fields + FIRST_ROW, rowNumber);
            due.advanceTo(reachedNs);
            schedule(key, window);
        } else if (window < Memory.getLong(fields + NEXT_WINDOW)) {
            bringForward(key, window);
        }
        return address;
    }

    @PerStep(inlined = false)
    void onRowOfOtherPane(FlatRow row, long timeNs) {
        if (!pane.holds(timeNs)) {
            pane.moveTo(timeNs);
        }
        // A file's row that misses only its earlier windows counts as late, or their results would silently be short.
        boolean late = pane.isInAWindow()
                && (pane.lateFromNs <= reachedNs || (pane.firstEndNs <= reachedNs && context.mustNotBeLate()));
        long key;
        try {
            grid.check(timeNs);
            // With a slide longer than the size, a row can lie between windows.
            FlatRow values = late || !pane.isInAWindow() ? null : valuesOf(row);
            key = values == null ? StateStore.NONE : addToAnyKey(values, timeNs);
        } catch (Throwable cause) {
            context.reject(row, cause);
            return;
        }
        if (late) {
            context.late(row, timeNs);
        } else if (key != StateStore.NONE && latenessNs > 0 && pane.firstEndNs <= reachedNs) {
            fireAgain(
                    key,
                    Math.max(pane.first, firing.firstKeptAt(reachedNs)),
                    Math.min(pane.last, grid.firstEndingAfter(reachedNs) - 1));
        }
    }

    @PerStep(inlined = false)
    void fireDue() {
        while (due.nextNs() <= reachedNs && !due.isEmpty()) {
            // Where clocks go forward, several windows end at one instant.
            long timeNs = due.nextNs();
            for (long round = OperatorContext.FIRST_ROUND; due.nextNs() == timeNs && !due.isEmpty(); round++) {
                int count = due.beginFiring();
                results.reserve(count);
                for (int from = 0; from < count; from += KeyTable.ID_RUN) {
                    sweep(from, Math.min(KeyTable.ID_RUN, count - from), timeNs);
                }
                reportOverflows(timeNs, round);
                order.sort();
                for (int from = 0; from < resultCount; from += KeyTable.ID_RUN) {
                    emitResults(from, Math.min(from + KeyTable.ID_RUN, resultCount), timeNs, round);
                }
                endFiring();
            }
        }
    }

    /** Finds some keys and their panes first, so that their cache misses overlap. */
    @PerStep(inlined = false)
    void sweep(int from, int count, long timeNs) {
        long[] keys = firingKeys;
        for (int i = 0; i < count; i++) {
            keys[i] = table.addressOf(due.id(from + i));
        }
        panes.prefetch(keys, count);
        for (int i = 0; i < count; i++) {
            long key = panes.pointAt(keys[i]);
            long window = Memory.getLong(key + shape().schedule() + NEXT_WINDOW);
            if (window != NO_WINDOW) {
                if (window != firing.number) {
                    firing.moveTo(window);
                }
                total(keys[i], timeNs);
            }
            if (window != NO_WINDOW && panes.lastStartNs() >= firing.nextStartNs) {
                moveOn(key);
            } else {
                keepOrEnd(key, keys[i], timeNs);
            }
        }
    }

    @PerStep
    void total(long key, long endNs) {
        long total = results.address(resultCount);
        try {
            panes.totalNext(firing.startNs, endNs, total);
        } catch (BadRowException overflow) {
            panes.release(total);
            overflows.add(
                    new Overflow(store.getLong(key + shape().schedule() + FIRST_ROW), key, firing.startNs, overflow));
            return;
        }
        long at = results.pointer(resultCount);
        Memory.putLong(at + shape().panes().totalBytes() + RESULT_KEY, key);
        Memory.putLong(at + shape().panes().totalBytes() + RESULT_START, firing.startNs);
        order.add(Memory.getLong(at + shape().panes().firstRow()), resultCount++);
    }

    /** Makes a key that has a pane in a later window due for the first such. */
    @PerStep
    void moveOn(long key) {
        panes.dropBefore(firing.keptFromNs);
        long nextPaneNs = panes.firstStartFromNs(firing.nextStartNs);
        if (nextPaneNs < firing.nextEndNs) {
            Memory.putLong(key + shape().schedule() + NEXT_WINDOW, firing.number + 1);
            Memory.putLong(
                    key + shape().schedule() + TIMER,
                    due.addAtEnd(groups().keys().idAt(key), firing.nextEndNs));
        } else {
            schedule(key, Math.max(firing.number + 1, grid.firstEndingAfter(nextPaneNs)));
        }
    }

    @PerStep(inlined = false)
    void emitResults(int from, int to, long endNs, long round) {
        long[] keys = firingKeys;
        for (int i = from; i < to; i++) {
            keys[i - from] = Memory.getLong(
                    results.pointer((int) order.payload(i)) + shape().panes().totalBytes() + RESULT_KEY);
        }
        panes.prefetchKeys(keys, to - from);
        for (int i = from; i < to; i++) {
            int index = (int) order.payload(i);
            long at = results.pointer(index);
            long total = groups().aggregates().isPure() ? StateStore.NONE : results.address(index);
            long key = pointerTo(keys[i - from]);
            if (isPartition) {
                context.firing(endNs, round, order.firstRow(i));
            }
            emit(table, key, at, total, Memory.getLong(at + shape().panes().totalBytes() + RESULT_START), endNs);
            panes.release(total);
        }
    }

    /** A key whose windows have all fired stays while a late row could fire one again. */
    private void keepOrEnd(long key, long address, long timeNs) {
        if (latenessNs > 0 && forgottenAtNs() > timeNs) {
            panes.dropBefore(grid.startNs(firing.firstKeptAt(timeNs)));
            schedule(key, NO_WINDOW);
            return;
        }
        panes.free();
        if (latenessNs > 0) {
            firings.forgetBefore(address + shape().schedule() + FIRINGS, NO_WINDOW);
        }
        due.end(groups().keys().idAt(key));
    }

    /** Bad results come before all good ones. */
    private void reportOverflows(long endNs, long round) {
        if (overflows.isEmpty()) {
            return;
        }
        overflows.sort(Comparator.comparingLong(Overflow::keyFirstRow));
        for (Overflow overflow : overflows) {
            context.firing(endNs, round, Long.MIN_VALUE + overflow.keyFirstRow);
            reject(table, pointerTo(overflow.key), overflow.startNs, endNs, overflow.problem);
        }
        overflows.clear();
    }

    private void endFiring() {
        due.endFiring(table);
        order.clear();
        results.truncate(Math.min(1, table.size()));
        resultCount = 0;
    }

    /** Fires windows again for a late row. The panes that they all share are added up once. */
    private void fireAgain(long key, long from, long to) {
        if (from > to) {
            return;
        }
        long counts = key + shape().schedule() + FIRINGS;
        firings.forgetBefore(counts, firing.firstKeptAt(reachedNs));
        panes.share(grid.startNs(to), from < to ? grid.endNs(from) : grid.startNs(to));
        long total = store.writePointer(spare, shape().panes().totalBytes());
        for (long window = from; window <= to; window++) {
            try {
                panes.totalAround(grid.startNs(window), grid.endNs(window), spare);
            } catch (BadRowException overflow) {
                panes.release(spare);
                reject(table, pointerTo(key), grid.startNs(window), grid.endNs(window), overflow);
                continue;
            }
            context.revision(firings.count(
                    counts, window, Memory.getLong(total + shape().panes().firstRow()) != lastRowNumber));
            emit(table, pointerTo(key), total, spare, grid.startNs(window), grid.endNs(window));
            context.revision(0);
            panes.release(spare);
        }
        panes.dropShared();
    }

    private List<FlatRow> nextResult(long key) {
        long window = store.getLong(key + shape().schedule() + NEXT_WINDOW);
        if (window == NO_WINDOW) {
            return List.of();
        }
        panes.pointAt(key);
        try {
            panes.totalAfresh(grid.startNs(window), grid.endNs(window), spare);
            long total = store.writePointer(spare, shape().panes().totalBytes());
            return List.of(resultOf(table, pointerTo(key), total, spare, grid.startNs(window), grid.endNs(window))
                    .copy());
        } finally {
            panes.release(spare);
        }
    }

    /** Makes the key that the panes point at due. */
    private void schedule(long key, long window) {
        int id = groups().keys().idAt(key);
        long timer = window == NO_WINDOW ? due.addTimer(id, forgottenAtNs()) : due.addAtEnd(id, grid.endNs(window));
        Memory.putLong(key + shape().schedule() + NEXT_WINDOW, window);
        Memory.putLong(key + shape().schedule() + TIMER, timer);
    }

    /** A key with no timer is due at the very next end, which the earlier window then shares. */
    private void bringForward(long key, long window) {
        long timer = Memory.getLong(key + shape().schedule() + TIMER);
        Memory.putLong(key + shape().schedule() + NEXT_WINDOW, window);
        if (timer != StateStore.NONE) {
            due.cancel(timer);
            due.advanceTo(reachedNs);
            schedule(key, window);
        }
    }

    private long forgottenAtNs() {
        return Durations.plus(grid.endNs(grid.lastStartingBy(panes.lastStartNs())), latenessNs);
    }
}
