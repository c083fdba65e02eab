package io.millrace.state.internal.collection;

import io.millrace.state.internal.PageView;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateLimitException;
import io.millrace.state.internal.StateStore;
import java.util.NoSuchElementException;
import java.util.function.LongConsumer;

/**
 * The 4-ary heap under a {@link TimerQueue}. It keeps each node's index up to date in that timer's ticket.
 *
 * <pre>
 * node     0         8        16           24
 *          [ timeNs ][ order ][ sequence ][ handle ]
 * </pre>
 */
final class TimerHeap {
    static final int TIME = 0;
    static final int ORDER = 8;
    static final int SEQUENCE = 16;
    private static final int HANDLE = 24;
    private static final int NODE_BYTES = 32;

    /** With the root here, siblings start at a multiple of four: two whole cache lines, in one page. */
    static final int ROOT = 3;

    private static final int MAX_SIZE = 1 << 30;

    private final StateStore store;
    private final PagedArray nodes;
    private int size;

    private long nextTimeNs = Long.MAX_VALUE;

    TimerHeap(StateStore store) {
        this.store = store;
        nodes = new PagedArray(store, NODE_BYTES);
    }

    /** Also saves or loads the queue's next sequence, which is stored among the heap's fields, and returns it. */
    long persist(SavedFields fields, long nextSequence) {
        nodes.persist(fields);
        size = fields.keep(size);
        long kept = fields.keep(nextSequence);
        nextTimeNs = fields.keep(nextTimeNs);
        return kept;
    }

    boolean isEmpty() {
        return size == 0;
    }

    long nextTimeNs() {
        return nextTimeNs;
    }

    long nextOrder() {
        return store.getLong(firstNode() + ORDER);
    }

    long nextHandle() {
        return store.getLong(firstNode() + HANDLE);
    }

    void forEach(LongConsumer handles) {
        for (int index = ROOT; index < ROOT + size; index++) {
            handles.accept(store.getLong(nodes.address(index) + HANDLE));
        }
    }

    /** Whether this is the index of that timer's node. */
    boolean holds(int index, long handle) {
        return index >= ROOT && index < ROOT + size && store.getLong(nodes.address(index) + HANDLE) == handle;
    }

    /** The address of a node, which starts with its time, order and sequence. */
    long node(int index) {
        return nodes.address(index);
    }

    /** Does the allocation that {@link #add} needs. */
    void makeRoom() {
        if (size == MAX_SIZE) {
            throw new StateLimitException("The timer queue of '" + store.owner() + "' is full at " + size
                    + " timers. Split the operator into more partitions.");
        }
        nodes.resize(ROOT + size + 1);
    }

    void add(long timeNs, long order, long sequence, long handle) {
        sift(ROOT + size++, timeNs, order, sequence, handle);
    }

    private long firstNode() {
        if (size == 0) {
            throw new NoSuchElementException("'" + store.owner() + "' has no timers");
        }
        return nodes.address(ROOT);
    }

    void remove(int index) {
        int last = ROOT + --size;
        if (index != last) {
            long node = nodes.address(last);
            PageView page = store.read(node);
            int at = StateStore.offset(node);
            sift(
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
    void sift(int start, long timeNs, long order, long sequence, long handle) {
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
            PageView page = store.read(first);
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
    private static int least(PageView page, int first, int count) {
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

    private static boolean precedes(PageView page, int node, long timeNs, long order, long sequence) {
        long nodeTimeNs = page.getLong(node + TIME);
        if (nodeTimeNs != timeNs) {
            return nodeTimeNs < timeNs;
        }
        long nodeOrder = page.getLong(node + ORDER);
        return nodeOrder != order ? nodeOrder < order : page.getLong(node + SEQUENCE) < sequence;
    }

    private void move(long from, long to, int toIndex) {
        PageView page = store.read(from);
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
        PageView page = store.write(node);
        int at = StateStore.offset(node);
        page.putLong(at + TIME, timeNs);
        page.putLong(at + ORDER, order);
        page.putLong(at + SEQUENCE, sequence);
        page.putLong(at + HANDLE, handle);
        store.putInt(TimerQueue.indexField(handle), index);
        if (index == ROOT) {
            nextTimeNs = timeNs;
        }
    }
}
