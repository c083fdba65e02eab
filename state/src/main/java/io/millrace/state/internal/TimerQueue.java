package io.millrace.state.internal;

import java.util.NoSuchElementException;
import org.agrona.collections.LongLongConsumer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Timers in order of time, then of the caller's {@code order}, then of when they were added. It is owned by its store's
 * thread, and holds no off-heap memory while empty.
 *
 * <p>It is a heap with four children to a node. A handle is the address of a ticket, which tracks its timer's node.
 *
 * <pre>
 * node     0          8         16          24
 *          [ timeNs ][ order ][ sequence ][ handle ]
 * ticket   0           8
 *          [ payload ][ index of the node ]
 * </pre>
 */
public final class TimerQueue implements Persistent {
    private static final int TIME = 0;
    private static final int ORDER = 8;
    private static final int SEQUENCE = 16;
    private static final int HANDLE = 24;
    private static final int NODE_BYTES = 32;

    private static final int PAYLOAD = 0;
    private static final int INDEX = 8;
    private static final int TICKET_BYTES = 16;

    /** With the root here, siblings start at a multiple of four: two whole cache lines, in one page. */
    private static final int ROOT = 3;

    private static final int MAX_SIZE = 1 << 30;

    private final StateStore store;
    private final PagedArray nodes;
    private int size;
    private long nextSequence;
    private long nextTimeNs = Long.MAX_VALUE;

    /** Creates an empty queue, which takes no memory from the store yet. */
    public TimerQueue(StateStore store) {
        this.store = store;
        nodes = new PagedArray(store, NODE_BYTES);
    }

    /** Adds a timer. Its handle is never NONE, and is valid until the timer is removed or cancelled. */
    public long add(long timeNs, long order, long payload) {
        return add(timeNs, order, nextSequence++, payload);
    }

    /** Adds a copy of another queue's timer, which keeps its place among that queue's timers. */
    public long adopt(TimerQueue from, long handle, long payload) {
        long node = from.nodes.address(from.indexOf(handle));
        nextSequence = Math.max(nextSequence, from.nextSequence);
        return add(
                from.store.getLong(node + TIME),
                from.store.getLong(node + ORDER),
                from.store.getLong(node + SEQUENCE),
                payload);
    }

    /** Shows the handle and the payload of every timer, in no order. */
    public void forEach(LongLongConsumer action) {
        for (int index = ROOT; index < ROOT + size; index++) {
            long handle = store.getLong(nodes.address(index) + HANDLE);
            action.accept(handle, store.getLong(handle + PAYLOAD));
        }
    }

    @Override
    public void persist(Fields fields) {
        nodes.persist(fields);
        size = fields.keep(size);
        nextSequence = fields.keep(nextSequence);
        nextTimeNs = fields.keep(nextTimeNs);
    }

    private long add(long timeNs, long order, long sequence, long payload) {
        if (size == MAX_SIZE) {
            throw new StateLimitException("The timer queue of '" + store.owner() + "' is full at " + size
                    + " timers. Split the operator into more partitions.");
        }
        nodes.resize(ROOT + size + 1);
        long handle = store.allocateUnzeroed(TICKET_BYTES);
        store.putLong(handle + PAYLOAD, payload);
        settle(ROOT + size++, timeNs, order, sequence, handle);
        return handle;
    }

    /** Removes a timer that is still waiting. */
    public void cancel(long handle) {
        remove(indexOf(handle), handle);
    }

    /** Moves a timer to another time. It keeps its handle, its order and its place among those added before and after. */
    public void reschedule(long handle, long timeNs) {
        int index = indexOf(handle);
        long node = nodes.address(index);
        settle(index, timeNs, store.getLong(node + ORDER), store.getLong(node + SEQUENCE), handle);
    }

    /** The time of a timer that is still waiting. */
    public long timeNs(long handle) {
        return store.getLong(nodes.address(indexOf(handle)) + TIME);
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
        return size == 0;
    }

    public int size() {
        return size;
    }

    /** The first timer's time, or {@code Long.MAX_VALUE} when there is none. */
    public long nextTimeNs() {
        return nextTimeNs;
    }

    public long nextOrder() {
        return store.getLong(firstNode() + ORDER);
    }

    public long nextPayload() {
        return store.getLong(nextHandle() + PAYLOAD);
    }

    public long nextHandle() {
        return store.getLong(firstNode() + HANDLE);
    }

    /** Removes the first timer. */
    public void removeNext() {
        remove(ROOT, nextHandle());
    }

    private long firstNode() {
        if (size == 0) {
            throw new NoSuchElementException("'" + store.owner() + "' has no timers");
        }
        return nodes.address(ROOT);
    }

    private int indexOf(long handle) {
        int index = store.getInt(handle + INDEX);
        if (index < ROOT || index >= ROOT + size || store.getLong(nodes.address(index) + HANDLE) != handle) {
            throw new IllegalArgumentException(
                    "'" + store.owner() + "' has no waiting timer with the handle 0x" + Long.toHexString(handle));
        }
        return index;
    }

    private void remove(int index, long handle) {
        store.free(handle);
        int last = ROOT + --size;
        if (index != last) {
            long node = nodes.address(last);
            UnsafeBuffer page = store.read(node);
            int at = StateStore.offset(node);
            settle(
                    index,
                    page.getLong(at + TIME),
                    page.getLong(at + ORDER),
                    page.getLong(at + SEQUENCE),
                    page.getLong(at + HANDLE));
        }
        nodes.resize(size == 0 ? 0 : last);
        if (size == 0) {
            nextTimeNs = Long.MAX_VALUE;
        }
    }

    /** Moves the hole at {@code start} up or down to where this timer belongs, and puts the timer there. */
    private void settle(int start, long timeNs, long order, long sequence, long handle) {
        int index = start;
        long hole = nodes.address(index);
        while (index > ROOT) {
            int parentIndex = index / 4 + 2;
            long parent = nodes.address(parentIndex);
            if (precedes(store.read(parent), StateStore.offset(parent), timeNs, order, sequence)) {
                break;
            }
            move(parent, hole, index);
            index = parentIndex;
            hole = parent;
        }
        int end = ROOT + size;
        while (index >= start && 4L * (index - 2) < end) {
            int firstIndex = 4 * (index - 2);
            long first = nodes.address(firstIndex);
            UnsafeBuffer page = store.read(first);
            int least = least(page, StateStore.offset(first), Math.min(4, end - firstIndex));
            long child = first + (long) least * NODE_BYTES;
            if (!precedes(page, StateStore.offset(child), timeNs, order, sequence)) {
                break;
            }
            move(child, hole, index);
            index = firstIndex + least;
            hole = child;
        }
        put(hole, index, timeNs, order, sequence, handle);
    }

    /** Which of {@code count} neighbouring nodes comes first. */
    private static int least(UnsafeBuffer page, int first, int count) {
        int least = 0;
        for (int i = 1; i < count; i++) {
            int best = first + least * NODE_BYTES;
            long timeNs = page.getLong(best + TIME);
            if (precedes(
                    page, first + i * NODE_BYTES, timeNs, page.getLong(best + ORDER), page.getLong(best + SEQUENCE))) {
                least = i;
            }
        }
        return least;
    }

    private static boolean precedes(UnsafeBuffer page, int node, long timeNs, long order, long sequence) {
        long nodeTimeNs = page.getLong(node + TIME);
        if (nodeTimeNs != timeNs) {
            return nodeTimeNs < timeNs;
        }
        long nodeOrder = page.getLong(node + ORDER);
        return nodeOrder != order ? nodeOrder < order : page.getLong(node + SEQUENCE) < sequence;
    }

    private void move(long from, long to, int toIndex) {
        UnsafeBuffer page = store.read(from);
        int at = StateStore.offset(from);
        put(
                to,
                toIndex,
                page.getLong(at + TIME),
                page.getLong(at + ORDER),
                page.getLong(at + SEQUENCE),
                page.getLong(at + HANDLE));
    }

    private void put(long node, int index, long timeNs, long order, long sequence, long handle) {
        UnsafeBuffer page = store.write(node);
        int at = StateStore.offset(node);
        page.putLong(at + TIME, timeNs);
        page.putLong(at + ORDER, order);
        page.putLong(at + SEQUENCE, sequence);
        page.putLong(at + HANDLE, handle);
        store.putInt(handle + INDEX, index);
        if (index == ROOT) {
            nextTimeNs = timeNs;
        }
    }
}
