package io.millrace.operators.internal.window;

import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.descriptor.WindowGrid;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.RecordArray;
import io.millrace.state.internal.collection.TimerQueue;
import io.millrace.state.internal.map.KeyTable;

/**
 * When each key of a sliding window is next due. Nearly all are due at the next end of a window, and are just ids in a list, which each firing sweeps
 * and rewrites in place. Any other key has a timer, so a sweep meets no key that has nothing to do. One thread owns it.
 */
final class DueKeys implements Persistent {
    private final WindowGrid grid;
    private final TimerQueue timers;
    private final RecordArray list;
    private int listed;

    /** The keys that the current firing has ended. */
    private final RecordArray ended;

    private int endedCount;

    /** When the listed keys are due: the first end of a window after the time that has been reached. */
    private long sweepNs = Operator.NO_TIME;

    private long nextNs = Operator.END_OF_TIME;

    /** Where the keys that are firing start in the list. */
    private int firingFrom;

    DueKeys(StateStore store, WindowGrid grid) {
        this.grid = grid;
        this.timers = new TimerQueue(store);
        this.list = new RecordArray(store, Integer.BYTES);
        this.ended = new RecordArray(store, Integer.BYTES);
        store.addTimerQueue(this::nextNs);
    }

    /** When the first key is due; the end of time if there is none. */
    long nextNs() {
        return nextNs;
    }

    boolean isEmpty() {
        return listed == 0 && timers.isEmpty();
    }

    /** Notes the time up to which all keys have fired. */
    void advanceTo(long reachedNs) {
        if (reachedNs >= sweepNs) {
            sweepNs = grid.endNs(grid.firstEndingAfter(reachedNs));
        }
    }

    /** Makes a key due at the end of a window. It returns the key's timer, or NONE if no window can end earlier. */
    long addAtEnd(int id, long endNs) {
        if (endNs != sweepNs) {
            return addTimer(id, endNs);
        }
        append(id);
        nextNs = Math.min(nextNs, endNs);
        return StateStore.NONE;
    }

    /** Makes a key due at any time, and returns its timer. */
    long addTimer(int id, long timeNs) {
        nextNs = Math.min(nextNs, timeNs);
        return timers.add(timeNs, 0, id);
    }

    /** Cancels the timer of a key that is about to be added again. */
    void cancel(long timer) {
        timers.cancel(timer);
        findNext();
    }

    /** Takes out the keys that are due first, and returns their count. Read each one's {@link #id} before adding it, or a later one, again. */
    int beginFiring() {
        long timeNs = nextNs;
        firingFrom = sweepNs <= timeNs ? 0 : listed;
        for (; timers.isDue(timeNs); timers.removeNext()) {
            append((int) timers.nextPayload());
        }
        int count = listed - firingFrom;
        listed = firingFrom;
        advanceTo(timeNs);
        return count;
    }

    int id(int index) {
        return Memory.getInt(list.pointer(firingFrom + index));
    }

    /** Notes that a key which is firing will never be due again. */
    void end(int id) {
        ended.reserve(endedCount + 1);
        Memory.putInt(ended.pointer(endedCount++), id);
    }

    /** Removes the keys that have ended. It comes last, since that moves others. */
    void endFiring(KeyTable table) {
        for (int i = 0; i < endedCount; i++) {
            table.removeId(Memory.getInt(ended.pointer(i)));
        }
        ended.truncate(0);
        endedCount = 0;
        list.truncate(timers.isEmpty() ? listed : Math.max(1, listed));
        findNext();
    }

    @Override
    public void persist(SavedFields fields) {
        timers.persist(fields);
        list.persist(fields);
        listed = fields.keep(listed);
        sweepNs = fields.keep(sweepNs);
        nextNs = fields.keep(nextNs);
    }

    private void append(int id) {
        list.reserve(listed + 1);
        Memory.putInt(list.pointer(listed++), id);
    }

    private void findNext() {
        nextNs = Math.min(timers.nextTimeNs(), listed == 0 ? Operator.END_OF_TIME : sweepNs);
    }
}
