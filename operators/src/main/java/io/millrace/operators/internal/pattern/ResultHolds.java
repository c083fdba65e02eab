package io.millrace.operators.internal.pattern;

import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.automaton.MatchRules;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.TimerQueue;

/**
 * Keeps the watermark at the earliest result that a pattern may still give, so that later windows wait for it. A key's timer is moved on only
 * when it is the first, since a hold that has begun only gets later. The step's thread owns it.
 */
final class ResultHolds implements Persistent {
    private static final long NO_HOLD = Operator.END_OF_TIME;

    private final StateStore store;
    private final KeptRows rows;
    private final boolean givesAllRows;
    private final TimerQueue queue;

    ResultHolds(StateStore store, KeptRows rows, MatchRules rules) {
        this.store = store;
        this.rows = rows;
        this.givesAllRows = rules.rows() != MatchRules.Rows.ONE;
        this.queue = TimerQueue.ofTimes(store);
    }

    /** Follows a change to the open key. A single result has the time of its last row, so only a match that has been found holds time back. */
    void update() {
        if (!rows.hasUndecided() || !(givesAllRows || rows.lastEnd > rows.front)) {
            Memory.putLong(rows.blockPointer + KeptRows.HOLD, 0);
            return;
        }
        long beforeNs = holdNs(rows.block);
        long frontNs = rows.word(rows.front, KeptRows.TIME);
        if (beforeNs != NO_HOLD) {
            store.putLong(rows.block + KeptRows.HOLD, Math.max(beforeNs, frontNs) ^ NO_HOLD);
        } else {
            begin(givesAllRows ? frontNs : rows.word(rows.next - 1, KeptRows.TIME));
        }
    }

    /** Begins the open key's hold. */
    void begin(long timeNs) {
        release();
        store.putLong(rows.block + KeptRows.HOLD, timeNs ^ NO_HOLD);
        if (timeNs != NO_HOLD) {
            store.putLong(rows.block + KeptRows.HOLD_TIMER, queue.add(timeNs, 0, rows.block));
        }
    }

    /** Call it before the open key's block is freed. */
    void release() {
        cancel(rows.block);
    }

    /** The end of time if the block has none, as a new one. */
    long holdNs(long block) {
        return store.getLong(block + KeptRows.HOLD) ^ NO_HOLD;
    }

    /** The earliest of all keys' holds. */
    long earliestNs() {
        while (!queue.isEmpty()) {
            long block = queue.nextPayload();
            long holdNs = holdNs(block);
            if (holdNs == queue.nextTimeNs()) {
                return holdNs;
            }
            if (holdNs == NO_HOLD) {
                cancel(block);
            } else {
                queue.reschedule(queue.nextHandle(), holdNs);
            }
        }
        return NO_HOLD;
    }

    @Override
    public void persist(SavedFields fields) {
        queue.persist(fields);
    }

    private void cancel(long block) {
        long timer = store.getLong(block + KeptRows.HOLD_TIMER);
        if (timer != StateStore.NONE) {
            queue.cancel(timer);
            store.putLong(block + KeptRows.HOLD_TIMER, StateStore.NONE);
        }
    }
}
