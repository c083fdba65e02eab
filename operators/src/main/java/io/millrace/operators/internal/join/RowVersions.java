package io.millrace.operators.internal.join;

import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.keyedstate.StateTtl;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.DequeView;
import io.millrace.state.internal.collection.Deques;
import io.millrace.state.internal.collection.TimerQueue;
import io.millrace.state.internal.map.KeyTable;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * The right rows of an as-of join's keys, side by side in order of time, with ties by arrival. A row is stale once a later one lies before
 * every left row to come. A key's next row takes the place of its stale ones, so most keys have two rows and no timer. Only a key with
 * many rows, or with a time to live, has one. Its store's thread owns it.
 *
 * <pre>
 * key       | list of rows, with the count of those that have a block | the newest one's time | timer |
 * element   | time | the row's bytes: 8 | the row or, if that is too long, its block |
 * </pre>
 */
final class RowVersions implements Persistent {
    static final int LENGTH = 8;
    static final int ROW = 16;

    private static final int NEWEST = Deques.ROOT_BYTES;
    private static final int TIMER = NEWEST + Long.BYTES;
    static final int VALUE_BYTES = TIMER + Long.BYTES;

    private static final int MAX_IN_PLACE_BYTES = 256;

    /** A key with more rows than this doesn't wait for its next one to free the stale ones. */
    private static final int FEW_ROWS = 4;

    private final StateStore store;
    private final KeyTable table;
    private final long ttlNs;
    private final int roomBytes;
    private final int elementBytes;
    private final Deques lists;
    private final DequeView list;
    private final TimerQueue timers;

    RowVersions(StateStore store, KeyTable table, Schema stored, long ttlNs) {
        int texts = (int)
                Arrays.stream(Column.allOf(stored)).filter(Column::isVariable).count();
        int usualBytes = Column.fixedBytes(stored) + texts * FlatRow.SHORT_BYTES;
        this.store = store;
        this.table = table;
        this.ttlNs = ttlNs;
        this.roomBytes = usualBytes <= MAX_IN_PLACE_BYTES ? usualBytes : Long.BYTES;
        this.elementBytes = ROW + roomBytes;
        this.lists = new Deques(store, elementBytes);
        this.list = new DequeView(lists);
        this.timers = new TimerQueue(store);
    }

    /**
     * The usual case of {@link #add}: the row is its key's newest, and takes the place of the oldest of a few, which is stale. It returns the
     * address at which to write the row, or NONE in any other case.
     */
    long tryReplace(long key, long timeNs, int length, long closedNs) {
        int size = Deques.sizeAt(key);
        if (size < 2 || size > FEW_ROWS || Memory.getInt(key + Deques.OWN) != 0 || length > roomBytes) {
            return StateStore.NONE;
        }
        // Mostly the key alone tells, and its rows need not be read.
        long newestNs = Memory.getLong(key + NEWEST);
        if (timeNs < newestNs
                || (newestNs >= closedNs
                        && store.getLong(Deques.addressInShortList(key, 1, elementBytes)) >= closedNs)) {
            return StateStore.NONE;
        }
        Deques.rotateAt(key);
        Memory.putLong(key + NEWEST, timeNs);
        return fill(Deques.addressInShortList(key, size - 1, elementBytes), timeNs, length) + ROW;
    }

    /** Adds a row to the key that the table has just found for writing, and returns the address at which to write that. */
    long add(long key, long timeNs, int length, long closedNs) {
        long root = table.addressAt(key);
        boolean isNewest = Deques.sizeAt(key) == 0 || timeNs >= Memory.getLong(key + NEWEST);
        int stale = staleRows(root, closedNs);
        int index = isNewest ? list.size() : list.seekAfter(timeNs);
        // Adding first keeps the list from shrinking only to grow again.
        lists.insert(root, index);
        removeFirst(root, stale);
        long element = lists.at(root, index - stale);
        fill(element, timeNs, length);
        if (isNewest) {
            Memory.putLong(key + NEWEST, timeNs);
        }
        int size = Deques.sizeAt(key);
        if (size == FEW_ROWS + 1 || (size == 1 && ttlNs != StateTtl.FOREVER_NS)) {
            bringTimerForward(root);
        }
        if (length <= roomBytes) {
            return element + ROW;
        }
        long block = store.allocateUnzeroed(length);
        store.putLong(element + ROW, block);
        Memory.putInt(key + Deques.OWN, Memory.getInt(key + Deques.OWN) + 1);
        return block;
    }

    /** The element of the last row at this time or before, or NONE, for the key that the table has just found. */
    long lastBy(long key, long timeNs) {
        int size = Deques.sizeAt(key);
        if (size > FEW_ROWS) {
            list.pointAt(table.addressAt(key));
            int index = list.seekAfter(timeNs);
            return index == 0 ? StateStore.NONE : list.at(index - 1);
        }
        for (int index = size - 1; index >= 0; index--) {
            long element = Deques.addressInShortList(key, index, elementBytes);
            if (store.getLong(element) <= timeNs) {
                return element;
            }
        }
        return StateStore.NONE;
    }

    /** The address of an element's row, which has this length. */
    long rowOf(long element, int length) {
        return length <= roomBytes ? element + ROW : store.getLong(element + ROW);
    }

    /** The elements of the key at this address, without the stale ones. */
    LongStream elements(long root, long closedNs) {
        return IntStream.range(staleRows(root, closedNs), lists.size(root)).mapToLong(index -> lists.at(root, index));
    }

    boolean hasDueTimer(long closedNs) {
        return timers.nextTimeNs() < closedNs;
    }

    /** Frees the stale rows of the keys whose timers are due, and the keys whose time to live is over. */
    void expire(long closedNs) {
        while (hasDueTimer(closedNs)) {
            long root = table.addressOf(timers.nextPayload());
            timers.removeNext();
            store.putLong(root + TIMER, StateStore.NONE);
            if (endOfLifeNs(root) < closedNs) {
                remove(root);
            } else {
                removeFirst(root, staleRows(root, closedNs));
                bringTimerForward(root);
            }
        }
    }

    void clear() {
        for (long root = table.first(); root != StateStore.NONE; root = table.next(root)) {
            freeRows(root);
        }
        while (!timers.isEmpty()) {
            timers.removeNext();
        }
        table.clear();
    }

    @Override
    public void persist(SavedFields fields) {
        timers.persist(fields);
    }

    private long fill(long element, long timeNs, int length) {
        long at = store.writePointer(element, ROW);
        Memory.putLong(at, timeNs);
        Memory.putInt(at + LENGTH, length);
        return element;
    }

    /** It leaves {@link #list} at the key. */
    private int staleRows(long root, long closedNs) {
        list.pointAt(root);
        return Math.max(0, list.seek(0, closedNs) - 1);
    }

    /** A timer that is early does no harm, so none is ever put off. */
    private void bringTimerForward(long root) {
        int size = lists.size(root);
        long dueNs =
                Math.min(endOfLifeNs(root), size > FEW_ROWS ? store.getLong(lists.at(root, size / 2)) : Long.MAX_VALUE);
        long timer = store.getLong(root + TIMER);
        if (timer == StateStore.NONE && dueNs != Long.MAX_VALUE) {
            store.putLong(root + TIMER, timers.add(dueNs, 0, table.handleOf(root)));
        } else if (timer != StateStore.NONE && dueNs < timers.timeNs(timer)) {
            timers.reschedule(timer, dueNs);
        }
    }

    private long endOfLifeNs(long root) {
        return ttlNs == StateTtl.FOREVER_NS ? Long.MAX_VALUE : Durations.plus(store.getLong(root + NEWEST), ttlNs);
    }

    private void removeFirst(long root, int count) {
        for (int i = 0; i < count; i++) {
            freeRow(root, lists.at(root, 0));
            lists.removeFirst(root);
        }
    }

    private void freeRow(long root, long element) {
        if (store.getInt(element + LENGTH) > roomBytes) {
            store.free(store.getLong(element + ROW));
            store.putInt(root + Deques.OWN, store.getInt(root + Deques.OWN) - 1);
        }
    }

    private void freeRows(long root) {
        for (int index = 0; store.getInt(root + Deques.OWN) > 0; index++) {
            freeRow(root, lists.at(root, index));
        }
        lists.clear(root);
    }

    private void remove(long root) {
        freeRows(root);
        table.removeAt(root);
    }
}
