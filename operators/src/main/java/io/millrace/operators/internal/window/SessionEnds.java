package io.millrace.operators.internal.window;

import io.millrace.operators.internal.Operator;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.RecordArray;
import io.millrace.state.internal.collection.TimerQueue;

/**
 * For each key of a session window, a time that is no later than its first session's end. A key that comes due early is added again. One thread owns it.
 *
 * <p>A row moves its key to the back of a list, in constant time. Rows in order end their sessions in order, so their list has exact times. Any other
 * row's key goes into a second list, under the earliest end that a row which is not late could have, since that only rises too. A key has a timer if it came due
 * early, or has several sessions.
 *
 * <pre>
 * node, at 2 + its key's id   | previous: 4 | next: 4 | time |       the first two nodes close the lists into rings
 * with a timer                | -1: 4       |         | timer |
 * </pre>
 */
final class SessionEnds implements Persistent {
    private static final int PREVIOUS = 0;
    private static final int NEXT = 4;
    private static final int TIME = 8;
    private static final int NODE_BYTES = 16;
    private static final int HAS_TIMER = -1;

    // Indexes of nodes.
    private static final int EXACT = 0;
    private static final int LAGGING = 1;
    private static final int KEYS = 2;

    private final RecordArray nodes;
    private final TimerQueue timers;

    /** No key is due before this. */
    private long nextNs = Operator.END_OF_TIME;

    /** No key of the exact list is due after this. */
    private long lastNs = Operator.NO_TIME;

    SessionEnds(StateStore store) {
        this.nodes = new RecordArray(store, NODE_BYTES);
        this.timers = new TimerQueue(store);
        store.addTimerQueue(this::nextNs);
    }

    /** No key is due before this; the end of time if there is none. */
    long nextNs() {
        return nextNs;
    }

    /** Call it before {@link #add} for a key that is loaded. */
    void makeRoom(int id) {
        boolean isFirst = !nodes.hasRoom();
        nodes.reserve(KEYS + id + 1);
        for (int list = EXACT; isFirst && list < KEYS; list++) {
            Memory.putInt(nodes.pointer(list) + PREVIOUS, list);
            Memory.putInt(nodes.pointer(list) + NEXT, list);
            Memory.putLong(nodes.pointer(list) + TIME, Operator.END_OF_TIME);
        }
    }

    /** Lists a key whose only session a row has just given this end. */
    private void addForRow(int id, long endNs, long floorNs) {
        if (endNs >= lastNs) {
            lastNs = endNs;
            append(EXACT, id, endNs);
        } else {
            append(LAGGING, id, floorNs);
            nextNs = Math.min(nextNs, floorNs);
        }
    }

    /** Adds a key for its first row. Here and below, {@code floorNs} is the earliest end that a row could give now, and never falls. */
    void addNew(int id, long endNs, long floorNs) {
        makeRoom(id);
        addForRow(id, endNs, floorNs);
        nextNs = Math.min(nextNs, endNs);
    }

    /** Adds a key under its first session's end. Only one with a single session is listed, since {@link #postpone} is for the newest. */
    void add(int id, long endNs, boolean isSingle) {
        if (isSingle && endNs >= lastNs) {
            addForRow(id, endNs, endNs);
        } else {
            long timer = timers.add(endNs, 0, id);
            Memory.putInt(nodes.pointer(KEYS + id) + PREVIOUS, HAS_TIMER);
            Memory.putLong(nodes.pointer(KEYS + id) + TIME, timer);
        }
        nextNs = Math.min(nextNs, endNs);
    }

    /** Notes that a row has extended a key's newest session. If the key has a timer, it does nothing and returns false. */
    boolean postpone(int id, long endNs, long floorNs) {
        long node = nodes.pointer(KEYS + id);
        if (Memory.getInt(node + PREVIOUS) == HAS_TIMER) {
            return false;
        }
        unlink(node);
        addForRow(id, endNs, floorNs);
        return true;
    }

    /** Does what {@link #postpone} could not, for a key with a single session, unless that would bring it due sooner. */
    void relist(int id, long endNs, long floorNs) {
        long timer = Memory.getLong(nodes.pointer(KEYS + id) + TIME);
        if (endNs >= lastNs || floorNs > timers.timeNs(timer)) {
            timers.cancel(timer);
            addForRow(id, endNs, floorNs);
        }
    }

    /** Makes a key due at this time, whatever becomes of its newest session. */
    void setTimer(int id, long endNs) {
        long node = nodes.pointer(KEYS + id);
        if (Memory.getInt(node + PREVIOUS) == HAS_TIMER) {
            timers.cancel(Memory.getLong(node + TIME));
        } else {
            unlink(node);
        }
        add(id, endNs, false);
    }

    /** Whether a key is due by this time. It makes {@link #nextNs} exact. */
    boolean isDue(long timeNs) {
        if (!nodes.hasRoom()) {
            nextNs = Operator.END_OF_TIME;
            return false;
        }
        int exact = firstOf(EXACT);
        int lagging = firstOf(LAGGING);
        nextNs = Math.min(Math.min(timeOf(exact), timeOf(lagging)), timers.nextTimeNs());
        return nextNs <= timeNs && (exact != EXACT || lagging != LAGGING || !timers.isEmpty());
    }

    /** Removes the key that {@link #isDue} found, and returns its id. */
    int takeFirst() {
        for (int list = EXACT; list < KEYS; list++) {
            int first = firstOf(list);
            if (first != list && timeOf(first) == nextNs) {
                unlink(nodes.pointer(first));
                return first - KEYS;
            }
        }
        int id = (int) timers.nextPayload();
        timers.removeNext();
        return id;
    }

    /** Frees its memory, once it has no keys. */
    void free() {
        nodes.truncate(0);
        lastNs = Operator.NO_TIME;
    }

    @Override
    public void persist(SavedFields fields) {
        nodes.persist(fields);
        timers.persist(fields);
        nextNs = fields.keep(nextNs);
        lastNs = fields.keep(lastNs);
    }

    private void unlink(long node) {
        int previous = Memory.getInt(node + PREVIOUS);
        int next = Memory.getInt(node + NEXT);
        Memory.putInt(nodes.pointer(previous) + NEXT, next);
        Memory.putInt(nodes.pointer(next) + PREVIOUS, previous);
    }

    private void append(int list, int id, long timeNs) {
        long ring = nodes.pointer(list);
        long node = nodes.pointer(KEYS + id);
        int last = Memory.getInt(ring + PREVIOUS);
        Memory.putInt(node + PREVIOUS, last);
        Memory.putInt(node + NEXT, list);
        Memory.putLong(node + TIME, timeNs);
        Memory.putInt(nodes.pointer(last) + NEXT, KEYS + id);
        Memory.putInt(ring + PREVIOUS, KEYS + id);
    }

    private int firstOf(int list) {
        return Memory.getInt(nodes.pointer(list) + NEXT);
    }

    private long timeOf(int index) {
        return Memory.getLong(nodes.pointer(index) + TIME);
    }
}
