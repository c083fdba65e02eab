package io.millrace.operators.internal.keyed;

import io.millrace.operators.internal.StateWrites;
import io.millrace.operators.internal.logical.NestedKey;
import io.millrace.operators.internal.logical.StateCodec;
import io.millrace.operators.internal.logical.StateCodecs;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.TimerQueue;
import io.millrace.state.internal.map.KeyTable;
import io.millrace.state.internal.map.NestedMaps;
import org.agrona.collections.LongArrayList;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * A keyed function's timers of one kind: one queue, and for each key a map from time to timer. A call's changes wait until it has returned.
 *
 * <pre>
 * entry   | handle in the queue | key's handle |
 * </pre>
 */
final class KeyTimers {
    static final int ROOT_BYTES = NestedMaps.ROOT_BYTES;

    private static final int KEY = 8;
    private static final long CANCEL = 0;
    private static final long SET = 1;

    private final KeyTable keys;
    private final StateStore store;
    private final int offset;
    private final TimerQueue queue;
    private final NestedMaps byTime;
    private final UnsafeBuffer time = new UnsafeBuffer(new byte[Long.BYTES]);

    /** The current call's pending changes, as pairs of SET or CANCEL and a time. */
    private final LongArrayList changes = new LongArrayList();

    /** The root of a key's map lies at this offset in its value. */
    KeyTimers(KeyTable keys, int offset) {
        this.keys = keys;
        this.store = keys.store();
        this.offset = offset;
        this.queue = new TimerQueue(store);
        this.byTime = new NestedMaps(store, KEY + Long.BYTES);
    }

    /** The queue, for reading the first timer's time and order. Remove that timer with {@link #takeNext}. */
    TimerQueue queue() {
        return queue;
    }

    void set(long timeNs) {
        changes.addLong(SET);
        changes.addLong(timeNs);
    }

    void cancel(long timeNs) {
        changes.addLong(CANCEL);
        changes.addLong(timeNs);
    }

    /**
     * Commits or discards the call's changes. A new timer gets this order, and comes due no earlier than {@code
     * earliestNs}.
     */
    void finish(boolean commit, long key, long order, long earliestNs) {
        for (int i = 0; commit && i < changes.size(); i += 2) {
            time.putLong(0, changes.getLong(i + 1));
            long entry = byTime.find(key + offset, time, 0, Long.BYTES);
            if (changes.getLong(i) == SET && entry == StateStore.NONE) {
                entry = byTime.findOrInsert(key + offset, time, 0, Long.BYTES);
                store.putLong(entry, queue.add(Math.max(changes.getLong(i + 1), earliestNs), order, entry));
                store.putLong(entry + KEY, keys.handleOf(key));
            } else if (changes.getLong(i) == CANCEL && entry != StateStore.NONE) {
                remove(key, entry);
            }
        }
        changes.clear();
    }

    /** Tells the call's changes, before they are committed. */
    void tell(StateWrites writes) {
        writes.add(changes.size());
        for (int i = 0; i < changes.size(); i++) {
            writes.add(changes.getLong(i));
        }
    }

    long nextKey() {
        return keys.addressOf(store.getLong(queue.nextPayload() + KEY));
    }

    /** Removes the first timer, which is this key's, and returns the time that it was set for. */
    long takeNext(long key) {
        long entry = queue.nextPayload();
        long timeNs = timeOf(entry);
        remove(key, entry);
        return timeNs;
    }

    boolean isEmpty(long key) {
        return byTime.size(key + offset) == 0;
    }

    /** The codec of a key's root. Each timer has the time that it was set for, and its due time, which may be later. */
    StateCodec codec() {
        return StateCodecs.map(
                byTime,
                "time",
                new NestedKey.OfNumber(),
                new StateStruct(store)
                        .timer("due", 0, queue)
                        .onLoad((values, entry, key) -> store.putLong(entry + KEY, keys.handleOf(key))));
    }

    void persist(SavedFields fields) {
        queue.persist(fields);
        byTime.persist(fields);
    }

    private long timeOf(long entry) {
        return store.getLong(byTime.keyAddress(entry));
    }

    private void remove(long key, long entry) {
        queue.cancel(store.getLong(entry));
        byTime.removeAt(key + offset, entry);
    }
}
