package io.millrace.operators.internal.window;

import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.Operator;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.RecordArray;
import io.millrace.state.internal.collection.TimerQueue;

/**
 * For each key of a session window, a time that is no later than its first session's end. Rows in order end their sessions in order. So such keys form
 * a list, and a row moves its key to the back in constant time. Any other key has a timer. A row that is out of order moves nothing: a key that
 * comes due early is added again. One thread owns it.
 *
 * <pre>
 * node, at 1 + its key's id   | previous: 4 | next: 4 | time |       node 0 closes the ring
 * with a timer                | -1: 4       |         | timer |
 * </pre>
 */
final class SessionEnds implements Persistent {
    private static final int PREVIOUS = 0;
    private static final int NEXT = 4;
    private static final int TIME = 8;
    private static final int NODE_BYTES = 16;
    private static final int RING = 0;
    private static final int HAS_TIMER = -1;

    private final long gapNs;
    private final RecordArray nodes;
    private final TimerQueue timers;

    /** No key is due before this. */
    private long nextNs = Operator.END_OF_TIME;

    /** No listed key is due after this. */
    private long lastNs = Operator.NO_TIME;

    SessionEnds(StateStore store, long gapNs) {
        this.gapNs = gapNs;
        this.nodes = new RecordArray(store, NODE_BYTES);
        this.timers = new TimerQueue(store);
        store.addTimerQueue(this::nextNs);
    }

    /** No key is due before this; the end of time if there is none. */
    long nextNs() {
        return nextNs;
    }

    /** Adds a new key. One at the back that is far ahead, as by a wrong clock, gets a timer, or it would keep all others off the list. */
    void addNew(int id, long endNs) {
        if (!nodes.hasRoom()) {
            nodes.reserve(1);
            Memory.putLong(nodes.pointer(RING), 0);
        }
        nodes.reserve(id + 2);
        if (endNs < lastNs) {
            int last = link(RING, PREVIOUS);
            if (last != RING && timeOf(last) > Durations.plus(endNs, gapNs)) {
                setTimer(last - 1, timeOf(last));
                last = link(RING, PREVIOUS);
            }
            lastNs = last == RING ? Operator.NO_TIME : timeOf(last);
        }
        add(id, endNs, true);
    }

    /** Adds a key that was {@linkplain #takeFirst taken}. Only one with a single session may be listed, since {@link #postpone} is for the newest. */
    void add(int id, long endNs, boolean isSingle) {
        if (isSingle && endNs >= lastNs) {
            append(id + 1, endNs);
        } else {
            long timer = timers.add(endNs, 0, id);
            Memory.putInt(nodes.pointer(id + 1) + PREVIOUS, HAS_TIMER);
            Memory.putLong(nodes.pointer(id + 1) + TIME, timer);
        }
        nextNs = Math.min(nextNs, endNs);
    }

    /** Notes that a key's newest session now ends later. It returns false if the key has a timer, and {@link #relist} could spare it that. */
    boolean postpone(int id, long endNs) {
        if (endNs < lastNs) {
            return true;
        }
        long node = nodes.pointer(id + 1);
        if (Memory.getInt(node + PREVIOUS) == HAS_TIMER) {
            return false;
        }
        unlink(node);
        append(id + 1, endNs);
        return true;
    }

    /** Does what {@link #postpone} could not, for a key with a single session. */
    void relist(int id, long endNs) {
        remove(id + 1);
        append(id + 1, endNs);
    }

    /** Makes a key due at this time, whatever becomes of its newest session. */
    void setTimer(int id, long endNs) {
        remove(id + 1);
        add(id, endNs, false);
    }

    /** Whether a key is due by this time. It makes {@link #nextNs} exact. */
    boolean isDue(long timeNs) {
        int first = nodes.hasRoom() ? link(RING, NEXT) : RING;
        nextNs = first == RING ? timers.nextTimeNs() : Math.min(timeOf(first), timers.nextTimeNs());
        return nextNs <= timeNs && (first != RING || !timers.isEmpty());
    }

    /** Removes the key that {@link #isDue} found, and returns its id. */
    int takeFirst() {
        int first = link(RING, NEXT);
        if (first != RING && timeOf(first) == nextNs) {
            unlink(nodes.pointer(first));
            return first - 1;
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

    private void remove(int index) {
        long node = nodes.pointer(index);
        if (Memory.getInt(node + PREVIOUS) == HAS_TIMER) {
            timers.cancel(Memory.getLong(node + TIME));
        } else {
            unlink(node);
        }
    }

    private void unlink(long node) {
        int previous = Memory.getInt(node + PREVIOUS);
        int next = Memory.getInt(node + NEXT);
        Memory.putInt(nodes.pointer(previous) + NEXT, next);
        Memory.putInt(nodes.pointer(next) + PREVIOUS, previous);
    }

    private void append(int index, long timeNs) {
        long ring = nodes.pointer(RING);
        long node = nodes.pointer(index);
        int last = Memory.getInt(ring + PREVIOUS);
        Memory.putInt(node + PREVIOUS, last);
        Memory.putInt(node + NEXT, RING);
        Memory.putLong(node + TIME, timeNs);
        Memory.putInt(nodes.pointer(last) + NEXT, index);
        Memory.putInt(ring + PREVIOUS, index);
        lastNs = timeNs;
    }

    private int link(int index, int field) {
        return Memory.getInt(nodes.pointer(index) + field);
    }

    private long timeOf(int index) {
        return Memory.getLong(nodes.pointer(index) + TIME);
    }
}
