package io.millrace.operators.internal.transform;

import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.RowCells;
import io.millrace.operators.internal.RowWidener;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.operators.internal.logical.TimerValues;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.TimerQueue;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.ObjLongConsumer;
import java.util.function.UnaryOperator;

/**
 * The rows of a {@link ReorderBuffer}, in order of time, ties by arrival. Each has a timer. That of a row which awaits its ties is 1 ns after it.
 *
 * <pre>
 * waiting row   | length: 8 | row |
 * </pre>
 */
final class WaitingRows {
    /** The order of a timer that is 1 ns after its row. */
    private static final long AWAITS_TIES = -1;

    private final StateStore store;
    private final Schema stored;
    private final FlatRow view;
    private final TimerQueue timers;
    private long takenBlock;

    WaitingRows(StateStore store, Schema stored) {
        this.store = store;
        this.stored = stored;
        this.view = FlatRow.view(stored);
        this.timers = new TimerQueue(store);
    }

    /** The time of a row that {@link #values} lists. */
    static long timeOf(StateValues row) {
        return rowTimeNs(row.number("time"), row.number("order"));
    }

    static boolean awaitsTies(StateValues row) {
        return row.number("order") == AWAITS_TIES;
    }

    /** The watermark that releases a row. */
    static long dueNs(long timeNs, boolean awaitsTies) {
        return Durations.plus(timeNs, awaitsTies ? -AWAITS_TIES : 0);
    }

    void add(FlatRow row, long timeNs, boolean awaitsTies) {
        timers.add(dueNs(timeNs, awaitsTies), awaitsTies ? AWAITS_TIES : 0, keep(row));
    }

    boolean isEmpty() {
        return timers.isEmpty();
    }

    boolean isDue(long reachedNs) {
        return timers.isDue(reachedNs);
    }

    long nextDueNs() {
        return timers.nextTimeNs();
    }

    long nextTimeNs() {
        return rowTimeNs(timers.nextTimeNs(), timers.nextOrder());
    }

    /** Removes the first row, which is valid until {@link #freeTaken}. */
    FlatRow takeNext() {
        takenBlock = timers.nextPayload();
        timers.removeNext();
        return rowAt(takenBlock, view);
    }

    void freeTaken() {
        store.free(takenBlock);
    }

    /** Removes the rows whose timers have these sequences, and gives each with its time, in order. It allocates. */
    void takeEach(Set<Long> sequences, ObjLongConsumer<FlatRow> taker) {
        record Chosen(long timeNs, long sequence, long timer, long block) {}
        List<Chosen> rows = new ArrayList<>();
        timers.forEach((timer, block) -> {
            if (sequences.contains(timers.sequence(timer))) {
                rows.add(new Chosen(
                        rowTimeNs(timers.timeNs(timer), timers.order(timer)), timers.sequence(timer), timer, block));
            }
        });
        rows.sort(Comparator.comparingLong(Chosen::timeNs).thenComparingLong(Chosen::sequence));
        for (Chosen row : rows) {
            timers.cancel(row.timer());
            taker.accept(rowAt(row.block(), view), row.timeNs());
            store.free(row.block());
        }
    }

    void persist(SavedFields fields) {
        timers.persist(fields);
    }

    /** In order of arrival. */
    List<StateValues> values() {
        List<StateValues> rows = new ArrayList<>();
        timers.forEach((timer, block) ->
                rows.add(TimerValues.read(timers, timer).withLazy("row", () -> rowAt(block, FlatRow.view(stored)))));
        rows.sort(Comparator.comparingLong(row -> row.number("sequence")));
        return rows;
    }

    void load(List<StateValues> rows) {
        UnaryOperator<FlatRow> widener = RowWidener.to(stored);
        rows.forEach(row -> TimerValues.load(timers, row, keep(widener.apply(row.row("row")))));
    }

    private static long rowTimeNs(long timerNs, long order) {
        return timerNs + order;
    }

    private long keep(FlatRow row) {
        long block = store.allocate(Long.BYTES + row.length());
        store.putLong(block, row.length());
        RowCells.write(store, block + Long.BYTES, row);
        return block;
    }

    private FlatRow rowAt(long block, FlatRow into) {
        return RowCells.read(store, block + Long.BYTES, (int) store.getLong(block), into);
    }
}
