package io.millrace.state.internal.collection;

import static io.millrace.state.internal.StateStore.NONE;

import io.millrace.state.internal.Memory;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import java.util.Arrays;
import org.agrona.collections.LongLongConsumer;

/**
 * Timers in order of time, then of the caller's {@code order}, then of when they were added. It is owned by its store's thread, and holds no
 * off-heap memory while empty.
 *
 * <p>Most timers are added in the order in which they fire, or in a few such streams. Those are linked into runs, of which only the first
 * timer is in the {@link TimerHeap}, so adding and removing them takes constant time. Any other has a node of its own.
 *
 * <pre>
 * ticket        0          8
 *               [ payload ][ index of the node ]
 * in a run      ... 16         24       32          40       48
 *               ... [ timeNs ][ order ][ sequence ][ next ][ previous ]
 * </pre>
 *
 * A handle is its ticket's address, plus 1 for the longer kind.
 */
public final class TimerQueue implements Persistent {
    private static final int PAYLOAD = 0;
    private static final int INDEX = 8;
    private static final int TICKET_BYTES = 16;
    private static final int RANK = 16;
    private static final int NEXT = 40;
    private static final int PREVIOUS = 48;
    private static final int RUN_TICKET_BYTES = 56;

    private static final long IN_RUN = 1;
    private static final int OPEN_RUNS = 4;
    private static final int NO_RUN = -1;

    // Stored in place of a heap index, for a timer that follows another in its run or has been removed.
    private static final int FOLLOWS = 0;
    private static final int GONE = -1;

    private final StateStore store;
    private final TimerHeap heap;

    /** The last timer of each open run, or NONE. They are not saved, since runs don't affect the firing order. */
    private final long[] tails = new long[OPEN_RUNS];

    private final long[] tailTimesNs = new long[OPEN_RUNS];
    private long nextSequence;

    /** Creates an empty queue, which takes no memory from the store yet. */
    public TimerQueue(StateStore store) {
        this(store, new TimerHeap(store));
        store.addTimerQueue(heap::nextTimeNs);
    }

    private TimerQueue(StateStore store, TimerHeap heap) {
        this.store = store;
        this.heap = heap;
    }

    /** A queue that only keeps times in order. Nothing happens when one passes, so its store doesn't list it. */
    public static TimerQueue ofTimes(StateStore store) {
        return new TimerQueue(store, new TimerHeap(store));
    }

    /** Adds a timer. Its handle is never NONE, and is valid until the timer is removed or cancelled. */
    public long add(long timeNs, long order, long payload) {
        return add(timeNs, order, nextSequence++, payload);
    }

    /** Adds a timer from another queue. Its sequence keeps its order among that queue's timers. */
    public long restore(long timeNs, long order, long sequence, long payload) {
        nextSequence = Math.max(nextSequence, sequence + 1);
        return add(timeNs, order, sequence, payload);
    }

    /** Visits the handle and the payload of every timer, in no order. */
    public void forEach(LongLongConsumer action) {
        heap.forEach(first -> {
            for (long handle = first; handle != NONE; handle = isInRun(handle) ? field(handle, NEXT) : NONE) {
                action.accept(handle, field(handle, PAYLOAD));
            }
        });
    }

    @Override
    public void persist(SavedFields fields) {
        nextSequence = heap.persist(fields, nextSequence);
        if (fields.isLoading()) {
            Arrays.fill(tails, NONE);
        }
    }

    /** Removes a timer that is still waiting. */
    public void cancel(long handle) {
        remove(handle, indexOf(handle));
    }

    /** Moves a timer to another time. It keeps its handle, its order and its sequence. */
    public void reschedule(long handle, long timeNs) {
        int index = indexOf(handle);
        long rank = rankOf(handle, index);
        long order = store.getLong(rank + TimerHeap.ORDER);
        long sequence = store.getLong(rank + TimerHeap.SEQUENCE);
        if (isInRun(handle)) {
            unlink(handle, index);
            link(handle, runFor(timeNs, order, sequence), timeNs, order, sequence);
        } else {
            heap.sift(index, timeNs, order, sequence, handle);
        }
    }

    /** The time of a timer that is still waiting. */
    public long timeNs(long handle) {
        return store.getLong(rankOf(handle) + TimerHeap.TIME);
    }

    public long order(long handle) {
        return store.getLong(rankOf(handle) + TimerHeap.ORDER);
    }

    /** A number that is higher for a timer that was added later. */
    public long sequence(long handle) {
        return store.getLong(rankOf(handle) + TimerHeap.SEQUENCE);
    }

    /** Whether a timer is set for this time or earlier. */
    public boolean isDue(long timeNs) {
        return nextTimeNs() <= timeNs && !isEmpty();
    }

    /** Whether a timer is set for before this time. At the end of time, every timer is. */
    public boolean isDueBefore(long timeNs) {
        return nextTimeNs() < timeNs || (timeNs == Long.MAX_VALUE && !isEmpty());
    }

    public boolean isEmpty() {
        return heap.isEmpty();
    }

    /** The first timer's time, or {@code Long.MAX_VALUE} when there is none. */
    public long nextTimeNs() {
        return heap.nextTimeNs();
    }

    public long nextOrder() {
        return heap.nextOrder();
    }

    public long nextPayload() {
        return field(nextHandle(), PAYLOAD);
    }

    public long nextHandle() {
        return heap.nextHandle();
    }

    /** Removes the first timer. */
    public void removeNext() {
        remove(nextHandle(), TimerHeap.ROOT);
    }

    static long indexField(long handle) {
        return ticket(handle) + INDEX;
    }

    private long add(long timeNs, long order, long sequence, long payload) {
        int run = runFor(timeNs, order, sequence);
        if (run == NO_RUN || tails[run] == NONE) {
            heap.makeRoom();
        }
        long handle = run == NO_RUN
                ? store.allocateUnzeroed(TICKET_BYTES)
                : store.allocateUnzeroed(RUN_TICKET_BYTES) | IN_RUN;
        store.putLong(ticket(handle) + PAYLOAD, payload);
        if (run == NO_RUN) {
            heap.add(timeNs, order, sequence, handle);
        } else {
            link(handle, run, timeNs, order, sequence);
        }
        return handle;
    }

    /** The open run that ends closest before this timer, or else an unused one, or else NO_RUN. */
    private int runFor(long timeNs, long order, long sequence) {
        int best = NO_RUN;
        int free = NO_RUN;
        for (int run = 0; run < OPEN_RUNS; run++) {
            if (tails[run] == NONE) {
                free = run;
            } else if (tailTimesNs[run] <= timeNs
                    && (best == NO_RUN || tailTimesNs[run] > tailTimesNs[best])
                    && (tailTimesNs[run] < timeNs || precedes(tails[run], order, sequence))) {
                best = run;
            }
        }
        return best == NO_RUN ? free : best;
    }

    private boolean precedes(long handle, long order, long sequence) {
        long ownOrder = field(handle, RANK + TimerHeap.ORDER);
        return ownOrder != order ? ownOrder < order : field(handle, RANK + TimerHeap.SEQUENCE) < sequence;
    }

    /** Appends a timer to a run. With NO_RUN, it forms a run of its own. */
    private void link(long handle, int run, long timeNs, long order, long sequence) {
        long previous = run == NO_RUN ? NONE : tails[run];
        long at = store.writePointer(ticket(handle), RUN_TICKET_BYTES);
        Memory.putInt(at + INDEX, FOLLOWS);
        Memory.putLong(at + RANK + TimerHeap.TIME, timeNs);
        Memory.putLong(at + RANK + TimerHeap.ORDER, order);
        Memory.putLong(at + RANK + TimerHeap.SEQUENCE, sequence);
        Memory.putLong(at + NEXT, NONE);
        Memory.putLong(at + PREVIOUS, previous);
        if (previous == NONE) {
            heap.makeRoom();
            heap.add(timeNs, order, sequence, handle);
        } else {
            store.putLong(ticket(previous) + NEXT, handle);
        }
        if (run != NO_RUN) {
            tails[run] = handle;
            tailTimesNs[run] = timeNs;
        }
    }

    private void unlink(long handle, int index) {
        long next = field(handle, NEXT);
        long previous = field(handle, PREVIOUS);
        if (next == NONE) {
            endRunAt(previous, handle);
        } else {
            store.putLong(ticket(next) + PREVIOUS, previous);
        }
        if (previous != NONE) {
            store.putLong(ticket(previous) + NEXT, next);
        } else if (next == NONE) {
            heap.remove(index);
        } else {
            long rank = store.readPointer(ticket(next), RUN_TICKET_BYTES) + RANK;
            heap.sift(
                    index,
                    Memory.getLong(rank + TimerHeap.TIME),
                    Memory.getLong(rank + TimerHeap.ORDER),
                    Memory.getLong(rank + TimerHeap.SEQUENCE),
                    next);
        }
    }

    private void endRunAt(long newTail, long oldTail) {
        for (int run = 0; run < OPEN_RUNS; run++) {
            if (tails[run] == oldTail) {
                tails[run] = newTail;
                tailTimesNs[run] = newTail == NONE ? 0 : field(newTail, RANK + TimerHeap.TIME);
            }
        }
    }

    private void remove(long handle, int index) {
        if (isInRun(handle)) {
            unlink(handle, index);
            store.putInt(indexField(handle), GONE);
        } else {
            heap.remove(index);
        }
        store.free(ticket(handle));
    }

    private int indexOf(long handle) {
        int index = store.getInt(indexField(handle));
        if (!(isInRun(handle) && index == FOLLOWS) && !heap.holds(index, handle)) {
            throw new IllegalArgumentException(
                    "'" + store.owner() + "' has no waiting timer with the handle 0x" + Long.toHexString(handle));
        }
        return index;
    }

    /** Where the timer's time, order and sequence lie. */
    private long rankOf(long handle) {
        return rankOf(handle, indexOf(handle));
    }

    private long rankOf(long handle, int index) {
        return isInRun(handle) ? ticket(handle) + RANK : heap.node(index);
    }

    private long field(long handle, int offset) {
        return store.getLong(ticket(handle) + offset);
    }

    private static boolean isInRun(long handle) {
        return (handle & IN_RUN) != 0;
    }

    private static long ticket(long handle) {
        return handle & ~IN_RUN;
    }
}
